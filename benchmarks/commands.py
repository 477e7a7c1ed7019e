"""Every command, on a small input and on a large one.

Each cell is wall seconds / CPU seconds / peak megabytes, from start to exit, in a fresh course.
"""

import csv
import os
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from grader.course import Course
from grader.quiz.builds import load_builds

from .classes import notebook, right_cells, write_class
from .imported import WITH_NUMPY, write_source
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table
from .term import fill

Steps = Iterator[tuple[str, Cost]]

_NAME = "regression"  # of the assignment, and of the quiz
_SHARE = 10  # the slowest jobs are given one student in so many
_FIRST_PAGE = """
import subprocess, sys, urllib.request as web
command = [sys.executable, "-u", "-m", "grader", "serve", "--no-browser", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        browser = web.build_opener(web.HTTPCookieProcessor(), web.ProxyHandler({}))
        browser.open(server.stdout.readline().split()[1]).read()
    finally:
        server.terminate()
"""


def numgrade(course: Path, words: str, *more: object, codes: Sequence[int] = (0,)) -> Cost:
    return measure([*NUMGRADE, *words.split(), *more], course, codes)


def write_roster(course: Path, students: int) -> None:
    ids = map("sample{:05}".format, range(students))
    (course / "roster.csv").write_text("\n".join(["id", *ids]))


def release_steps(course: Path, students: int) -> Steps:
    write_roster(course, students)
    yield "`release --roster`", numgrade(course, f"release {_NAME} --roster roster.csv")


def week_steps(course: Path, students: int) -> Steps:
    """One assignment, from its download to its grades, for a class whose work is right."""
    write_roster(course, students)
    write_class(course, _NAME, students, False, course / "work")
    graded = numgrade(course, f"grade {_NAME} work --roster roster.csv --json")
    assert graded.output.count('"status": "graded"') == students
    yield "`grade`", graded
    yield "`grade`, with nothing changed", numgrade(course, f"grade {_NAME} work --json")
    yield "`report`", numgrade(course, f"report {_NAME}")
    yield "`export`", numgrade(course, f"export {_NAME}")
    yield "`export --archive`", numgrade(course, f"export {_NAME} --archive")
    yield "`similar`", numgrade(course, f"similar {_NAME}")
    yield "`serve`, to its first page", measure([sys.executable, "-c", _FIRST_PAGE], course)

    (course / "adjustments.csv").write_text(f"assignment,student,score\n{_NAME},sample00000,1\n")
    (course / "work/sample00000.ipynb").write_text(
        notebook(right_cells(course, _NAME, random.Random()))
    )
    again = numgrade(course, f"grade {_NAME} work --json", codes=[1])  # as the score now waits
    yield "`grade`, with one resubmission", again
    confirmed = numgrade(course, f"confirm {_NAME} sample00000")
    assert "Confirmed" in confirmed.output
    yield "`confirm`", confirmed
    yield "`log`", numgrade(course, "log")
    yield "`undo`", numgrade(course, "undo")


def term_steps(course: Path, students: int) -> Steps:
    fill(course, students, 20)
    yield "`export`, of a term of 20 assignments", numgrade(course, "export")
    yield "`report`, of that term", numgrade(course, "report")
    yield "`undo`, in that term", numgrade(course, "undo")


def quiz_steps(course: Path, students: int) -> Steps:
    write_roster(course, students)
    for medium in ("html", "moodle", "canvas", "pdf"):
        build = f"quiz build {_NAME} --format {medium} --roster roster.csv"
        yield f"`quiz build --format {medium}`", numgrade(course, build)
    yield "`quiz grade`", numgrade(course, f"quiz grade {_NAME}", write_responses(course))
    yield "`quiz shown`", numgrade(course, "quiz shown")


def write_responses(course: Path) -> Path:
    """Return a sheet of responses to the printed papers, in which about a third are blank."""
    build = next(build for build in load_builds(Course(course), _NAME) if build.medium == "pdf")
    columns = build.columns()
    with (path := course / "responses.csv").open("w", newline="") as file:
        sheet = csv.DictWriter(file, ["id", "paper", *(c for slot in columns for c in slot)])
        sheet.writeheader()
        for paper in build.papers:
            row = {"id": paper.student, "paper": paper.code}
            for headings, code in zip(columns, paper.variants, strict=True):
                for heading, part in zip(headings, build.variants[code].item.parts, strict=False):
                    row[heading] = random.choice([part.key, part.key, "-"])
            sheet.writerow(row)
    return path


