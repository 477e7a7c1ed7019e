"""`numgrade pull`."""

from typing import Any

import click

from ..options import json_option
from .grade import engine_options, finish, progress_bar


@click.command("pull")
@click.argument("assignment")
@json_option
@engine_options
def command(assignment: str, as_json: bool, **engine: Any) -> None:
    """Fetch new work from Moodle or Canvas, and grade it.

    The roster, groups, deadlines and extensions come with it. course.toml names the site.
    """
    from ...course import Course
    from ...integrations.live import pull

    finish(pull(Course.find(), assignment, progress=progress_bar(), **engine), as_json)
