"""`numgrade init`."""

from pathlib import Path

import click

from ..options import FOLDER


@click.command("init")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--empty", is_flag=True, help="Leave out the bundled machine-learning course.")
def command(folder: Path, empty: bool) -> None:
    """Make a course in DIR, with its own secret."""
    from ...course.creation import create_course

    course = create_course(folder, empty)
    step = "import OLD_COURSE, or numgrade new assignment NAME" if empty else "release regression"
    click.echo(
        f"Made a course in {folder}, with {len(course.assignment_names)} assignments.\n"
        f"Back up {folder / course.private.name}: it holds the secret that seeds the hidden cases, "
        "and will hold\nthe release records and the gradebook. It is kept out of git.\n"
        f"Next: cd {folder} && numgrade {step}"
    )
