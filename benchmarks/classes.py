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
# Wrong ways, as beginners write them. An answer that calls one of these is then wrong too.
MISTAKES = {
    "fit_slope(x, y)": ["return np.mean(y / x)", "return x @ y / (y @ y)"],
    "fit_line(x, y)": [
        "m = fit_slope(x, y)\n    return m, y.mean() - m * x.mean()",
        "m = np.cov(x, y)[0, 1] / np.var(x)\n    return m, y.mean() - m * x.mean()",
    ],
    "least_squares(X, y)": [
        "return np.linalg.solve(X @ X.T, X.T @ y)",
        "Q, R = np.linalg.qr(X)\n    return R @ Q.T @ y",
    ],
    "ridge(X, y, lam)": [
        "return np.linalg.solve(X.T @ X + lam, X.T @ y)",
        "return np.linalg.solve(X.T @ X - lam * np.eye(X.shape[1]), X.T @ y)",
    ],
    "cross_validate(X, y, lam, n_folds)": [
        "errors = []\n    for held in np.array_split(np.arange(len(y)), n_folds):\n"
        "        w = ridge(X, y, lam)\n"
        "        errors.append(np.mean((y[held] - X[held] @ w) ** 2))\n    return np.mean(errors)"
    ],
}
_ROW_BY_ROW = (
    "A, b = lam * np.eye(X.shape[1]), np.zeros(X.shape[1])\n    for row, value in zip(X, y):\n"
    "        A += np.outer(row, row)\n        b += row * value\n    return np.linalg.solve(A, b)"
)
_NEVER_STEPS = (
    "w, steps = np.zeros(X.shape[1]), 0\n    while steps < 1000:\n"
    "        w = w - 0.001 * (X.T @ (X @ w - y) + lam * w)\n    return w"
)
_NEVER_SETTLES = (
    "w, change = np.zeros(X.shape[1]), 1.0\n    while change >= 0:\n"
    "        new = np.linalg.solve(X.T @ X + lam * np.eye(len(w)), X.T @ y)\n"
    "        w, change = new, np.abs(new - w).max()\n    return w"
)
_STEPS_PAST_THE_END = (
    "w, steps = np.zeros(X.shape[1]), 0\n    while steps != 1001:\n"
    "        w = w - 0.001 * (X.T @ (X @ w - y) + lam * w)\n        steps += 2\n    return w"
)
_FLAWS = {
    "wrong": MISTAKES,
    "slow": {"ridge(X, y, lam)": [_ROW_BY_ROW]},
    # `cross_validate` calls these. The first two loops can be proved endless, and the third cannot.
    "hanging": {"ridge(X, y, lam)": [_NEVER_STEPS]},
    "unsettled": {"ridge(X, y, lam)": [_NEVER_SETTLES]},
    "unproved": {"ridge(X, y, lam)": [_STEPS_PAST_THE_END]},
}
# In a mixed class, the shares whose answer to one task is wrong, slow, or never returns.
WRONG, SLOW, HANGING = 0.30, 0.10, 0.01
_SPOILERS = {
    "wrong": "return _spoil(_right(*arguments))",
    "slow": "sum(range(200 * max(np.size(a) for a in arguments)))\n    return _right(*arguments)",
    "hanging": "while True:\n        pass",
    "unsettled": "n = 1\n    while n:\n        n = -n",
}
_SPOIL = """def _spoil(value):
    return tuple(map(_spoil, value)) if isinstance(value, tuple) else np.multiply(value, 2) + 1
"""


def regression_answers(rng: random.Random, flaw: str = "") -> list[str]:
    """Return a definition of each task, each with a variable of its own. One has any `flaw`."""
    flawed = dict([rng.choice(list(_FLAWS[flaw].items()))] if flaw else [])
    return [
        f"def {signature}:\n    note_{rng.getrandbits(40):x} = {rng.random()}\n"
        f"    {rng.choice(bodies)}\n"
        for signature, bodies in (METHODS | flawed).items()
    ]


def flaws_of(count: int, mixed: bool, rng: random.Random) -> list[str]:
    """Return the flaw of each submission in a class, or "" for one that is right."""
    shares = {"wrong": WRONG, "slow": SLOW, "hanging": HANGING}
    flaws = [flaw for flaw, share in shares.items() for _ in range(round(mixed * share * count))]
    flaws = ["unsettled" if f == "hanging" and i % 2 else f for i, f in enumerate(flaws)]
    return rng.sample(flaws + [""] * (count - len(flaws)), count)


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
    folder.mkdir()
    for i, flaw in enumerate(flaws_of(count, mixed, rng)):
        cells = right_cells(course, name, rng)
        if flaw and name == "regression":
            cells[1:] = regression_answers(rng, flaw)
        elif flaw:
            task = rng.choice(timed if flaw == "slow" else tasks).name
            body = _SPOILERS[flaw]
            cells += [_SPOIL, f"_right = {task}\ndef {task}(*arguments):\n    {body}"]
        (folder / f"sample{i:05}.ipynb").write_text(notebook(cells))
