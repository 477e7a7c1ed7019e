"""Moodle's export of responses: a row for each attempt, and up to three columns a question."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from ...gradebook.roster import Student
from ...gradebook.tabular import Row, Table, header_key
from ...phrases import some
from ...quiz.items import Item
from ...quiz.marking.entries import Answered, Entry, Responses, UnmarkableRow, quoted
from ...quiz.marking.keys import Keys
from ...quiz.marking.lms import Pools, code_in, figure, moment, response_to
from .quiz_xml import is_cloze

_AGAIN = (
    "In Moodle, open the quiz's Results, then Responses; show the question text, the response "
    "and the right answer; and download that as CSV."
)
_UNFINISHED = {"inprogress", "overdue", "neversubmitted", "notstarted", "abandoned"}
_NOTHING = ("", "-", "'-")  # some versions put an apostrophe before what begins like a formula


def is_responses_report(table: Table) -> bool:
    """Return whether a table has the columns of this report, or a variant's code in a cell."""
    has_columns = any(map(table.columns, ("Question 1", "Response 1")))
    return has_columns or any(code_in(cell) for row in table.rows for cell in row.cells)


def read_moodle(table: Table, keys: Keys) -> Responses:
    """Return the attempts in the export, whatever the language of its headers."""
    export, entries, absent = _Export(table, keys), [], []
    for row in table.rows:
        student = export.student(row)
        if any(row[question] not in _NOTHING for question in export.questions):
            entries.append(export.entry(row, student))
        elif student.id != student.name:  # not "Overall average"
            absent.append(Entry(student, row.number))
    if _has_lost_its_order(entries):
        raise table.error(
            "its times cannot be read and it was sorted, so it does not say which of a student's "
            "attempts is the latest. In Moodle, choose 'Reset table preferences', and export again."
        )
    notices = [f"Left out, as not numgrade's: {some(export.foreign)}."] * bool(export.foreign)
    entries = export.pools.completed(entries)
    return Responses(table.path.name, "moodle", entries, absent, notices, export.out_of)


def _has_lost_its_order(entries: list[Entry]) -> bool:
    """Unless it is sorted, the report lists each student's attempts together, the oldest first."""
    untimed = {e.account for e in entries if e.account and e.finished and not e.submitted}
    runs = [account for account, _ in groupby(e.account for e in entries) if account in untimed]
    return len(runs) > len(untimed)


class _Export:
    def __init__(self, table: Table, keys: Keys) -> None:
        self.table, self.pools = table, Pools(keys, "moodle")
        self.questions: dict[int, int] = {}  # the column of the text, and that of the response
        self.foreign: list[str] = []
        self._find_questions()
        everything = range(len(table.header))
        self.first = table.column("First name", "Given name")
        self.last = table.column("Last name", "Surname")
        self.email = table.column("Email address", "Email")
        if self.first is None and self.last is None:  # translated headers
            self.last, self.first = 0, 1
            emails = (c for c in everything if re.fullmatch(r"\S+@\S+", table.rows[0][c]))
            self.email = next(emails, None)
        self.number, self.username = table.column("ID number"), table.column("Username")
        self.state, self.completed = table.column("State", "Status"), table.column("Completed")
        maxima = {c: figure(table.header[c].partition("/")[2].strip()) for c in everything}
        self.grade = next((column for column in everything if maxima[column]), None)
        self.out_of = None if self.grade is None else maxima[self.grade]

    def _find_questions(self) -> None:
        table, numbered = self.table, defaultdict(list)
        for column, header in enumerate(table.header):
            if found := re.fullmatch(r"[^\d/]*(\d{1,9})[^\d/]*", header):
                numbered[int(found[1])].append(column)
        for number, columns in numbered.items():
            texts = [c for c in columns if any(code_in(row[c]) for row in table.rows)]
            response = table.column(f"Response {number}")
            if not texts:
                self.foreign += [f"question {number}"] * (len(columns) > 1)
            elif response is not None:
                self.questions[texts[0]] = response
            elif len(columns) == 3 and texts[0] == columns[0]:
                self.questions[texts[0]] = columns[1]
            else:  # the one other column could hold the right answers
                raise table.error(f"no column is headed 'Response {number}'. {_AGAIN}")
        if not self.questions:
            raise table.error(f"no question's text holds the code of a variant. {_AGAIN}")

    def student(self, row: Row) -> Student:
        name = " ".join(f"{row[self.first]} {row[self.last]}".split())
        number, username, email = row[self.number], row[self.username], row[self.email]
        id = number or username or email or name
        return Student(id, name, email, number=number, username=username)

    def entry(self, row: Row, student: Student) -> Entry:
        if None not in (self.state, self.grade) and not (row[self.state] or row[self.grade]):
            raise self.table.error("this is an earlier try. Export only the 'Last try'.", row)
        time, grade = moment(row[self.completed]), figure(row[self.grade])
        entry = Entry(
            student,
            row.number,
            account=student.email.casefold() or student.username or student.number,
            submitted=time and time.replace(tzinfo=None),  # Moodle writes local time
            lms_share=grade / self.out_of if grade is not None and self.out_of else None,
        )
        if row[self.grade] in _NOTHING[1:] or header_key(row[self.state]) in _UNFINISHED:
            problem = (
                "the attempt was not submitted, and Moodle does not export all of its responses. "
                "Have it submitted and export again, or give a score in adjustments.csv."
            )
            return replace(entry, finished=False, problem=problem)
        try:
            answers = [self._answered(row, *columns) for columns in self.questions.items()]
            return replace(entry, answers=self.pools.ordered(filter(None, answers)))
        except UnmarkableRow as error:
            return replace(entry, problem=str(error))

    def _answered(self, row: Row, text: int, response: int) -> Answered | None:
        if not (code := code_in(row[text])):
            return None  # a quiz that is shuffled may have another's question in this column
        item = self.pools.variant(code).item
        cells = iter(_split(item, row[response]))
        responses = tuple(
            part.response_from([response_to(field, next(cells), ";") for field in part.fields])
            for part in item.parts
        )
        return Answered(self.pools.tasks[code], code, responses)


def _split(item: Item, cell: str) -> list[str]:
    """Return each field's share of `part 1: 2.5; part 2: (B) ...`, in the site's word for part."""
    count = sum(len(part.fields) for part in item.parts)
    if cell in _NOTHING:
        return [""] * count
    if not is_cloze(item):
        return [cell]
    if label := re.match(r"(\D{0,30})1(\D{0,30}?)[:：]", cell):
        before, after = map(re.escape, label.groups())
        pieces = re.split(rf"; ?{before}(\d+){after}[:：]", cell[label.end() :])
        if pieces[1::2] == [str(number) for number in range(2, count + 1)]:
            return [piece.strip() for piece in pieces[::2]]
    raise UnmarkableRow(
        f"the response {quoted(cell)} does not divide into {count} parts. "
        "Write it as: part 1: ...; part 2: ..."
    )
