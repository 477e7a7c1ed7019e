"""Running a solution that reads its data by relative paths, as an answer does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..judging.output import silenced


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Run code silently, with `folder` as the working directory. It is also a decorator."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        with silenced():
            yield
    finally:
        os.chdir(before)
