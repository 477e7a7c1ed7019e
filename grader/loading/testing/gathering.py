"""Saying which of a student's files answers which of the course's notebooks and modules."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ... import limits
from ...errors import Unreadable
from ..cells import Cell
from ..notebooks import StoredCell, StoredNotebook, read_notebook
from .matching import Matcher, OwnCell
from .modules import copies_of_modules, submitted_root, two_copies
from .plan import CourseCell, CourseNotebook, Plan

_NEVER_LAID_OUT = re.compile(
    r"check\.pyz|conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg"
)


@dataclass(frozen=True)
class AnsweredNotebook:
    """One of the course's notebooks, as a student has answered it in `file`."""

    notebook: CourseNotebook
    file: str
    cells: Sequence[OwnCell | CourseCell]


@dataclass(frozen=True)
class Gathered:
    """A submission, ready to be tested.

    `cells` is all of its code, which a fault's frames count in. `modules` gives, by its path among
    the course's files, the cell that holds each module of the student's.
    """

    cells: Sequence[Cell]
    notebooks: Sequence[AnsweredNotebook]
    modules: Mapping[str, int]
    data: Mapping[str, bytes]
    replaced: Sequence[str] = ()  # modules that the student changed, and the course's copy replaces
    seed: int = 1  # of the random numbers that its notebooks and their tests do not seed themselves

    def with_text(self, index: int, text: str) -> "Gathered":
        """Return the same work with other code in one of its `cells`."""
        cells = [replace(c, text=text) if i == index else c for i, c in enumerate(self.cells)]
        return replace(self, cells=cells)


class Gatherer:
    """Gathers submissions for one plan."""

    def __init__(self, plan: Plan, public: Plan | None = None) -> None:
        self._plan, self._handed_out = plan, (public or plan).files
        self._matchers = [Matcher(notebook) for notebook in plan.notebooks]
        self._libraries = {*sys.stdlib_module_names, *(n.partition(".")[0] for n in plan.imports)}

    def gather(self, files: Mapping[str, bytes], cells: Sequence[Cell]) -> Gathered:
        """Return the work in `files`, whose code is `cells`, or raise `Unreadable`."""
        scripts = {cell.file: index for index, cell in enumerate(cells) if cell.number is None}
        modules = copies_of_modules(self._plan, files, scripts)
        with_cells = {cell.file for cell in cells} | {n for n in files if n.endswith(".ipynb")}
        names = sorted(with_cells - scripts.keys())
        own = (name for name in names if self._matchers and ".ipynb_checkpoints/" not in name)
        notebooks = [read_notebook(name, files[name]) for name in own]
        answered = self._notebooks(notebooks)
        if self._matchers and not answered:
            others = [
                StoredNotebook(name, (StoredCell(0, "code", cells[index].text),))
                for name, index in scripts.items()
                if index not in modules.values() and _name(name) not in map(_name, self._plan.files)
            ]
            answered = self._unrelated([*notebooks, *others], required=not modules)
        if not answered and not modules:
            raise Unreadable(
                f"The submission has none of the files to complete ({_some(self._plan.modules)}). "
                f"It holds {_some(files)}."
            )
        homes = [PurePosixPath(each.file).parent for each in answered]
        homes += [submitted_root(cells[index].file, path) for path, index in modules.items()]
        used = {each.file for each in answered} | {cells[index].file for index in modules.values()}
        rest = sorted(files.keys() - used - set(names), key=lambda name: (len(files[name]), name))
        data, replaced, room = {}, [], limits.FILE_BYTES
        for name in rest:
            path, content = _relative(name, homes[0]), files[name]
            if path in self._plan.files:
                given = self._handed_out.get(path, content)
                if name in scripts and content.split() != given.split():
                    replaced.append(path)
            elif self._may_lay_out(path) and name in scripts:
                modules.setdefault(path, scripts[name])
            elif self._may_lay_out(path) and len(content) <= room:
                data[path], room = content, room - len(content)
        return Gathered(_as_they_run(cells, answered), answered, modules, data, sorted(replaced))

    def _notebooks(self, notebooks: Sequence[StoredNotebook]) -> list[AnsweredNotebook]:
        """Return the student's copy of each of the course's notebooks, where there is one."""
        copies: dict[Matcher, list[StoredNotebook]] = {matcher: [] for matcher in self._matchers}
        strangers = []
        for notebook in notebooks:
            if _name(notebook.file) in map(_name, self._plan.files):
                continue
            matcher = self._matchers[0]
            if len(self._matchers) > 1:
                matcher = max(self._matchers, key=lambda m: _fit(m, notebook))
            if self._belongs(matcher, notebook):
                copies[matcher].append(notebook)
            else:
                strangers.append(notebook.file)
        answered = [_chosen(matcher, found) for matcher, found in copies.items() if found]
        missing = [m.notebook.file for m, found in copies.items() if not found and _counts(m)]
        if answered and missing and strangers:
            raise Unreadable(
                f"The submission has no {missing[0]}, and {strangers[0]} is not like it. "
                "Rename that notebook if it is the answer, and remove it if it is not."
            )
        return answered

    def _belongs(self, matcher: Matcher, notebook: StoredNotebook) -> bool:
        is_named = _name(notebook.file) == _name(matcher.notebook.file)
        if not self._plan.answers:
            return is_named or matcher.likeness(notebook.cells) > 0
        if is_named and matcher.likeness(notebook.cells) > len(matcher.notebook.cells) / 2:
            return True
        # Labels such as "q1" recur from week to week, so they alone prove nothing.
        return self._mentions_an_answer(notebook) and (
            is_named or matcher.likeness(notebook.cells) > 0
        )

    def _unrelated(
        self, candidates: Sequence[StoredNotebook], required: bool
    ) -> list[AnsweredNotebook]:
        """Return the answer in a script, or in a notebook that did not begin as the handout."""
        worked = [notebook for notebook in candidates if self._mentions_an_answer(notebook)]
        stems = {PurePosixPath(notebook.file).stem for notebook in worked}
        code = "\n".join(cell.text for notebook in worked for cell in notebook.cells)
        helpers = {s for s in stems if re.search(rf"(import|from) +{re.escape(s)}\b", code)}
        worked = [n for n in worked if PurePosixPath(n.file).stem not in helpers] or worked
        matchers = [matcher for matcher in self._matchers if _counts(matcher)]
        if worked and len(matchers) == 1:
            return [_chosen(matchers[0], worked)]
        if not required:
            return []
        wanted = _some([matcher.notebook.file for matcher in matchers])
        found = _some([notebook.file for notebook in candidates]) or "The submission"
        raise Unreadable(f"{found}: this is no answer to {wanted}. It may be the wrong file.")

    def _mentions_an_answer(self, notebook: StoredNotebook) -> bool:
        words = {word for cell in notebook.cells for word in re.findall(r"\w+", cell.text)}
        return not words.isdisjoint(self._plan.answers)

    def _may_lay_out(self, path: str) -> bool:
        """Return whether a student's file can be used without hiding the course's or a library."""
        parts = PurePosixPath(path).parts
        if path.startswith("/") or ".." in parts or _NEVER_LAID_OUT.fullmatch(parts[-1]):
            return False
        taken = self._plan.files.keys() | self._plan.modules.keys()
        folders = [str(folder) for folder in PurePosixPath(path).parents]
        if any(folder in taken or f"{folder}.py" in taken for folder in folders):
            return False
        if any(other.startswith(f"{path}/") for other in taken):
            return False
        return not path.endswith(".py") or parts[0].removesuffix(".py") not in self._libraries