def mixed_steps(course: Path, students: int) -> Steps:
    write_class(course, _NAME, students, True, course / "work")
    yield "`grade`, of a mixed class", numgrade(course, f"grade {_NAME} work --json")


def scan_steps(course: Path, students: int) -> Steps:
    from PIL import Image

    from .sample_sheets import printed_sheets

    write_roster(course, students)
    numgrade(course, f"quiz build {_NAME} --format pdf --answer-sheet --roster roster.csv")
    sheets = printed_sheets(course / f"exports/quizzes/{_NAME}-papers.pdf")
    paths = [course / f"scan{number}.jpg" for number in range(students)]
    for path, page in zip(paths, sheets, strict=False):
        Image.fromarray(page).convert("L").save(path)
    yield (
        "`quiz scan`, of blank sheets",
        numgrade(course, f"quiz scan {_NAME}", *paths, codes=[0, 1]),
    )


def lms_steps(course: Path, students: int) -> Steps:
    from tests.integrations.live.sites import TOKEN, Classroom, serving

    os.environ["NUMGRADE_TOKEN"], room = TOKEN, Classroom.of(students)
    for user in room.users:
        room.hand_in(user, {"work.ipynb": notebook(right_cells(course, _NAME, random.Random()))})
    room.title = _NAME
    with serving("moodle", room) as site:
        (course / "course.toml").write_text(site)
        yield "`pull`, from the tests' Moodle", numgrade(course, f"pull {_NAME} --json")
        yield "`push`", numgrade(course, f"push {_NAME} --yes")
    assert room.scores() == [100] * students


def authoring_steps(course: Path, name: str) -> Steps:
    """The commands whose cost follows the assignment, and not the class."""
    yield "`release`", numgrade(course, f"release {name}")
    work = course / f"{name}.ipynb"
    work.write_text(notebook(right_cells(course, name, random.Random())))
    yield "the self-check", measure([sys.executable, f"handouts/{name}/check.pyz", work], course)
    for command in ("gradescope", "nbgrader setup"):
        yield f"`{command}`", numgrade(course, command, name)


def import_steps(course: Path, exercises: int) -> Steps:
    setup, *each = WITH_NUMPY
    write_source(course.parent / "old", setup, (each * exercises)[:exercises])
    yield "`import`", numgrade(course, "import ../old")
    yield "`new assignment --from`", numgrade(course, "new assignment a --from ../old/source/hw")


def other_steps(course: Path, _: object) -> Steps:
    calls = "--help", "init ../other", "demo ../demo", "new assignment a", "new question q"
    sized = (
        "quiz preview q",
        "quiz preview q --draws 1000",
        f"audit {_NAME}.ridge",
        f"audit {_NAME}",
    )
    for call in (*calls, *sized):
        yield f"`{call}`", numgrade(course, call)


def rows(jobs: Sequence[Callable[..., Steps]], inputs: Sequence[object]) -> Iterator[list[str]]:
    """Yield a row for each step, with a cell for each input."""
    for steps in jobs:
        table: dict[str, list[str]] = {}
        for each in inputs:
            with fresh_course() as course:
                for label, cost in steps(course, each):
                    table.setdefault(label, [label]).append(cell(cost))
        yield from table.values()


def cell(cost: Cost) -> str:
    def seconds(value: float) -> str:
        return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"

    return f"{seconds(cost.wall)} / {seconds(cost.cpu)} / {cost.megabytes:.0f}"


@click.command(help=__doc__)
@click.option("--students", "sizes", multiple=True, default=(1, 1000), show_default=True)
@click.option("--only", metavar="JOB", multiple=True, help="Such as week, term, quiz or scan.")
def main(sizes: Sequence[int], only: Sequence[str]) -> None:
    print(f"Wall s / CPU s / peak MB. {machine()}")
    fewer = sorted({max(size // _SHARE, 1) for size in sizes})
    tables = [
        ("Students", sizes, [release_steps, week_steps, term_steps]),
        ("Students", fewer, [mixed_steps, quiz_steps, scan_steps, lms_steps]),
        ("Assignment", (_NAME, "trees"), [authoring_steps]),
        ("Exercises", (1, 50), [import_steps]),
        ("Command", ["Cost"], [other_steps]),
    ]
    for heading, inputs, jobs in tables:
        if jobs := [job for job in jobs if not only or job.__name__.removesuffix("_steps") in only]:
            print_table((heading, *map(str, inputs)), rows(jobs, inputs))


if __name__ == "__main__":
    main()
