"""`numgrade grade` beside stock `nbgrader autograde`, on the same unedited nbgrader assignment.

Both grade notebooks that began as nbgrader's own handout, a quarter of them wrong. numgrade's
start-up counts. nbgrader's does not, and it grades only a few, since each costs it the same.
"""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from .classes import code_cell, notebook
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table
from .peers import NBGRADER


@dataclass(frozen=True)
class Exercise:
    """An answer, its public and its hidden test, and an edit that makes the answer wrong."""

    answer: str
    public: str
    hidden: str
    mistake: tuple[str, str]


WITH_NUMPY = (
    "import numpy as np\nfrom numpy.testing import assert_allclose\n"
    "rng = np.random.default_rng(0)\nX, y = rng.normal(size=(50, 4)), rng.normal(size=50)",
    Exercise(
        "def standardise(X):\n    return (X - X.mean(axis=0)) / X.std(axis=0)",
        "assert standardise(X).shape == X.shape",
        "assert_allclose(standardise(X).std(axis=0), 1)",
        ("X.std(axis=0)", "X.var(axis=0)"),
    ),
    Exercise(
        "def least_squares(X, y):\n    return np.linalg.lstsq(X, y, rcond=None)[0]",
        "assert_allclose(least_squares(np.eye(2), np.ones(2)), 1)",
        "assert_allclose(X.T @ (y - X @ least_squares(X, y)), 0, atol=1e-9)",
        ("(X, y, rcond", "(X, -y, rcond"),
    ),
    Exercise(
        "def ridge(X, y, lam):\n"
        "    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)",
        "assert ridge(X, y, 1.0).shape == (4,)",
        "assert_allclose((X.T @ X + 2 * np.eye(4)) @ ridge(X, y, 2.0), X.T @ y)",
        ("lam * np.eye", "np.eye"),
    ),
    Exercise(
        "def distances(X):\n    return np.sqrt(((X[:, None] - X) ** 2).sum(axis=-1))",
        "assert distances(np.array([[0, 0], [3, 4]]))[0, 1] == 5",
        "assert_allclose(distances(X), distances(X).T)",
        ("np.sqrt", "np.abs"),
    ),
    Exercise(
        "def softmax(z):\n    e = np.exp(z - z.max())\n    return e / e.sum()",
        "assert_allclose(softmax(y).sum(), 1)",
        "assert_allclose(softmax(np.log([1, 3])), [0.25, 0.75])",
        ("z - z.max()", "z.max() - z"),
    ),
)
WITH_PANDAS = (
    "import matplotlib.pyplot as plt\nimport pandas as pd\nrain = pd.read_csv('rain.csv')",
    Exercise(
        "wet = rain[rain.mm > 0]",
        "assert list(wet.columns) == ['month', 'town', 'mm']",
        "assert len(wet) == 540",
        ("> 0", ">= 0"),
    ),
    Exercise(
        "monthly = rain.groupby('month').mm.mean()",
        "assert len(monthly) == 12",
        "assert abs(monthly.mean() - 4.5) < 1e-9",
        ("mean", "sum"),
    ),
    Exercise(
        "table = rain.pivot_table('mm', 'month', 'town', 'max')",
        "assert table.shape == (12, 7)",
        "assert table.max().max() == 9",
        ("'month', 'town'", "'town', 'month'"),
    ),
    Exercise(
        "fig, ax = plt.subplots()\nax.plot(monthly.index, monthly.values)\nax.set_ylabel('mm')",
        "assert len(ax.lines) == 1",
        "assert ax.get_ylabel() == 'mm'",
        ("set_ylabel", "set_xlabel"),
    ),
)
_RAIN = "month,town,mm\n" + "".join(f"{i % 12},{i % 7},{i % 10}\n" for i in range(600))
_WRONG_ONE_IN = 4


