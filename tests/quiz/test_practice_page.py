"""The practice page in a real browser, answered from what it shows."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from grader.quiz.numbers import readings
from tests.quiz.samples import add_kinds, build_quiz, make_course, question, write_question


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    (path,) = build_quiz(make_course(tmp_path_factory.mktemp("page")), "sums", "html", 4).files
    context = browser.new_context(offline=True, viewport={"width": 380, "height": 800})
    yield context.new_page(), path.as_uri()
    context.close()


@pytest.fixture
def page(tab):
    page, address = tab
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: (errors.append(dialog), dialog.dismiss()))
    page.goto(address)
    page.locator("header .restart").click()
    yield page
    assert not errors


def card(page, number):
    return page.locator("form").nth(number - 1)


def numbers_in(locator):
    return [int(text) for text in locator.locator("mn").all_text_contents()]


def answer(form, text):
    form.locator("input[type=text]").fill(text)
    form.locator("input[type=text]").press("Enter")
    return form.locator(".verdict").first.inner_text()


def test_a_number_is_read_as_people_write_it_and_a_mistake_gets_its_hint(page):
    form = card(page, 1)
    total = sum(numbers_in(form.locator(".prompt")))
    mean = f"{total / 3:.2f}"
    for typed in (mean, mean.replace(".", ","), f" {total} / 3", f"{total / 0.3:.2f}e-1"):
        assert answer(form, typed) == "Right."
    for typed in (f"≈{mean}", f"m = {mean}", f"μ₁ ≈ {mean}"):
        assert answer(form, typed) == "Right."
    assert answer(form, str(total)) == "Not right. Divide by the count."
    assert "the sign" in answer(form, "−" + mean)
    assert answer(form, "1234") == "Not right. Check your working."
    for typed in ("alert(1)", "<img src=x onerror=alert(1)>", "1/0", "0x10", "1 3/2", "5%%", "2²"):
        assert "cannot be read" in answer(form, typed)


def test_the_page_and_the_marker_read_every_spelling_alike(page):
    rng = random.Random(0)
    pieces = [*"0123456789" * 2, *" .,/-+e%()'=½²−٣５x", ",000", ".234", "*10^", " 1/2", "m = "]
    typed = ["8,944", "6,000", "(16/5)", "32*10^-1", "5 x 10⁻¹", "1 234,5", "2-Jan", '="-3"']
    typed += ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(4000)]
    cases = [(text, rng.randrange(5)) for text in typed]
    expected = [readings(*case) for case in cases]
    assert sum(len(numbers) > 1 for numbers in expected) > 30
    script = "cases => JSON.stringify(cases.map((one) => readings(quiz.numbers, ...one)))"
    found = json.loads(page.evaluate(script, cases), parse_int=float)
    assert [case for case, a, b in zip(cases, found, expected, strict=True) if a != b] == []


def test_a_second_reading_is_asked_about_and_uses_up_no_try(page):
    form = card(page, 1)
    mean = sum(numbers_in(form.locator(".prompt"))) / 3
    assert "could mean" in answer(form, f"{mean:.2f}%")
    assert answer(form, f"{100 * mean:.1f}%") == "Right."
    expect(page.locator("#score")).to_have_text("1 of 8 points")


def test_the_hint_for_a_mistake_stays_beside_the_answer(page):
    form = card(page, 1)
    answer(form, str(sum(numbers_in(form.locator(".prompt")))))
    form.get_by_text("Show the solution").click()
    expect(form.locator(".verdict")).to_have_text(re.compile("Not right.*Divide by.*The answer is"))


def test_right_answers_to_every_kind_earn_all_the_points(page):
    answer(card(page, 1), f"{sum(numbers_in(card(page, 1).locator('.prompt')))}/3")
    total = sum(numbers_in(card(page, 2).locator(".prompt")))
    card(page, 2).locator("label", has_text=re.compile(f"^{total}$")).click()
    for label in card(page, 3).locator("label").all():
        if numbers_in(label)[0] % 2 == 0:
            label.click()
    a, b = numbers_in(card(page, 4).locator(".prompt"))
    card(page, 4).get_by_label(str(a < b)).check()
    a, b = numbers_in(card(page, 5).locator(".stem"))
    assert answer(card(page, 5), f"{a}/8") == "Right."
    expect(page.locator("#score")).to_have_text("3 of 8 points")
    card(page, 5).locator("label", has_text="a" if a > b else "b").click()
    for number in range(2, 6):
        card(page, number).get_by_text("Check", exact=True).click()
    expect(page.locator("#score")).to_have_text("8 of 8 points")


def test_a_wrong_choice_gets_its_own_hint_and_every_box_is_not_right(page):
    total = sum(numbers_in(card(page, 2).locator(".prompt")))
    wrong = card(page, 2).locator(".choice").filter(has_not_text=str(total)).first
    wrong.locator("input").check()
    card(page, 2).locator(".check").click()
    expect(wrong).to_contain_text(f"Off by {numbers_in(wrong)[0] - total}")
    for box in card(page, 3).locator("input").all():
        box.check()
    card(page, 3).locator(".check").click()
    expect(card(page, 3).locator(".verdict")).to_have_text(re.compile("Not right|Partly right"))


def test_the_solution_ends_the_scoring_and_another_draw_starts_afresh(page):
    form = card(page, 1)
    first = numbers_in(form.locator(".prompt"))
    form.get_by_text("Show the solution").click()
    assert numbers_in(form.locator(".solution")) == [sum(first), 3]
    answer(form, f"{sum(first)}/3")
    expect(page.locator("#score")).to_have_text("0 of 8 points")
    form.get_by_role("button", name="Another draw").click()
    assert numbers_in(form.locator(".prompt")) != first
    expect(form.locator(".solution")).to_be_hidden()
    expect(form.locator("input")).to_have_value("")


def test_plots_show_offline_text_stays_text_and_a_phone_is_wide_enough(page):
    expect(page.locator("h1")).to_have_text("Sums </title> & <b>more</b>")
    expect(card(page, 5)).to_contain_text("<script>alert(1)</script>")
    assert page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def answer_first(page, rightly):
    total = sum(numbers_in(card(page, 1).locator(".prompt")))
    return answer(card(page, 1), f"{total}/3" if rightly else str(total))


@pytest.mark.parametrize(("rightly", "earned"), [(True, 1), (False, 0)])
def test_the_first_try_counts_through_later_tries_draws_and_solutions(page, rightly, earned):
    answer_first(page, rightly)
    verdict = card(page, 1).locator(".first").inner_text()
    for step in ("Show the solution", "Another draw"):
        card(page, 1).get_by_role("button", name=step).click()
        answer_first(page, not rightly)
        expect(card(page, 1).locator(".first")).to_have_text(verdict)
        expect(page.locator("#score")).to_have_text(f"{earned} of 8 points")


def test_a_reload_or_back_keeps_everything_until_the_student_starts_again(page):
    answer_first(page, True)
    card(page, 3).locator("input").first.check()
    card(page, 5).locator("input[type=text]").fill("half typed")
    before = page.locator("body").inner_text()
    page.reload()
    page.goto("about:blank")
    page.go_back()
    assert page.locator("body").inner_text() == before
    expect(card(page, 3).locator("input").first).to_be_checked()
    expect(card(page, 5).locator("input[type=text]")).to_have_value("half typed")
    page.locator("#summary .restart").click()
    expect(page.locator("#score")).to_have_text("0 of 8 points")
    expect(card(page, 5).locator("input[type=text]")).to_have_value("")


def test_the_end_lists_what_was_missed_and_offers_a_round_of_just_that(page):
    answer_first(page, False)
    a, b = numbers_in(card(page, 4).locator(".prompt"))
    card(page, 4).get_by_label(str(a < b)).check()
    card(page, 4).locator(".check").click()
    listed = page.locator(".missed").inner_text()
    assert "1. Mean: not right\nDivide by the count." in listed
    assert "2. Total: skipped" in listed and "Less" not in listed
    page.locator(".repeat").click()
    assert page.locator(".topic").all_inner_texts() == [
        "1. Mean",
        "2. Total",
        "3. Even",
        "5. Parts",
    ]
    answer_first(page, True)
    expect(page.locator("#score")).to_have_text("Round 2: 1 of 7 points")


def test_the_keyboards_focus_never_lies_under_the_score_bar(page):
    covered = """() => document.activeElement.closest("main, section") !== null
        && document.activeElement.getBoundingClientRect().bottom
        > document.querySelector("footer").getBoundingClientRect().top"""
    for _ in range(35):
        page.keyboard.press("Tab")
        assert not page.evaluate(covered)
    assert page.evaluate("scrollY") > 800


def test_a_pool_the_new_kinds_and_wide_formulas_work_on_a_phone(page, tmp_path):
    course = add_kinds(make_course(tmp_path / "kinds"))
    wide = r"$$X = {{ x[None, :6] }}, \qquad y = {{ x[None, 6:] }}$$"
    wide += "\n{{ table({'a long heading': x[:10]}, across=True) }}\n{{ number(x[0]) }}"
    write_question(course, question("x = numbers(100, 999, 12)", wide), "wide")
    path = course.root / "quizzes/kinds.toml"
    path.write_text(path.read_text().replace("}]", '}, "wide", { pool = ["mean", "less"] }]'))
    page.goto(build_quiz(course, "kinds", "html", 3).files[0].as_uri())

    for row in card(page, 1).locator(".blanks li").all():
        labels = row.locator("option").all_inner_texts()
        label = next(text for text in labels if text.endswith(f" {2 * numbers_in(row)[0]}"))
        row.locator("select").select_option(label=label)
    values = numbers_in(card(page, 2).locator(".options"))
    for place, value in enumerate(sorted(values)):
        card(page, 2).locator("select").nth(place).select_option(str(values.index(value)))
    a, b = numbers_in(card(page, 3).locator(".prompt"))
    card(page, 3).get_by_label("Blank 1").select_option(
        label="a<b, so }~#" if a < b else "a>b; so & (A)"
    )
    card(page, 3).get_by_label("Blank 2").select_option(label="zero")
    is_odd = int(re.search(r"\d+", card(page, 4).locator(".prompt").inner_text())[0]) % 2
    assert "close" in answer(card(page, 4), "it is odd" if is_odd else "evenn")
    assert answer(card(page, 4), " ODD" if is_odd else "Even") == "Right."
    assert card(page, 4).locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 2
    for place, value in enumerate(numbers_in(card(page, 5).locator(".stem"))):
        card(page, 5).get_by_label(f"Blank {place + 1}").fill(f"{value}/3")
    for number in (1, 2, 3, 5):
        card(page, number).locator(".check").click()
    expect(page.locator("#score")).to_have_text("12.5 of 17 points")

    cut = "all => all.filter((n) => n.scrollWidth > n.clientWidth + 1).map((n) => n.outerHTML)"
    assert card(page, 6).locator("table, math, div, .formula").evaluate_all(cut) == []
    topic = card(page, 7).locator(".topic").inner_text()
    card(page, 7).get_by_role("button", name="Another draw").click()
    expect(card(page, 7).locator(".topic")).to_have_text(topic)
    card(page, 7).get_by_role("button", name="A different question").click()
    expect(card(page, 7).locator(".topic")).not_to_have_text(topic)
