"""Reading an Otter master notebook."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any

from ...errors import CourseError
from ...loading.notebooks import StoredCell, StoredNotebook
from ...loading.testing.plan import CourseCell, CourseNotebook, worth
from ..written import Written
from .markers import refuse_unknown_markers
from .otter_starters import starter_code, without_ignored
from .otter_tests import read_settings, read_tests
from .reading import Reading, as_markdown, as_points, cell_id

_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
_LOOKS_LIKE_ONE = re.compile(
    r"(?i)\s*#*\s*(?:(?:begin|end)\s+(?:question|prompt|tests?)|assignment\s+config)\s*(?:\n|$)"
)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$\n?")
_OLD_FORMAT = re.compile(r"```\s*BEGIN QUESTION")
_QUESTION_SETTINGS = ("name", "manual", "points", "check_cell", "export", "all_or_nothing")
_RESPONSE = "_Type your answer here, replacing this text._"
_KNOWN = "A solution goes between the raw cells `# BEGIN SOLUTION` and `# END SOLUTION`."


def is_for_otter(notebook: StoredNotebook) -> bool:
    return any(
        _OLD_FORMAT.search(cell.text) or (cell.kind == "raw" and _BOUNDARY.match(cell.text))
        for cell in _unfenced(notebook)
    )


def assignment_settings(notebook: StoredNotebook, files: Mapping[str, bytes]) -> dict[str, Any]:
    """Return a master's `# ASSIGNMENT CONFIG`, over that of its `config_file` if `files` has it."""
    settings: dict[str, Any] = {}
    for cell in _unfenced(notebook):
        if cell.kind == "raw" and _CONFIG.match(cell.text):
            settings |= read_settings(cell.text, notebook.place(cell))
    for shared in listed(settings, "config_file").keys() & files.keys():
        settings = read_settings(files[shared].decode("utf-8-sig"), shared) | settings
    return settings


def read_otter(notebook: StoredNotebook, files: Mapping[str, bytes]) -> Reading:
    """Return the cells, tests and questions of a master notebook."""
    reader = _Reader(notebook, assignment_settings(notebook, files))
    for cell in _unfenced(notebook):
        if not _IGNORED.match(cell.text):
            reader.add(cell)
    return reader.reading()


def _unfenced(notebook: StoredNotebook) -> Iterator[StoredCell]:
    """Yield the cells, with each block of Markdown that is fenced as `otter` as a raw cell."""
    for cell in notebook.cells:
        parts = _FENCED.split(cell.text) if cell.kind == "markdown" else []
        if len(parts) < 2:
            yield cell
            continue
        for index, text in enumerate(parts):
            if text.strip():
                kind, stored = "raw" if index % 2 else "markdown", {"attachments": cell.attachments}
                yield StoredCell(cell.number, kind, text.strip("\n"), stored)


@dataclass
class _Question:
    settings: dict[str, Any]
    where: str
    first: int  # the index of its first cell
    tests: list[tuple[StoredCell, str]] = field(default_factory=list)
    has_prompt: bool = False


