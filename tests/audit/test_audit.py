"""The audit passes the bundled course, and tells an author what is missing from a weak one."""

from textwrap import dedent

import pytest

from grader.audit.auditing import plan
from grader.audit.mutants import functions_run_by
from grader.course.creation import create_course
from tests.engine.answers import write_assignment

ASSIGNMENTS = ["regression", "descent", "likelihood", "neighbors", "trees", "factorization"]
SOUND = """
import numpy as np
from grader.tasks import Assignment, Option, Task

def total(x):
    return np.sum(np.abs(x))

task = Task(total)

@task.case
def mixed(rng):
    return rng.uniform(1, 2, 4) * [1, -1, 1, -1]

assignment = Assignment("Totals", [task])
"""
FLAWS = {
    "a mutant gets through": (
        SOUND.replace(" * [1, -1, 1, -1]", ""),
        ["tasks.py:5: with `x` for `np.abs(x)`", "the case mixed with x negated", "Add a case"],
    ),
    "a mistake gets through": (
        SOUND + "@task.mistake\ndef four_only(x):\n    return total(x[:4])\n",
        ["four_only is a mistake, but passes every case"],
    ),
    "a mistake gets through by luck": (
        SOUND + "@task.mistake\ndef lucky(x):\n    return total(x) + (x[0] > 1.7)\n",
        ["lucky is a mistake, but passes on"],
    ),
    "two mistakes are one": (
        SOUND + "@task.mistake\ndef a(x): return x.sum()\n@task.mistake\ndef b(x): return sum(x)\n",
        ["a cannot be told from b"],
    ),
    "a valid method fails": (
        SOUND + "@task.alternative\ndef halves(x):\n    return total(x.astype('float16'))\n",
        ["halves is valid, but fails", "on the case mixed"],
    ),
    "the inputs are fixed": (
        SOUND.replace("rng.uniform(1, 2, 4)", "np.arange(1.0, 5)"),
        ["no case uses its random generator"],
    ),
    "an option changes nothing": (
        SOUND.replace("Task(total)", "Task(total, options=[Option('way', a='A.', b='B.')])"),
        ["the solution under way=b passes the cases of the plain variant"],
    ),
    "accuracy has no margin": (
        SOUND
        + dedent("""
        @task.accuracy(digits=8, hint="")
        def hard(rng):
            x = rng.uniform(1, 2, 50)
            return (x,), x.sum()
        task.unstable(lambda x: total(x) * (1 + 3e-8))
        """),
        ["keeps as many as 7.5 digits", "Raise the limit"],
    ),
    "timing has no gap": (
        SOUND
        + dedent("""
        @task.timing(limit=50, hint="")
        def large(rng):
            return rng.normal(size=10)
        task.slow(lambda x: total(x))
        """),
        ["must be 4 times apart"],
    ),
    "the starter is right": (
        SOUND.replace("Task(total)", "Task(total, starter='def total(x): return abs(x).sum()')"),
        ["the starter of total earns 1 points"],
    ),
    "a case is broken": (SOUND.replace("uniform", "uniformly"), ["tasks.py:11: AttributeError"]),
}


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    """A course with the sound assignment, and one for each flaw."""
    course = create_course(tmp_path_factory.mktemp("flawed") / "course", empty=True)
    write_assignment(course, "sound", SOUND)
    for flaw, (source, _) in FLAWS.items():
        write_assignment(course, flaw.replace(" ", "_"), source)
    return course


def test_the_command_passes_a_sound_task_and_fails_a_weak_one(numgrade, flawed):
    assert "no problems" in numgrade("audit", "sound", cwd=flawed.root).stdout
    output = numgrade("audit", "a_mutant_gets_through.total", cwd=flawed.root, code=1).stdout
    assert "with `x` for `np.abs(x)`" in output


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_reported_with_what_to_do(flawed, flaw):
    task, handout = plan(flawed, flaw.replace(" ", "_"), 20)
    output = "\n".join((handout if "starter" in flaw else task)().problems)
    for words in FLAWS[flaw][1]:
        assert words in output


def test_a_small_value_that_may_stand_for_zero_gets_a_note(flawed):
    write_assignment(flawed, "small", SOUND.replace("np.sum(np.abs(x))", "0.1 ** (3 * len(x))"))
    assert "`atol=0`" in plan(flawed, "small.total", 0)[0]().notes[0]


def test_closures_left_by_earlier_runs_add_no_mutants(tmp_path):
    source = "def adder(n):\n    return lambda x: x + n"
    namespace = {}
    exec(compile(source, str(tmp_path / "reference" / "adding.py"), "exec"), namespace)
    adder = namespace["adder"]
    kept = [adder(1), adder(2)]
    assert functions_run_by(lambda: adder(3)(0), tmp_path) == [adder]
    assert functions_run_by(lambda: kept.pop()(0), tmp_path) == kept


def test_an_unknown_name_gets_the_nearest(numgrade, course):
    assert "'regression'" in numgrade("audit", "regresion", cwd=course.root, code=2).stderr
    assert "'ridge'" in numgrade("audit", "regression.rigde", cwd=course.root, code=2).stderr


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_bundled_course_passes(numgrade, course, name):
    output = numgrade("audit", name, "--seeds", 2, "--jobs", 1, cwd=course.root).stdout
    assert output.count(f"ok   {name}.") == len(course.assignment(name).tasks)
