"""Course code that never returns is the course's fault, at its own line."""

from grader.engine import Engine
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
