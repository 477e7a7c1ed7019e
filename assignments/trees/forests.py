"""ClassificationForest and RegressionForest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tasks import Task
from reference.trees import Array

from . import solutions
from .by_hand import ListForest, ListTree
from .configurable_forest import ConfigurableForest
from .forest_mistakes import MISTAKES, WrongForest
from .forest_trials import (
    FOR_CLASSIFIERS,
    FOR_REGRESSORS,
    TRIALS,
    CleanSplit,
    ConstantFeatures,
    Data,
    MeanOnTwoRows,
    Trial,
    VoteOnTwoRows,
)
from .options import DEPTH, LEAF_DEPTH, READY_MADE, THRESHOLD
from .samples import Rng
from .trees import ROUNDING, starter

Function = Callable[..., Any]


def fit_and_predict(
    Forest: Any,
    n_trees: int,
    max_depth: int,
    n_features: int,
    X: Array,
    y: Array,
    Q: Array,
    trial: str,
    counted: tuple[str, ...],
    shifts: Array | None = None,
) -> Any:
    def predictions(shift: int) -> Any:
        forest = Forest(n_trees, max_depth, n_features)
        forest.fit(np.roll(X, shift, axis=1), y.copy())
        return forest.predict(np.roll(Q, shift, axis=1))

    return predictions(0) if shifts is None else [predictions(shift) for shift in shifts]


def counts(
    output: Any,
    n_trees: int,
    max_depth: int,
    n_features: int,
    X: Array,
    y: Array,
    Q: Array,
    trial: str,
    counted: tuple[str, ...],
    shifts: Array | None = None,
) -> dict[str, Any]:
    """what the predictions show of the trees"""
    fits = [output] if shifts is None else output
    rows = [np.concatenate([np.ravel(value) for value in fit]) + 0.0 for fit in fits]
    table = np.array(rows).reshape(len(fits), len(Q))
    got = table[0]
    if not np.isfinite(table).all():
        raise ValueError("a prediction is not a number")

    def same(a: Array, b: Array) -> Array:
        return np.abs(a - b) < 1e-3  # distinct `y` are 1 apart, and distinct leaves further

    def trees_predicting(one: float, other: float) -> Array:
        """For each query, how many of the averaged trees predict `one` and not the `other`."""
        return n_trees * (got - other) / (one - other)

    def for_second() -> Array:
        return trees_predicting(y[1], y[0])

    def digits() -> list[int]:
        return [int(digit) for digit in str(abs(round(got[0])))]

    def features_used() -> int:
        plain, *lowered = got.reshape(-1, len(X))
        return sum(not same(plain, other).all() for other in lowered)

    # All that a trial may count. They stand in here because a measure travels as its own source.
    formulas = {
        "prediction": lambda: got,
        "predictions": lambda: got,
        "predictions that are no row's y": lambda: np.sum(~same(got[:, None], y).any(axis=1)),
        "rows recalled": lambda: same(got, y).sum(),
        "leaves": lambda: 1 + np.sum(~same(np.sort(got)[1:], np.sort(got)[:-1])),
        "features used": features_used,
        "fits that found the useful feature": lambda: np.sum(~same(table[:, 0], table[:, 1])),
        "queries won by the pure leaf": lambda: same(got, y.max()).sum(),
        "queries won by the mixed leaf": lambda: same(got, y.min()).sum(),
        "trees that split on each feature": lambda: trees_predicting(y.max(), y.min()).round(3),
        "trees that drew both rows": lambda: (for_second()[1] - for_second()[0]).round(),
        "trees that drew only the first": lambda: (n_trees - for_second()[1]).round(),
        "trees that drew only the second": lambda: for_second()[0].round(),
        "part of a tree left over": lambda: np.abs(for_second() - for_second().round()).max(),
        "rows drawn": lambda: sum(digits()),
        "distinct rows drawn": lambda: np.count_nonzero(digits()),
        "part of a row left over": lambda: abs(got[0] - round(got[0])),
    }
    return {name: formulas[name]() for name in counted}


def judge_of(differences: dict[str, Any], deeper: int = 0) -> Function:
    """Return the judge of forests with these `differences` from valid ones, and in depth."""

    def judge(*inputs: Any, threshold: str, depth: str) -> Any:
        _, max_depth, _, X, y, Q, name, *_ = inputs
        splits = max(max_depth - LEAF_DEPTH[depth] + deeper, 0)
        valid = TRIALS[name].accepted(Data(X, y, Q), splits, threshold)
        changed = differences.get(name, {})
        if not isinstance(changed, dict):
            return changed
        return {**valid, **changed} if isinstance(valid, dict) else valid

    return judge


def _may_be_bent(*inputs: Any) -> bool:
    """The other trials' bounds hold only for the sizes and the layout that they draw."""
    return inputs[6] in (CleanSplit.name, ConstantFeatures.name)


