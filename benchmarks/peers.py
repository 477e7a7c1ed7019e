"""`numgrade grade` beside stock nbgrader, one pytest process a submission, and Otter.

All grade the same right `regression` notebooks. numgrade runs all its checks, confined, and its
start-up counts. The others run plain asserts, and nbgrader's start-up is left out.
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

from .classes import code_cell, notebook, regression_answers
from .measuring import NUMGRADE, Cost, fresh_course, machine, measure, print_table

NBGRADER = (sys.executable, "-m", "nbgrader")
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
_OTTER_COUNT = 20  # it takes seconds for each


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


def with_numgrade(course: Path, folder: Path, count: int) -> Cost:
    cost = measure([*NUMGRADE, "grade", "regression", folder, "--json"], course)
    assert [json.loads(line)["score"] for line in cost.output.splitlines()] == [20] * count
    return Cost(cost.wall / count, cost.cpu / count)


def with_nbgrader(root: Path, notebooks: list[Path]) -> Cost:
    (root / "source/hw").mkdir(parents=True)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    (root / "source/hw/hw.ipynb").write_text(nbgrader_notebook(regression_answers(random.Random())))
    measure([*NBGRADER, "generate_assignment", "hw"], root)
    for path in notebooks:
        (root / "submitted" / path.stem / "hw").mkdir(parents=True)
        shutil.copy(path, root / "submitted" / path.stem / "hw/hw.ipynb")
    one = measure([*NBGRADER, "autograde", "hw", "--student", notebooks[0].stem], root)
    every = measure([*NBGRADER, "autograde", "hw", "--force"], root)
    measure([*NBGRADER, "export"], root)
    with (root / "grades.csv").open() as grades:
        assert [float(row["score"]) for row in csv.DictReader(grades)] == [20] * len(notebooks)
    others = len(notebooks) - 1
    return Cost((every.wall - one.wall) / others, (every.cpu - one.cpu) / others)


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
@click.option("--otter", type=click.Path(exists=True, path_type=Path), help="Otter's executable.")
def main(count: int, otter: Path | None) -> None:
    rng = random.Random()
    classes = [regression_answers(rng) for _ in range(count)]
    with fresh_course() as course:
        folder = course.parent / "class"
        folder.mkdir()
        notebooks = [folder / f"sample{i:05}.ipynb" for i in range(count)]
        for path, answers in zip(notebooks, classes, strict=True):
            path.write_text(nbgrader_notebook(answers))
        ours = with_numgrade(course, folder, count)
        costs = {
            "`numgrade grade`": ours,
            "`nbgrader autograde`": with_nbgrader(course.parent / "nbgrader", notebooks),
            "one `pytest` each, on all cores": with_pytest(course.parent / "pytest", classes),
        }
        if otter:
            cost = with_otter(course.parent / "otter", otter.absolute(), notebooks[:_OTTER_COUNT])
            costs[f"`otter run`, on the first {_OTTER_COUNT}"] = cost
    print(f"{count} notebooks. {machine()}")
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
