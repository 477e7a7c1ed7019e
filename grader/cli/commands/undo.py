"""`numgrade undo`."""

import click


@click.command("undo")
@click.argument("entry", type=click.IntRange(min=1), required=False)
def command(entry: int | None) -> None:
    """Take back the last change to the gradebook, or the ENTRY that `numgrade log` lists.

    Nothing is deleted: to restore what an undo took back, undo that undo.
    """
    from ...course import Course
    from ...gradebook import Gradebook
    from ...gradebook.undoing import undo_and_describe
    from ...judging.text import printable

    with Gradebook.open(Course.find()) as book:
        for line in undo_and_describe(book, entry):
            click.echo(printable(line))
