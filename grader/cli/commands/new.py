"""`numgrade new`."""

import os
from pathlib import Path

import click


@click.group("new")
def command() -> None:
    """Start an assignment or a quiz question."""


@command.command()
@click.argument("name")
@click.option(
    "--from",
    "source",
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="Begin from your solutions: a script, a notebook, nbgrader's source/NAME or a package.",
)
@click.pass_context
def assignment(context: click.Context, name: str, source: Path | None) -> None:
    """Write assignments/NAME: a working example to edit, or one made from your solutions."""
    from ...course import Course
    from ...course.authoring.creation import create_assignment
    from ...course.authoring.summary import left_to_write, summary

    course = Course.find()
    made = create_assignment(course, name, source)
    folder = os.path.relpath(course.folder(name))
    if source and made is None:
        from ..importing import show_trial

        is_sound = show_trial(course, name)
        click.echo(f"Next: numgrade grade {name} SUBMISSIONS, or numgrade release {name}")
        context.exit(0 if is_sound else 1)
    if made is None:
        click.echo(f"Wrote {folder}. Edit its tasks.py and handout.md, then: numgrade audit {name}")
        return
    click.echo("\n".join([f"Wrote {folder}:", *summary(made)]))
    for note in made.notes:
        click.echo(f"Note: {note}", err=True)
    if left := left_to_write(made):
        click.echo("\n".join([*left, "Until then, it can be neither released nor graded."]))
        context.exit(1)
    click.echo(f"Read {folder}/handout.md, then: numgrade audit {name}")


@command.command()
@click.argument("name")
def question(name: str) -> None:
    """Write a working quiz question to edit."""
    from ...course import Course
    from ...quiz import create_question

    path = create_question(Course.find(), name)
    click.echo(f"Wrote {os.path.relpath(path)}. Edit it, then: numgrade quiz preview {name}")
