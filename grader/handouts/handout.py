"""Putting a handout together, for one variant or for `everyone`."""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..course import Course
from ..course.markup import BrokenFormula, to_html
from ..course.variants import Stamp
from ..errors import CourseError
from ..judging.text import points
from ..loading.written import PLACEHOLDER, marker
from ..tasks import Task, Variant
from ..tasks.blame import authors_fault
from ..tasks.options import variants_of
from . import archive, forms
from .briefing import demands, heading
from .cells import HandoutCell
from .outline import HandoutOutline, read_outline
from .page import page
from .public_cases import public_answer_key
from .selfcheck.bundle import INDEX, KEYS, ClassList, Index, PublicAnswerKey
from .selfcheck.packing import pack
from .starters import starter_source

_IDENTITY = """\
STUDENT_ID = ""  # Type your student id between the quotes, and run this cell.
self_check.check_id()"""
_BINDS_NP = re.compile(r"(?m)^import numpy as np\b")


@dataclass(frozen=True, eq=False)
class Handout:
    """One handout. Its setup cell is that of the notebook, which carries `archive` inside it."""

    name: str
    title: str
    stamp: Stamp
    cells: tuple[HandoutCell, ...]
    archive: bytes
    data: dict[str, bytes]

    @property
    def stands_alone(self) -> bool:
        """Whether the notebook needs no other file."""
        return len(self.archive) <= archive.EMBEDDED_BYTES

    def files(self) -> dict[str, bytes]:
        """Return every file of the handout, by relative path."""
        beside = HandoutCell("setup", archive.setup_source(str(self.stamp), None))
        tasks = [cell.task for cell in self.cells if cell.kind == "answer" and cell.task]
        texts = {
            f"{self.name}.ipynb": forms.notebook(self.cells),
            f"{self.name}.py": forms.script(beside if c.is_machinery else c for c in self.cells),
            f"test_{self.name}.py": archive.tests_source(tasks),
        }
        texts[f"{self.name}.html"] = page(self.title, self.cells, [*texts, "check.pyz", *self.data])
        own = {name: text.encode() for name, text in texts.items()} | {"check.pyz": self.archive}
        if taken := [name for name in self.data if name.casefold() in map(str.casefold, own)]:
            raise CourseError(
                f"assignments/{self.name}: {taken[0]} is a handout's own file. Rename the data."
            )
        return own | self.data


