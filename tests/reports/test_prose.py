"""Whatever a student writes, typesetting it ends soon and costs nobody else anything."""

import pytest

from grader.gradebook import Delivery, Gradebook
from grader.gradebook.roster import Student
from grader.judging.records import Record, TaskResult
from grader.loading.submissions import Submission
from grader.reports import prose, write_reports
from grader.reports.prose import SHOWN_CHARACTERS, ProseSetter
from tests.gradebook.term.small_course import make_course


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(prose, "TYPESETTING_SECONDS", 0.3)


@pytest.mark.parametrize(
    "formula",
    ["{" * 20_000 + "x" + "}" * 20_000, "{" * 20_000 + "\ud800", "1" * 49_000 + "x{", r"\frac{1}"],
    ids=["deep", "unclosed", "like a price", "broken"],
)
def test_a_formula_that_cannot_be_typeset_stays_text(formula):
    shown = ProseSetter().block(f"${formula}$ **next**")
    assert "<strong>next</strong>" in shown and formula[:8] in shown and "<math" not in shown


@pytest.mark.parametrize("bracket", ["(", "{(}", "(^)"])
def test_one_submission_has_one_allowance_for_all_its_endless_formulas(hurried, bracket):
    setter, endless = ProseSetter(), " ".join(f"${bracket * 60}{n}$" for n in range(200))
    assert setter.block(f"$x^2$ {endless} $y^2$").count("<math") == 1
    assert setter.block("<b>$z$") == "<pre>&lt;b&gt;$z$</pre>"
    assert "<math" in ProseSetter().block("$z$")


def test_a_formula_may_have_many_brackets():
    closed = r"\left(x[i] + \lVert w \rVert\right) + [0, 1)" * 30
    for formula in (closed, *(bracket * 14 + "x" for bracket in ("(", "⟨", r"\{", r"\lfloor "))):
        assert "<math" in ProseSetter().block(f"${formula}$")


def test_a_long_text_is_shown_in_part_and_a_long_formula_as_text():
    assert "<math" not in ProseSetter().block(f"${'x' * 20_000}$")
    assert "It goes on" in ProseSetter().block("x" * (SHOWN_CHARACTERS + 1))


def test_an_endless_formula_leaves_the_other_students_answers_typeset(tmp_path, hurried):
    course = make_course(tmp_path / "course", written=True)
    with Gradebook.open(course) as book:
        work = book.begin("assignment", "sums", "Sums", {"why": 2})
        for id, answer in {"ann": f"${'(' * 60}$", "bob": "$x^2$"}.items():
            attempt = book.receive(work, Student(id), Submission(id, {"a.py": b""}), Delivery())
            why = TaskResult("why", None, 2, (), answer=answer)
            book.store(attempt, Record(id, "graded", 0, 2, tasks=(why,)), {})
        answers = write_reports(book, work).answers.read_text("utf-8")
    assert "(" * 60 in answers and "<msup>" in answers
