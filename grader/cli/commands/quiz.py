"""`numgrade quiz`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...integrations.systems import offering
from ..options import FILE, json_option, out_option, roster_option

if TYPE_CHECKING:
    from ...quiz.marking import Marked


@click.group("quiz")
def command() -> None:
    """Build randomised quizzes, and mark them."""


@command.command()
@click.argument("quiz")
@click.option(
    "--format",
    "medium",
    type=click.Choice(["html", "pdf", *offering("quiz_format")], case_sensitive=False),
    required=True,
    help="A practice page, papers to print, or a file for an LMS.",
)
@click.option(
    "--variants", type=int, metavar="N", help="Papers, or draws of each question.  [default: 30]"
)
@roster_option("A named paper for each student, or as many draws as students.")
@out_option("By default handouts/quizzes for html, and otherwise exports/quizzes.")
@click.option("--seed", default="1", metavar="SEED", help="Another seed gives other draws.")
@click.option(
    "--paper",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
    help="The size of a PDF's pages.",
)
@click.option(
    "--answer-sheet", is_flag=True, help="End each paper with a sheet that `quiz scan` can read."
)
def build(
    quiz: str,
    medium: str,
    variants: int | None,
    roster: Path | None,
    out: Path | None,
    seed: str,
    paper: str,
    answer_sheet: bool,
) -> None:
    """Draw QUIZ, or one question, and write it in a format."""
    if variants is not None and roster:
        raise click.UsageError("Give --variants or --roster, not both.")
    from ...course import Course
    from ...integrations.quiz_formats import quiz_systems
    from ...integrations.rosters import read_roster
    from ...quiz.building import DEFAULT_VARIANTS, build_quiz

    course = Course.find()
    count = DEFAULT_VARIANTS if variants is None else variants
    readers = read_roster(roster) if roster else count
    target = quiz_systems().get(medium, medium)
    built = build_quiz(course, quiz, target, readers, out, seed, paper, answer_sheet)
    files = [f"  {os.path.relpath(path)}" for path in built.files]
    click.echo("\n".join([built.summary, *files, *built.notes]))


@command.command()
@click.argument("quiz")
@click.argument("responses", required=False, type=FILE)
@roster_option()
@click.option(
    "--correct-key",
    "correct",
    metavar="QUESTION",
    multiple=True,
    help="From now on, mark QUESTION by the key that its file gives now.",
)
@json_option
def grade(
    quiz: str, responses: Path | None, roster: Path | None, correct: tuple[str, ...], as_json: bool
) -> None:
    """Mark responses, keep the scores in the gradebook, and analyse the items.

    RESPONSES is the papers' typed sheet, Moodle's export of responses or Canvas's Student
    Analysis. Without it, what the gradebook holds is marked again.
    """
    from ...course import Course
    from ...integrations.quiz_formats import quiz_systems
    from ...integrations.rosters import read_roster
    from ...quiz.marking import mark_quiz

    listed = read_roster(roster) if roster else None
    marked = mark_quiz(
        Course.find(),
        quiz,
        responses,
        roster=listed,
        correct=correct,
        systems=quiz_systems().values(),
    )
    _show(marked, as_json)


@command.command()
@click.argument("quiz")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@roster_option()
@click.option(
    "--student",
    "owners",
    metavar="PAPER=ID",
    multiple=True,
    help="Say whose a sheet is, by its paper's code, where its id cannot be read.",
)
@json_option
def scan(
    quiz: str, files: tuple[Path, ...], roster: Path | None, owners: tuple[str, ...], as_json: bool
) -> None:
    """Mark scanned answer sheets: a copier's PDF or a phone's photographs, in any order."""
    from ...course import Course
    from ...integrations.rosters import read_roster
    from ...quiz.scanning import require_extra

    require_extra()
    from ...quiz.scanning.run import scan_quiz
    from ..terminal import progress

    named = {paper.upper(): id for paper, _, id in (owner.partition("=") for owner in owners)}
    if not all(named.values()):
        raise click.UsageError("Write --student as PAPER=ID, such as P-7K2M9QXA=s017.")
    listed = read_roster(roster) if roster else None
    _show(
        scan_quiz(Course.find(), quiz, files, roster=listed, owners=named, progress=progress),
        as_json,
    )


def _show(marked: "Marked", as_json: bool) -> None:
    import json

    from ...judging.text import printable
    from ...quiz.marking import analyse
    from ..terminal import show_class

    if as_json:
        lines = [json.dumps(grade.to_json()) for grade in marked.grades]
    else:
        show_class(marked.shown())
        lines = ["", *map(printable, analyse(marked.grades, marked.keys).lines())]
    click.echo("\n".join(lines))
    for notice in marked.notices:
        click.echo(printable(notice), err=True)
    if marked.needs_attention:
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("question")
@click.option("--draws", type=click.IntRange(1, 1000), default=1, help="How many to show.")
@click.option("--seed", default="1", metavar="SEED", help="Another seed gives other draws.")
@click.option("--keys/--no-keys", default=True, help="Show or hide keys, hints and solutions.")
def preview(question: str, draws: int, seed: str, keys: bool) -> None:
    """Print draws of QUESTION as text."""
    from ...course import Course
    from ...quiz.preview import preview

    course = Course.find()
    click.echo(preview(course, question, draws, seed, keys, course.root / "exports/previews"))


@command.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1, type=FILE)
def shown(pages: tuple[Path, ...]) -> None:
    """List the statements that practice pages have shown, and any that are still graded.

    Name each old PAGE that is no longer in handouts/quizzes.
    """
    from ...course import Course
    from ...quiz.exposure import shown_statements

    click.echo("\n".join(shown_statements(Course.find(), pages)))
