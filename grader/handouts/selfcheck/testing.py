"""The self-check under pytest. Each test in a handout's `test_*.py` calls `failure`."""

import warnings
from pathlib import Path

from ...errors import NumgradeError
from .bundle import Bundle
from .checking import check_tasks, passed, result_text, seems_slow
from .work import from_files, usual_files


def failure(archive: str, task: str) -> str | None:
    """Return what is wrong with the answer to `task` beside `archive`, or None."""
    bundle = Bundle(archive)
    try:
        work = from_files(usual_files(bundle.name, Path(archive).parent), bundle.index.rules)
        variant = bundle.variant(work.student if bundle.index.class_list else "")
    except NumgradeError as error:
        return str(error)
    [result] = check_tasks(bundle, variant, work, [task])
    if passed(result) and seems_slow(result):
        warnings.warn(result_text(result), stacklevel=3)
    return None if passed(result) else result_text(result)
