"""Trying an imported assignment on its own solution, to say at once whether it can be graded."""

from dataclasses import dataclass

from ..course import Course
from ..errors import CourseError
from ..judging.text import points
from ..loading.testing.plan import worth
from ..phrases import counted, some
from ..sandbox.client import CannotConfine
from .engine import Engine


@dataclass(frozen=True)
class SolutionReport:
    """What an assignment holds, what its author should know, and what stops it being graded."""

    lines: list[str]
    notes: list[str]
    problems: list[str]


def solution_engine(course: Course, name: str) -> Engine:
    """Return an engine for the instructor's own code, which is confined where that can be done."""
    try:
        return Engine(course, name)
    except CannotConfine:
        return Engine(course, name, unconfined=True)


def try_solution(course: Course, name: str) -> SolutionReport:
    """Run the tests of an imported assignment on its solution, as `grade` would."""
    try:
        with solution_engine(course, name) as engine:
            assert engine.source_tests is not None
            source, marker = engine.source_tests.source, engine.source_tests.marker
    except CourseError as error:  # such as a library that is not installed
        return SolutionReport([], [], [str(error)])
    tests, by_hand = source.plan.tests, source.written
    hidden = sum(test.hidden for test in tests)
    earned = {test: marker.earned_by_solution(test) for test in tests}
    lines = []
    if len(notebooks := [notebook.file for notebook in source.plan.notebooks]) > 1:
        lines.append(f"{counted(len(notebooks), 'notebook')}: {some(notebooks)}.")
    if tests:
        lines.append(
            f"{counted(len(tests), 'test')} in {counted(len(marker.questions), 'question')}, "
            f"{hidden or 'none'} with hidden parts. Your solution earns "
            f"{points(sum(earned.values()))} of {points(worth(tests))}."
        )
    if by_hand:
        total = counted(sum(question.points for question in by_hand), "point")
        lines.append(f"{counted(len(by_hand), 'question')} marked by hand, worth {total}.")
    if source.plan.modules:
        lines.append(f"Students complete {some(sorted(source.plan.modules))}.")
    if given := sorted(name for name, content in source.public.files.items() if content):
        lines.append(
            f"They are given {some(given)}."
            if source.plan.modules
            else f"Students are given {some(given)}."
        )
    if kept_back := sorted(source.plan.files.keys() - source.public.files.keys()):
        lines.append(f"Not given to students: {some(kept_back)}.")
    notes = list(source.notes)
    if unscored := [question.name for question in by_hand if not question.points]:
        notes.append(
            f"No points are set for {some(unscored)}, so no mark is awaited. To set some, add "
            f'`points={{"{unscored[0]}": 2}}` to `read_source` in assignments/{name}/tasks.py.'
        )
    problems: list[str] = []
    for test in tests:
        if problem := marker.baseline.problems.get(test.key):
            sentence = f"{test.where}: the solution fails {test.question}: {problem}"
            (problems if test.points else notes).append(sentence)
        elif earned[test] < test.points:
            notes.append(
                f"{test.where}: the last line's value is the score, so the solution earns "
                f"{points(earned[test])} of {points(test.points)} for {test.question}."
            )
    return SolutionReport(lines, notes, problems)
