"""`nbgrader autograde` with numgrade's engine, beside the stock one.

Both grade the same right answers to `regression`, and their start-up counts. The engine runs all
its checks, confined, on the whole handout. Stock nbgrader runs one assert a task, in a notebook
that holds nothing else.
"""

import csv
import json
import random
import shutil
from pathlib import Path

import click

from .classes import regression_answers
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table
from .peers import NBGRADER, nbgrader_notebook

TARGET = 3


def filled_in(handout: str, answers: list[str]) -> str:
    """Return the released notebook, with each answer in place of its starter."""
    notebook = json.loads(handout)
    by_opening = {answer.partition("(")[0]: answer for answer in answers}
    for cell in notebook["cells"]:
        cell["source"] = by_opening.get("".join(cell["source"]).partition("(")[0], cell["source"])
    return json.dumps(notebook, indent=1)


def autograde(root: Path, name: str, notebooks: list[str]) -> Cost:
    """Return the cost of grading `notebooks`, each handed in with the released files."""
    for i, notebook in enumerate(notebooks):
        folder = shutil.copytree(root / "release" / name, root / f"submitted/sample{i:05}" / name)
        (folder / f"{name}.ipynb").write_text(notebook)
    cost = measure([*NBGRADER, "autograde", name], root)
    measure([*NBGRADER, "export"], root)
    with (root / "grades.csv").open() as grades:
        scores = [float(row["score"]) for row in csv.DictReader(grades)]
    if scores != [20] * len(notebooks):
        raise click.ClickException(f"Right answers to {name} scored {scores}.")
    return cost


def with_engine(course: Path, classes: list[list[str]]) -> Cost:
    measure([*NUMGRADE, "nbgrader", "setup", "regression"], course)
    measure([*NBGRADER, "generate_assignment", "regression"], course)
    handout = (course / "release/regression/regression.ipynb").read_text()
    return autograde(course, "regression", [filled_in(handout, answers) for answers in classes])


def with_stock(root: Path, classes: list[list[str]]) -> Cost:
    (root / "source/hw").mkdir(parents=True)
    (root / "source/hw/hw.ipynb").write_text(nbgrader_notebook(classes[0]))
    measure([*NBGRADER, "generate_assignment", "hw"], root)
    return autograde(root, "hw", [nbgrader_notebook(answers) for answers in classes])


@click.command(help=__doc__)
@click.option("--count", default=50, show_default=True, type=click.IntRange(min=1))
def main(count: int) -> None:
    rng = random.Random()
    classes = [regression_answers(rng) for _ in range(count)]
    with fresh_course() as course:
        ours, stock = with_engine(course, classes), with_stock(course.parent / "stock", classes)
    print(f"{count} submissions. {machine()}")
    print_table(
        ("`nbgrader autograde`", "Seconds", "CPU seconds"),
        [
            (name, f"{cost.wall:.1f}", f"{cost.cpu:.1f}")
            for name, cost in {"with numgrade": ours, "stock": stock}.items()
        ],
    )
    print(f"\nWith numgrade it is {stock.wall / ours.wall:.1f} times as fast; the aim is {TARGET}.")


if __name__ == "__main__":
    main()
