"""Points for cases and parts, exact shapes and errors, in the sandbox and in the self-check."""

import re
import subprocess
import sys

import numpy as np
import pytest

from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.errors import CourseError
from grader.tasks import Task
from grader.tasks.drawing import draw_suite, stable_number
from tests.engine.answers import script, task, write_assignment

TASKS = """
    import datetime, math
    import numpy as np
    import pandas as pd
    from grader.tasks import Assignment, Task

    def line(x, y):
        return np.polyfit(x, y, 1)

    def moments(x):
        return {"spread": x.std(), "mean": x.mean()}

    def root(x):
        if x < 0:
            raise ValueError("negative")
        return math.sqrt(x)

    def row_means(A):
        return A.mean(axis=1, keepdims=True)

    def totals(rain):
        return rain.groupby("town")["mm"].sum()

    def mixed(n, days):
        return math.factorial(n), np.fft.fft(np.arange(n)), {(n, day.day): {n} for day in days}

    tasks = [
        Task(line, parts={"slope": 5, "intercept": 3}),
        Task(moments, parts={"mean": 1, "spread": 3}),
        Task(root, points=5),
        Task(row_means, exact_shape=True),
        Task(totals),
        Task(mixed),
    ]
    tasks[0].case(lambda rng: (rng.normal(size=5), rng.normal(size=5)))
    tasks[1].case(lambda rng: rng.normal(size=5))
    tasks[2].case(lambda rng: rng.uniform(2, 9))
    tasks[2].case(lambda rng: 0.0, points=1, about="zero")
    tasks[2].case(lambda rng: -rng.uniform(2, 9), points=2, raises=ValueError, about="x < 0")
    tasks[3].case(lambda rng: rng.normal(size=(3, 4)))
    tasks[4].case(lambda rng: pd.DataFrame({"town": list("cabca"), "mm": rng.random(5)}))
    tasks[4].example(lambda: pd.DataFrame({"town": ["a", "a"], "mm": [1.0, 2.0]}))
    tasks[5].case(lambda rng: (int(rng.integers(25, 40)), {datetime.date(2024, 1, 2)}))
    assignment = Assignment("Whole", tasks, libraries=["numpy", "pandas"])
"""
RIGHT = """
import math
import numpy as np
class Negative(ValueError): pass
def line(x, y): return tuple(np.polyfit(x, y, 1))
def moments(x): return dict(mean=np.mean(x), spread=np.std(x))
def root(x):
    if x < 0: raise Negative
    return x ** 0.5
def row_means(A): return A.mean(axis=1)[:, None]
def totals(rain): return rain.groupby("town", sort=False).mm.sum()
def mixed(n, days):
    assert isinstance(days, set)
    return math.prod(range(1, n + 1)), np.fft.fft(range(n)).tolist(), {(n, 2): {n}}
"""
WRONG = """
import math
import numpy as np
def line(x, y): return np.polyfit(x, y, 1)[0], 0
def moments(x): return {"spread": np.std(x)}
def root(x): return abs(x) ** 0.5
def row_means(A): return A.mean(axis=1)
def totals(rain): return rain.groupby("town").mm.sum().set_axis(list("cba"))
def mixed(n, days): return math.factorial(n) + 1, np.fft.fft(range(n)), {(n, 2): {n}}
"""
FULL = {"line": 8, "moments": 4, "root": 5, "row_means": 1, "totals": 1, "mixed": 1}
PARTLY = {"line": 5, "moments": 3, "root": 3, "row_means": 0, "totals": 0, "mixed": 0}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("whole") / "course", empty=True)
    write_assignment(course, "whole", TASKS)
    with Engine(course, "whole") as engine:
        yield course, lambda code: engine.grade(script(code), {})


