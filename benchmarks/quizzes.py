"""`numgrade quiz build`: the whole bank in each format, and papers for a large class.

The times are those of the whole command: start-up, drawing, plots, the record and the files. A
question with fewer variants than are asked for counts only those that it has.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from .measuring import NUMGRADE, fresh_course, machine, measure, print_table


def whole_bank(course: Path, variants: int) -> Iterator[Sequence[object]]:
    """Yield the cost of building every question, for each format that is read on a screen."""
    names = sorted(path.stem for path in course.glob("quizzes/questions/*.md"))
    (course / "quizzes/bank.toml").write_text(f"questions = {json.dumps(names)}\n")
    drawn = 0
    for medium in ("moodle", "canvas", "html"):
        command = [*NUMGRADE, "quiz", "build", "bank", "--format", medium, "--variants", variants]
        cost = measure(command, course)
        # Canvas gets Moodle's draws, and reports each of their parts as a variant.
        if medium != "canvas":
            drawn = int(re.findall(r"\d+", cost.output.replace(",", ""))[0])
        each = (f"{1000 * seconds / drawn:.2f}" for seconds in (cost.wall, cost.cpu))
        yield medium, len(names), drawn, *each, f"{cost.megabytes:.0f}"


def class_set(course: Path, quiz: str, papers: int) -> Sequence[object]:
    """Return the cost of printing a quiz, with its key and its sheet."""
    command = [*NUMGRADE, "quiz", "build", quiz, "--format", "pdf", "--variants", papers]
    cost = measure(command, course)
    return quiz, papers, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}"


@click.command(help=__doc__)
@click.option("--variants", default=100, show_default=True, type=click.IntRange(min=1))
@click.option("--papers", default=300, show_default=True, type=click.IntRange(min=1))
@click.option("--quiz", default="lecture", show_default=True, help="The quiz to print.")
def main(variants: int, papers: int, quiz: str) -> None:
    print(machine())
    with fresh_course() as course:
        headings = "Format", "Questions", "Draws", "Wall ms a draw", "CPU ms a draw", "Peak MB"
        print_table(headings, whole_bank(course, variants))
        printed = class_set(course, quiz, papers)
        print_table(("Quiz", "Papers", "Wall s", "CPU s", "Peak MB"), [printed])


if __name__ == "__main__":
    main()
