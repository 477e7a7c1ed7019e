"""`numgrade grade` beside stock nbgrader, one pytest process a submission, and Otter.

All grade the same `regression` notebooks. numgrade runs all its checks, confined, and its
start-up counts. The others run plain asserts, and nbgrader's start-up is left out. They take over
a second for each notebook, so they grade a sample. With --mixed, 30% of the class has a wrong
answer, 10% a slow one and 1% one that hangs.
"""

import csv
import json
import os
import random
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from .classes import code_cell, flaws_of, notebook, regression_answers
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table

# nbgrader looks for its own programs on PATH.
_PATH = f"PATH={Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
NBGRADER = ("env", _PATH, sys.executable, "-m", "nbgrader")
_DATA = (
    "import numpy as np\nrng = np.random.default_rng(0)\n"
    "X, y = rng.normal(size=(20, 3)), rng.normal(size=20)\nx = X[:, 0]\n"
)
_ASSERTS = {
    "fit_slope": "assert np.isclose(fit_slope(x, y), x @ y / (x @ x))",
    "fit_line": "assert np.allclose(fit_line(x, y), np.polyfit(x, y, 1))",
    "least_squares": "assert np.allclose(X.T @ (y - X @ least_squares(X, y)), 0)",
    "ridge": "assert np.allclose((X.T @ X + 2 * np.eye(3)) @ ridge(X, y, 2.0), X.T @ y)",
    "cross_validate": "assert 0 < cross_validate(X, y, 2.0, 4) < 10",
}
_HANGS = ("hanging", "unsettled", "unproved")


def nbgrader_notebook(answers: list[str]) -> str:
    """Return a notebook with nbgrader's metadata: an answer cell and a test cell for each task."""

    def cell(source: str, name: str, **kind: Any) -> dict[str, Any]:
        flags = {"grade": False, "solution": False, "locked": False, **kind}
        return code_cell(source, nbgrader={"schema_version": 3, "grade_id": name, **flags})

    cells = [code_cell(_DATA)]
    for (name, check), answer in zip(_ASSERTS.items(), answers, strict=True):
        cells += [cell(answer, name, solution=True)]
        cells += [cell(check, f"test_{name}", grade=True, locked=True, points=4)]
    return notebook(cells)


def with_numgrade(course: Path, folder: Path, flaws: list[str]) -> Cost:
    cost = measure([*NUMGRADE, "grade", "regression", folder, "--json"], course)
    scores = [json.loads(line)["score"] for line in cost.output.splitlines()]
    assert [score == 20 for score in scores] == [not flaw for flaw in flaws]
    return Cost(cost.wall / len(flaws), cost.cpu / len(flaws))


def with_nbgrader(root: Path, notebooks: dict[Path, str], sample: int) -> Cost:
    """Return its mean cost: that of a sample, and of one hang weighted by the hangs' share."""
    (root / "source/hw").mkdir(parents=True)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    (root / "source/hw/hw.ipynb").write_text(nbgrader_notebook(regression_answers(random.Random())))
    measure([*NBGRADER, "generate_assignment", "hw"], root)

    def grade(paths: list[Path], group: str) -> Cost:
        for path in paths:
            (folder := root / "submitted" / f"{group}-{path.stem}" / "hw").mkdir(parents=True)
            shutil.copy(path, folder / "hw.ipynb")
        return measure([*NBGRADER, "autograde", "hw", "--student", f"{group}-*"], root)

    hangs = [path for path, flaw in notebooks.items() if flaw in _HANGS]
    others = [path for path in notebooks if path not in hangs][:sample]
    one, every = grade(others[:1], "first"), grade(others, "sample")
    hang = grade(hangs[:1], "hang") if hangs else one
    measure([*NBGRADER, "export"], root)
    with (root / "grades.csv").open() as grades:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(grades)}
    assert all(scores[f"sample-{path.stem}"] == 20 for path in others if not notebooks[path])
    share, count = len(hangs) / len(notebooks), len(others) - 1
    return Cost(
        (every.wall - one.wall) / count + share * (hang.wall - one.wall),
        (every.cpu - one.cpu) / count + share * (hang.cpu - one.cpu),
    )


