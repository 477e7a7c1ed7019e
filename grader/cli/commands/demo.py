"""`numgrade demo`."""

import os
import shlex
from pathlib import Path

import click

from ..options import FOLDER


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=FOLDER)
def command(folder: Path | None) -> None:
    """Make a course with sample classes, graded and ready to mark.

    DIR is a new folder, by default numgrade-demo.
    """
    from ..demo import TO_MARK, run_demo
    from ..terminal import show_class

    demo = run_demo(folder)
    show_class([grade.as_shown() for grade in demo.run.grades])
    mistaken = (g for g in demo.run.grades if any(task.mistake for task in g.as_shown().tasks))
    sample = next(demo.samples.glob(f"{next(mistaken).student.id}.*"))
    click.echo(
        f"\nClass report:      {os.path.relpath(demo.reports.overview)}\n"
        f"Feedback pages:    {os.path.relpath(demo.reports.students)}{os.sep}\n"
        f"\nThen, after `cd {shlex.quote(os.path.relpath(demo.course.root))}`:\n"
        f"Mark by hand:      numgrade serve\n"
        f"Find the copy:     numgrade similar {TO_MARK}\n"
        f"One file's hints:  numgrade grade {demo.assignment} "
        f"{sample.relative_to(demo.course.root)} --dry-run"
    )
    if not demo.confined:
        click.echo("This system cannot confine code, so `grade` will ask for --unconfined.")
