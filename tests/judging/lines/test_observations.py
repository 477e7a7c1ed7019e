"""Feedback shows what happened in the student's code, at its line."""

import json

import pytest

from grader.judging.diagnosis import typical_failure
from grader.judging.faults import Fault
from grader.tasks import Task
from grader.tasks.drawing import draw_suite

SEEN = {
    "a NaN": (
        "import numpy as np\ndef spread(x):\n    y = np.sqrt(-abs(x)) + 3\n    return y.sum() * 9",
        "At line 3, NaN first appears, in `np.sqrt(-abs(x))`.",
    ),
    "an overflow": (
        "def spread(x):\n    m = x.var()\n    for _ in range(400):\n        m *= -10\n    return m",
        "At line 4, the values diverge: they overflow on round 3",
    ),
    "a clash of shapes": (
        "def fitted(X, w):\n    return w @ X",
        "At line 2, `w` has shape (3,) and `X` has shape (4, 3).",
    ),
    "a broadcast": (
        "def spread(x):\n    column = x.reshape(-1, 1)\n    return ((column - x) ** 2).sum()",
        "At line 3, `column` has shape (5, 1) and `x` has shape (5,), which broadcast to (5, 5).",
    ),
    "a wrong shape": (
        "def fitted(X, w):\n    return X * w",
        "At line 2, `X` has shape (4, 3), `w` has shape (3,) and `X * w` has shape (4, 3).",
    ),
    "an endless loop": (
        "def count_up(n):\n    i, end = 0, 3\n    while i < end:\n        n *= 1\n    return 0",
        "At line 3, the loop is still going after 1,000 rounds, and `i` is 0 and `end` is 3.",
    ),
    "a loop that moves away from its end": (
        "def count_up(n):\n    i = 1\n    while i > 0:\n        i += 1\n    return 0",
        "At line 3, the loop is still going after 10,000 rounds, and `i` is 10001.",
    ),
    "lost digits": (
        "def spread(x):\n    n = len(x)\n    raw = x @ x - x.sum() ** 2 / n\n"
        "    return raw / (n - 1)",
        "At line 3, `x @ x - x.sum() ** 2 / n` subtracts numbers that share their first 1",
    ),
    "lost time": (
        "def fitted(X, w):\n    out = []\n    for row in X:\n        out.append((row * w).sum())\n"
        "    return out",
        "At line 4, more time is spent than at any other. On a large input it runs ",
    ),
    "a variable that is set again": (
        "total = 6\nprint(total)\ntotal = 7",
        "`total` was last set at line 3, which replaces its value from line 1.",
    ),
    "a misspelt variable": (
        "def count_up(n):\n    result = n + 1\n    return reslut",
        "There is no `reslut`. Did you mean `result`?",
    ),
    "a misspelt task": (
        "total = 6\ndef Count_Up(n):\n    return n + 1",
        "The nearest name in your code is `Count_Up`, at line 2.",
    ),
}


@pytest.mark.parametrize("what", SEEN)
def test_what_happened_is_said_with_its_line_and_the_code_is_shown(grade, what):
    code, sentence = SEEN[what]
    checks = [check for task in grade(code).values() for check in task.checks if check.observations]
    assert [any(each.startswith(sentence) for each in c.observations) for c in checks] == [True]
    last = checks[0].places[-1]
    listed = [place for listing in checks[0].listings for place in listing.numbered()]
    assert [place.code.strip() for place in listed if place.line == last.line] == [last.code]


def test_a_def_in_a_markdown_cell_is_pointed_out(grade):
    cells = [
        {"cell_type": "code", "source": "total = 6"},
        {"cell_type": "markdown", "source": "Write `def fitted(X, w):` below."},
        {"cell_type": "markdown", "source": "def count_up(n):\n    return n + 1"},
    ]
    results = grade({"work.ipynb": json.dumps({"cells": cells}).encode()})
    assert "cell 3 of work.ipynb, which is a Markdown cell" in results["count_up"].checks[0].message
    assert results["count_up"].cause == "written in a Markdown cell"
    assert results["fitted"].cause == "not attempted"


def test_each_way_of_giving_no_result_has_its_cause(grade):
    code = """
        def spread(x):
            import pandas
            return pandas.Series(x).var()

        def fitted(X, w):
            return X @ w)

        def count_up(n):
            while True:
                pass

        def twice_up(n):
            return n / 0

        def mystery(x):
            return x
    """
    assert {name: result.cause for name, result in grade(code).items()} == {
        "spread": "a forbidden import or call",
        "fitted": "a syntax error",
        "count_up": "a hang",
        "twice_up": "an error",
        "mystery": None,
        "Tally": "not attempted",
        "total": "not attempted",
    }


def test_of_a_long_function_the_part_around_the_line_is_shown(grade):
    code = "def count_up(n):\n" + "    # a comment\n" * 100 + "    return n - 1"
    (listing,) = grade(code)["count_up"].checks[0].listings
    assert listing.numbered()[-1].line == 102 and len(listing.numbered()) <= 60


def test_the_example_is_of_the_commonest_failure_and_not_of_an_edge_case():
    task = Task(lambda x: x.sum(), name="add")
    task.case(draws=1)(lambda rng: rng.normal(size=1))
    task.case(draws=3)(lambda rng: rng.normal(size=9))
    assert typical_failure(draw_suite(task, {}, "seed"), [Fault("raised"), 99, 99, 99]) == 1


def test_the_line_that_returns_a_wrong_shape_is_described_and_not_blamed(grade):
    code = "def fitted(X, w):\n    a = X ** 3 - 7\n    b = a / 11 - 5\n    return b"
    check = grade(code)["fitted"].checks[0]
    assert (check.observations, check.places) == (("At line 4, `b` has shape (4, 3).",), ())
