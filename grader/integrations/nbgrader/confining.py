"""Confining the kernels in which nbgrader runs the course's ordinary assignments."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...sandbox.kernels import confined_kernel

# Settings and caches that a kernel reads and may write. It gets a copy of each.
_COPIED = {"IPYTHONDIR": "~/.ipython", "MPLCONFIGDIR": "~/.cache/matplotlib"}
_NOT_COPIED = shutil.ignore_patterns("history*", "db", "log", "pid", "security")
# What Python, libc and programs such as wget and psql say when they cannot connect.
_NO_NETWORK = re.compile(
    r"Network is unreachable|in name resolution|resolve host|socket\b.{0,200}Permission denied"
)
# IPython runs this before the first cell. The hook shows an attempt whose error the notebook
# catches. A forked process would send what it prints over TCP, and so uses the descriptors.
_STARTUP = """\
def _without_network():
    import os, sys

    def report(event, arguments):
        if event == "socket.getaddrinfo":
            print("Network is unreachable: numgrade closes it while a notebook is graded.")

    def print_directly():
        sys.stdout, sys.stderr = (open(fd, "w", buffering=1, closefd=False) for fd in (1, 2))

    sys.addaudithook(report)
    os.register_at_fork(after_in_child=print_directly)


_without_network()
del _without_network
"""


@dataclass
class Confinement:
    """Kernels cannot read `hidden`, and have a network only in the assignments in `networked`.

    `cut_off` collects each notebook that tried to use it, with its assignment and its student.
    """

    hidden: Sequence[Path]
    networked: Collection[str]
    cut_off: list[tuple[str, str, str]] = field(default_factory=list)

    def apply_to(self, execute: Any) -> None:
        """Have nbgrader's `Execute` preprocessor start its kernels under this confinement."""
        preprocess, usual = execute.preprocess, execute.kernel_manager_class

        def confined(notebook: Any, resources: Any) -> Any:
            ids = resources["nbgrader"]
            network = ids["assignment"] in self.networked
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
                own = [Path(resources["metadata"]["path"]).resolve(), Path(private)]
                with confined_kernel(self.hidden, own, network) as enter:

                    def start_kernel(manager: Any, **settings: Any) -> Any:
                        manager.connection_file = os.path.join(private, "kernel.json")
                        if not network:
                            manager.transport, manager.ip = "ipc", os.path.join(private, "zmq")
                        settings.update(preexec_fn=enter, env=_environment(private, network))
                        return usual.start_kernel(manager, **settings)

                    methods = {"start_kernel": start_kernel}
                    execute.kernel_manager_class = type(usual.__name__, (usual,), methods)
                    notebook, resources = preprocess(notebook, resources)
            outputs = (str(cell.get("outputs")) for cell in notebook.cells)
            if not network and any(map(_NO_NETWORK.search, outputs)):
                self.cut_off.append((ids["notebook"], ids["assignment"], ids["student"]))
            return notebook, resources

        execute.preprocess = confined


def _environment(private: str, network: bool) -> dict[str, str]:
    """Fill the kernel's `private` folder, and return the variables that point it there."""
    copies = {name: os.path.join(private, name) for name in _COPIED}
    for name, copy in copies.items():
        with suppress(OSError):
            usual = os.environ.get(name) or os.path.expanduser(_COPIED[name])
            shutil.copytree(usual, copy, ignore=_NOT_COPIED)
        os.makedirs(copy, exist_ok=True)
    variables = {**os.environ, **copies, "TMPDIR": private}
    if not network:
        startup = Path(copies["IPYTHONDIR"], "profile_default/startup")
        startup.mkdir(parents=True, exist_ok=True)
        (startup / "00-numgrade.py").write_text(_STARTUP)
        variables["PIP_NO_INDEX"] = "1"  # or `!pip install` would retry until its cell is stopped
        filters = [variables.get("PYTHONWARNINGS"), "ignore:Couldn't bind IOPub Pipe"]
        variables["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    return variables
