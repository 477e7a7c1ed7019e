"""Building a quiz: drawing it, recording what is handed out, and writing the files."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..course import Course, replacing, write_atomically
from ..errors import NumgradeError, UsageError
from ..gradebook.roster import Roster
from ..phrases import counted
from . import scanning
from .builds import Build, save_build, stored_builds
from .dealing import Deck
from .drawing import TOO_FEW_TO_PRACTISE
from .exposure import about_exposed
from .formats import paper, practice
from .formats.typesetting import LMS, PAGE
from .formats.typst_text import PAPER
from .quizzes import quiz_or_question
from .statements import MARKS, PRACTICE, StatementLedger
from .systems import QuizSystem

DEFAULT_VARIANTS = 30
MOST_VARIANTS = 5000  # of each question, or papers


@dataclass(frozen=True)
class Built:
    """What a build made: a sentence that says so, its files, and what to know or do next."""

    summary: str
    files: list[Path]
    notes: list[str]


def build_quiz(
    course: Course,
    name: str,
    medium: str | QuizSystem,
    readers: Roster | int = DEFAULT_VARIANTS,
    out: Path | None = None,
    seed: str = "1",
    paper_size: str = "a4",
    answer_sheet: bool = False,
) -> Built:
    """Build a quiz as "html", as "pdf" or for an LMS, for a class or in so many variants."""
    count = readers if isinstance(readers, int) else len(readers)
    if not 1 <= count <= MOST_VARIANTS:
        raise UsageError(f"A build has from 1 to {MOST_VARIANTS} variants, not {count}.")
    if answer_sheet and medium != "pdf":
        raise UsageError("Only printed papers have an answer sheet. Use --format pdf.")
    quiz = quiz_or_question(course, name)
    # Only the practice page is for students' eyes, so by default it lies apart from the keys.
    out = out or course.root / ("handouts" if medium == "html" else "exports") / "quizzes"
    ledger = StatementLedger.read(course, out.glob("*-practice.html"))
    if medium == "html":
        known = {question for question, own in ledger.sides.items() if PRACTICE in own.values()}
        deck = Deck(course, quiz, seed, PAGE, ledger, PRACTICE)
        built = _practice(course, deck, count, out / f"{name}-practice.html")
        built.notes.extend(_about_earlier_builds(course, deck, known))
    else:
        deck = Deck(course, quiz, seed, PAPER if medium == "pdf" else LMS, ledger, MARKS)
        if isinstance(medium, QuizSystem):
            built = _for_lms(course, deck, count, medium, out)
        else:
            built = _papers(course, deck, readers, paper_size, answer_sheet, out)
    built.notes.extend(about_exposed(deck.dealers.values()))
    return built


def _papers(
    course: Course,
    deck: Deck,
    readers: Roster | int,
    paper_size: str,
    answer_sheet: bool,
    out: Path,
) -> Built:
    name = deck.quiz.name
    if answer_sheet:
        scanning.require_extra()
    paper.require_extra()
    sheet = out / f"{name}-responses.csv"
    _spare_responses(course, name, sheet)
    build = deck.papers(readers if isinstance(readers, int) else readers.students)
    _refuse_clashes(course, build)
    files = [out / f"{name}-papers.pdf", out / f"{name}-key.pdf", sheet]
    with replacing(files[0]) as papers_file, replacing(files[1]) as key_file:
        paper.write_papers(build, paper_size, answer_sheet, papers_file)
        paper.write_key(build, paper_size, key_file)
        _record(course, deck, build)  # before the files appear, so that they can always be marked
    write_atomically(sheet, paper.response_sheet(build))
    papers = counted(len(build.papers), "paper")
    summary = f"Built {name}: {papers}, for {counted(build.points, 'point')}."
    step = "Print the papers, on one side or both. Afterwards, " + (
        f"scan or photograph the answer sheets, and run `numgrade quiz scan {name} FILE...`."
        if answer_sheet
        else f"type the responses into the sheet, and run `numgrade quiz grade {name} SHEET`."
    )
    return Built(summary, files, [step])


def _for_lms(course: Course, deck: Deck, count: int, system: QuizSystem, out: Path) -> Built:
    build = deck.pools(system, count)
    _refuse_clashes(course, build)
    path = out / f"{build.quiz}-{system.name}{system.suffix}"
    with replacing(path) as file:
        system.write(build, file)
        _record(course, deck, build)  # before the file appears, so that it can always be marked
    summary = (
        f"Built {build.quiz}: {counted(len(build.variants), 'variant')} in "
        f"{counted(len(build.slots), 'pool')}, for {counted(build.points, 'point')}."
    )
    return Built(summary, [path], list(system.next_steps(build)))


def _record(course: Course, deck: Deck, build: Build) -> None:
    course.note_in_use()
    deck.ledger.save(course)
    save_build(course, build)


def _practice(course: Course, deck: Deck, count: int, path: Path) -> Built:
    kept = [name for name, dealer in deck.dealers.items() if not dealer.can_practise]
    notes = [f"Left out {', '.join(kept)}: {TOO_FEW_TO_PRACTISE}"] * bool(kept)
    if len(kept) == len(deck.dealers):
        raise NumgradeError(f"There is nothing to practise. {notes[0]}")
    with replacing(path) as file:
        sizes = practice.write_page(deck.quiz, deck.practice(count), file)
        deck.ledger.save(course)
    draws = counted(sum(sizes), "draw")
    summary = f"Built {deck.quiz.name}: {draws} of {counted(len(sizes), 'question')}, for practice."
    return Built(summary, [path], notes)


def _about_earlier_builds(course: Course, deck: Deck, known: set[str]) -> list[str]:
    """Warn, on first showing a question's statements, of graded builds that may ask any of them."""
    new = {name for name, dealer in deck.dealers.items() if dealer.division.practice} - known
    quizzes = {
        build.quiz
        for folder in (course.private.glob("quizzes/*") if new else ())
        for build, _ in stored_builds(course, folder.name)
        if build.format == 1 and any(new.intersection(slot.questions) for slot in build.slots)
    }
    return [
        f"An earlier numgrade built {quiz} for marks, with statements that this page shows. If it "
        "has yet to be sat, build it again before you hand this page out."
        for quiz in sorted(quizzes)
    ]


def _spare_responses(course: Course, quiz: str, sheet: Path) -> None:
    blanks = (
        paper.response_sheet(replace(build, variants={v.code: v for v in variants}))
        for build, variants in stored_builds(course, quiz)
        if build.papers
    )
    if sheet.exists() and sheet.read_bytes() not in blanks:
        raise NumgradeError(
            f"{sheet} has been edited, and may hold responses. Move it, or choose another folder "
            "with --out. Nothing was changed."
        )


def _refuse_clashes(course: Course, build: Build) -> None:
    papers = {own.code: own.variants for own in build.papers}
    for earlier, variants in stored_builds(course, build.quiz):
        if any(build.variants.get(v.code, v).item != v.item for v in variants) or any(
            papers.get(old.code, old.variants) != old.variants for old in earlier.papers
        ):
            raise NumgradeError("By rare chance, a code is in use already. Use another --seed.")
