"""`numgrade similar`."""

from pathlib import Path

import click


@click.command("similar")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--earlier",
    metavar="PATH",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="An earlier term's download, folder of submissions or course. It is remembered.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one pair a line.")
def command(name: str, earlier: tuple[Path, ...], as_json: bool) -> None:
    """List submissions that share more than chance explains.

    A pair is something to look at, and no proof. No grade changes.
    """
    import json

    from ...copies import compare_class
    from ...course import Course
    from ...gradebook import Gradebook
    from ...integrations.earlier_terms import add_earlier_term
    from ...judging.text import printable

    course = Course.find()
    course.folder(name)
    with Gradebook.open(course) as book:
        work = book.work(name)
        for path in earlier:
            add_earlier_term(book, work, path)
        comparison = compare_class(book, work)
    lines = map(json.dumps, comparison.to_json()) if as_json else comparison.summary()
    for line in lines:
        click.echo(printable(line))
