"""`numgrade grade`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import json_option, roster_option

if TYPE_CHECKING:
    from ...gradebook.grading import Run


@click.command("grade")
@click.argument("assignment")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@roster_option()
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Grade N submissions at once.  [default: one for each core]",
)
@json_option
@click.option("--dry-run", is_flag=True, help="Grade, but keep nothing: for trying a file.")
@click.option(
    "--unconfined",
    is_flag=True,
    help="Run students' code with your own rights, where the system cannot confine it.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this dask.distributed cluster.")
def command(
    assignment: str,
    paths: tuple[Path, ...],
    roster: Path | None,
    jobs: int | None,
    as_json: bool,
    dry_run: bool,
    unconfined: bool,
    scheduler: str | None,
) -> None:
    """Grade submissions, and keep them in the gradebook.

    PATH is a file, a folder of submissions or an LMS's download. Without one, what the gradebook
    holds is graded again. Either way, only what has changed is worked out anew.
    """
    import json

    from ...course import Course
    from ...integrations.downloads.grading import grade_paths
    from ...judging.text import printable

    progress = None
    if sys.stderr.isatty():
        from .. import terminal

        progress = terminal.progress
    run = grade_paths(
        Course.find(),
        assignment,
        paths,
        roster=roster,
        record=not dry_run,
        jobs=jobs,
        unconfined=unconfined,
        scheduler=scheduler,
        progress=progress,
    )
    if as_json:
        sys.stdout.writelines(json.dumps(grade.to_json()) + "\n" for grade in run.grades)
    else:
        show(run)
    sys.stdout.flush()
    for line in run.summary():
        click.echo(printable(line), err=True)
    if any(grade.standing in ("needs_attention", "awaiting_marks") for grade in run.grades):
        sys.exit(1)


def show(run: "Run") -> None:
    """Print one student's verdicts, or a table of several."""
    from ..terminal import show_class, show_record

    records = [grade.as_shown() for grade in run.grades]
    if len(records) == 1:
        show_record(records[0])
    else:
        show_class(records)
