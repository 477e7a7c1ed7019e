"""`numgrade gradescope`."""

from pathlib import Path

import click

from ...phrases import some
from ..options import out_option, roster_option


@click.command("gradescope")
@click.argument("assignment")
@roster_option("Says whose email address is whose, where the roster of the release did not.")
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="visible",
    show_default=True,
    help="When students see their scores and hints.",
)
@out_option("Where to write.  [default: exports]")
def command(assignment: str, roster: Path | None, visibility: str, out: Path | None) -> None:
    """Write the zip with which Gradescope grades ASSIGNMENT.

    It holds the solutions and the course's secret, so give it to Gradescope alone.
    """
    import os

    from ...course import Course
    from ...integrations.gradescope.packing import write_autograder
    from ...integrations.rosters import read_roster
    from ...judging.text import points, printable

    course = Course.find()
    out = out or Path(os.path.relpath(course.root / "exports"))
    path = out / f"{assignment}-gradescope.zip"
    students = read_roster(roster) if roster else None
    done = write_autograder(course, assignment, students, visibility, path)
    if done.unmatched:
        named = printable(some(done.unmatched, 5))
        click.echo(
            f"Note: no email address is known for {len(done.unmatched)} of the students ({named}), "
            "so only their handouts can say which variant they have. Pass a --roster that has "
            "an email column.",
            err=True,
        )
    click.echo(f"Wrote {path}. Upload it, and set Autograder Points to {points(done.points)}.")
    if done.by_hand:
        listed = ", ".join(f"{name} ({points(worth)})" for name, worth in done.by_hand.items())
        click.echo(f"Enable manual grading, and add these questions to the outline: {listed}.")