class _Reader:
    def __init__(self, notebook: StoredNotebook, settings: dict[str, Any]) -> None:
        self._notebook, self._settings = notebook, settings
        self._seed, self._generate = _part(settings, "seed"), _part(settings, "generate")
        self._cells: list[CourseCell] = []
        self._blocks: list[str] = []
        self._questions: list[_Question] = []
        empty = CourseNotebook(notebook.file, (), self._seeding(), notebook.metadata)
        self._reading = Reading(empty, empty, [], [])
        for name in ("plugins", "score_threshold"):
            if settings.get(name) or self._generate.get(name):
                raise CourseError(
                    f"{notebook.file}: its ASSIGNMENT CONFIG sets {name}, which may change scores "
                    "in a way that numgrade cannot follow. Remove that setting."
                )

    def add(self, cell: StoredCell) -> None:
        where = self._notebook.place(cell)
        if _OLD_FORMAT.search(cell.text):
            raise CourseError(
                f"{where}: this is the format of Otter 3 and earlier. Convert the notebook with "
                "Otter 4's `python -m otter.assign.v0.convert`."
            )
        if cell.kind == "raw" and (boundary := _BOUNDARY.match(cell.text)):
            begins, block = boundary[1].lower() == "begin", boundary[2].lower()
            self._begin(block, cell, where) if begins else self._end(block, where)
        elif cell.kind == "raw" and _CONFIG.match(cell.text):
            return
        elif self._blocks[-1:] == ["tests"]:
            if cell.kind != "code":
                raise CourseError(f"{where}: a block of tests may hold only code.")
            self._questions[-1].tests.append((cell, where))
        elif _LOOKS_LIKE_ONE.match(cell.text):
            line = cell.text.strip().partition("\n")[0]
            raise CourseError(
                f"{where}: `{line}` must be the first line of a raw cell, after `# `."
            )
        else:
            self._cells.append(self._course_cell(cell, where))

    def reading(self) -> Reading:
        if self._blocks:
            raise CourseError(f"{self._questions[-1].where}: this question has no END QUESTION.")
        if (total := self._generate.get("points_possible")) is not None:
            self._scale_to(as_points(total, f"{self._notebook.file}, points_possible"))
        reading = self._reading
        reading.whole = replace(reading.whole, cells=tuple(self._cells))
        public = (replace(c, tests=tuple(t for t in c.tests if not t.hidden)) for c in self._cells)
        # The grader's seed stays hidden: with it, students could work out the hidden tests' values.
        seeding = self._seeding(self._seed.get("student_value", 0))
        reading.public = replace(reading.whole, cells=tuple(public), seeding=seeding)
        reading.hidden_files = list(listed(self._settings, "autograder_files"))
        reading.student_files = list(listed(self._settings, "student_files"))
        return reading

    def _scale_to(self, total: float) -> None:
        """Make the tests worth `total` together. Rounding the running sum keeps that exact."""
        sums = [0, *accumulate(worth(list(cell.tests)) for cell in self._cells)]
        scaled = [round(total * each / (sums[-1] or 1), 6) for each in sums]
        for i, cell in enumerate(self._cells):
            factor = (scaled[i + 1] - scaled[i]) / (sums[i + 1] - sums[i] or 1)
            tests = tuple(replace(test, points=test.points * factor) for test in cell.tests)
            self._cells[i] = replace(cell, tests=tests)

    def _seeding(self, students_value: Any = None) -> str:
        variable = self._seed.get("variable") or self._generate.get("seed_variable")
        value = self._seed.get("autograder_value", self._generate.get("seed"))
        if value is None:
            return ""
        if not isinstance(value, int) or not str(variable).isidentifier():
            raise CourseError(f"{self._notebook.file}: a seed is a whole number, in a variable.")
        if variable:
            return f"{variable} = {value if students_value is None else students_value!r}"
        return f"__import__('numpy').random.seed({value}); __import__('random').seed({value})"

    def _begin(self, block: str, cell: StoredCell, where: str) -> None:
        if self._blocks != ([] if block == "question" else ["question"]):
            place = f"inside a {self._blocks[-1]} block" if self._blocks else "outside a question"
            raise CourseError(f"{where}: this BEGIN {block.upper()} is {place}.")
        self._blocks.append(block)
        if block == "prompt":
            self._questions[-1].has_prompt = True
        if block != "question":
            return
        settings = read_settings(cell.text, where)
        for name in settings.keys() - _QUESTION_SETTINGS:
            if meant := difflib.get_close_matches(str(name), _QUESTION_SETTINGS, cutoff=0.75):
                raise CourseError(
                    f"{where}: a question has no {name!r}. Did you mean {meant[0]!r}?"
                )
        if settings.get("name") is None:
            raise CourseError(f"{where}: this question needs a `name`.")
        for other in self._questions:
            if other.settings["name"] == settings["name"]:
                raise CourseError(f"{where}: {other.where} is called {settings['name']!r} too.")
        self._questions.append(_Question(settings, where, len(self._cells)))

    def _end(self, block: str, where: str) -> None:
        if self._blocks[-1:] != [block]:
            is_open = block in self._blocks
            problem = f"comes before END {self._blocks[-1].upper()}" if is_open else "has no BEGIN"
            raise CourseError(f"{where}: this END {block.upper()} {problem}.")
        if self._blocks.pop() == "question":
            self._finish(self._questions[-1])

    def _course_cell(self, cell: StoredCell, where: str) -> CourseCell:
        block = self._blocks[-1] if self._blocks else ""
        text = without_ignored(cell.text, where)
        starter: str | None = text
        if cell.kind == "code":
            # Otter would hand out a solution that is outside its block. That is never meant.
            starter = self._with_students_seed(starter_code(text, where))
        elif block == "solution" and "otter_include" not in cell.tags:
            starter = None
        refuse_unknown_markers(starter or "", where, _KNOWN)
        is_answer = block in ("solution", "prompt") or "SOLUTION" in text.replace(starter or "", "")
        shown = {name: forms for name, forms in cell.attachments.items() if name in (starter or "")}
        stored = {"attachments": shown} if shown else {}
        role: Any = "answer" if is_answer else "given"
        return CourseCell(
            role, cell.kind, text, starter, where, cell.number, cell_id(cell), stored=stored
        )

    def _with_students_seed(self, code: str) -> str:
        if not (variable := self._seed.get("variable")):
            return code
        line = rf"(?m)^([ \t]*{re.escape(str(variable))})[ \t]*=(?!=).*"
        return re.sub(line, lambda found: f"{found[1]} = {self._seed.get('student_value')}", code)

    def _finish(self, question: _Question) -> None:
        settings, reading = question.settings, self._reading
        name = str(settings["name"])
        by_output = _part(self._settings, "tests").get("ok_format", True)
        tests = []
        if question.tests:
            tests = read_tests(settings, question.tests, by_output, question.where)
        if tests:
            reading.order.append(name)
            reading.all_or_nothing += [name] if settings.get("all_or_nothing") else []
        if settings.get("manual"):
            given = settings.get("points")
            points = 0 if isinstance(given, list | dict) else as_points(given or 0, question.where)
            if not tests or points > worth(tests):
                own_name = f"{name} by hand" if tests else name
                self._mark_by_hand(question, own_name, round(points - worth(tests), 6))
        elif not tests:
            reading.notes.append(f"{question.where}: {name} has no tests, so it earns no points.")
        if tests:
            check = f'grader.check("{name}")'
            is_shown = settings.get("check_cell", True) and any(not test.hidden for test in tests)
            starter = check if is_shown else None
            cell = CourseCell("test", "code", check, starter, question.where, 0, "", name, name)
            self._cells.append(replace(cell, tests=tuple(tests)))

    def _mark_by_hand(self, question: _Question, name: str, points: float) -> None:
        cells = self._cells[question.first :]
        cells = [replace(cell, by_hand=name) if cell.role == "answer" else cell for cell in cells]
        answers = [cell for cell in cells if cell.by_hand]
        withheld = [index for index, cell in enumerate(cells) if cell.starter is None]
        if withheld and not question.has_prompt:
            cells[withheld[0]] = replace(cells[withheld[0]], starter=_RESPONSE, stored={})
        elif cells and not answers:  # students add a cell of their own
            cells[-1] = replace(cells[-1], by_hand=name)
        self._cells[question.first :] = cells
        prose = [cell.text for cell in cells if cell.role == "given" and cell.kind == "markdown"]
        solution = as_markdown([cell for cell in answers if cell.text != cell.starter])
        self._reading.written.append(Written(name, "\n\n".join(prose), points, solution=solution))
        self._reading.order.append(name)


def listed(settings: Mapping[str, Any], name: str) -> dict[str, str]:
    """Return the paths that a setting such as `files` lists, by their names in the assignment.

    As in Otter, what lies outside the notebook's folder goes beside the notebook.
    """
    given = settings.get(name) or []
    paths = [PurePosixPath(str(path)) for path in (given if isinstance(given, list) else [given])]
    return {p.name if p.is_absolute() or ".." in p.parts else str(p): str(p) for p in paths}


def _part(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    part = settings.get(name)
    return part if isinstance(part, dict) else {}
