"""What a marker is shown of a question, beside each answer to it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass

from ..course import Course
from ..errors import CourseError, UsageError
from ..gradebook import Work


@dataclass(frozen=True)
class Brief:
    """A question, its mark scheme and the instructor's solution, as Markdown."""

    prompt: str = ""
    scheme: str = ""
    solution: str = ""


def brief_of(course: Course, work: Work, name: str, variant: Mapping[str, str]) -> Brief:
    """Return what the course says of a question, with the conventions of the student's variant."""
    if work.kind != "assignment":
        return Brief()
    try:
        assignment = course.assignment(work.name)
    except (CourseError, UsageError):
        return Brief()  # answers can still be marked while the course is being edited
    for written in assignment.written:
        if written.name == name:
            prompt, scheme = map(inspect.cleandoc, (written.prompt, written.scheme))
            return Brief(prompt, scheme, written.solution)
    for task in assignment.tasks:
        if task.name == name:
            conventions = (o.values.get(variant.get(o.name, ""), "") for o in task.options)
            return Brief("\n\n".join([inspect.getdoc(task.solution) or "", *conventions]))
    tests = assignment.source.plan.questions.get(name, ()) if assignment.source else ()
    return Brief("\n".join(f"{test.where}\n~~~~\n{test.code}\n~~~~" for test in tests))
