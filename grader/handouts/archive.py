"""Making `check.pyz`, and the code with which a notebook, a script and pytest open it."""

import base64
import functools
import io
import zipfile
from collections.abc import Iterable, Mapping

from ..package import FOLDER, contents, digest
from .selfcheck.bundle import DATA

# A notebook carries an archive up to this size inside it. As text that is 70% of the code that a
# submission may hold.
EMBEDDED_BYTES = 550_000
_LINE = 8000  # characters: few enough lines to scroll past, and short enough for editors

_PORTABLE = (
    *("judging/**/*.py", "loading/*.py", "handouts/selfcheck/*.py"),
    *(f"loading/testing/{name}.py" for name in ("answer_tests", "guards", "plan", "rewriting")),
    *("errors.py", "limits.py", "timers.py", "course/variants/stamps.py"),
)
_EMPTIED = (
    "__init__.py",
    "course/__init__.py",
    "course/variants/__init__.py",
    "handouts/__init__.py",
    "loading/testing/__init__.py",
)

_MAIN = """\
import os
import sys

if sys.version_info < (3, 10):
    sys.exit("The self-check needs Python 3.10 or newer.")
if __name__ == "__main__":  # as at grading
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["MPLBACKEND"] = "agg"
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
try:
    import numpy
except ImportError:
    sys.exit("The self-check needs numpy. Install it with: python -m pip install numpy")

from {package}.handouts.selfcheck.{entry}
from {package}.handouts.selfcheck.live import SelfCheck
from {package}.handouts.selfcheck.testing import failure

if __name__ == "__main__":
    sys.exit(main(os.path.dirname(__file__)))
"""

# The grader skips the statement that makes `self_check`, so the setup does nothing outside it.
_EMBEDDED = """\
# @title Set up the self-check: run this cell first. You need not read it.
{stamp}


def _make_self_check(packed):
    import base64, pathlib, runpy, sys, tempfile

    with tempfile.TemporaryDirectory() as folder:
        archive = pathlib.Path(folder, "check.pyz")
        archive.write_bytes(base64.b64decode(packed))
        return runpy.run_path(str(archive))["SelfCheck"](str(archive), sys._getframe().f_globals)


self_check = _make_self_check(
{packed}
)"""

_BESIDE = """\
# Set up the self-check, from the check.pyz that came with this file.
{stamp}


def _make_self_check():
    import os, runpy, sys

    namespace = sys._getframe().f_globals
    archive = os.path.join(os.path.dirname(namespace.get("__file__", "")), "check.pyz")
    if not os.path.isfile(archive):
        sys.exit("Put the check.pyz that came with this file in the same folder.")
    return runpy.run_path(archive)["SelfCheck"](archive, namespace)


self_check = _make_self_check()"""

_TESTS = '''\
"""One test for each task. Run `pytest` in this folder, or use your editor's list of tests."""

import runpy
from pathlib import Path

import pytest

ARCHIVE = str(Path(__file__).resolve().with_name("check.pyz"))
failure = runpy.run_path(ARCHIVE)["failure"]


def check(task):
    if message := failure(ARCHIVE, task):
        pytest.fail(message, pytrace=False)
'''


def common_part(data: Mapping[str, bytes], is_imported: bool = False) -> bytes:
    """Return an archive of what every variant shares: the engine's portable modules, and `data`."""
    entries = _engine(is_imported) | {DATA + name: content for name, content in data.items()}
    return _with_entries(b"", entries, zipfile.ZIP_DEFLATED)


def completed(common: bytes, packed: Mapping[str, bytes]) -> bytes:
    """Return `check.pyz`: the common part, and entries that are compressed already."""
    return _with_entries(common, packed, zipfile.ZIP_STORED)


def setup_source(stamp: str, archive: bytes | None) -> str:
    """Return the code that makes `self_check`: from `archive`, or else from the file beside it."""
    line = f'# Keep the next line: grading reads it.\nHANDOUT = "{stamp}"'
    if archive is None or len(archive) > EMBEDDED_BYTES:
        return _BESIDE.format(stamp=line)
    text = base64.b64encode(archive).decode()
    packed = "\n".join(f'    "{text[i : i + _LINE]}"' for i in range(0, len(text), _LINE))
    return _EMBEDDED.format(stamp=line, packed=packed)


def tests_source(tasks: Iterable[str]) -> str:
    """Return a handout's `test_*.py`."""
    return _TESTS + "".join(f'\n\ndef test_{task}():\n    check("{task}")\n' for task in tasks)


@functools.cache
def _engine(is_imported: bool) -> dict[str, bytes]:
    patterns = (*_PORTABLE, "loading/testing/*.py") if is_imported else _PORTABLE
    paths = sorted({path for pattern in patterns for path in FOLDER.glob(pattern)})
    modules = contents(paths, FOLDER) | dict.fromkeys(_EMPTIED, b"")
    # Handouts of different versions may meet in one process, as when pytest finds several.
    package = "numgrade_check_" + digest(modules.items())[:8]
    vendored = {f"{package}/{name}": source for name, source in modules.items()}
    entry = "imported import Grader, main" if is_imported else "command import main"
    return vendored | {"__main__.py": _MAIN.format(package=package, entry=entry).encode()}


def _with_entries(archive: bytes, entries: Mapping[str, bytes], compression: int) -> bytes:
    buffer = io.BytesIO(archive)
    with zipfile.ZipFile(buffer, "a") as opened:
        for name, content in entries.items():
            opened.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()
