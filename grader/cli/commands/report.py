"""`numgrade report`."""

import os
from pathlib import Path

import click

from ..options import out_option


@click.command("report")
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--quiz", is_flag=True, help="Report on the quiz of that name.")
@out_option("Where to write the pages.  [default: reports/ASSIGNMENT, or reports/term]")
def command(name: str | None, quiz: bool, out: Path | None) -> None:
    """Write each student's feedback page, and the class report.

    With no ASSIGNMENT, the pages are those of the whole term.
    """
    from ...course import Course
    from ...gradebook import Gradebook
    from ...phrases import tally
    from ...reports import write_reports, write_term_reports

    if quiz and not name:
        raise click.UsageError("--quiz needs the name of a quiz.")
    with Gradebook.open(Course.find()) as book:
        if name:
            reports = write_reports(book, book.work(name, quiz), out)
        else:
            reports = write_term_reports(book, out)
    click.echo(f"{tally(reports.standings) or 'No students'}.")
    click.echo(f"Class report, for you alone:  {os.path.relpath(reports.overview)}")
    if reports.answers:
        click.echo(f"Written answers, to mark:     {os.path.relpath(reports.answers)}")
    click.echo(f"A page for each student:      {os.path.relpath(reports.students)}{os.sep}")
    for edited in reports.overtaken:
        click.echo(f"The course has been edited since grading. Run `numgrade grade {edited}`.")
    if reports.overtaken or reports.standings.keys() & {"needs_attention", "awaiting_marks"}:
        raise click.exceptions.Exit(1)
