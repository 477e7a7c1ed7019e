"""The sheet into which the responses on printed papers are typed."""

import re
import unicodedata
from dataclasses import replace
from functools import cached_property

from ...course.variants.stamps import folded
from ...gradebook.roster import Student
from ...gradebook.tabular import Row, Table, header_key
from ...gradebook.tabular.table import ROUNDED_ID, cell_text
from ..builds import Build, Paper
from .entries import Answered, Entry, Responses, UnmarkableRow, quoted
from .keys import CodeIndex, Keys, task_names
from .typed import is_blank

PAPER_HEADERS = ("paper", "paper code", "code")
_BOX = re.compile(r"(?:q|question)?\W*([0-9]+)(?:[.,]0+|\W*([a-z]))?\W*", re.IGNORECASE)
_SUMMARIES = {"total", "totals", "sum", "mean", "average"}


def read_sheet(table: Table, keys: Keys) -> Responses:
    """Return the rows of a sheet. One with no response at all is a student who was absent."""
    sheet, entries, absent = _Sheet(table, keys), [], []
    for row in table.rows:
        entry = sheet.entry(row)
        if not entry.typed[0] and header_key(entry.student.id) in _SUMMARIES:
            continue
        if any(entry.typed[1:]):
            entries.append(entry)
        elif entry.student.id and entry.typed[0]:
            absent.append(entry)
    return Responses(table.path.name, "pdf", entries, absent)


class _Sheet:
    def __init__(self, table: Table, keys: Keys) -> None:
        self.quiz = keys.quiz
        self.id = table.column("id", "student id", "student")
        self.name, self.paper = table.column("name"), table.require(*PAPER_HEADERS)
        # From here on, `Q2 (a)` and `3.0` are `2a` and `3`.
        self.table = table = replace(table, header=tuple(map(_as_box, table.header)))
        self.boxes = {box: table.require(box) for box in table.header if _BOX.fullmatch(box)}
        builds = [build for build in keys.builds if build.papers]
        self.papers = {paper.code: (paper, build) for build in builds for paper in build.papers}
        self.layouts = {
            build.path: list(zip(task_names(build), build.columns(), strict=True))
            for build in builds
        }
        if not self.boxes:
            table.require("1")

    @cached_property
    def codes(self) -> CodeIndex:
        return CodeIndex(self.papers)

    def entry(self, row: Row) -> Entry:
        code = "P-" + re.sub(r"^P\W+|^P(?=\w{8}\b)|\W", "", row[self.paper].upper())
        cells = {box: row[column] for box, column in self.boxes.items()}
        id, name = (cell_text(row[column].removeprefix("'")) for column in (self.id, self.name))
        typed = (row[self.paper] and code, *cells.values())
        entry = Entry(Student(id or name, name), row.number, typed=typed)
        try:
            if code not in self.papers:
                raise UnmarkableRow(self._unknown(row[self.paper], code))
            paper, build = self.papers[code]
            if paper.student and _is_same(id, name, paper):
                entry = replace(entry, student=Student(paper.student, paper.name or name))
            elif paper.student and not row[self.paper].endswith("!"):
                raise UnmarkableRow(
                    f"paper {code} was printed for {paper.student}, not for {id or name}. Correct "
                    f"the id or the code; or, if they did sit this paper, type its code as {code}!"
                )
            elif ROUNDED_ID.fullmatch(id):
                raise UnmarkableRow(f"a spreadsheet has rounded the id to {id}. Type it after a '.")
            return replace(entry, answers=self._answers(cells, paper, build))
        except UnmarkableRow as error:
            return replace(entry, problem=str(error))

    def _unknown(self, typed: str, code: str) -> str:
        if not typed:
            return "there is no paper code. Copy it from the top of the paper."
        advice = self.codes.suggestion(code) or " Copy it again from the top of the paper."
        return f"no paper of {self.quiz} has the code {quoted(typed)}.{advice}"

    def _answers(self, cells: dict[str, str], paper: Paper, build: Build) -> tuple[Answered, ...]:
        answers, left = [], dict(cells)
        for code, (task, boxes) in zip(paper.variants, self.layouts[build.path], strict=True):
            own = boxes[: len(build.variants[code].item.parts)]
            for box in own:
                if box not in left:
                    self.table.require(box)
            answers.append(Answered(task, code, tuple(map(left.pop, own))))
        for box, cell in left.items():
            if not is_blank(cell):
                raise UnmarkableRow(
                    f"paper {paper.code} has no box {box}, but that column holds {quoted(cell)}. "
                    "Are the responses in the wrong columns?"
                )
        return tuple(answers)


def _as_box(header: str) -> str:
    box = _BOX.fullmatch(unicodedata.normalize("NFKC", header))
    return "".join(box.groups("")).lower() if box else header


def _is_same(id: str, name: str, paper: Paper) -> bool:
    """Is this the student on the paper, if need be after a spreadsheet has spoilt their id?"""
    if not id or ROUNDED_ID.fullmatch(id):
        return not (name and paper.name) or folded(name) == folded(paper.name)
    return folded(id) in (folded(paper.student), paper.student.lstrip("0"))
