"""`numgrade grade`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..options import json_option, roster_option

if TYPE_CHECKING:
    from ...gradebook.grading import GradingRun, Progress


def engine_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of a command that runs students' code."""
    jobs = click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(min=1),
        help="Grade N submissions at once.  [default: one for each core]",
    )
    unconfined = click.option(
        "--unconfined",
        is_flag=True,
        help="Run students' code with your own rights, where the system cannot confine it.",
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Grade on this dask.distributed cluster."
    )
    return jobs(unconfined(scheduler(command)))


@click.command("grade")
@click.argument("assignment")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@roster_option()
@json_option
@click.option("--dry-run", is_flag=True, help="Grade, but keep nothing: for trying a file.")
@engine_options
def command(
    assignment: str,
    paths: tuple[Path, ...],
    roster: Path | None,
    as_json: bool,
    dry_run: bool,
    **engine: Any,
) -> None:
    """Grade submissions, and keep them in the gradebook.

    PATH is a file, a folder of submissions or an LMS's download. Without one, what the gradebook
    holds is graded again. Either way, only what has changed is worked out anew.
    """
    from ...course import Course
    from ...integrations.downloads.grading import grade_paths

    course, bar = Course.find(), progress_bar()
    run = grade_paths(
        course, assignment, paths, roster=roster, record=not dry_run, progress=bar, **engine
    )
    finish(run, as_json)


def progress_bar() -> "Progress | None":
    """Return a bar if there is a terminal to show it: its library is slow to import."""
    if not sys.stderr.isatty():
        return None
    from ..terminal import progress

    return progress


def finish(run: "GradingRun", as_json: bool) -> None:
    """Print a run's grades and summary, and exit with 1 if any of them needs the instructor."""
    import json

    from ...judging.text import printable

    if as_json:
        sys.stdout.writelines(json.dumps(grade.to_json()) + "\n" for grade in run.grades)
    else:
        show(run)
    sys.stdout.flush()
    for line in run.summary():
        click.echo(printable(line), err=True)
    if any(grade.is_open for grade in run.grades):
        sys.exit(1)


def show(run: "GradingRun") -> None:
    """Print one student's verdicts, or a table of several."""
    from ..terminal import show_class, show_record

    records = [grade.as_shown() for grade in run.grades]
    if len(records) == 1:
        show_record(records[0])
    else:
        show_class(records)