def with_pytest(root: Path, classes: list[list[str]]) -> Cost:
    tests = "".join(f"def test_{name}():\n    {check}\n" for name, check in _ASSERTS.items())
    folders = [root / str(i) for i in range(len(classes))]
    for folder, answers in zip(folders, classes, strict=True):
        folder.mkdir(parents=True)
        (folder / "test_work.py").write_text("\n".join([_DATA, *answers, tests]))
    # Without plugins or BLAS threads, pytest is as quick as it can be.
    lean = ("env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "OPENBLAS_NUM_THREADS=1")
    command = [*lean, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        costs = list(pool.map(lambda folder: measure(command, folder), folders))
    wall = time.perf_counter() - start
    return Cost(wall / len(costs), sum(cost.cpu for cost in costs) / len(costs))


def with_otter(root: Path, otter: Path, notebooks: list[Path]) -> Cost:
    (root / "tests").mkdir(parents=True)
    for name, check in _ASSERTS.items():
        case = {"code": f">>> {check}", "hidden": False}
        test = {"name": name, "points": 4, "suites": [{"type": "doctest", "cases": [case]}]}
        (root / f"tests/{name}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")
    command = ("env", f"PATH={otter.parent}{os.pathsep}{os.environ['PATH']}", otter)
    measure([*command, "generate"], root)
    costs = []
    for path in notebooks:
        costs.append(measure([*command, "run", "-a", "autograder.zip", path], root))
        results = json.loads((root / "results.json").read_text())
        assert sum(test.get("score", 0) for test in results["tests"]) == 20
    return Cost(sum(c.wall for c in costs) / len(costs), sum(c.cpu for c in costs) / len(costs))


@click.command(help=__doc__)
@click.option("--count", default=500, show_default=True, type=click.IntRange(min=2))
@click.option("--sample", default=20, show_default=True, type=click.IntRange(min=2))
@click.option("--mixed", is_flag=True, help="Grade a mixed class, beside nbgrader alone.")
@click.option("--unproved", is_flag=True, help="Half of its hangs cannot be proved endless.")
@click.option("--otter", type=click.Path(exists=True, path_type=Path), help="Otter's executable.")
def main(count: int, sample: int, mixed: bool, unproved: bool, otter: Path | None) -> None:
    rng = random.Random()
    flaws = flaws_of(count, mixed, rng)
    flaws = ["unproved" if unproved and flaw == "unsettled" else flaw for flaw in flaws]
    classes = [regression_answers(rng, flaw) for flaw in flaws]
    with fresh_course() as course:
        home = course.parent
        (home / "class").mkdir()
        notebooks = [home / f"class/sample{i:05}.ipynb" for i in range(count)]
        for path, answers in zip(notebooks, classes, strict=True):
            path.write_text(nbgrader_notebook(answers))
        ours = with_numgrade(course, home / "class", flaws)
        theirs = with_nbgrader(home / "nbgrader", dict(zip(notebooks, flaws, strict=True)), sample)
        costs = {"`numgrade grade`": ours, "`nbgrader autograde`": theirs}
        if not mixed:
            costs["one `pytest` each, on all cores"] = with_pytest(
                home / "pytest", classes[:sample]
            )
        if otter and not mixed:
            costs["`otter run`"] = with_otter(home / "otter", otter.absolute(), notebooks[:sample])
    print(f"{count} notebooks, of which the others grade {sample}. {machine()}")
    print_table(
        ("Grader", "Submissions a second", "CPU ms each", "Wall time ratio", "CPU ratio"),
        (
            (
                name,
                f"{1 / cost.wall:.3g}",
                f"{1000 * cost.cpu:.0f}",
                f"{cost.wall / ours.wall:.0f}",
                f"{cost.cpu / ours.cpu:.0f}",
            )
            for name, cost in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
