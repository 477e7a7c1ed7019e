"""What is not the student's wrong answer is never a zero."""

import pytest

from grader import limits
from grader.engine.batch import grade_all
from grader.engine.engine import Engine
from grader.errors import CourseError
from grader.loading.submissions import Submission
from tests.engine.answers import RIGHT, notebook, script, task, with_, write_assignment

UNREADABLE = {
    "no files": ({}, "no script or notebook"),
    "a PDF": ({"a.pdf": b"%PDF"}, "a.pdf"),
    "empty": ({"a.py": b" \n"}, "empty"),
    "empty notebook file": ({"a.ipynb": b""}, "empty"),
    "notebook without cells": ({"a.ipynb": notebook()}, "empty"),
    "only comments": ({"a.py": b"# later\n"}, "none of this assignment's tasks"),
    "truncated notebook": ({"a.ipynb": notebook(RIGHT)[:-40]}, "truncated"),
    "truncated script": ({"a.py": RIGHT[: RIGHT.index("X.shape[1]")].encode()}, "truncated"),
    "not a notebook": ({"a.ipynb": b'{"cells": 3}'}, "not a notebook"),
    "nested JSON": ({"a.ipynb": b'{"a":' * 100_000}, "damaged"),
    "UTF-16": ({"a.py": RIGHT.encode("utf-16")}, "UTF-16"),
    "much code": ({"a.py": b"x = 1\n" * limits.CODE_CHARACTERS}, "over the limit"),
    "many files": ({f"{i}.py": b"" for i in range(limits.SUBMISSION_FILES + 1)}, "files"),
    "two answers": (
        {"a.py": RIGHT.encode(), "b.ipynb": notebook(with_("def ridge(*a): return 1"))},
        "different answers to ridge",
    ),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_submission_needs_attention(engine, name):
    files, cause = UNREADABLE[name]
    record = engine.grade(Submission("sample", files))
    assert (record.status, record.score) == ("needs_attention", None)
    assert cause in record.notes[0]


@pytest.mark.parametrize("last", ["print 'done'", "pip install numpy", "That is all I could do."])
def test_a_last_line_that_is_not_python_is_no_truncation(engine, last):
    record = engine.grade(script(f"def fit_slope(x, y):\n    return x @ y / (x @ x)\n{last}"))
    assert (record.status, record.score) == ("graded", 2)


def test_an_oversized_submission_needs_attention(engine):
    record = engine.grade(Submission("sample", {"a.py": bytes(limits.SUBMISSION_BYTES + 1)}))
    assert record.score is None and "over the limit of 128 MB" in record.notes[0]


DOUBLING = """
    from grader.tasks import Assignment, Task

    def double(x):
        return {solution}

    def same(x):
        return x

    tasks = [Task(double), Task(same)]
    tasks[0].case(lambda rng: {case})
    tasks[1].case(lambda rng: rng.normal(size=3))
    assignment = Assignment("Doubling", tasks)
"""


@pytest.mark.parametrize(
    ("solution", "case", "line"),
    [
        ("x.nope", "rng.normal(size=3)", 4),
        ("2 * x", "rng.nope()", 10),
        ("x * float('nan')", "1.0", 10),
    ],
)
def test_a_fault_in_the_course_is_an_error_at_the_authors_line(course, solution, case, line):
    write_assignment(course, "doubling", DOUBLING.format(solution=solution, case=case))
    with Engine(course, "doubling") as engine:
        record = engine.grade(script("def double(x): return 2 * x\ndef same(x): return x\n"))
    assert (record.status, record.score) == ("needs_attention", None)
    assert f"assignments/doubling/tasks.py:{line}" in record.notes[0]
    assert task(record, "double").checks[0].outcome == "error"
    assert task(record, "double").score is None
    assert task(record, "same").score == 1


def test_a_course_that_does_not_import_names_its_line(course):
    write_assignment(course, "doubling", DOUBLING.format(solution="2 *", case="1"))
    with pytest.raises(CourseError, match=r"assignments/doubling/tasks\.py:4: SyntaxError"):
        Engine(course, "doubling")


def test_a_course_that_kills_its_worker_costs_no_marks(course):
    crash = "__import__('os')._exit(3)"
    write_assignment(course, "doubling", DOUBLING.format(solution=crash, case="1"))
    work = [script("def double(x): return x\n", student) for student in "ab"]
    records = [record for _, record in grade_all(course, "doubling", work, jobs=1)]
    assert [(r.status, r.score) for r in records] == [("needs_attention", None)] * 2
