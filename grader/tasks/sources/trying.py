"""What can be learnt of an assignment only by running the instructor's solution.

That is the list of a package's tests, and the values that AUTOTEST compares with. They are worked
out in another process, and kept beside Python's own caches until a file or a library changes.
"""

import inspect
import json
import os
import pickle
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from ... import limits, package
from ...errors import CourseError
from ...loading.testing.kernel import Kernel, KernelSetup


def run_on_solution(
    job: Callable[..., Any], argument: Any, files: Mapping[str, bytes], cache: Path
) -> Any:
    """Return what `job(kernel, argument)` gives in a folder of `files`. It must be JSON."""
    libraries = os.stat(sysconfig.get_path("purelib")).st_mtime_ns
    asked = repr((job.__name__, argument, sys.version, libraries))
    digest = package.digest([(asked, Path(inspect.getfile(job)).read_bytes()), *files.items()])
    kept = cache / f"{job.__name__}-{digest}.json"
    with suppress(OSError, ValueError):
        return json.loads(kept.read_bytes())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        result = _in_another_process(pickle.dumps((job, argument, dict(files))), Path(folder))
    with suppress(OSError):  # the course may be read-only
        cache.mkdir(exist_ok=True)
        (draft := kept.with_suffix(f".{os.getpid()}")).write_bytes(result)
        draft.replace(kept)
    return json.loads(result)


def _in_another_process(request: bytes, folder: Path) -> bytes:
    home, result = str(package.FOLDER.parent), folder / "result.json"
    code = (
        f"import sys; sys.path[0] = {home!r}; import grader; del sys.path[0]; "
        f"from {__name__} import main; main({str(result)!r})"
    )
    (folder / "work").mkdir()
    try:
        done = subprocess.run(
            [sys.executable, "-c", code],
            input=request,
            capture_output=True,
            cwd=folder / "work",
            env={**os.environ, "PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"},
            timeout=limits.SOLUTION_SECONDS,
        )
    except subprocess.TimeoutExpired:
        limit = f"{limits.SOLUTION_SECONDS:g} s"
        raise CourseError(f"The solution was still running after {limit}, the limit.") from None
    if not result.exists():
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CourseError(f"The solution ended its process (status {done.returncode}). {last}")
    return result.read_bytes()


def main(result: str) -> None:
    job, argument, files = pickle.load(sys.stdin.buffer)
    kernel = Kernel(KernelSetup(files), nullcontext)
    try:
        found = job(kernel, argument)
    finally:
        kernel.close()
    Path(result).write_text(json.dumps(found))
