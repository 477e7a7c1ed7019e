"""Sample classes in which every submission differs."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# Valid ways to answer each task of `regression`.
METHODS = {
    "fit_slope(x, y)": [
        "return x @ y / (x @ x)",
        "return np.sum(x * y) / np.sum(x**2)",
        "top = sum(a * b for a, b in zip(x, y))\n    return top / sum(a * a for a in x)",
    ],
    "fit_line(x, y)": [
        "m = fit_slope(x - x.mean(), y - y.mean())\n    return m, y.mean() - m * x.mean()",
        "m = np.cov(x, y)[0, 1] / np.var(x, ddof=1)\n    return m, np.mean(y - m * x)",
        "return np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y, rcond=None)[0]",
    ],
    "least_squares(X, y)": [
        "return np.linalg.lstsq(X, y, rcond=None)[0]",
        "Q, R = np.linalg.qr(X)\n    return np.linalg.solve(R, Q.T @ y)",
        "return np.linalg.pinv(X) @ y",
        "U, s, Vt = np.linalg.svd(X, full_matrices=False)\n    return Vt.T @ (U.T @ y / s)",
    ],
    "ridge(X, y, lam)": [
        "return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)",
        "return np.linalg.inv(X.T @ X + lam * np.identity(X.shape[1])) @ (X.T @ y)",
        "d = X.shape[1]\n    A = np.vstack([X, np.sqrt(lam) * np.eye(d)])\n"
        "    return least_squares(A, np.concatenate([y, np.zeros(d)]))",
    ],
    "cross_validate(X, y, lam, n_folds)": [
        "errors = []\n    for held in np.array_split(np.arange(len(y)), n_folds):\n"
        "        w = ridge(np.delete(X, held, 0), np.delete(y, held), lam)\n"
        "        errors.append(np.mean((y[held] - X[held] @ w) ** 2))\n    return np.mean(errors)",
        "total = 0.0\n    for held in np.array_split(range(len(y)), n_folds):\n"
        "        rest = [i for i in range(len(y)) if i not in held]\n"
        "        residual = y[held] - X[held] @ ridge(X[rest], y[rest], lam)\n"
        "        total += residual @ residual / len(held)\n    return total / n_folds",
    ],
}
# In a mixed class, the shares whose answer to one task is wrong, slow, or never returns.
WRONG, SLOW, HANGING = 0.30, 0.10, 0.01
_SPOILERS = {
    "wrong": "return _spoil(_right(*arguments))",
    "slow": "sum(range(200 * max(np.size(a) for a in arguments)))\n    return _right(*arguments)",
    "hanging": "while True:\n        pass",
}
_SPOIL = """def _spoil(value):
    return tuple(map(_spoil, value)) if isinstance(value, tuple) else np.multiply(value, 2) + 1
"""


def regression_answers(rng: random.Random) -> list[str]:
    """Return one right definition of each task, each with a variable of its own."""
    return [
        f"def {signature}:\n    note_{rng.getrandbits(40):x} = {rng.random()}\n"
        f"    {rng.choice(bodies)}\n"
        for signature, bodies in METHODS.items()
    ]


def notebook(cells: Sequence[str | dict[str, Any]]) -> str:
    """Return a notebook of code cells, each given as its source or whole."""
    whole = [code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = {"cells": whole, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(book, indent=1)


def code_cell(source: str, **metadata: Any) -> dict[str, Any]:
    unrun = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": source, **unrun}


def right_cells(course: Path, name: str, rng: random.Random) -> list[str]:
    """Return a right submission: for all but `regression`, the reference with a line added."""
    if name == "regression":
        return ["import numpy as np", *regression_answers(rng)]
    return [(course / f"reference/{name}.py").read_text(), f"SAMPLE = {rng.random()}"]


def write_class(course: Path, name: str, count: int, mixed: bool, folder: Path) -> None:
    """Write `count` notebooks for the assignment `name` into `folder`."""
    from grader.course import Course

    tasks = [task for task in Course(course).assignment(name).tasks if not task.driver_part]
    timed = [task for task in tasks if task.timing_check] or tasks
    rng = random.Random()
    shares = {"wrong": WRONG, "slow": SLOW, "hanging": HANGING}
    flaws = [flaw for flaw, share in shares.items() for _ in range(round(mixed * share * count))]
    flaws += [""] * (count - len(flaws))
    rng.shuffle(flaws)
    folder.mkdir()
    for i, flaw in enumerate(flaws):
        cells = right_cells(course, name, rng)
        if flaw:
            task = rng.choice(timed if flaw == "slow" else tasks).name
            body = _SPOILERS[flaw]
            cells += [_SPOIL, f"_right = {task}\ndef {task}(*arguments):\n    {body}"]
        (folder / f"sample{i:05}.ipynb").write_text(notebook(cells))
