"""Finding a student's work: in files, or in what a notebook's kernel has run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...course.variants.stamps import typed_ids
from ...errors import UsageError
from ...judging.calls import Inputs, Run, Target, Timer, call_all
from ...judging.faults import Fault
from ...loading.cells import Cell, read_sources
from ...loading.program import Program
from ...loading.rules import Rules
from ...loading.statements import read_scripts

_IMPORT_LINE = re.compile(r"(?m)^[ \t]*(?:import|from|%run)[ \t].*")
_KERNEL = "<kernel>"


@dataclass(frozen=True)
class Objects:
    """Answers that exist only as objects. With no source to load, they are called as they are."""

    namespace: Mapping[str, Any]
    uses: dict[str, list[str]] = field(default_factory=dict)

    def run(
        self,
        target: Target,
        inputs: Iterable[Inputs],
        seed: int = 0,
        timer: Timer = nullcontext,
        racing: bool = False,
    ) -> Run:
        answer = self.namespace.get(target.name)
        if answer is None or not (target.variable or callable(answer)):
            return Run([Fault("unfinished" if answer is None and target.variable else "missing")])
        return Run(call_all(answer, target, inputs, seed, timer))


@dataclass(frozen=True)
class Work:
    """Answers, the cells that they came from, and the student's own data files."""

    answers: Program | Objects
    cells: Sequence[Cell] = ()
    data: Mapping[str, bytes] = field(default_factory=dict)
    live: bool = False

    @property
    def student(self) -> str:
        """The id typed into the handout for `everyone`, or ""."""
        typed = typed_ids(cell.text for cell in self.cells)
        if len(typed) > 1:
            raise UsageError(
                f"STUDENT_ID is set to both {typed[0]!r} and {typed[1]!r}. Keep yours."
            )
        return "".join(typed)


def usual_files(name: str, folder: Path) -> list[Path]:
    """Return the notebook and the script of assignment `name`, as far as `folder` has them."""
    paths = [path for path in (folder / f"{name}.ipynb", folder / f"{name}.py") if path.is_file()]
    if not paths:
        raise UsageError(
            f"There is no {name}.ipynb or {name}.py in {folder}. "
            "Name your file: python check.pyz FILE"
        )
    return paths


def from_files(paths: Sequence[Path], rules: Rules) -> Work:
    """Return the work in `paths`, with the files beside the first that it imports."""
    for path in paths:
        if not path.is_file():
            raise UsageError(f"There is no file {path}.")
    files = {path.name: path.read_bytes() for path in paths}
    named = read_sources(files).cells
    sources = read_sources(_imported(named, paths[0].parent) | files)
    return Work(Program(sources.cells, rules), sources.cells, sources.data)


def from_kernel(namespace: Mapping[str, Any], task: str, rules: Rules) -> Work:
    """Return the answer to `task` as it stands in a running notebook, saved or not.

    The cells that were run go through the grader's loader, so that its rules hold here too.
    """
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    history = shell.history_manager.input_hist_raw if shell else []
    cells = [Cell(f"In [{n}]", None, text + "\n", _KERNEL) for n, text in enumerate(history)]
    binders = [s for script in read_scripts(cells) for s in script.binders.get(task, [])]
    if not binders:
        return Work(Objects(namespace))
    if binders[-1].is_stub:  # an earlier attempt is no longer there
        cells = [cells[binders[-1].cell]]
    elif helpers := _imported(cells, Path.cwd()):
        cells += read_sources(helpers).cells
    return Work(Program(cells, rules), cells, live=True)


def _imported(cells: Iterable[Cell], folder: Path) -> dict[str, bytes]:
    """Return the Python files in `folder` that `cells` import, directly or through each other."""
    found: dict[str, bytes] = {}
    seen: set[str] = set()
    waiting = [cell.text for cell in cells]
    while waiting:
        lines = " ".join(_IMPORT_LINE.findall(waiting.pop()))
        words = set(re.findall(r"\w{1,100}", lines)) - seen
        seen |= words
        for word in words:
            for path in (folder / f"{word}.py", *(folder / word).glob("*.py")):
                if path.is_file():
                    found[path.relative_to(folder).as_posix()] = content = path.read_bytes()
                    waiting.append(content.decode(errors="replace"))
    return found
