"""The options and the kinds of path that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one record a line.")


def roster_option(help: str = "Who is in the class. An LMS's own export serves.") -> Decorator:
    return click.option("--roster", metavar="CSV", type=FILE, help=help)


def out_option(help: str) -> Decorator:
    return click.option("--out", metavar="DIR", type=FOLDER, help=help)
