"""Building a quiz: drawing it, recording what is handed out, and writing the files."""

from dataclasses import dataclass
from pathlib import Path

from ..course import Course, write_atomically
from ..errors import NumgradeError, UsageError
from ..gradebook.roster import Roster
from ..integrations.canvas import quiz_package as canvas
from ..integrations.moodle import quiz_xml as moodle
from ..phrases import counted
from .builds import Build, load_builds, make_code, save_build, variants_by_code
from .dealing import Deck
from .formats import paper, practice
from .formats.lms import pool_name
from .formats.typesetting import LMS, PAGE
from .formats.typst_text import PAPER
from .quizzes import quiz_or_question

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
    medium: str,
    readers: Roster | int = DEFAULT_VARIANTS,
    out: Path | None = None,
    seed: str = "1",
    paper_size: str = "a4",
) -> Built:
    """Build a quiz as "html", "pdf", "moodle" or "canvas", for a class or in so many variants."""
    count = readers if isinstance(readers, int) else len(readers)
    if not 1 <= count <= MOST_VARIANTS:
        raise UsageError(f"A build has from 1 to {MOST_VARIANTS} variants, not {count}.")
    quiz = quiz_or_question(course, name)
    deck = Deck(course, quiz, seed, {"html": PAGE, "pdf": PAPER}.get(medium, LMS))
    # Only the practice page is for students' eyes, so by default it lies apart from the keys.
    out = out or course.root / ("handouts" if medium == "html" else "exports") / "quizzes"
    if medium == "html":
        return _practice(deck, count, out / f"{name}-practice.html")
    earlier = load_builds(course, name)
    if medium == "pdf":
        paper.require_extra()
        sheet = out / f"{name}-responses.csv"
        _spare_responses(sheet, earlier)
        build = deck.papers(readers if isinstance(readers, int) else readers.students)
        files = {
            out / f"{name}-papers.pdf": paper.papers_pdf(build, paper_size),
            out / f"{name}-key.pdf": paper.key_pdf(build, paper_size),
            sheet: paper.response_sheet(build),
        }
        summary = counted(count, "paper")
    else:
        build = deck.pools(medium, count)
        if medium == "moodle":
            files = {out / f"{name}-moodle.xml": moodle.moodle_xml(build)}
        else:
            identifier = "numgrade_" + make_code("Q", course.secret, *build.variants)[2:]
            files = {out / f"{name}-canvas.zip": canvas.canvas_zip(build, identifier)}
        summary = (
            f"{counted(len(build.variants), 'variant')} in {counted(len(build.slots), 'pool')}"
        )
    _refuse_clashes(build, earlier)
    save_build(course, build)  # first, so that nothing can be handed out that cannot be marked
    for path, content in files.items():
        write_atomically(path, content)
    summary = f"Built {name}: {summary}, for {counted(build.points, 'point')}."
    return Built(summary, list(files), _next_steps(build))


def _practice(deck: Deck, count: int, path: Path) -> Built:
    kept = [name for name, dealer in deck.dealers.items() if not dealer.can_practise]
    notes = [
        f"Left out {', '.join(kept)}: too few variants to keep some for practice and others for "
        "marks. Draw numbers, or list more statements."
    ] * bool(kept)
    if not (pools := deck.practice(count)):
        raise NumgradeError(f"There is nothing to practise. {notes[0]}")
    write_atomically(path, practice.practice_page(deck.quiz, pools))
    draws = counted(sum(len(items) for _, items in pools), "draw")
    summary = f"Built {deck.quiz.name}: {draws} of {counted(len(pools), 'question')}, for practice."
    return Built(summary, [path], notes)


def _spare_responses(sheet: Path, earlier: list[Build]) -> None:
    blanks = (paper.response_sheet(build) for build in earlier if build.papers)
    if sheet.exists() and sheet.read_bytes() not in blanks:
        raise NumgradeError(
            f"{sheet} has been edited, and may hold responses. Move it, or choose another folder "
            "with --out. Nothing was changed."
        )


def _refuse_clashes(build: Build, earlier: list[Build]) -> None:
    variants = variants_by_code(earlier)
    papers = {p.code: p.variants for old in earlier for p in old.papers}
    if any(variants.get(code, v).item != v.item for code, v in build.variants.items()) or any(
        papers.get(p.code, p.variants) != p.variants for p in build.papers
    ):
        raise NumgradeError("By rare chance, a code is in use already. Use another --seed.")


def _next_steps(build: Build) -> list[str]:
    if build.medium == "pdf":
        return [
            "Print the papers, on one side or both. Afterwards, type the responses into the sheet, "
            f"and run `numgrade quiz grade {build.quiz} SHEET`."
        ]
    if build.medium == "canvas":
        return ["In Canvas: Settings, Import Course Content, QTI .zip file. Then publish the quiz."]
    return [
        "In Moodle: Question bank, Import, Moodle XML format. Then make a quiz, and add one random "
        f"question from each category under {build.quiz}, with these marks:",
        *(f"  {slot.points:>4g}  {pool_name(slot.questions)}" for slot in build.slots),
    ]
