"""Writing all the pages of one assignment or quiz."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from ..course import write_atomically
from ..errors import NumgradeError
from ..gradebook import Gradebook, Work, final_grades
from ..gradebook.roster import file_name
from ..gradebook.staleness import overtaken
from ..quiz.marking import Analysis
from .instructor import answers_page, class_page
from .pages import GENERATOR
from .quizzes import keys_of
from .student import student_page
from .summary import Summary


@dataclass(frozen=True)
class Reports:
    """Where the pages are. Only those in `students` may be handed out."""

    overview: Path
    students: Path
    answers: Path | None
    standings: Counter[str]
    overtaken: int  # the scores that date from before the course was last edited


def write_reports(book: Gradebook, work: Work, folder: Path | None = None) -> Reports:
    """Write the pages into `folder`, by default `reports/<name>/`, replacing our earlier ones."""
    folder = folder or book.course.root / "reports" / work.label
    overview, answers, students = (
        folder / "index.html",
        folder / "answers.html",
        folder / "students",
    )
    grades = final_grades(book, work)  # a fault in the decisions stops us before any page is lost
    analysis = Analysis(keys_of(book, work.name)) if work.kind == "quiz" else None
    names = {file_name(id).casefold() for id in book.everyone()}
    taken = (path for path in students.glob("*.html") if path.stem.casefold() in names)
    for path in (overview, answers, *taken):
        if path.exists() and not _is_ours(path):
            raise NumgradeError(
                f"{path} is not a report, and would be replaced. Use another --out."
            )
    for path in (overview, answers, *students.glob("*.html")):
        if path.is_file() and _is_ours(path):
            path.unlink()  # an old page that outlived an interrupted run would show an old grade
    students.mkdir(parents=True, exist_ok=True)

    summary, uses, slim = Summary(work), Counter[str](), []
    for grade in grades:
        name = file_name(grade.student.id)
        uses[name.casefold()] += 1  # many file systems take `Ann` for `ann`
        name += f"~{uses[name.casefold()]}.html" if uses[name.casefold()] > 1 else ".html"
        (students / name).write_bytes(student_page(book, work, grade))
        summary.add(grade, f"{students.name}/{quote(name)}")
        if analysis:
            analysis.add(grade)
        slim.append(replace(grade, record=replace(grade.record, tasks=())))

    stale = len(overtaken(book.course, work.name, slim)) if work.kind == "assignment" else 0
    if summary.answers:
        write_atomically(answers, answers_page(book.course, work, summary))
    write_atomically(overview, class_page(book.course, work, summary, stale, analysis))
    standings = Counter(person.standing for person in summary.people)
    return Reports(overview, students, answers if summary.answers else None, standings, stale)


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(300)
    return not start or GENERATOR.encode() in start  # a full disk leaves an empty page
