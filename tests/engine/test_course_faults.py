"""A course's own slow or endless code never costs a student marks."""

import math

from grader.engine.engine import Engine
from tests.engine.answers import script, task, write_assignment

TASKS = """
    from grader.tasks import Assignment, Task

    def spin(x):
        while True: x += 1

    def same(x):
        return x

    tasks = [Task(spin, seconds=0.05), Task(same, seconds=0.05)]
    for each in tasks:
        each.case(lambda rng: rng.normal())
    tasks[1].mistake(spin)
    assignment = Assignment("Spinning", tasks)
"""


def test_a_solution_that_hangs_is_an_error_and_a_mistake_that_hangs_is_passed_over(course):
    write_assignment(course, "spinning", TASKS)
    with Engine(course, "spinning") as engine:
        record = engine.grade(script("def spin(x): return x\ndef same(x): return -x\n"))
    assert record.score is None
    assert "assignments/spinning/tasks.py:4" in record.notes[0] and "time limit" in record.notes[0]
    assert (task(record, "same").score, task(record, "same").mistake) == (0, None)


GIVING_UP = """
    from grader.tasks import Assignment, Task

    task = Task(lambda x: x, name="same")
    task.case(lambda rng: rng.normal())
    task.timing(limit=4, hint="Hurry.")(lambda rng: rng.normal(size=100))

    @task.slow
    def gives_up(x):
        return x * 0

    assignment = Assignment("Giving up", [task])
"""


def test_a_slow_method_that_is_wrong_on_the_large_input_takes_forever(course):
    write_assignment(course, "giving_up", GIVING_UP)
    with Engine(course, "giving_up") as engine:
        [same] = engine.assignment.tasks
        key = engine.key(same, {})
        assert engine.baselines.seconds(key, 0) < math.inf
        assert engine.baselines.seconds(key, 0, same.slow_methods[0].function) == math.inf


TIMED = """
    from grader.tasks import Assignment, Task

    def total(n):
        return sum(range(n))

    task = Task(total, seconds=0.1)
    task.case(lambda rng: int(rng.integers(5, 50)))
    task.timing(limit=400, hint="")(lambda rng: 1_000_000)
    assignment = Assignment("Timed", [task])
"""


def test_a_short_time_limit_does_not_cut_off_an_answer_that_is_fast_enough(course):
    write_assignment(course, "timed", TIMED)
    with Engine(course, "timed") as engine:
        record = engine.grade(
            script("def total(n): return max(sum(range(n)) for _ in range(30))\n")
        )
    assert record.score == record.max_score
