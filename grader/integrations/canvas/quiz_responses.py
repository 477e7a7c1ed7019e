"""Canvas's Student Analysis: a row for each attempt, and two columns for each variant."""

import re
from dataclasses import replace

from ...gradebook.roster import Student
from ...gradebook.tabular import Row, Table
from ...quiz.builds import QuizVariant
from ...quiz.items import Part
from ...quiz.marking.entries import Answered, Entry, Responses, UnmarkableRow, quoted
from ...quiz.marking.keys import Keys
from ...quiz.marking.lms import Pools, code_in, figure, moment, response_to
from ...quiz.marking.scoring import verdicts

_QUESTION_HEADER = re.compile(r"\d+:\s*\S")
_SEPARATOR = r"(?<!\\),"  # a comma inside a choice is written \,
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DROPDOWN = re.compile(rf"(?:^|{_SEPARATOR})\s*(\d+) (\([A-J]\))")
_LIKE_A_TAG = re.compile(r"<[A-Za-z/!?]")


def is_student_analysis(table: Table) -> bool:
    """Return whether a table has a question's header, such as `902: Variant V-7K3QX2MD. ...`."""
    return any(map(_QUESTION_HEADER.match, table.header))


def read_canvas(table: Table, keys: Keys) -> Responses:
    """Return the attempts in the export. Canvas lists only those that were submitted."""
    export = _Export(table, keys)
    entries = [export.entry(row) for row in table.rows if export.is_attempt(row)]
    notices = [f"Questions left out, as not numgrade's: {export.foreign}."] * bool(export.foreign)
    return Responses(table.path.name, "canvas", export.pools.completed(entries), [], notices)


class _Export:
    def __init__(self, table: Table, keys: Keys) -> None:
        self.header, self.pools = table.header, Pools(keys, "canvas")
        columns = [
            c for c, header in enumerate(table.header[:-1]) if _QUESTION_HEADER.match(header)
        ]
        self.codes = {c: code for c in columns if (code := code_in(table.header[c]))}
        self.foreign = len(columns) - len(self.codes)
        if not self.codes:
            raise table.error("no question's header holds the code of a variant.")
        for column in self.codes:
            if figure(table.header[column + 1]) is None:
                header = quoted(table.header[column])
                raise table.error(f"the column of points after {header} is gone. Export it again.")
        self.name, self.id = table.column("name"), table.column("id")
        self.number, self.section = table.column("sis_id"), table.column("section")
        self.submitted, self.attempt = table.column("submitted"), table.column("attempt")
        if self.submitted is None and table.rows:  # translated headers, in their usual order
            first, before = table.rows[0], range(columns[0])
            self.submitted = next((c for c in before if moment(first[c])), None)
            self.attempt = before[-1] if self.submitted == len(before) - 2 else None
            if self.id is None and len(before) > 5 and first[1].isdecimal():
                self.id = 1
            self.name = 0 if self.name is None else self.name
        if self.id is None:
            raise table.error("there is no column headed 'id'. Was the quiz anonymous?")

    def is_attempt(self, row: Row) -> bool:
        """Is this an attempt, and not a note or a total that somebody has added?"""
        return row[self.id].isdecimal() or any(row[column] for column in self.codes)

    def entry(self, row: Row) -> Entry:
        number, account = row[self.number], row[self.id]
        student = Student(
            number or account, row[self.name], "", row[self.section], number, canvas_id=account
        )
        attempt = int(figure(row[self.attempt]) or 0)
        time = moment(row[self.submitted])
        entry = Entry(student, row.number, account=account, submitted=time, number=attempt)
        # A variant that was drawn and left blank has points, and one that was not drawn has none.
        drawn = [column for column in self.codes if row[column] or row[column + 1]]
        try:
            answers = self.pools.ordered(self._answered(row, column) for column in drawn)
        except UnmarkableRow as error:
            return replace(entry, problem=str(error))
        earned = sum(figure(row[column + 1]) or 0 for column in drawn)
        most = sum(figure(self.header[column + 1]) or 0 for column in drawn)
        return replace(entry, answers=answers, lms_share=earned / most if most else None)

    def _answered(self, row: Row, column: int) -> Answered:
        variant = self.pools.variant(self.codes[column])
        earned, most = figure(row[column + 1]), figure(self.header[column + 1])
        response = _response(variant.item.parts[0], row[column], bool(earned))
        if earned is not None and most and _is_cut_short(variant, response, earned / most):
            raise UnmarkableRow(
                f"Canvas has cut the response {quoted(row[column])} short at a < sign. Look the "
                "attempt up, and type its choices as in (A),(C), or correct the points beside it."
            )
        return Answered(self.pools.tasks[variant.code], variant.code, (response,))


def _response(part: Part, cell: str, has_points: bool) -> str:
    """Return Canvas's account of a response as it would be typed."""
    if part.blanks and cell:
        chosen = dict(_DROPDOWN.findall(cell))
        entries = [
            response_to(blank, chosen.pop(str(number), ""), _SEPARATOR)
            for number, blank in enumerate(part.blanks, 1)
        ]
        if chosen or not any(entries):
            raise UnmarkableRow(
                f"the response {quoted(cell)} names no choices that were handed out. "
                "Write each blank's number and its letter, as in 1 (B),2 (A)."
            )
        return part.response_from(entries)
    if part.kind == "number" and _THOUSANDS.fullmatch(cell):
        # Canvas writes 6000 as 6,000. In a language with decimal commas, its own points differ.
        number = cell.replace(",", "")
        if not has_points or part.mark_number(float(number)).share:
            return number
    return response_to(part, cell, _SEPARATOR)


def _is_cut_short(variant: QuizVariant, response: str, share: float) -> bool:
    """Canvas reads its own list of choices as HTML, so `a<b` can swallow those that follow."""
    part = variant.item.parts[0]
    if part.kind != "multiple" and not part.blanks:
        return False
    (marked,) = verdicts(variant, [response])
    at_risk = any(_LIKE_A_TAG.search(answer.text) for answer in marked.matched)
    return at_risk and abs((marked.share or 0) - share) > 0.02
