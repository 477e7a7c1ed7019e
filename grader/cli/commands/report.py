"""`numgrade report`."""

import os
from pathlib import Path

import click

from ..options import out_option


@click.command("report")
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--quiz", is_flag=True, help="Report on the quiz of that name.")
@out_option("Where to write the pages.  [default: reports/ASSIGNMENT]")
def command(name: str, quiz: bool, out: Path | None) -> None:
    """Write each student's feedback page, and the class report."""
    from ...course import Course
    from ...gradebook import Gradebook
    from ...phrases import tally
    from ...reports import write_reports

    with Gradebook.open(Course.find()) as book:
        reports = write_reports(book, book.work(name, quiz), out)
    click.echo(f"{tally(reports.standings) or 'No students'}.")
    click.echo(f"Class report, for you alone:  {os.path.relpath(reports.overview)}")
    if reports.answers:
        click.echo(f"Written answers, to mark:     {os.path.relpath(reports.answers)}")
    click.echo(f"A page for each student:      {os.path.relpath(reports.students)}{os.sep}")
    if reports.overtaken:
        click.echo(f"The course has been edited since grading. Run `numgrade grade {name}`.")
    if reports.overtaken or reports.standings.keys() & {"needs_attention", "awaiting_marks"}:
        raise click.exceptions.Exit(1)