class Handouts:
    """Makes the handouts of one assignment. What they share is worked out once."""

    def __init__(self, course: Course, name: str) -> None:
        self.name, self.assignment = name, course.assignment(name)
        self._outline = self._read_outline(course)
        self._answers_data = course.data(name)
        self.data = self._outline.package_data | self._answers_data
        self._keys: dict[tuple[str, ...], PublicAnswerKey] = {}
        self._packed: dict[tuple[PublicAnswerKey, ...], bytes] = {}
        self._check_sentences()

    def of(self, variant: Variant | None = None) -> Handout:
        """Return the handout that states `variant`; by default, the plain one."""
        return self._make(Stamp.of(self.name, self.assignment.plain | dict(variant or {})), None)

    def for_everyone(self, stamp: Stamp, students: Iterable[str]) -> Handout:
        """Return the handout that takes the id of one of `students`. See `Release.stamp`."""
        return self._make(stamp, ClassList.of(self.name, students) if stamp.needs_id else None)

    def answer_key(self, task: Task, variant: Variant) -> PublicAnswerKey:
        name = task.name, *task.own(variant).values()
        if name not in self._keys:
            with authors_fault(task.solution):
                self._keys[name] = public_answer_key(task, variant)
        return self._keys[name]

    def _read_outline(self, course: Course) -> HandoutOutline:
        return read_outline(course, self.name)

    def _make(self, stamp: Stamp, class_list: ClassList | None) -> Handout:
        keys = {task.name: self._keys_for(task, stamp) for task in self.assignment.tasks}
        rules, data = self.assignment.rules, tuple(self._answers_data)
        entries = {INDEX: pack(Index(stamp, tuple(keys), rules, data, class_list))}
        for task in self.assignment.tasks:
            if keys[task.name] not in self._packed:
                with authors_fault(task.solution):
                    self._packed[keys[task.name]] = pack(list(keys[task.name]))
            entries[KEYS + task.name] = self._packed[keys[task.name]]
        packed = archive.completed(self._common, entries)
        opening, body = self._parts
        cells = [*opening, HandoutCell("prose", self._instructions(stamp))]
        cells.append(HandoutCell("setup", archive.setup_source(str(stamp), packed)))
        if stamp.needs_id:
            cells.append(HandoutCell("identity", _IDENTITY))
        for cell in body:
            cells += self._expanded(cell, keys)
        return Handout(self.name, self.assignment.title, stamp, tuple(cells), packed, self.data)

    def _keys_for(self, task: Task, stamp: Stamp) -> tuple[PublicAnswerKey, ...]:
        return tuple(
            self.answer_key(task, variant)
            for variant in variants_of(task.options)
            if all(value in stamp.pool[name] for name, value in variant.items())
        )

    def _expanded(
        self, cell: HandoutCell, keys: dict[str, tuple[PublicAnswerKey, ...]]
    ) -> Iterator[HandoutCell]:
        """Yield `cell`, or the cells whose place it holds."""
        name = cell.task
        if name is None:
            yield cell
        elif cell.kind == "written":
            question = next(w for w in self.assignment.written if w.name == name)
            prompt = inspect.cleandoc(question.prompt)
            yield HandoutCell("prose", f"{heading(question)} {prompt}", name)
            yield HandoutCell("written", f"{marker(name)}\n{PLACEHOLDER}", name)
        else:
            task = next(task for task in self.assignment.tasks if task.name == name)
            known = keys[name][0].briefing if len(keys[name]) == 1 else ""
            paragraphs = filter(None, (heading(task), demands(task), known))
            yield HandoutCell("prose", "\n\n".join(paragraphs), name)
            if len(keys[name]) > 1:
                yield HandoutCell("setup", f'self_check.conventions("{name}")', name)
            yield HandoutCell("answer", self._starters[name], name)
            yield HandoutCell("check", f'self_check("{name}")', name)

    @cached_property
    def _common(self) -> bytes:
        return archive.common_part(self.data)

    @cached_property
    def _starters(self) -> dict[str, str]:
        return {task.name: starter_source(task) for task in self.assignment.tasks}

    @cached_property
    def _parts(self) -> tuple[list[HandoutCell], list[HandoutCell]]:
        """The title and the introduction, and the cells that come after the setup."""
        cells = list(self._outline.cells)
        text = cells.pop(0).text if cells[0].kind == "prose" else ""
        if not text.startswith("# "):
            text = f"# {self.assignment.title}\n\n{text}"
        # Prose that runs straight up to a task is about that task, and stays with it.
        section = re.search(r"\n## ", text) or (cells[0].task and re.search(r"\n", text))
        cut = section.start() if section else len(text)
        if rest := text[cut:].strip():
            cells.insert(0, HandoutCell("prose", rest))
        if not any(cell.kind == "given" and _BINDS_NP.search(cell.text) for cell in cells):
            cells.insert(0, HandoutCell("given", "import numpy as np"))
        return [HandoutCell("prose", text[:cut].strip())], cells

    def _instructions(self, stamp: Stamp) -> str:
        name, assignment = self.name, self.assignment
        libraries = ", ".join(f"`{library}`" for library in assignment.rules.libraries)
        lines = [
            f"**How to work.** This assignment is worth {points(assignment.points)} points.\n",
            f"- Work in the notebook `{name}.ipynb` or in the script `{name}.py`, and hand in that "
            "one file. Keep the names that the starter code gives.",
            f"- Answers may use only these: Python's standard library, {libraries}.",
            "- The line after each task checks your answer on public inputs. So do `python "
            "check.pyz` and `pytest` in this folder. Grading uses other inputs of the same kinds.",
        ]
        if any(task.accuracy_check or task.timing_check for task in assignment.tasks):
            lines.append("- Points for accuracy and speed are earned once an answer is correct.")
        if stamp.needs_id:
            lines.append(
                "- Conventions differ from student to student. Type your id into `STUDENT_ID` in "
                "the notebook or the script, and it shows yours."
            )
        elif assignment.options:
            lines.append("- Follow each task's conventions, even where a book has others.")
        return "\n".join(lines)

    def _check_sentences(self) -> None:
        for name, option in self.assignment.options.items():
            try:
                to_html("\n\n".join(option.values.values()))
            except BrokenFormula as error:
                raise CourseError(f"assignments/{self.name}: option {name}: {error}") from error
