"""Releasing each assignment to a large class, and a student's self-check of `regression`."""

import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from .measuring import NUMGRADE, fresh_course, machine, measure, print_table


def releases(course: Path, students: int) -> Iterator[Sequence[object]]:
    """Yield the cost of a first release of each assignment, and the size of its notebooks."""
    ids = [f"s{i:04}" for i in range(students)]
    (course / "roster.csv").write_text("\n".join(["id", *ids]))
    for name in sorted(path.parent.name for path in course.glob("assignments/*/tasks.py")):
        cost = measure([*NUMGRADE, "release", name, "--roster", "roster.csv"], course)
        out = course / "handouts" / name
        sizes = [(out / who / f"{name}.ipynb").stat().st_size for who in (ids[0], "everyone")]
        shutil.rmtree(out)
        yield name, students, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", *(s // 1000 for s in sizes)


def self_checks(course: Path, repeats: int) -> Iterator[Sequence[object]]:
    """Yield the median cost of `python check.pyz` on sample answers, from start to exit."""
    measure([*NUMGRADE, "release", "regression"], course)
    for sample, code in (("sample_right.py", 0), ("sample_subtly_wrong.py", 1)):
        command = [sys.executable, "check.pyz", course / "assignments/regression/samples" / sample]
        costs = [measure(command, course / "handouts/regression", [code]) for _ in range(repeats)]
        wall, cpu = map(statistics.median, zip(*((c.wall, c.cpu) for c in costs), strict=True))
        yield sample, f"{wall:.2f}", f"{cpu:.2f}"


@click.command(help=__doc__)
@click.option("--students", default=1000, show_default=True, type=click.IntRange(min=1))
@click.option("--repeats", default=9, show_default=True, type=click.IntRange(min=1))
def main(students: int, repeats: int) -> None:
    print(machine())
    with fresh_course() as course:
        headings = "Assignment", "Students", "Wall s", "CPU s", "Notebook kB", "For everyone kB"
        print_table(headings, releases(course, students))
        print_table(("Self-check of", "Wall s", "CPU s"), self_checks(course, repeats))


if __name__ == "__main__":
    main()
