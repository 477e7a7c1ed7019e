"""`numgrade log`."""

import click

_SHOWN = 50


@click.command("log")
@click.option("--all", "everything", is_flag=True, help=f"List more than the last {_SHOWN}.")
def command(everything: bool) -> None:
    """List what has changed the gradebook, oldest first. `numgrade undo` takes an entry back."""
    from ...course import Course
    from ...gradebook import Gradebook
    from ...gradebook.undoing import current_log
    from ...judging.text import printable
    from ...phrases import counted

    with Gradebook.open(Course.find()) as book:
        entries = current_log(book)
    if not entries:
        click.echo("Nothing is in the gradebook yet.")
    if len(entries) > _SHOWN and not everything:
        click.echo(f"Before these come {counted(len(entries) - _SHOWN, 'other')}: add --all.")
        entries = entries[-_SHOWN:]
    width = max((len(entry.author) for entry in entries), default=0)
    for entry in entries:
        time = f"{entry.time.astimezone():%Y-%m-%d %H:%M}"
        line = f"{entry.id:>4}  {time}  {entry.author:{width}}  {entry.summary}"
        click.echo(printable(f"{line} (undone by {entry.undone_by})" if entry.undone_by else line))
