"""`numgrade push`."""

import sys

import click

from .grade import progress_bar


@click.command("push")
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--quiz", is_flag=True, help="Send the quiz of this name, not the assignment.")
@click.option("--yes", is_flag=True, help="Send without asking, as in a scheduled run.")
@click.option("--overwrite", is_flag=True, help="Also replace grades that were changed in the LMS.")
def command(name: str, quiz: bool, yes: bool, overwrite: bool) -> None:
    """Send grades and feedback pages to Moodle or Canvas.

    It shows what would change, and asks first. Nothing is sent for work that needs attention, or
    that was handed in again since it was graded.
    """
    from ...course import Course
    from ...integrations.live import plan_push, push
    from ...judging.text import printable

    course, version = Course.find(), None
    if not yes:
        plan = plan_push(course, name, quiz, overwrite)
        click.echo("\n".join(map(printable, plan.lines)))
        if not plan.count:
            sys.exit(0 if plan.complete else 1)
        click.confirm("Send them?", abort=True)
        version = plan.version
    done = push(course, name, quiz, overwrite, version, progress_bar())
    click.echo("\n".join(map(printable, done.lines)))
    if not done.complete:
        sys.exit(1)
