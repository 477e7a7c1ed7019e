"""One run of `numgrade export`."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...course import Course, replacing, write_atomically
from ...errors import UsageError
from ...gradebook import Grade, Gradebook, Work, final_grades
from ...gradebook.staleness import overtaken
from ...phrases import counted, some
from ..canvas.grades import canvas_sheet
from ..moodle.grades import feedback_path, moodle_sheet, participants
from .archive import archive_entries
from .plain import number, plain_table
from .sheets import Sheet, fill

_WITHOUT_A_GRADE = {
    "needs_attention": "No grade, as the work needs attention",
    "awaiting_marks": "No grade, as marks by hand are awaited",
    "missing": "No grade, as nothing was submitted",
    "excused": "Excused",
}


@dataclass
class Exported:
    """What was written, in sentences, and whether any grade is still to go back."""

    lines: list[str] = field(default_factory=list)
    complete: bool = True

    def count(self, what: str, ids: list[str], is_fine: bool = False) -> None:
        if ids:
            self.lines.append(f"{what}: {len(ids)} ({some(ids)}).")
            self.complete &= is_fine


def export_grades(
    course: Course,
    name: str,
    *,
    quiz: bool = False,
    canvas: Path | None = None,
    moodle: Path | None = None,
    column: str | None = None,
    feedback: bool = False,
    archive: bool = False,
    out: Path | None = None,
) -> Exported:
    """Write the files that were asked for into the folder `out`; if none was, a plain table."""
    if column and not (canvas or moodle):
        raise UsageError("--column names a column in the file of --canvas or --moodle.")
    done = Exported()
    with Gradebook.open(course) as book:
        work = book.work(name, quiz)
        grades = list(final_grades(book, work))
        graded = sum(grade.score is not None for grade in grades)
        stem = (out or course.root / "exports") / work.label

        sheets = {}
        if canvas:
            sheets["canvas"] = canvas_sheet(canvas, work, column)
        if moodle:
            sheets["moodle"] = moodle_sheet(moodle, grades, column)
        for system, sheet in sheets.items():
            _write_sheet(Path(f"{stem}-{system}.csv"), sheet, work, grades, done)
        if feedback:
            path = Path(f"{stem}-moodle-feedback.zip")
            _write_feedback(path, book, work, grades, sheets.get("moodle"), done)
        if archive:
            path = Path(f"{stem}-archive.zip")
            _write_zip(path, archive_entries(book, grades))
            done.lines.append(f"Wrote every attempt and result to {_shown(path)}.")
        if not (sheets or feedback or archive):
            path = Path(f"{stem}.csv")
            write_atomically(path, plain_table(work, grades))
            done.lines.append(f"Wrote {counted(graded, 'grade')} to {_shown(path)}.")

    standings: dict[str, list[str]] = defaultdict(list)
    for grade in grades:
        standings[grade.standing].append(grade.student.id)
    for standing, what in _WITHOUT_A_GRADE.items():
        done.count(what, standings[standing], is_fine=standing in ("missing", "excused"))
    if work.kind == "assignment":
        what = f"Graded before the course was last edited, so run `numgrade grade {name}`"
        done.count(what, overtaken(course, name, grades))
    return done


def _write_sheet(path: Path, sheet: Sheet, work: Work, grades: list[Grade], done: Exported) -> None:
    given = sheet.table.path
    if path.exists() and path.samefile(given):
        raise UsageError(f"{given} would be replaced. Give a fresh file from the LMS.")
    filled = fill(sheet, grades)
    if filled.unplaced and not filled.count:
        command = (
            f"grade {work.name}" if work.kind == "assignment" else f"quiz grade {work.name} FILE"
        )
        raise sheet.table.error(
            f"none of the students who have a grade, such as {filled.unplaced[0].id}, is in it. "
            f"Run `numgrade {command} --roster {given}`, or check that it is this class's."
        )
    write_atomically(path, filled.content)
    header = sheet.table.header[sheet.grade_column]
    done.lines.append(f"Wrote {counted(filled.count, 'grade')} to {_shown(path)}, as {header!r}.")
    if filled.scaled_to:
        done.lines.append(
            f"Scores out of {number(work.max_score)} were scaled to that column's "
            f"{number(filled.scaled_to)} points."
        )
    elif not sheet.out_of:
        done.lines.append(f"It gives no maximum, so scores are out of {number(work.max_score)}.")
    done.count(f"Graded, but with no row in {given.name}", [s.id for s in filled.unplaced])


def _write_feedback(
    path: Path,
    book: Gradebook,
    work: Work,
    grades: list[Grade],
    sheet: Sheet | None,
    done: Exported,
) -> None:
    from ...reports import student_page

    final = [grade for grade in grades if grade.score is not None]
    ids = participants(final, sheet)
    if final and not ids:
        raise UsageError(
            "Moodle places a feedback file by its participant id, and none is known. "
            "Add --moodle with this assignment's grading worksheet."
        )
    pages = (
        (feedback_path(grade.student, ids[grade.student.id]), student_page(book, work, grade))
        for grade in final
        if grade.student.id in ids
    )
    _write_zip(path, pages)
    done.lines.append(f"Wrote {counted(len(ids), 'feedback page')} to {_shown(path)}.")
    unplaced = [grade.student.id for grade in final if grade.student.id not in ids]
    done.count("Graded, but with no participant id for their page", unplaced)


def _write_zip(path: Path, entries: Iterable[tuple[str, bytes]]) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
