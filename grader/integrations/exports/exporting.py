"""One run of `numgrade export`."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from ...course import Course, replacing, write_atomically
from ...errors import UsageError, unknown
from ...gradebook import Grade, Gradebook, Work, final_grades
from ...gradebook.policy import read_policy
from ...gradebook.staleness import overtaken, overtaken_in_term
from ...gradebook.tabular import read_number, score_cell
from ...gradebook.term import term_grades, term_table
from ...phrases import counted, some
from ..rosters import read_roster_table
from ..systems import part_of
from ..titles import given_maximum, how_to_name, titled, with_title
from .archive import archive_entries
from .grade_files import GradeColumn, GradeFile, GradeRows, content, fill
from .plain import plain_table

_WITHOUT_A_GRADE = {
    "needs_attention": "No grade, as the work needs attention",
    "awaiting_marks": "No grade, as marks by hand are awaited",
    "missing": "No grade, as nothing was submitted",
    "excused": "Excused",
}
Columns = Mapping[GradeColumn, tuple[Work, list[Grade]]]  # what goes into each


@dataclass
class Exported:
    """What was written or sent, in sentences, and whether any grade is still to go back."""

    lines: list[str] = field(default_factory=list)
    complete: bool = True

    def count(self, what: str, ids: list[str], is_fine: bool = False) -> None:
        if ids:
            self.lines.append(f"{what}: {len(ids)} ({some(ids)}).")
            self.complete &= is_fine

    def count_ungraded(self, grades: Iterable[Grade]) -> None:
        standings: dict[str, list[str]] = defaultdict(list)
        for grade in grades:
            standings[grade.standing].append(grade.student.id)
        for standing, what in _WITHOUT_A_GRADE.items():
            self.count(what, standings[standing], is_fine=standing in ("missing", "excused"))


def export_grades(
    course: Course,
    name: str,
    *,
    quiz: bool = False,
    files: Mapping[str, Path] | None = None,
    column: str | None = None,
    feedback: Collection[str] = (),
    archive: bool = False,
    out: Path | None = None,
) -> Exported:
    """Write the files that were asked for into the folder `out`; if none was, a plain table.

    `files` holds each LMS's own export, by its system, and `feedback` names the systems for which
    to zip the students' pages.
    """
    if column and not files:
        raise UsageError("--column names a column in an LMS's file, such as that of --canvas.")
    done = Exported()
    with Gradebook.open(course) as book:
        work = book.work(name, quiz)
        grades = list(final_grades(book, work))
        final = [grade for grade in grades if grade.score is not None]
        stem = (out or course.root / "exports") / work.label
        zone = read_policy(book, work).zone
        given = {system: _read(system, path, zone) for system, path in (files or {}).items()}
        for system, file in given.items():
            own = _only_column(course, system, file, work, column)
            _write_file(book, system, stem, file, {own: (work, grades)}, done)
        for system in feedback:
            places = part_of(system, "feedback").page_paths(final, given.get(system))
            _write_pages(Path(f"{stem}-{system}-feedback.zip"), book, work, final, places, done)
        if archive:
            path = Path(f"{stem}-archive.zip")
            _write_zip(path, archive_entries(book, grades))
            done.lines.append(f"Wrote every attempt and result to {_shown(path)}.")
        if not (given or feedback or archive):
            path = Path(f"{stem}.csv")
            write_atomically(path, plain_table(work, grades))
            done.lines.append(f"Wrote {counted(len(final), 'grade')} to {_shown(path)}.")
    done.count_ungraded(grades)
    what = f"Graded before the course was last edited, so run `numgrade grade {name}`"
    done.count(what, overtaken(course, work, grades))
    return done


def export_term(
    course: Course, files: Mapping[str, Path] | None = None, out: Path | None = None
) -> Exported:
    """Write the term's table; or fill in each LMS's gradebook in `files` with all the work."""
    done, folder = Exported(), out or course.root / "exports"
    with Gradebook.open(course) as book:
        term = term_grades(book)
        term.refuse_if_empty()
        for system, path in (files or {}).items():
            file, stem = _read(system, path), folder / term.label
            columns = {
                column: (work, [row.grades[work.label] for row in term.rows])
                for column, work in _term_columns(course, system, file, term.works, done).items()
            }
            _write_file(book, system, stem, file, columns, done)
    if not files:
        path = folder / f"{term.label}.csv"
        write_atomically(path, term_table(term))
        size = f"{counted(len(term.rows), 'student')} and {counted(len(term.works), 'piece')}"
        done.lines.append(f"Wrote {size} of work to {_shown(path)}.")
        zeros = [row.student.id for row in term.rows if row.zeros]
        done.count("With missing work that was due, and counts as 0", zeros, is_fine=True)
    done.count("Not counted, as nothing is graded yet", term.ungraded, is_fine=True)
    waiting = [row.student.id for row in term.rows if any(g.is_open for g in row.grades.values())]
    done.count("With work that needs attention or marks, and so has no grade or total", waiting)
    what = "Graded before the course was last edited, so run `numgrade grade` for each"
    done.count(what, overtaken_in_term(course, term))
    return done


def _read(system: str, path: Path, zone: tzinfo | None = None) -> GradeFile:
    return part_of(system, "grades").grade_file(read_roster_table(path), zone)


def _only_column(
    course: Course, system: str, file: GradeFile, work: Work, wanted: str | None
) -> GradeColumn:
    table, titles = file.table, {column: column.title for column in file.columns}
    headers = {column: table.header[column.index] for column in file.columns}
    if file.is_one_assignment:
        return file.columns[0]
    if not titles:
        raise table.error(
            f"no column takes points. Create {work.name} in the LMS, and export again."
        )
    if wanted:
        found = with_title(wanted, headers) or with_title(wanted, titles)
        if not found:
            raise UsageError(f"{table.path}: {unknown('column', wanted, headers.values())}")
    else:
        found = titled(course, system, work, titles)
    if len(found) != 1:
        listed = ", ".join(repr(headers[column]) for column in found or file.columns)
        raise UsageError(
            f"{table.path}: say with --column which of these is {work.name}: {listed}."
        )
    return found[0]


def _term_columns(
    course: Course, system: str, file: GradeFile, works: list[Work], done: Exported
) -> dict[GradeColumn, Work]:
    if file.is_one_assignment:
        raise file.table.error("this is one assignment's. For the term, export the gradebook.")
    titles = {column: column.title for column in file.columns}
    found = [(work, titled(course, system, work, titles)) for work in works]
    claimed = [column for _, columns in found for column in columns]
    own = {cs[0]: work for work, cs in found if len(cs) == 1 and claimed.count(cs[0]) == 1}
    if left := [work for work in works if work not in own.values()]:
        advice = f"For each, {how_to_name(system, left[0])}"
        if not own:
            raise file.table.error(f"no column has the name of any graded work. {advice}")
        done.count(f"With no column of its own in {file.table.path.name}", [w.label for w in left])
        done.lines.append(advice)
    return own


def _write_file(
    book: Gradebook, system: str, stem: Path, file: GradeFile, columns: Columns, done: Exported
) -> None:
    path, given, rows = Path(f"{stem}-{system}.csv"), file.table.path, GradeRows(file.table)
    columns = _with_maxima(book, system, file, columns, done)
    if path.exists() and path.samefile(given):
        raise UsageError(f"{given} would be replaced. Give a fresh file from the LMS.")
    filled = {column: fill(file, column, grades, rows) for column, (_, grades) in columns.items()}
    unplaced = sorted({id for each in filled.values() for id in each.unplaced})
    if unplaced and not any(each.cells or each.outdated for each in filled.values()):
        work = next(iter(columns.values()))[0]
        command = "grade {}" if work.kind == "assignment" else "quiz grade {} FILE"
        raise file.table.error(
            f"none of the students who have a grade, such as {unplaced[0]}, is in it. Check that "
            f"it is this class's, or run `numgrade {command.format(work.name)} --roster {given}`."
        )
    write_atomically(path, content(file, filled))
    for column, (work, _) in columns.items():
        count, header = counted(len(filled[column].cells), "grade"), file.table.header[column.index]
        done.lines.append(f"Wrote {count} to {_shown(path)}, as {header!r}.")
        if column.out_of and column.out_of != work.max_score:
            ours, theirs = score_cell(work.max_score), score_cell(column.out_of)
            done.lines.append(f"Scores out of {ours} were scaled to that column's {theirs} points.")
        what = f"Left out, as {given.name} shows a draft, or newer work than was graded"
        done.count(what, filled[column].outdated)
    done.count(f"Graded, but with no row in {given.name}", unplaced)


def _with_maxima(
    book: Gradebook, system: str, file: GradeFile, columns: Columns, done: Exported
) -> Columns:
    """Return the columns whose maximum is known, each with it. The others are not filled in."""
    known, unsure = {}, []
    for column, (work, grades) in columns.items():
        if (out_of := _maximum(book, system, file, column, work)) is None:
            unsure.append(work.label)
        else:
            known[replace(column, out_of=out_of)] = work, grades
    if unsure:
        advice = (
            f"Look up each one's maximum in {system.title()}, and write it under [{system}.out_of] "
            f"in course.toml, as in `{unsure[0]} = 100`."
        )
        if not known:
            raise file.table.error(f"it gives no maximum for {some(unsure)}. {advice}")
        done.count(f"Not filled in, as {file.table.path.name} gives no maximum", unsure)
        done.lines.append(advice)
    return known


def _maximum(
    book: Gradebook, system: str, file: GradeFile, column: GradeColumn, work: Work
) -> float | None:
    """Return what the LMS has this work out of, or None if that would be a guess."""
    if column.out_of is not None:
        return column.out_of
    if given := given_maximum(book.course, system, work):
        return given
    highest = max((read_number(row[column.index]) or 0 for row in file.table.rows), default=0)
    if seen := book.get(work, "maximum", system):  # in a worksheet, a quiz's responses or a pull
        return seen if highest <= seen else None
    return highest if highest == work.max_score else None  # somebody has our full marks there


def _write_pages(
    path: Path,
    book: Gradebook,
    work: Work,
    grades: list[Grade],
    places: Mapping[str, str],
    done: Exported,
) -> None:
    from ...reports import student_page

    placed = (grade for grade in grades if grade.student.id in places)
    _write_zip(path, ((places[g.student.id], student_page(book, work, g)) for g in placed))
    done.lines.append(f"Wrote {counted(len(places), 'feedback page')} to {_shown(path)}.")
    unplaced = [grade.student.id for grade in grades if grade.student.id not in places]
    done.count("Graded, but with no participant id for their page", unplaced)


def _write_zip(path: Path, entries: Iterable[tuple[str, bytes]]) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries:
            archive.writestr(name, data)


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
