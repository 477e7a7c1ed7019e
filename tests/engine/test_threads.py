"""Grading from a program that runs for long, on several threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from grader.engine.engine import Engine
from grader.integrations.downloads.grading import grade_paths
from grader.judging.faults import Interruption
from grader.timers import interrupt_after
from tests.engine.answers import script, write_assignment

SCALING = """
    from pathlib import Path
    from grader.tasks import Assignment, Task

    FACTOR = int(Path(__file__).with_name("factor.txt").read_text())

    def scale(x):
        return FACTOR * x

    task = Task(scale, points=1)
    task.case(lambda rng: rng.normal(size=3))
    assignment = Assignment("Scaling", [task])
"""
DOUBLES = "def scale(x): return 2 * x\n"


def in_a_thread(function):
    with ThreadPoolExecutor(1) as threads:
        return threads.submit(function).result()


def test_an_engine_on_another_thread_sees_an_edited_task(course):
    def score():
        with Engine(course, "scaling") as engine:
            return engine.grade(script(DOUBLES)).score

    write_assignment(course, "scaling", SCALING, factor_txt="2")
    assert in_a_thread(score) == 1
    tasks = course.folder("scaling") / "tasks.py"
    tasks.write_text(tasks.read_text().replace("points=1", "points=4"))
    assert in_a_thread(score) == 4
    tasks.with_name("factor.txt").write_text("3")
    assert in_a_thread(score) == 0


def test_a_hang_is_interrupted_on_another_thread():
    def spin():
        with interrupt_after(0.05):
            while True:
                pass

    with pytest.raises(Interruption):
        in_a_thread(spin)


def test_two_threads_take_turns_at_grading(course, tmp_path):
    write_assignment(course, "scaling", SCALING, factor_txt="2")
    inside, overlaps = threading.Lock(), []

    @contextmanager
    def progress(total, label):
        overlaps.append(inside.locked())
        with inside:
            yield lambda: None

    def grade(student):
        (path := tmp_path / f"{student}.py").write_text(DOUBLES)
        return grade_paths(course, "scaling", [path], progress=progress).graded

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(grade, "ab")) == [1, 1]
    assert overlaps == [False, False]
