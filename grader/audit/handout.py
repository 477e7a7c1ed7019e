"""The untouched handout earns nothing, and holds no solution."""

from ..course import Course
from ..engine.engine import Engine
from ..handouts import leaks, starter_source
from ..loading.submissions import Submission
from .report import Report


def audit_handout(course: Course, name: str, report: Report) -> None:
    report.problems += leaks(course, name)
    if course.assignment(name).source:  # its starter is tried with its tests
        report.proved += [] if report.problems else ["it holds no solution"]
        return
    tasks = course.assignment(name).tasks
    starter = "\n\n".join(["import numpy as np", *map(starter_source, tasks), ""])
    with Engine(course, name, unconfined=True) as engine:
        record = engine.grade(Submission("starter", {"starter.py": starter.encode()}), {})
    report.problems += record.notes
    report.problems += [
        f"assignments/{name}/tasks.py: the starter of {task.name} earns {task.score:g} points. "
        "Take the answer out of it, or add a case that it fails."
        for task in record.tasks
        if task.score
    ]
    if not report.problems:
        report.proved.append("it holds no solution, and its starter code scores zero")
