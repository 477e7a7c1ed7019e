"""`numgrade gradescope`."""

from pathlib import Path

import click


@click.command("gradescope")
@click.argument("assignment")
@click.option(
    "--roster",
    metavar="CSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Says whose email address is whose, where the roster of the release did not.",
)
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="visible",
    show_default=True,
    help="When students see their scores and hints.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write.  [default: exports]",
)
def command(assignment: str, roster: Path | None, visibility: str, out: Path | None) -> None:
    """Write the zip with which Gradescope grades ASSIGNMENT.

    It holds the solutions and the course's secret, so give it to Gradescope alone.
    """
    import os

    from ..course import Course
    from ..integrations.gradescope.packing import write_autograder
    from ..judging.text import points, printable
    from ..roster import read_roster

    course = Course.find()
    out = out or Path(os.path.relpath(course.root / "exports"))
    path = out / f"{assignment}-gradescope.zip"
    students = read_roster(roster) if roster else None
    done = write_autograder(course, assignment, students, visibility, path)
    if done.unmatched:
        some = printable(", ".join(done.unmatched[:5])) + ", ..." * (len(done.unmatched) > 5)
        click.echo(
            f"Note: no email address is known for {len(done.unmatched)} of the students ({some}), "
            "so only their handouts can say which variant they have. Pass a --roster that has "
            "an email column.",
            err=True,
        )
    click.echo(f"Wrote {path}. Upload it, and set Autograder Points to {points(done.points)}.")
    if done.by_hand:
        listed = ", ".join(f"{name} ({points(worth)})" for name, worth in done.by_hand.items())
        click.echo(f"Enable manual grading, and add these questions to the outline: {listed}.")
