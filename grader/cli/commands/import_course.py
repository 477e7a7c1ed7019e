"""`numgrade import`."""

import os
from pathlib import Path

import click

from ...phrases import counted, some


@click.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Bring over the nbgrader or Otter course in DIR.

    Each assignment is copied into this course, and its tests are tried on its solution. Students,
    deadlines and extensions come from nbgrader's gradebook. DIR is not changed.
    """
    from ...sandbox.client import check_platform

    check_platform(confine=False)
    from ...course import Course
    from ...integrations.courses import import_course
    from ..importing import show_trial

    course = Course.find()
    done = import_course(course, folder)
    sound = [show_trial(course, name) for name in done.added]
    for path, reason in done.failed.items():
        click.echo(f"Error: {path} was not imported: {reason}", err=True)
    if done.present:
        click.echo(f"Already here, and left as they are: {some(done.present)}.")
    counts = {
        "assignment": len(done.added),
        "deadline": done.deadlines,
        "extension": done.extensions,
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    if done.roster:
        parts.append(
            f"{counted(done.students, 'student')}, listed in {os.path.relpath(done.roster)}"
        )
    click.echo(f"Imported {', '.join(parts) or 'nothing'}.")
    if done.added:
        click.echo(f"Next: numgrade grade {done.added[0]} SUBMISSIONS")
    context.exit(0 if all(sound) and not done.failed else 1)
