import re
from fractions import Fraction

import numpy as np
import pytest

from grader.course.creation import create_course
from grader.errors import CourseError, UsageError
from grader.quiz import create_question, load_quiz
from grader.quiz.audit import audit_question
from grader.quiz.authoring import showing
from grader.quiz.authoring.chance import Chance
from grader.quiz.drawing import Dealer, draw, redraw
from grader.quiz.items import Answer, Part
from grader.quiz.questions import Question
from tests.quiz.samples import QUESTIONS, question, write_question


def drawn(course, text, seed="1"):
    write_question(course, text)
    return draw(Question(course, "q"), seed)


def test_a_tasks_mistakes_become_recognised_numbers_with_their_hints(sums):
    item = draw(Question(sums, "mean"), "1")
    x = [int(number) for number in re.findall(r"\d+", item.asked.split("?")[0])]
    (part,) = item.parts
    assert part.mark_number(round(sum(x) / 3, 2)).share == 1
    assert part.mark_number(sum(x) / 3 + 0.011).share == 0
    mistake = part.mark_number(sum(x))
    assert (mistake.share, mistake.matched[0].hint) == (0, "Divide by the count.")
    assert [answer.mistake for answer in part.answers] == [None, "not_divided", None]


def test_a_question_can_reword_the_hint_of_a_mistake(sums):
    setup = (
        r'wrongs = mistakes("means.mean", np.array([1.0, 4.0]), hints={"not_divided": "By $n$."})'
    )
    mistake = (
        drawn(sums, question(setup, "{{ number(2.5, wrongs) }}")).parts[0].mark_number(5).matched[0]
    )
    assert (mistake.hint, mistake.mistake) == ("By $n$.", "not_divided")


def test_a_key_can_come_from_a_tasks_solution_in_any_variant(sums):
    setup = 'key = solve("means.mean", np.array([1.0, 4.0]), variant={"scale": "double"})'
    assert drawn(sums, question(setup, "{{ number(key) }}")).parts[0].key == "5.00"


def test_two_mistakes_with_one_result_share_their_hints(sums):
    body = '{{ number(1, wrong(2, "This.", "a"), wrong(2.001, "That.", "b")) }}'
    (mistake,) = drawn(sums, question("", body)).parts[0].answers[1:]
    assert (mistake.hint, mistake.mistake) == ("This. Or: That.", "a or b")


def test_a_flawed_draw_is_never_handed_out(sums):
    write_question(sums, question("a = integers(0, 2)", "{{ a }} {{ number(a, wrong(a * a)) }}"))
    assert {draw(Question(sums, "q"), str(seed)).parts[0].key for seed in range(20)} == {"2.00"}


def test_arrays_can_be_choices_and_are_all_written_alike(sums):
    setup = "key = np.array([1.5, 2]); wrongs = [np.array([1, 2]), np.ones(3), key * np.nan]"
    answers = drawn(sums, question(setup, "{{ single(key, wrongs) }}")).parts[0].answers
    assert {answer.text for answer in answers} == {"$(1.50, 2.00)$", "$(1.00, 2.00)$"}


@pytest.mark.parametrize(
    ("chosen", "share"), [([0, 1], 1), ([0], 0.5), ([0, 2], 0), ([0, 1, 2], 0.5), ([2], 0), ([], 0)]
)
def test_a_wrong_choice_cancels_a_right_one(chosen, share):
    part = Part("multiple", "", "", (Answer("a", True), Answer("b", True), Answer("c", False)))
    assert part.mark_choices(chosen).share == share


@pytest.mark.parametrize(
    ("setup", "body", "line", "cause"),
    [
        ("a = (", "{{ number(1) }}", 2, "never closed"),
        ("a = 1\nb = a / 0", "{{ number(1) }}", 3, "ZeroDivisionError"),
        ("require(True)\nrequire(False)", "{{ number(1) }}", 3, "None of 5000 draws"),
        ("mistakes('means.maen', 1)", "{{ number(1) }}", 2, "Did you mean 'mean'"),
        ("mistakes('means.mean', 1, 2)", "{{ number(1) }}", 2, "TypeError"),
        ("mistakes('means.mean', [1], only=['crash'])", "{{ number(1) }}", 2, "'crashes'"),
        ("mistakes('means.mean', [1], hints={'crash': ''})", "{{ number(1) }}", 2, "'crashes'"),
        ("Plot((0, 1), (0, 1)).points([[2, 0]])", "{{ number(1) }}", 2, "outside"),
        ("", "Text\n{{ nothing }}\n{{ number(1) }}", 5, "'nothing' is undefined"),
        ("", "Text\n{{ number(1, wrongs) }}", 5, "'wrongs' is undefined"),
        ("", "Text\n{{ number([1, 2]) }}", 5, "one number"),
        ("", "Text\n{{ number(1, decimals=5) }}", 5, "decimals must be"),
        ("", "Text\n{{ number(1, tolerance=0.001) }}", 5, "refuses a key"),
        ("", "Text\n{{ true_false('no') }}", 5, "True or False"),
        ("", "Text\n{{ multiple(show=11) }}", 5, "show must be"),
        ("", "Text\n{{ single() }}", 5, "give a key"),
        ("", "{{ multiple() }}\n- [x] a\n- [1] b", 6, "a statement begins"),
        ("", "{{ number(1) }}\n\nIn metres.", 6, "nothing may follow"),
        ("", "{{ number(1) }}\n{{ number(2) }}", 5, "that under each"),
    ],
)
def test_an_authors_error_names_the_file_and_line(sums, setup, body, line, cause):
    with pytest.raises(CourseError, match=f"^quizzes/questions/q.md:{line}: .*{cause}"):
        drawn(sums, question(setup, body))


