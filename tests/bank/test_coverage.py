"""The bank asks about every task, in every kind of question."""

import re
from pathlib import Path
from typing import get_args

import pytest

from grader.quiz import load_quiz, question_names, quiz_names
from grader.quiz.audit import audit_question
from grader.quiz.drawing import Dealer, draw
from grader.quiz.items import Kind
from grader.quiz.questions import Question, question_path
from tests.bank.solvers import SOLVERS

ASSIGNMENTS = ["regression", "descent", "likelihood", "neighbors", "trees", "factorization"]
NAMES = sorted(path.stem for path in Path(__file__).parents[2].glob("quizzes/questions/*.md"))

# Nobody runs these tasks by hand, so their questions ask for one stage and do not call them.
STAGES = {
    "ClassificationForest": "forest_vote",
    "RegressionForest": "forest_average",
    "choose_rank": "choosing_the_rank",
}


@pytest.fixture(scope="module")
def items(bundled):
    return [draw(Question(bundled, name), "coverage") for name in question_names(bundled)]


def test_each_question_is_in_the_quiz_of_exactly_one_assignment(bundled):
    assert quiz_names(bundled) == sorted([*ASSIGNMENTS, "lecture"])
    asked = [name for quiz in ASSIGNMENTS for name in load_quiz(bundled, quiz).questions]
    assert sorted(asked) == question_names(bundled) == NAMES


def test_the_lecture_quiz_asks_everyone_about_all_six_assignments(bundled):
    slots = load_quiz(bundled, "lecture").slots
    assert len(slots) >= 12
    for assignment in ASSIGNMENTS:
        own = set(load_quiz(bundled, assignment).questions)
        assert any(own.issuperset(slot.questions) for slot in slots), assignment


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_each_task_is_the_source_of_a_question_in_its_quiz(bundled, assignment):
    names = load_quiz(bundled, assignment).questions
    sources = "".join(question_path(bundled, name).read_text("utf-8") for name in names)
    called = set(re.findall(rf'(?:reference|"{assignment})\.(\w+)', sources))
    for task in bundled.assignment(assignment).tasks:
        assert task.name in called or STAGES.get(task.name) in names, task.name


def test_two_thirds_of_the_questions_are_computed():
    assert len(NAMES) >= 48
    assert len(SOLVERS) >= len(NAMES) * 2 / 3


def test_every_kind_of_question_is_used(items):
    kinds = {part.kind for item in items for part in item.parts}
    assert kinds == set(get_args(Kind))
    assert any(len(item.parts) > 1 for item in items)
    for sign in ("| :-: |", "```python", ".svg)", r"\begin{pmatrix}"):
        assert any(sign in item.asked for item in items), sign


def test_every_number_has_recognised_mistakes_and_every_wrong_answer_a_hint(items):
    for item in items:
        for part in item.parts:
            wrongs = [a for field in part.fields for a in field.answers if not a.right]
            assert wrongs and all(answer.hint for answer in wrongs), item.question


def test_hints_speak_of_code_only_where_the_question_shows_some(items):
    # A task's hint is written for its function. Reword it with `mistakes(..., hints=...)`.
    code = re.compile(r"[`*^]|\bnp\.|\b(lam|var|cov|w0|[Rr]eturn|task|your (loss|objective))\b")
    for item in (item for item in items if "```" not in item.asked):
        for answer in (answer for part in item.parts for answer in part.answers):
            assert not code.search(re.sub(r"\$.*?\$", "", answer.hint)), item.question


def test_no_choice_can_be_mistaken_for_the_letter_of_another(items):
    # On paper, "B" in reply to "A. Class B" could mean either.
    for item in items:
        choices = [answer.text for part in item.parts for answer in part.answers]
        assert not any(re.fullmatch(r"(\w+ )?[A-F]", text) for text in choices), item.question


def test_every_question_can_be_practised_and_both_sides_of_a_list_still_vary(bundled):
    for name in NAMES:
        dealer = Dealer(Question(bundled, name), bundled.secret)
        assert dealer.can_practise, name
        if "- [x]" in question_path(bundled, name).read_text("utf-8") and dealer.division.marks:
            assert min(len(dealer.division.marks), len(dealer.division.practice)) >= 10, name


@pytest.mark.parametrize("name", NAMES)
def test_a_short_audit_finds_nothing(bundled, name):
    assert audit_question(bundled, name, draws=40) == []
