"""`numgrade export`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...integrations.systems import offering
from ..options import FILE, out_option


def _lms_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--canvas CSV` and the like, for each system that has a file of grades or of feedback."""
    for system in reversed(offering("feedback")):
        help = f"Zip the feedback pages for {system.title()}."
        command = click.option(f"--{system}-feedback", is_flag=True, help=help)(command)
    for system in reversed(offering("grades")):
        help = f"Fill in this file of grades from {system.title()}."
        command = click.option(f"--{system}", metavar="CSV", type=FILE, help=help)(command)
    return command


@click.command("export")
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--quiz", is_flag=True, help="Export the quiz of this name, not the assignment.")
@_lms_options
@click.option("--column", metavar="HEADER", help="The column to fill in, where that is unclear.")
@click.option("--archive", is_flag=True, help="Zip every attempt's files and results.")
@out_option("Where to write.  [default: exports]")
def command(
    name: str | None, quiz: bool, column: str | None, archive: bool, out: Path | None, **lms: Any
) -> None:
    """Write the final grades: as a plain CSV file, or for an LMS to import.

    Without ASSIGNMENT, it covers the whole term. Work that needs attention, or awaits marks by
    hand, gets no grade, and is counted.
    """
    from ...course import Course
    from ...integrations.exports import export_grades, export_term
    from ...judging.text import printable

    files = {system: lms[system] for system in offering("grades") if lms[system]}
    feedback = [system for system in offering("feedback") if lms[f"{system}_feedback"]]
    if name:
        done = export_grades(
            Course.find(),
            name,
            quiz=quiz,
            files=files,
            column=column,
            feedback=feedback,
            archive=archive,
            out=out,
        )
    elif quiz or column or archive or feedback:
        raise click.UsageError("That option is for one assignment or quiz. Give its name.")
    else:
        done = export_term(Course.find(), files, out)
    for line in done.lines:
        click.echo(printable(line))
    if not done.complete:
        sys.exit(1)