def test_a_question_saved_on_windows_is_the_same_question(sums):
    path = write_question(sums, "", "q")
    path.write_bytes(QUESTIONS["less"].replace("\n", "\r\n").encode("utf-8-sig"))
    assert audit_question(sums, "q", draws=60) == []


def test_practice_and_graded_draws_never_coincide_even_after_the_prose_is_mended(sums):
    text = question("a = integers(1, 80)", "Dubble {{ a }}. {{ number(2 * a) }}")
    write_question(sums, text)
    dealer = Dealer(Question(sums, "q"), sums.secret)
    practice = {dealer.practice(str(seed)).parts[0].key for seed in range(150)}
    write_question(sums, text.replace("Dubble", "Double"))
    dealer = Dealer(Question(sums, "q"), sums.secret)
    graded = {dealer.graded(str(seed)).parts[0].key for seed in range(150)}
    assert len(practice) > 20 and len(graded) > 20 and not practice & graded


def test_statements_shuffled_anew_are_not_a_new_draw(sums):
    statements = "".join(f"- [{'x '[i % 2]}] Claim {i}\n" for i in range(6))
    write_question(sums, question("", "{{ multiple(show=3) }}\n" + statements))
    dealer = Dealer(Question(sums, "q"), sums.secret)
    sides = [
        {frozenset(a.text for a in deal(str(seed)).parts[0].answers) for seed in range(60)}
        for deal in (dealer.practice, dealer.graded)
    ]
    assert all(sides) and not sides[0] & sides[1]


def test_graded_draws_depend_on_the_secret(sums):
    deals = [Dealer(Question(sums, "total"), secret).graded for secret in ("one", "one", "two")]
    first, again, other = ([deal(str(seed)) for seed in range(3)] for deal in deals)
    assert first == again != other


def test_a_corrected_question_gives_a_new_key_for_the_same_numbers(sums):
    setup = "a = integers(1, 999)\nkey = a + 1\nrequire(key % 2 == 0)"
    text = question(setup, "Double {{ a }}. {{ number(key, decimals=0) }}")
    write_question(sums, text)
    items = [Dealer(Question(sums, "q"), sums.secret).graded(str(seed)) for seed in range(8)]
    write_question(sums, text.replace("a + 1", "2 * a").replace("== 0", "== 1"))
    for item in items:
        again = redraw(Question(sums, "q"), item.seed)
        assert again.asked == item.asked
        assert int(again.parts[0].key) == 2 * (int(item.parts[0].key) - 1)


def test_a_new_question_works_in_an_empty_course_and_replaces_nothing(tmp_path):
    course = create_course(tmp_path, empty=True)
    create_question(course, "spread")
    assert audit_question(course, "spread") == []
    for name in ("spread", "../outside"):
        with pytest.raises(UsageError):
            create_question(course, name)


@pytest.mark.parametrize("name", ["slope_through_origin", "line_of_best_fit"])
def test_a_fit_solved_from_its_text_alone_gives_the_key(course, name):
    for seed in range(20):
        item = draw(Question(course, name), str(seed))
        rows = [row.replace("−", "-") for row in re.findall(r"\| \$[xy]\$ (.*)", item.asked)]
        x, y = ([int(cell) for cell in re.findall(r"-?\d+", row)] for row in rows)
        through_origin = [np.dot(x, y) / np.dot(x, x)]
        truths = np.polyfit(x, y, 1) if len(item.parts) == 2 else through_origin
        for part, truth in zip(item.parts, truths, strict=True):
            assert part.mark_number(round(truth, part.decimals)).share == 1


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        (showing.show(np.array([3.0, -0.5, 0.1 + 0.2, np.nan])), "(3, -0.5, 0.3, ?)"),
        (showing.show(np.eye(2)), r"\begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}"),
        (showing.fixed([0.125, 2.675, -0.001]), "(0.13, 2.68, 0.00)"),
        (showing.terms([-1, 0, 2, -3], ["a", "b", "c", ""]), "-a + 2 c - 3"),
        (showing.products([1, -2], [3, 4]), r"1 \cdot 3 + (-2) \cdot 4"),
        (showing.fraction(Fraction(-4, 6)), r"-\frac{2}{3}"),
    ],
)
def test_numbers_are_shown_as_by_hand(shown, text):
    assert shown == text


def test_drawn_numbers_cover_their_range_and_no_more():
    chance = Chance(np.random.default_rng(0))
    assert sorted(chance.integers(-2, 2, 4, distinct=True, zero=False)) == [-2, -1, 1, 2]
    assert set(chance.numbers(0.1, 0.3, 99, step=0.1)) == {0.1, 0.2, 0.3}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('questions = ["maen"]', "Did you mean 'mean'"),
        ('questions = [{ name = "mean", point = 2 }]', "Did you mean 'points'"),
        ('questions = [{ name = "mean", points = -1 }]', "above 0"),
        ('questions = [{ pool = ["mean", "even"], pick = 3 }]', "from 1 to 2"),
        ('questions = ["mean", { pool = ["mean", "even"] }]', "twice"),
        ("questions = []", "list the questions"),
        ("format = 2", "Upgrade"),
    ],
)
def test_an_error_in_a_quiz_names_its_line(sums, line, cause):
    (sums.root / "quizzes/z.toml").write_text(f'title = "Z"\n{line}\n')
    with pytest.raises(CourseError, match=f"^quizzes/z.toml:2: .*{cause}"):
        load_quiz(sums, "z")


def test_the_preview_can_hide_the_keys(sums, numgrade):
    assert "Key:" in numgrade("quiz", "preview", "total", cwd=sums.root).stdout
    blind = numgrade("quiz", "preview", "total", "--no-keys", "--draws", 2, cwd=sums.root).stdout
    assert blind.count("What is") == 2 and not re.search("Key|Off by|Solution", blind)
