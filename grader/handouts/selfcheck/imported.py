"""The self-check of an imported assignment: its public tests, on the student's own machine."""

import importlib
import os
import sys
import textwrap
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

from ...errors import UsageError, unknown
from ...judging.records import TaskResult
from ...judging.text import feedback_lines
from ...loading.cells import read_sources
from ...loading.testing.gathering import Gathered, Gatherer
from ...loading.testing.hosts import OwnProcess
from ...loading.testing.lines import explain_questions
from ...loading.testing.marking import Baseline, Marker
from ...loading.testing.plan import Plan
from ...loading.testing.rewriting import compile_test
from ...loading.testing.running import PlanRunner, Transcript
from ...loading.testing.tester import Tester
from ...timers import interrupt_after
from . import command
from .bundle import Bundle
from .forking import CAN_FORK, ForkedHost
from .packing import unpack
from .surroundings import as_at_grading, refusing

TESTS = "tests"
_NOT_WORK = ("__pycache__", "venv", "env", "site-packages")


@dataclass(frozen=True)
class PublicTests:
    """What `check.pyz` carries of an imported assignment. `plan` holds no solution.

    `data` names the assignment's data files, which are read from the student's folder.
    """

    plan: Plan
    baseline: Baseline
    seconds: float
    data: tuple[str, ...]

    @classmethod
    def read(cls, archive: str) -> "PublicTests":
        with zipfile.ZipFile(archive) as opened:
            return unpack(opened.read(TESTS))

    @cached_property
    def marker(self) -> Marker:
        return Marker(PlanRunner(self.plan), self.baseline, self.seconds)


def main(archive: str) -> int:
    """Check the work beside `archive`, or in the files that are named, and return the exit code."""
    bundle, tests = Bundle(archive), PublicTests.read(archive)
    arguments = command.parser(bundle, "the files in this folder").parse_args()
    folder = Path(archive).resolve().parent
    status = 0
    if not arguments.conventions:
        names = {title: name for name, title in tests.plan.titles.items()}
        wanted = [names.get(name, name) for name in arguments.task or ()]
        wanted = wanted or [*tests.plan.questions, *bundle.index.tasks]
        arguments.task = [name for name in wanted if name in bundle.index.tasks]
        questions = [name for name in wanted if name not in arguments.task]
        status = command.reporting(lambda: _check(tests, questions, arguments.files, folder))
        if not arguments.task or status > 1:
            return status
        print()
    own = (*(notebook.file for notebook in tests.plan.notebooks), *tests.plan.modules)
    arguments.files = arguments.files or [folder / name for name in own if (folder / name).exists()]
    return max(status, command.reporting(lambda: command.run(bundle, folder, arguments)))


def _check(tests: PublicTests, questions: list[str], paths: Sequence[Path], folder: Path) -> int:
    marker = tests.marker
    for name in questions:
        if name not in marker.questions:
            raise UsageError(unknown("question with public tests", name, marker.questions))
    if not questions:
        if not marker.questions:
            print("This assignment has no public tests.")
        return 0
    files = _files(paths, folder)
    code = {name: data for name, data in files.items() if name.endswith((".py", ".ipynb"))}
    work = Gatherer(marker.plan).gather(files, read_sources(code).cells)
    given = {name: files[name] for name in tests.data if name in files}  # which have no limit
    work = replace(work, data={**work.data, **given})
    for module in marker.plan.imports:
        with suppress(Exception):  # the cell that needs it will say so
            importlib.import_module(module)
    with as_at_grading({}) as scratch:
        own_process = OwnProcess(interrupt_after, scratch.empty)
        transcript = marker.run(work, own_process, questions)
        run = marker, transcript
        results = [marker.result(name, work, transcript, run) for name in questions]
        host = ForkedHost(scratch.empty) if CAN_FORK else own_process
        with nullcontext() if CAN_FORK else refusing():  # an edit must not reach their files
            results = explain_questions(results, work, host, run, run)
    print("\n\n".join(map(_verdict, results)))
    count = sum(result.checks[0].outcome == "passed" for result in results)
    print(f"\n{count} of {len(results)} questions pass their public tests. Grading may run more.")
    return 0 if count == len(results) else 1


class Grader:
    """`grader.check("q1")` runs a question's public tests on what a notebook has defined."""

    def __init__(self, archive: str, namespace: dict[str, Any]) -> None:
        self._marker, self._namespace = PublicTests.read(archive).marker, namespace

    def check(self, question: str) -> None:
        marker = self._marker
        if question not in marker.questions:
            print(unknown("question with public tests", question, marker.questions))
            return

        def is_answer(frame: FrameType) -> bool:
            return frame.f_globals is self._namespace and frame.f_code.co_name != "<module>"

        tester = Tester(dict(self._namespace), marker.plan.trusted, interrupt_after, is_answer)
        transcript = Transcript()
        with redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):  # the tester takes them
            for test in marker.questions[question]:
                transcript.tests[test.key] = tester.test(compile_test(test), marker.seconds(test))
        nothing = Gathered((), (), {}, {})
        print(_verdict(marker.result(question, nothing, transcript, (marker, transcript))))

    def check_all(self) -> None:
        for question in self._marker.questions:
            self.check(question)

    def export(self, *arguments: Any, **settings: Any) -> None:
        print("There is nothing to export. Save this notebook, and hand it in.")


def _files(paths: Sequence[Path], folder: Path) -> dict[str, bytes]:
    """Return all that is in the student's folder. Notebooks that are named replace the others."""
    for path in paths:
        if not path.exists():
            raise UsageError(f"There is no file {path}.")
    folder = next((path for path in paths if path.is_dir()), folder)
    named = {path.name: path.read_bytes() for path in paths if path.is_file()}
    others = (p for p in _under(folder) if p.is_file() and not (named and p.suffix == ".ipynb"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in others} | named


def _under(folder: Path) -> Iterable[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_WORK]
        yield from (Path(parent, n) for n in names if n[0] != "." and not n.endswith(".pyz"))


def _verdict(result: TaskResult) -> str:
    [check] = result.checks
    verdict = "passed" if check.outcome == "passed" else "FAILED"
    lines = [check.message.removeprefix(f"{result.label}: "), *feedback_lines(check)]
    return f"{result.label}: {verdict}\n" + textwrap.indent("\n".join(lines), "  ")
