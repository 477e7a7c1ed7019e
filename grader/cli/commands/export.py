"""`numgrade export`."""

import sys
from pathlib import Path

import click

from ..options import FILE, out_option


@click.command("export")
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--quiz", is_flag=True, help="Export the quiz of this name, not the assignment.")
@click.option("--canvas", metavar="CSV", type=FILE, help="Fill in Canvas's gradebook export.")
@click.option("--moodle", metavar="CSV", type=FILE, help="Fill in Moodle's grading worksheet.")
@click.option("--moodle-feedback", is_flag=True, help="Zip the feedback pages for Moodle.")
@click.option("--column", metavar="HEADER", help="The column to fill in, where that is unclear.")
@click.option("--archive", is_flag=True, help="Zip every attempt's files and results.")
@out_option("Where to write.  [default: exports]")
def command(
    name: str,
    quiz: bool,
    canvas: Path | None,
    moodle: Path | None,
    moodle_feedback: bool,
    column: str | None,
    archive: bool,
    out: Path | None,
) -> None:
    """Write the final grades: as a plain CSV file, or for an LMS to import.

    Work that needs attention, or awaits marks by hand, gets no grade, and is counted.
    """
    from ...course import Course
    from ...integrations.exports import export_grades
    from ...judging.text import printable

    done = export_grades(
        Course.find(),
        name,
        quiz=quiz,
        canvas=canvas,
        moodle=moodle,
        column=column,
        feedback=moodle_feedback,
        archive=archive,
        out=out,
    )
    for line in done.lines:
        click.echo(printable(line))
    if not done.complete:
        sys.exit(1)
