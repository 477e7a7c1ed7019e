"""Writing all the pages of one assignment or quiz, or of the term."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..course import write_atomically
from ..errors import NumgradeError
from ..gradebook import Gradebook, Work, final_grades, turn
from ..gradebook.roster import file_name
from ..gradebook.staleness import overtaken_in_term
from ..gradebook.term import term_grades
from .instructor import answers_page, class_page
from .pages import GENERATOR
from .student import student_page
from .summary import ClassSummary
from .term import student_term_page, term_page


@dataclass(frozen=True)
class Reports:
    """Where the pages are. Only those in `students` may be handed out."""

    overview: Path
    students: Path
    answers: Path | None
    standings: Counter[str]
    overtaken: list[str]  # the assignments that were edited after they were graded


def write_reports(book: Gradebook, work: Work, folder: Path | None = None) -> Reports:
    """Write the pages into `folder`, by default `reports/<name>/`, replacing our earlier ones."""
    with turn(book.course, "reporting"):
        grades = final_grades(book, work)  # a fault in the decisions stops us before a page is lost
        summary = ClassSummary(book, work)
        pages = _Folder(folder or book.course.root / "reports" / work.label, book.everyone())
        for grade in grades:
            summary.add(grade, pages.add(grade.student.id, student_page(book, work, grade)))
        if summary.answers:
            write_atomically(pages.answers, answers_page(summary))
        write_atomically(pages.overview, class_page(summary))
    standings = Counter(person.standing for person in summary.people)
    answers, stale = pages.answers if summary.answers else None, summary.overtaken
    return Reports(pages.overview, pages.students, answers, standings, [work.name] if stale else [])


def write_term_reports(book: Gradebook, folder: Path | None = None) -> Reports:
    """Write the term's pages into `folder`, by default `reports/term/`."""
    course = book.course
    with turn(course, "reporting"):
        term = term_grades(book)
        term.refuse_if_empty()
        pages = _Folder(folder or course.root / "reports" / term.label, book.everyone())
        links = {
            row.student.id: pages.add(row.student.id, student_term_page(course, term, row))
            for row in term.rows
        }
        stale = overtaken_in_term(course, term)
        write_atomically(pages.overview, term_page(course, term, links.__getitem__, stale))
    standings = Counter("needs_attention" if row.open else "complete" for row in term.rows)
    return Reports(pages.overview, pages.students, None, standings, stale)


class _Folder:
    """A folder of reports. Making one clears our earlier pages, and refuses to replace others."""

    def __init__(self, path: Path, ids: Iterable[str]) -> None:
        self.overview, self.answers = path / "index.html", path / "answers.html"
        self.students = path / "students"
        self._uses = Counter[str]()
        names = {file_name(id).casefold() for id in ids}
        taken = (page for page in self.students.glob("*.html") if page.stem.casefold() in names)
        for page in (self.overview, self.answers, *taken):
            if page.exists() and not _is_ours(page):
                raise NumgradeError(
                    f"{page} is not a report, and would be replaced. Use another --out."
                )
        for page in (self.overview, self.answers, *self.students.glob("*.html")):
            if page.is_file() and _is_ours(page):
                page.unlink()  # one that outlived an interrupted run would show an old grade
        self.students.mkdir(parents=True, exist_ok=True)

    def add(self, id: str, page: bytes) -> str:
        """Write a student's page, and return its address from the overview."""
        name = file_name(id)
        self._uses[name.casefold()] += 1  # many file systems take `Ann` for `ann`
        uses = self._uses[name.casefold()]
        name += f"~{uses}.html" if uses > 1 else ".html"
        (self.students / name).write_bytes(page)
        return f"{self.students.name}/{quote(name)}"


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(300)
    return not start or GENERATOR.encode() in start  # a full disk leaves an empty page