def _inputs(trial: Trial, data: Data, depth: str) -> tuple[Any, ...]:
    sizes = trial.n_trees, trial.splits + LEAF_DEPTH[depth], trial.n_features
    shifts = () if data.shifts is None else (data.shifts,)
    return *sizes, data.X, data.y, data.Q, trial.name, trial.counted(data), *shifts


def _case(trial: Trial, regression: bool) -> Function:
    def case(rng: Rng, *, depth: str) -> tuple[Any, ...]:
        return _inputs(trial, trial.draw(rng, regression), depth)

    case.__name__, case.__doc__ = trial.name, trial.__doc__
    return case


def _mistake(mistake: WrongForest, solution: Function) -> Function:
    def forest(*sizes: int, threshold: str, depth: str) -> ConfigurableForest:
        wrong = ConfigurableForest(solution(*sizes, threshold=threshold, depth=depth), threshold)
        wrong.splits += mistake.deeper
        mistake.change(wrong)
        return wrong

    forest.__name__, forest.__doc__ = mistake.change.__name__, mistake.change.__doc__
    return forest


def _forest_task(kind: str, solution: Function, trials: list[Trial]) -> Task:
    name, regression = f"{kind.capitalize()}Forest", kind == "regression"
    task = Task(
        solution,
        name=name,
        points=3,
        options=[THRESHOLD, DEPTH],
        atol=ROUNDING,
        forbid=READY_MADE,
        seconds=30,
        starter=starter(name, "n_trees", "max_depth", "n_features"),
    )
    task.driver(fit_and_predict)
    task.measure(counts)
    task.judge(judge_of({}))
    task.domain(_may_be_bent)
    for trial in trials:
        task.case(draws=1)(_case(trial, regression))
    for mistake in MISTAKES:
        if mistake.kind in (None, kind):
            task.mistake(like=judge_of(mistake.differences, mistake.deeper))(
                _mistake(mistake, solution)
            )

    @task.example
    def two_rows(*, depth: str) -> tuple[Any, ...]:
        """101 trees on two rows, of which about half draw both rows and a quarter each only one"""
        X, y = np.array([[1.0], [2.0]]), np.array([0.0, 101.0] if regression else [3, 47])
        trial = MeanOnTwoRows() if regression else VoteOnTwoRows()
        return _inputs(trial, Data(X, y, X.copy()), depth)

    @task.alternative
    def lists_drawing_again(
        n_trees: int, max_depth: int, n_features: int, *, threshold: str, depth: str
    ) -> ListForest:
        criterion = "squared" if regression else "gini"
        trees = [ListTree(max_depth, criterion, threshold, depth) for _ in range(n_trees)]
        return ListForest(trees, n_features)

    @task.alternative
    def fixed_seed(*sizes: int, threshold: str, depth: str) -> Any:
        forest = solution(*sizes, threshold=threshold, depth=depth)
        forest.rng = np.random.default_rng(0)
        return forest

    return task


classification_forest = _forest_task(
    "classification", solutions.classification_forest, FOR_CLASSIFIERS
)
regression_forest = _forest_task("regression", solutions.regression_forest, FOR_REGRESSORS)