def write_source(root: Path, setup: str, exercises: list[Exercise]) -> None:
    def cell(source: str, name: str, **kind: Any) -> dict[str, Any]:
        flags = {"grade": False, "solution": False, "locked": False, **kind}
        return code_cell(source, nbgrader={"schema_version": 3, "grade_id": name, **flags})

    cells = [cell(setup, "setup", locked=True)]
    for i, exercise in enumerate(exercises):
        test = f"{exercise.public}\n### BEGIN HIDDEN TESTS\n{exercise.hidden}\n### END HIDDEN TESTS"
        cells.append(cell(exercise.answer, f"answer_{i}", solution=True))
        cells.append(cell(test, f"test_{i}", grade=True, locked=True, points=1))
    (root / "source/hw").mkdir(parents=True)
    (root / "source/hw/hw.ipynb").write_text(notebook(cells))
    (root / "source/hw/rain.csv").write_text(_RAIN)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")


def write_class(root: Path, folder: Path, exercises: list[Exercise], count: int) -> None:
    """Fill in nbgrader's handout for each student. No two notebooks are the same."""
    for student in range(count):
        work = json.loads((root / "release/hw/hw.ipynb").read_text())
        for i, exercise in enumerate(exercises):
            is_wrong = student % (_WRONG_ONE_IN * len(exercises)) == _WRONG_ONE_IN * i + 1
            answer = exercise.answer.replace(*exercise.mistake) if is_wrong else exercise.answer
            work["cells"][1 + 2 * i]["source"] = f"# By student {student}.\n{answer}"
        (own := folder / f"sample{student:05}/hw").mkdir(parents=True)
        (own / "hw.ipynb").write_text(json.dumps(work))


def with_nbgrader(root: Path, count: int) -> tuple[Cost, dict[str, float]]:
    from nbgrader.api import Gradebook

    one = measure([*NBGRADER, "autograde", "hw", "--student", "sample00000"], root)
    every = measure([*NBGRADER, "autograde", "hw", "--force"], root)
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        scores = {each.student.id: each.score for each in book.assignment_submissions("hw")}
    return Cost((every.wall - one.wall) / (count - 1), (every.cpu - one.cpu) / (count - 1)), scores


def with_numgrade(course: Path, root: Path, folder: Path) -> tuple[Cost, dict[str, float]]:
    measure([*NUMGRADE, "new", "assignment", "hw", "--from", root / "source/hw"], course)
    cost = measure([*NUMGRADE, "grade", "hw", folder, "--json"], course)
    scores = {r["student"]: r["score"] for r in map(json.loads, cost.output.splitlines())}
    return Cost(cost.wall / len(scores), cost.cpu / len(scores)), scores


def row(name: str, assignment: tuple[Any, ...], count: int, few: int) -> tuple[str, ...]:
    setup, *exercises = assignment
    with fresh_course() as course:
        root, folder = course.parent / "theirs", course.parent / "submitted"
        write_source(root, setup, exercises)
        measure([*NBGRADER, "generate_assignment", "hw"], root)
        write_class(root, folder, exercises, count)
        for student in sorted(folder.iterdir())[:few]:
            shutil.copytree(student, root / "submitted" / student.name)
        ours, scores = with_numgrade(course, root, folder)
        theirs, their_scores = with_nbgrader(root, few)
    if their_scores.items() - scores.items() or len(set(their_scores.values())) < 2:
        raise RuntimeError(f"The scores differ, or are all alike: nbgrader gave {their_scores}.")
    rates = (f"{1 / cost.wall:.3g}" for cost in (ours, theirs))
    ratios = theirs.wall / ours.wall, theirs.cpu / ours.cpu
    return (
        name,
        *rates,
        *(f"{1000 * c.cpu:.0f}" for c in (ours, theirs)),
        *(f"{r:.0f}" for r in ratios),
    )


@click.command(help=__doc__)
@click.option("--count", default=300, show_default=True, help="How many numgrade grades.")
@click.option("--few", default=5, show_default=True, type=click.IntRange(min=2))
def main(count: int, few: int) -> None:
    os.environ["PATH"] = (
        f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for nbgrader
    )
    print(f"{count} notebooks, of which nbgrader grades {few}. {machine()}")
    headings = ("Assignment", "numgrade, a second", "nbgrader, a second")
    headings += ("numgrade, CPU ms each", "nbgrader, CPU ms each", "Rate ratio", "CPU ratio")
    assignments = {"numpy alone": WITH_NUMPY, "pandas and a plot": WITH_PANDAS}
    print_table(headings, (row(name, each, count, few) for name, each in assignments.items()))


if __name__ == "__main__":
    main()
