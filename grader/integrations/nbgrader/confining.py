"""Confining the kernels in which nbgrader runs the course's ordinary assignments."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...sandbox.kernels import fenced

# Settings and caches that a kernel reads and may write. It gets a copy of each.
_COPIED = {"IPYTHONDIR": "~/.ipython", "MPLCONFIGDIR": "~/.cache/matplotlib"}
_NOT_COPIED = shutil.ignore_patterns("history*", "db", "log", "pid", "security")


def confine_kernels(execute: Any, hidden: Sequence[Path]) -> None:
    """Have an `Execute` preprocessor start kernels that cannot read `hidden`."""
    preprocess, usual = execute.preprocess, execute.kernel_manager_class

    def confined(notebook: Any, resources: Any) -> Any:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
            own = [Path(resources["metadata"]["path"]).resolve(), Path(private)]
            with fenced(hidden, own) as enter:

                def start_kernel(manager: Any, **settings: Any) -> Any:
                    manager.connection_file = os.path.join(private, "kernel.json")
                    settings.update(preexec_fn=enter, env=_environment(private))
                    return usual.start_kernel(manager, **settings)

                methods = {"start_kernel": start_kernel}
                execute.kernel_manager_class = type(usual.__name__, (usual,), methods)
                return preprocess(notebook, resources)

    execute.preprocess = confined


def _environment(private: str) -> dict[str, str]:
    copies = {name: os.path.join(private, name) for name in _COPIED}
    for name, copy in copies.items():
        with suppress(OSError):
            usual = os.environ.get(name) or os.path.expanduser(_COPIED[name])
            shutil.copytree(usual, copy, ignore=_NOT_COPIED)
        os.makedirs(copy, exist_ok=True)
    return {**os.environ, **copies, "TMPDIR": private}
