"""`numgrade quiz`."""

import click


@click.group("quiz")
def command() -> None:
    """Build randomised quizzes."""


@command.command()
@click.argument("question")
@click.option("--draws", type=click.IntRange(1, 1000), default=1, help="How many to show.")
@click.option("--seed", default="1", metavar="SEED", help="Another seed gives other draws.")
@click.option("--keys/--no-keys", default=True, help="Show or hide keys, hints and solutions.")
def preview(question: str, draws: int, seed: str, keys: bool) -> None:
    """Print draws of QUESTION as text."""
    from ..course import Course
    from ..quiz.preview import preview

    course = Course.find()
    click.echo(preview(course, question, draws, seed, keys, course.root / "exports/previews"))
