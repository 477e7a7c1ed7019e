"""`numgrade audit`."""

import textwrap

import click

_SHOWN = 30  # problems of one task or assignment; fixing these usually fixes the rest


@click.command("audit")
@click.argument("name", required=False)
@click.option(
    "--seeds",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    help="Seeds to try, besides the course's secret and the public one.",
)
@click.option("--jobs", type=click.IntRange(min=1), help="Processes to use.  [default: all cores]")
@click.pass_context
def command(context: click.Context, name: str | None, seeds: int, jobs: int | None) -> None:
    """Prove that the cases, the tests and the questions are sound.

    NAME is an assignment, one task as ASSIGNMENT.TASK, a quiz or a question. Without it, the whole
    course is audited.
    """
    from ...audit.auditing import plan, reports
    from ...course import Course

    problems = subjects = 0
    for report in reports(plan(Course.find(), name, seeds), jobs):
        verdict = click.style("FAIL", "red") if report.problems else click.style("ok  ", "green")
        click.echo(
            f"{verdict} {report.subject}{': ' * bool(report.proved)}{'; '.join(report.proved)}"
        )
        for mark, lines in (("-", report.problems), ("Note:", report.notes)):
            for line in lines[:_SHOWN]:
                click.echo(f"     {mark} " + textwrap.indent(line, " " * 9).lstrip())
            if len(lines) > _SHOWN:
                click.echo(f"     {mark} and {len(lines) - _SHOWN} more")
        if report.suggestion:
            click.echo(f"\n{report.suggestion}\n")
        problems, subjects = problems + len(report.problems), subjects + 1
    click.echo(f"Audited {subjects}: {problems or 'no'} problem{'s' * (problems != 1)}.")
    context.exit(1 if problems else 0)
