"""Each limit on a question admits its last value, and refuses the next with the cause."""

import pytest

from grader.errors import CourseError, UsageError
from grader.quiz import create_question, load_quiz
from grader.quiz.drawing import draw
from grader.quiz.questions import Question
from tests.quiz.samples import QUIZ, question, write_question


def parts(count):
    return question("", "Stem\n" + "## Part\nOne? {{ number(1) }}\n" * count)


def weight(share):
    return question(f"share = {share}", "{{ number(1, weight=share) }}")


def key(value):
    return question(f"key = {value}", "{{ number(key) }}")


def classes(count):
    setup = f"plot = Plot((0, 9), (0, 9)).points(np.ones(({count}, 2)), range({count}))"
    return question(setup, "{{ plot }}\n{{ number(1) }}")


@pytest.mark.parametrize(
    ("text", "last", "beyond", "cause"),
    [
        (parts, 26, 27, "at most 26"),
        (weight, 100, 101, "from 1 to 100"),
        (weight, 1, 0, "from 1 to 100"),
        (key, 10**11 - 1, 10**11, "too large"),
        (key, 1 - 10**11, -(10**11), "too large"),
        (classes, 5, 6, "5 classes"),
    ],
)
def test_a_question_may_reach_a_limit_but_not_pass_it(sums, text, last, beyond, cause):
    write_question(sums, text(last))
    part = draw(Question(sums, "q"), "1").parts[-1]
    assert part.mark_number(float(part.key)).share == 1
    write_question(sums, text(beyond))
    with pytest.raises(CourseError, match=rf"^quizzes/questions/q.md:\d+: .*{cause}"):
        draw(Question(sums, "q"), "1")


def test_a_questions_name_has_at_most_80_characters(sums):
    create_question(sums, "q" * 80)
    assert draw(Question(sums, "q" * 80), "1").question == "q" * 80
    with pytest.raises(UsageError, match="at most 80"):
        create_question(sums, "q" * 81)


def test_a_quizs_name_has_at_most_80_characters(sums):
    for length in (80, 81):
        (sums.root / f"quizzes/{'z' * length}.toml").write_text(QUIZ)
    assert load_quiz(sums, "z" * 80).slots
    with pytest.raises(CourseError, match="at most 80"):
        load_quiz(sums, "z" * 81)
