"""Drivers, forbidden calls, variables, data files, written answers and other libraries."""

import json

import pytest

from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.loading.submissions import Submission
from tests.engine.answers import notebook, script, task, write_assignment

TASKS = """
    from pathlib import Path
    import numpy as np
    from grader.tasks import Assignment, Task, Written

    def spread(x):
        return np.std(x)

    def twice(f, x):
        return f(f(x))

    def total():
        return np.loadtxt(Path(__file__).parent / "numbers.txt").sum() + 1000

    spread_task = Task(spread, forbid=["scipy.stats.tstd", "numpy.std"])
    spread_task.case(lambda rng: rng.normal(size=5))
    twice_task = Task(twice)
    twice_task.case(lambda rng: (rng.normal(), rng.normal()))

    @twice_task.driver
    def with_a_shift(twice, shift, x):
        return twice(lambda value: value + shift, x)

    assignment = Assignment(
        "Kinds",
        [spread_task, twice_task, Task(total, variable=True)],
        written=[Written("why", "Why?", 2)],
        libraries=["numpy", "scipy", "pandas"],
        data=["numbers.txt"],
    )
"""


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("kinds") / "course", empty=True)
    write_assignment(course, "kinds", TASKS, numbers_txt="200\n34\n")
    with Engine(course, "kinds") as engine:
        yield engine


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\ndef spread(x): return np.std(x)",
        "from numpy import *\ndef spread(x): return std(x)",
        "from scipy.stats import tstd as spread",
        "import scipy\ndef spread(x): return scipy.stats.tstd(x, ddof=0)",
        "def spread(x):\n    from scipy import stats as s\n    return s.tstd(x, ddof=0)",
    ],
)
def test_a_forbidden_call_is_refused(kinds, code):
    result = task(kinds.grade(script(code + "\n")), "spread")
    assert result.score == 0 and "would do this task for you" in result.checks[0].message


def test_importing_a_forbidden_name_costs_nothing(kinds):
    code = "from numpy import std, var\nimport scipy.linalg as sl\n"
    code += "def spread(x):\n    return var(x) ** 0.5 * sl.norm([1]) if True else std(x)\n"
    assert task(kinds.grade(script(code)), "spread").score == 1


def test_a_driver_builds_the_callback(kinds):
    assert task(kinds.grade(script("def twice(g, y): return g(g(y))\n")), "twice").score == 1
    assert task(kinds.grade(script("def twice(g, y): return g(y)\n")), "twice").score == 0


def test_a_variable_may_rest_on_the_data_and_another_library(kinds):
    code = b"total = None\nimport pandas as pd\ntotal = pd.read_csv('numbers.txt', header=None)[0].sum()\ntotal += 1000\n"
    edited = {"a.py": code, "numbers.txt": b"0\n"}
    assert task(kinds.grade(Submission("sample", edited)), "total").score == 1


def test_a_wrong_variable_is_not_told_the_value(kinds):
    check = task(kinds.grade(script("total = 5\n")), "total").checks[0]
    assert check.outcome == "failed" and "1234" not in f"{check.message}{check.example}"
    assert "1234" in check.detail


def test_written_answers_await_a_person(kinds):
    comments = "total = 1\n# <!-- answer: why -->\n# Because\n# it is.\n\n# unrelated\n"
    book = json.loads(notebook("total = 1"))
    book["cells"].append(
        {"cell_type": "markdown", "source": "<!-- answer: why -->\nBecause\nit is."}
    )
    for files in ({"a.py": comments.encode()}, {"a.ipynb": json.dumps(book).encode()}):
        result = task(kinds.grade(Submission("sample", files)), "why")
        assert (result.answer, result.score, result.max_score) == ("Because\nit is.", None, 2)
