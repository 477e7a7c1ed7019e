"""`numgrade release`."""

from pathlib import Path

import click

from ...phrases import counted
from ..options import out_option, roster_option


@click.command("release")
@click.argument("assignment")
@roster_option("Give each of these students a personal variant.")
@out_option("Where to write. [default: handouts/ASSIGNMENT]")
def command(assignment: str, roster: Path | None, out: Path | None) -> None:
    """Write the handouts of ASSIGNMENT.

    Without a roster there is one plain handout. With one, there is a folder for each student, and
    one for everyone, which asks for the student's id.
    """
    import os

    from ...course import Course
    from ...handouts.releasing import EVERYONE, release_assignment
    from ...integrations.rosters import read_roster

    course = Course.find()
    out = out or Path(os.path.relpath(course.root / "handouts" / assignment))
    done = release_assignment(course, assignment, read_roster(roster) if roster else None, out)
    for note in done.notes:
        click.echo(f"Note: {note}", err=True)
    if roster is None:
        alone = f", or {done.alone} alone" if done.alone else ""
        click.echo(f"Wrote the handout to {out}. Post that folder{alone}.")
        return
    kept = f" {done.kept} kept the variant of an earlier release." if done.kept else ""
    click.echo(
        f"Wrote a handout for each student to {out}: {done.students} in all, in "
        f"{counted(done.variants, 'variant')}.{kept}\n"
        f"To post one {'file' if done.alone else 'folder'} for the whole class, use "
        f"{out / EVERYONE / (done.alone or '')}."
    )
