"""Finding a student's work: in files, or in what a notebook's kernel has run."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ... import limits
from ...course.variants.stamps import typed_ids
from ...errors import UsageError
from ...loading.cells import Cell, read_sources
from ...loading.program import Program
from ...loading.rules import Rules
from ...loading.statements import read_scripts

_IMPORT_LINE = re.compile(r"(?m)^[ \t]*(?:import|from|%run)[ \t].*")
_FILE_NAME = re.compile(r"""["'](?:\./)?(\w[\w ./-]{0,200}\.(?!py|ipynb)\w+)["']""")
_KERNEL = "<kernel>"


@dataclass(frozen=True)
class StudentCode:
    """A student's cells and own data files. `live` cells are those that a kernel has run.

    `objects` are answers that exist only as objects, with no source to load.
    """

    cells: Sequence[Cell]
    rules: Rules
    data: Mapping[str, bytes] = field(default_factory=dict)
    live: bool = False
    objects: Mapping[str, Any] | None = None
    markdown: Sequence[Cell] = ()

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


def from_files(paths: Sequence[Path], rules: Rules) -> StudentCode:
    """Return the work in these files or folders, with what it imports from beside the first."""
    files: dict[str, bytes] = {}
    for path in paths:
        if not path.exists():
            raise UsageError(f"There is no file {path}.")
        files |= _code_under(path.resolve()) if path.is_dir() else {path.name: path.read_bytes()}
    named = read_sources(files).cells
    sources = read_sources(_imported(named, paths[0].parent) | files)
    Program(sources.cells, rules)  # refuses what grading would
    data = _named_data(sources.cells, paths[0].parent)
    return StudentCode(sources.cells, rules, data, markdown=sources.markdown)


def from_kernel(namespace: Mapping[str, Any], task: str, rules: Rules) -> StudentCode:
    """Return the answer to `task` as it stands in a running notebook, saved or not.

    The cells that were run go through the grader's loader, so that its rules hold here too.
    """
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    history = shell.history_manager.input_hist_raw if shell else []
    cells = [Cell(f"In [{n}]", None, text + "\n", _KERNEL) for n, text in enumerate(history)]
    binders = [s for script in read_scripts(cells) for s in script.binders.get(task, [])]
    if not binders:
        return StudentCode((), rules, objects=namespace)
    if binders[-1].is_stub:  # an earlier attempt is no longer there
        cells = [cells[binders[-1].cell]]
    elif helpers := _imported(cells, Path.cwd()):
        cells += read_sources(helpers).cells
    return StudentCode(cells, rules, _named_data(cells, Path.cwd()), live=True)


def _code_under(folder: Path) -> dict[str, bytes]:
    names = (path.relative_to(folder.parent).as_posix() for path in folder.rglob("*"))
    wanted = (name for name in names if name.endswith((".py", ".ipynb")) and "/." not in name)
    return {name: (folder.parent / name).read_bytes() for name in wanted}


def _imported(cells: Iterable[Cell], folder: Path) -> dict[str, bytes]:
    """Return the Python files under `folder` that `cells` import, directly or through others."""
    found: dict[str, bytes] = {}
    seen: set[Path] = set()
    waiting = [(cell.text, folder) for cell in cells]
    while waiting:
        text, home = waiting.pop()
        words = set(re.findall(r"\w{1,100}", " ".join(_IMPORT_LINE.findall(text))))
        for place in {base / word for base in (folder, home) for word in words} - seen:
            seen.add(place)
            for path in (place.with_suffix(".py"), *place.rglob("*.py")):
                if path.is_file() and len(found) < limits.SUBMISSION_FILES:
                    found[path.relative_to(folder).as_posix()] = content = path.read_bytes()
                    waiting.append((content.decode(errors="replace"), path.parent))
    return found


def _named_data(cells: Iterable[Cell], folder: Path) -> dict[str, bytes]:
    """Return the files under `folder` that the code names. Grading has those that are handed in."""
    found, room = {}, limits.FILE_BYTES
    for name in sorted({name for cell in cells for name in _FILE_NAME.findall(cell.text)}):
        path = folder / name
        if ".." not in name and os.path.isfile(path) and (size := path.stat().st_size) <= room:
            found[name], room = path.read_bytes(), room - size
    return found
