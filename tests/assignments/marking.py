"""Grading sample code through the real engine, in a new copy of the bundled course."""

from pathlib import Path

import reference
from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.loading.submissions import Submission


def open_engine(tmp_path_factory, name):
    course = create_course(tmp_path_factory.mktemp(name) / "course")
    course.secret_file.write_text("a secret that only the tests use\n")
    return Engine(type(course)(course.root), name, find_lines=False)


def marks(engine, code, **variant):
    """Return each task's result, by name, for a file that holds `code`."""
    files = {"sample.py": f"import numpy as np\n{code}".encode()}
    record = engine.grade(Submission("sample", files), variant)
    assert record.status == "graded", record.notes
    return {task.name: task for task in record.tasks}


def failed(results, *kinds):
    """Return the messages of the failed checks of these kinds, by task and kind."""
    return {
        (name, check.kind): check.message
        for name, task in results.items()
        for check in task.checks
        if check.kind in kinds and check.outcome != "passed"
    }


def reference_module(topic):
    return (Path(reference.__file__).parent / f"{topic}.py").read_text()


def grade(engine, source):
    """Return each task's result, by name, for a file that holds just `source`."""
    record = engine.grade(Submission("sample", {"work.py": source.encode()}))
    return {task.name: task for task in record.tasks}


def lost(tasks):
    """Return the kind of the first check that each task did not pass."""
    checks = [(name, check) for name, task in tasks.items() for check in reversed(task.checks)]
    return {name: check.kind for name, check in checks if check.outcome != "passed"}
