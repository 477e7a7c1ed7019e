"""Asking pytest which tests a package has."""

import difflib
import inspect
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import CourseError
from ...loading.testing.kernel import Kernel
from .reading import as_points
from .trying import run_on_solution


@dataclass(frozen=True)
class Collected:
    """One of pytest's tests. `lines` are the first and the last of its function, in `file`.

    If it is marked as hidden, `hidden` has those of the function or the class that is marked.
    """

    id: str
    name: str
    points: float
    hidden: tuple[int, int] | None
    file: str
    lines: tuple[int, int]


def collect(files: Mapping[str, bytes], cache: Path) -> tuple[list[Collected], list[str]]:
    """Return the tests in `files`, and the ids of those that are skipped on the solution."""
    found = run_on_solution(list_tests, None, files, cache)
    if found["errors"]:
        raise CourseError(f"pytest cannot load the tests: {found['errors'][0]}")
    tests = [test for test in found["tests"] if test[0] not in found["skipped"]]
    short = {test[0]: test[0].partition("::")[2] for test in tests}
    counts = Counter(short.values())
    collected = [
        Collected(
            id,
            short[id] if counts[short[id]] == 1 else id,
            as_points(points, f"{file}:{lines[0]}"),
            (hidden[0], hidden[1]) if hidden else None,
            file,
            (lines[0], lines[1]),
        )
        for id, points, hidden, file, lines in tests
    ]
    return collected, found["skipped"]


def list_tests(kernel: Kernel, _: None) -> dict[str, Any]:
    """Run pytest on the working folder, and return its tests, its skips and its errors."""
    from ...loading.testing.pytesting import run_pytest

    found: dict[str, list[Any]] = {"tests": [], "skipped": [], "errors": []}

    class Plugin:
        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                found["errors"].append(f"{report.nodeid}: {_last_lines(str(report.longrepr))}")
            elif report.skipped:
                found["skipped"].append(report.nodeid)

        def pytest_collection_finish(self, session: Any) -> None:
            found["tests"] += map(_described, session.items)
            found["errors"] += (error for item in session.items for error in _mistyped_marks(item))

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.skipped:  # or expected to fail
                found["skipped"].append(report.nodeid)

    with redirect_stderr(kernel.tester.printed):
        status = run_pytest(Plugin(), traceback="short")
    if status not in (0, 1, 5) and not found["errors"]:
        found["errors"].append(_last_lines(kernel.tester.printed.take()))
    return found


def _mistyped_marks(item: Any) -> Iterator[str]:
    for mark in item.iter_markers():
        meant = difflib.get_close_matches(mark.name.lower(), ("hidden", "points"), cutoff=0.85)
        if meant and mark.name not in meant:
            yield f"{item.nodeid} has the mark {mark.name!r}. Did you mean {meant[0]!r}?"


def _described(item: Any) -> list[Any]:
    function = getattr(item, "function", None)
    mark = item.get_closest_marker("points") or item.get_closest_marker("weight")
    # The attributes are those that Gradescope's own decorators set.
    points = getattr(function, "__weight__", 1)
    if mark:
        points = [*mark.args, *mark.kwargs.values(), None][0]
    is_visible = getattr(function, "__visibility__", "") in ("", "visible")
    hidden = item.get_closest_marker("hidden") or not is_visible
    file = inspect.getsourcefile(inspect.unwrap(function)) if function else item.path
    path = Path(os.path.relpath(file or item.path)).as_posix()
    points = points if isinstance(points, int | float) else repr(points)
    owner = getattr(item, "cls", None)
    in_class = any(mark.name == "hidden" for mark in vars(owner or object).get("pytestmark", ()))
    marked = owner if owner and in_class and inspect.getsourcefile(owner) == file else function
    return [item.nodeid, points, _lines(marked) if hidden else None, path, _lines(function)]


def _lines(definition: Any) -> tuple[int, int]:
    source, first = inspect.getsourcelines(definition) if definition else ([""], 1)
    return first, first + len(source) - 1


def _last_lines(text: str) -> str:
    return " ".join(line.removeprefix("E ").strip() for line in text.strip().split("\n")[-3:])