def test_parts_and_cases_earn_their_own_points(whole):
    _, grade = whole
    assert {result.name: result.score for result in grade(RIGHT).tasks} == FULL
    record = grade(WRONG)
    assert {result.name: result.score for result in record.tasks} == PARTLY
    said = {result.name: result.checks[0].message for result in record.tasks}
    assert "Points are lost only for intercept." in said["line"]
    assert "the key 'mean' is missing" in said["moments"]
    assert "should raise ValueError" in said["root"] and "lost only on x < 0." in said["root"]
    assert "expected shape (3, 1), got shape (3,)" in said["row_means"]


@pytest.mark.parametrize(
    ("body", "score"),
    [("raise ValueError", 2), ("raise NotImplementedError", 0), ("return x ** 0.5 + [][0]", 0)],
)
def test_only_the_error_that_is_asked_for_earns_its_case(whole, body, score):
    assert task(whole[1](f"def root(x): {body}"), "root").score == score


def test_a_value_that_we_fail_to_read_needs_attention(whole):
    released = "import numpy as np\nclass Odd:\n    __array__ = len\ndef row_means(A): return Odd()"
    record = whole[1](RIGHT + released)
    assert record.status == "needs_attention" and task(record, "row_means").score is None
    assert "numgrade failed to read" in " ".join(record.notes)


def test_an_answer_that_only_an_atol_can_settle_needs_attention(whole):
    tasks = "from grader.tasks import *\ntask = Task(lambda: 3e-13, name='p', variable=True)\n"
    write_assignment(whole[0], "small", tasks + "assignment = Assignment('Small', [task])")
    with Engine(whole[0], "small") as engine:
        right, unsure, wrong = (engine.grade(script(f"p = {p}"), {}) for p in (3e-13, 0.0, 0.5))
    assert (right.score, unsure.score, wrong.score) == (1, None, 0)
    assert "`atol=0`" in " ".join(unsure.notes)


def test_a_judge_can_ask_for_nan():
    made = Task(np.std, name="spread")
    made.case(lambda rng: np.array([]))
    with pytest.raises(CourseError, match="add a judge that returns it"):
        draw_suite(made, {}, "secret")
    made.judge(lambda x: np.std(x))
    assert draw_suite(made, {}, "secret").failures([np.nan, 0.0]) == [1]


def test_the_self_check_gives_the_same_verdicts(whole, numgrade):
    course, _ = whole
    numgrade("release", "whole", cwd=course.root)
    folder = course.root / "handouts/whole"
    assert "slope (5 points)" in (folder / "whole.py").read_text()
    for code, scores in ((RIGHT, FULL), (WRONG, PARTLY)):
        (folder / "work.py").write_text(code)
        command = [sys.executable, "check.pyz", "work.py"]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
        passed = re.findall(r"(?m)^(\w+): passed", printed)
        assert passed == [name for name in scores if scores[name] == FULL[name]], printed
    assert "Points are lost only for intercept." in printed


def test_a_second_lambda_leaves_the_inputs_of_the_first_alone():
    made = Task(abs)
    made.case(lambda rng: rng.random(), draws=1)
    made.case(lambda rng: rng.random(), draws=1)
    first, second = draw_suite(made, {}, "secret").inputs

    rng = np.random.default_rng(stable_number("secret", "abs", "<lambda>", 0))
    rng.integers(1 << 62)
    assert first == (rng.random(),) != second


@pytest.mark.parametrize(
    ("task_settings", "case_settings", "words"),
    [
        ({"points": 4}, {"points": 3}, "have 3 of its 4 points"),
        ({}, {"raises": ValueError}, "must raise ValueError, but half's solution returns a value"),
        ({"parts": {"a": 1, "b": 1}}, {}, "must be a tuple of 2 values"),
    ],
)
def test_demands_that_the_solution_cannot_meet_are_refused(task_settings, case_settings, words):
    made = Task(lambda x: x / 2, name="half", **task_settings)
    made.case(lambda rng: rng.random(), **case_settings)
    with pytest.raises(CourseError, match=words):
        draw_suite(made, {}, "secret")
