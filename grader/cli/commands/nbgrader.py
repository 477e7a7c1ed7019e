"""`numgrade nbgrader`."""

import importlib.util
from pathlib import Path

import click

from ...errors import NumgradeError
from ..options import roster_option


@click.group("nbgrader")
def command() -> None:
    """Grade with nbgrader's own commands."""


@command.command("setup")
@click.argument("assignment", required=False)
@roster_option("Give each of these students a personal variant. Their ids must be nbgrader's.")
def setup(assignment: str | None, roster: Path | None) -> None:
    """Make this an nbgrader course, with ASSIGNMENT or else with every assignment.

    This writes source/ASSIGNMENT/, and adds a few lines to nbgrader_config.py. Run it again when
    the handout, the points or the roster change.
    """
    import os

    if importlib.util.find_spec("nbgrader") is None:
        raise NumgradeError("This needs the extra: install numgrade[nbgrader].")

    from ...course import Course
    from ...integrations.rosters import read_roster

    course = Course.find()

    from ...integrations.nbgrader.setting_up import set_up

    names = [assignment] if assignment else course.assignment_names
    for source in set_up(course, names, read_roster(roster) if roster else None):
        students = len(source.release.students)
        variants = f", with personal variants for a class of {students}" * bool(students)
        verb = "Wrote" if source.files else "numgrade will grade"
        click.echo(f"{verb} {os.path.relpath(source.folder)}{variants}.")
    click.echo(f"Next, in {course.root}: nbgrader generate_assignment {assignment or 'ASSIGNMENT'}")
