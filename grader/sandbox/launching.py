"""Starting a clean interpreter that can import this very copy of numgrade."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def launch(module: str, *arguments: Any, **settings: Any) -> "subprocess.Popen[bytes]":
    """Call `main(*arguments)` of one of our modules, in a new process that Ctrl-C does not reach.

    It ends when its parent hangs up, and so gets to clean up after itself.
    """
    home = str(Path(__file__).resolve().parents[2])
    # A course's or a student's file, in the working directory, must not pass for a library.
    libraries = [
        path
        for path in sys.path
        if os.path.isabs(path) and path != os.getcwd() and not Path(path, "course.toml").exists()
    ]
    code = (
        f"import sys; sys.path[:] = [{home!r}]; import grader; sys.path[:] = {libraries!r}; "
        f"from {module} import main; main(*{arguments!r})"
    )
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd="/", start_new_session=True, **settings
    )
