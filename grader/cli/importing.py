"""What `new assignment` and `import` print of an assignment that they have brought over."""

import os

import click

from ..course import Course
from ..engine.trial import try_solution
from ..sandbox.client import NeedsWSL

_SHOWN = 5


def show_trial(course: Course, name: str) -> bool:
    """Try the solution, print how it went, and return whether the assignment can be graded."""
    folder = os.path.relpath(course.folder(name))
    try:
        report = try_solution(course, name)
    except NeedsWSL:
        click.echo(f"Wrote {folder}. To try its solution, run inside WSL: numgrade audit {name}")
        return True
    source = course.assignment(name).source if report.lines else None
    missing = source.missing_libraries if source else ""
    if not report.lines or (missing and report.problems):
        click.echo(f"Wrote {folder}, but its solution could not be tried.")
        cause = missing or " ".join(report.problems)
        click.echo(f"Problem: {cause} Then try it with `numgrade audit {name}`.", err=True)
        return False
    click.echo("\n  ".join([f"Wrote {folder}:", *report.lines]))
    notes = [missing, *report.notes] if missing else report.notes
    for note in notes[:_SHOWN]:
        click.echo(f"Note: {note}", err=True)
    if len(notes) > _SHOWN:
        click.echo(f"There are {len(notes) - _SHOWN} more such notes.", err=True)
    for problem in report.problems[:_SHOWN]:
        click.echo(f"Problem: {problem}", err=True)
    if report.problems:
        more = len(report.problems) - _SHOWN
        click.echo(
            (f"There are {more} more. " if more > 0 else "")
            + f"Work that fails such a test needs attention until you mend {folder}/source.",
            err=True,
        )
    return not report.problems