def _chosen(matcher: Matcher, copies: Sequence[StoredNotebook]) -> AnsweredNotebook:
    """Return the copy that counts: the only one worked on, or else that with the handout's name."""
    answers = [
        AnsweredNotebook(matcher.notebook, copy.file, matcher.merged(copy.cells)) for copy in copies
    ]
    if len(answers) > 1:
        worked = [answer for answer in answers if _own_text(answer)] or answers
        named = [answer for answer in worked if _name(answer.file) == _name(matcher.notebook.file)]
        answers = named or worked
        if len(set(map(_own_text, answers))) > 1:
            raise two_copies([answer.file for answer in answers], matcher.notebook.file)
    return answers[0]


def _own_text(answer: AnsweredNotebook) -> str:
    own = (cell for cell in answer.cells if isinstance(cell, OwnCell))
    return "".join(cell.cell.text for cell in own if cell.stands_for and not cell.untouched)


def _as_they_run(cells: Sequence[Cell], notebooks: Sequence[AnsweredNotebook]) -> list[Cell]:
    """Return `cells` with the text that will run, and any answer that was saved as Markdown."""
    texts = {(cell.file, cell.number): cell for cell in cells}
    for answered in notebooks:
        for own in answered.cells:
            if isinstance(own, OwnCell) and own.runs and own.cell.number:
                file, number = answered.file, own.cell.number
                known = texts.get((file, number), Cell(file, number, "", file))
                texts[file, number] = replace(known, text=own.cell.text)
    return list(texts.values())


def _fit(matcher: Matcher, notebook: StoredNotebook) -> tuple[int, bool]:
    return matcher.likeness(notebook.cells), _name(notebook.file) == _name(matcher.notebook.file)


def _counts(matcher: Matcher) -> bool:
    return any(cell.tests or cell.by_hand for cell in matcher.notebook.cells)


def _relative(name: str, home: PurePosixPath) -> str:
    path = PurePosixPath(name)
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def _name(path: str) -> str:
    return path.rpartition("/")[2].casefold()


def _some(names: Mapping[str, object] | Sequence[str]) -> str:
    return ", ".join(sorted(names)[:5])
