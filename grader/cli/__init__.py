"""The `numgrade` command. Each module in `commands` adds one subcommand.

A command parses, calls one function and prints. It imports that function when it runs, so that
`--help` loads nothing but click.
"""

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from .. import __version__
from ..errors import NumgradeError
from . import commands


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a command piped into `head` should
        except (NumgradeError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(getattr(error, "exit_code", 1))


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="numgrade")
def main() -> None:
    """Grade numerical programming assignments, and build randomised quizzes.

    New here? Run `numgrade demo`.
    """
    from ..sandbox.launching import ONE_THREAD

    # Work is spread over processes, so more BLAS threads would only compete for the cores.
    os.environ.update(ONE_THREAD)
    atexit.register(gc.freeze)  # or Python, as it ends, would free a term's grades one by one


for _found in pkgutil.iter_modules(commands.__path__):
    main.add_command(importlib.import_module(f"{commands.__name__}.{_found.name}").command)
