"""Every command, on every assignment and quiz, at several sizes of class.

Each cell is wall seconds / CPU seconds / peak megabytes, from start to exit, in a fresh course.
"""

import csv
import random
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from grader.course import Course
from grader.quiz import quiz_names
from grader.quiz.builds import load_builds

from .classes import notebook, right_cells, write_class
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table

Steps = Iterator[tuple[str, Cost]]


def numgrade(course: Path, *arguments: object) -> Cost:
    return measure([*NUMGRADE, *arguments], course)


def write_roster(course: Path, students: int) -> None:
    (course / "roster.csv").write_text(
        "\n".join(["id", *map("sample{:05}".format, range(students))])
    )


def assignment_steps(course: Path, name: str, students: int) -> Steps:
    for kind in ("right", "mixed"):
        write_class(course, name, students, kind == "mixed", course / kind)
        shutil.rmtree(course / ".numgrade")  # a new secret, and an empty gradebook
        graded = numgrade(course, "grade", name, kind, "--json")
        assert graded.output.count("\n") == students
        yield f"grade, {kind}", graded
    yield "grade, unchanged", numgrade(course, "grade", name, "mixed", "--json")
    yield "report", numgrade(course, "report", name)
    yield "export", numgrade(course, "export", name)


def release_steps(course: Path, name: str, students: int) -> Steps:
    write_roster(course, students)
    yield "release", numgrade(course, "release", name, "--roster", "roster.csv")


def quiz_steps(course: Path, name: str, students: int) -> Steps:
    write_roster(course, students)
    for medium in ("html", "moodle", "canvas", "pdf"):
        build = ("quiz", "build", name, "--format", medium, "--roster", "roster.csv")
        yield f"quiz build, {medium}", numgrade(course, *build)
    yield "quiz grade", numgrade(course, "quiz", "grade", name, write_responses(course, name))


def write_responses(course: Path, name: str) -> Path:
    """Return a sheet of responses to the printed papers, in which about a third are blank."""
    build = next(build for build in load_builds(Course(course), name) if build.medium == "pdf")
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


def sized_rows(
    steps: Callable[[Path, str, int], Steps], names: Sequence[str], sizes: Sequence[int]
) -> Iterator[Sequence[object]]:
    for name in names:
        rows: dict[str, list[str]] = {}
        for students in sizes:
            with fresh_course() as course:
                for label, cost in steps(course, name, students):
                    rows.setdefault(label, []).append(cell(cost))
        yield from ((f"`{name}`", label, *cells) for label, cells in rows.items())


def unsized_rows(names: Sequence[str]) -> Iterator[Sequence[object]]:
    with fresh_course() as course:
        for name in names:
            numgrade(course, "release", name)
            work = course / f"{name}.ipynb"
            work.write_text(notebook(right_cells(course, name, random.Random())))
            check = measure([sys.executable, f"handouts/{name}/check.pyz", work], course)
            others = ("audit", name), ("gradescope", name), ("nbgrader", "setup", name)
            yield f"`{name}`", cell(check), *(cell(numgrade(course, *call)) for call in others)


def whole_course_rows() -> Iterator[Sequence[object]]:
    with fresh_course() as course:
        calls = "--help", "init other", "demo", "new assignment a", "new question q"
        for call in ("audit", *calls):
            yield f"`numgrade {call}`", cell(numgrade(course, *call.split()))


def cell(cost: Cost) -> str:
    def seconds(value: float) -> str:
        return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"

    return f"{seconds(cost.wall)} / {seconds(cost.cpu)} / {cost.megabytes:.0f}"


@click.command(help=__doc__)
@click.option("--students", "sizes", multiple=True, default=(1, 100, 1000), show_default=True)
@click.option("--only", metavar="NAME", help="Only grade, report and export this assignment.")
def main(sizes: Sequence[int], only: str | None) -> None:
    course = Course.find()
    names, classes = course.assignment_names, [f"{size:,}" for size in sizes]
    print(f"Wall s / CPU s / peak MB. {machine()}")
    headings = ("Assignment", "Command", *classes)
    print_table(headings, sized_rows(assignment_steps, [only] if only else names, sizes))
    if only:
        return
    print_table(headings, sized_rows(release_steps, names, sizes))
    print_table(("Quiz", "Command", *classes), sized_rows(quiz_steps, quiz_names(course), sizes))
    headings = ("Assignment", "self-check", "audit", "gradescope", "nbgrader setup")
    print_table(headings, unsized_rows(names))
    print_table(("Command", "Cost"), whole_course_rows())


if __name__ == "__main__":
    main()
