"""Filling in an LMS's own export: whose row is whose, and what goes into it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...gradebook import Grade
from ...gradebook.roster import Roster, Student
from ...gradebook.tabular import Row, Table, score_cell, table_bytes
from ..rosters import students_by_row


@dataclass(frozen=True)
class GradeColumn:
    """A column that takes one piece of work's points."""

    index: int
    title: str
    out_of: float | None


@dataclass(frozen=True)
class GradeFile:
    """An LMS's file, and what its system's `grade_file` has understood of it."""

    table: Table
    columns: Sequence[GradeColumn]
    kept: Collection[int]  # the other columns that an import needs, or that do it no harm
    top_rows: Sequence[Row] = ()  # to be kept between the header and the students
    excused: str = ""  # the grade that says so, if the LMS has one
    is_one_assignment: bool = False  # its one column is for whichever work is exported
    claim: Callable[[Grade], Student] = lambda grade: grade.student
    check: Callable[[Sequence[Grade]], None] = lambda _: None  # refuses another work's file
    outdated: Callable[[Mapping[Row, Grade]], Iterable[Row]] = lambda _: ()  # by the file's word


@dataclass(frozen=True)
class FilledColumn:
    """The cells of one column, and the ids of those whose grades are not among them."""

    cells: dict[Row, str] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)  # they have no row of their own
    outdated: list[str] = field(default_factory=list)  # the LMS has other work of theirs


def scaled(grade: Grade, out_of: float | None) -> float:
    """Return a final score out of the LMS's maximum."""
    assert grade.score is not None
    return grade.score / grade.max_score * out_of if out_of and grade.max_score else grade.score


def fill(
    file: GradeFile, column: GradeColumn, grades: Iterable[Grade], rows: "GradeRows"
) -> FilledColumn:
    """Return what goes into a column."""
    wanted = [
        g for g in grades if g.score is not None or (g.standing == "excused" and file.excused)
    ]
    file.check(wanted)
    owners = rows.owners(wanted, file.claim)
    outdated = set(file.outdated(owners))
    placed = {grade.student.id for grade in owners.values()}
    return FilledColumn(
        {
            row: file.excused if grade.score is None else score_cell(scaled(grade, column.out_of))
            for row, grade in owners.items()
            if row not in outdated
        },
        [g.student.id for g in wanted if g.student.id not in placed and g.score is not None],
        [grade.student.id for row, grade in owners.items() if row in outdated],
    )


def content(file: GradeFile, filled: Mapping[GradeColumn, FilledColumn]) -> bytes:
    """Return the file with only these columns of grades, and only the rows that we have one for.

    Importing a blank erases a grade, so any other cell of such a row keeps what the LMS put there.
    """
    ours: dict[Row, dict[int, str]] = defaultdict(dict)
    for column, each in filled.items():
        for row, cell in each.cells.items():
            ours[row][column.index] = cell
    kept = sorted({*file.kept, *(column.index for column in filled)})
    rows = [*file.top_rows, *sorted(ours, key=lambda row: row.number)]
    body = ([ours[row].get(index, row[index]) for index in kept] for row in rows)
    return table_bytes([[file.table.header[index] for index in kept], *body])


class GradeRows:
    """The students' rows in an LMS's file."""

    def __init__(self, table: Table) -> None:
        self.listed = students_by_row(table)
        self._by_id = {student.id: row for row, student in self.listed}
        self._roster = Roster(tuple(student for _, student in self.listed))
        self._found: dict[Student, Row | None] = {}  # a term asks of each student many times

    def owners(
        self, grades: Sequence[Grade], claim: Callable[[Grade], Student]
    ) -> dict[Row, Grade]:
        """Return whose each row is. Names decide nothing, and a row that two claim is nobody's."""
        rows = [self._row(claim(grade)) for grade in grades]
        counts = Counter(rows)
        return {row: g for row, g in zip(rows, grades, strict=True) if row and counts[row] == 1}

    def _row(self, claim: Student) -> Row | None:
        if claim not in self._found:
            student = self._roster.resolve(claim, by_name=False).student
            self._found[claim] = self._by_id[student.id] if student else None
        return self._found[claim]
