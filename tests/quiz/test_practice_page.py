"""The practice page in a real browser, answered from what it shows."""

import re

import pytest
from playwright.sync_api import expect

from grader.quiz.marking.typed import read_number
from tests.quiz.samples import build_quiz, make_course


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


def test_a_number_is_read_as_people_write_it_and_a_slip_gets_its_hint(page):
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
    assert "decimal mark" in answer(form, "1,234")
    for typed in ("alert(1)", "<img src=x onerror=alert(1)>", "1/0", "0x10", "1 3/2", "5%%", "2²"):
        assert "cannot be read" in answer(form, typed)


def test_percentages_and_mixed_numbers_are_read_as_marking_reads_them(page):
    for typed in ("50%", "12,5 %", "1 1/2", "-1 1/2", "−2 3 / 4", "1½", "-½", "x = ¾", "1/2%"):
        assert page.evaluate("text => readNumber(text).value", typed) == read_number(typed)[0]
    form = card(page, 1)
    mean = sum(numbers_in(form.locator(".prompt"))) / 3
    assert answer(form, f"{100 * mean:.1f}%") == "Right."
    assert answer(form, f"{mean:.2f}%") == "Type it without the % sign."


def test_the_hint_for_a_slip_stays_beside_the_answer(page):
    form = card(page, 1)
    answer(form, str(sum(numbers_in(form.locator(".prompt")))))
    form.get_by_text("Show the solution").click()
    expect(form.locator(".verdict")).to_have_text(re.compile("The answer is .*Divide by the count"))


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
    form.get_by_text("Another draw").click()
    assert numbers_in(form.locator(".prompt")) != first
    expect(form.locator(".solution")).to_be_hidden()
    expect(form.locator("input")).to_have_value("")


def test_plots_show_offline_text_stays_text_and_a_phone_is_wide_enough(page):
    expect(page.locator("h1")).to_have_text("Sums </title> & <b>more</b>")
    expect(card(page, 5)).to_contain_text("<script>alert(1)</script>")
    assert page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
