"""Running a command and measuring it, and printing the results."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NUMGRADE = (sys.executable, "-m", "grader")
# The command is started by a small process, since a child inherits its parent's peak memory.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    """`cpu` counts all the command's processes, and `megabytes` is the largest one's peak."""

    wall: float
    cpu: float
    megabytes: float = 0.0
    output: str = ""


def measure(command: Sequence[object], cwd: Path, codes: Sequence[int] = (0,)) -> Cost:
    """Run `command` to its end, and return what it cost."""
    with tempfile.NamedTemporaryFile("r") as meter:
        line = [sys.executable, "-S", "-c", _METER, meter.name, *map(str, command)]
        done = subprocess.run(line, cwd=cwd, capture_output=True, text=True)
        if done.returncode not in codes:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:]}")
        wall, cpu, peak = map(float, meter.read().split())
    return Cost(wall, cpu, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), done.stdout)


@contextmanager
def fresh_course() -> Iterator[Path]:
    """Yield the folder of a new copy of the bundled course, with a new secret."""
    with tempfile.TemporaryDirectory() as folder:
        measure([*NUMGRADE, "init", "course"], Path(folder))
        yield Path(folder, "course")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def machine() -> str:
    """Return a line that says where, and when, the figures were taken."""
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {time.strftime('%Y-%m-%d')}"
    )
