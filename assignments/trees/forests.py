"""ClassificationForest and RegressionForest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tasks import Task
from reference.trees import Array

from . import solutions
from .by_hand import ListForest, ListTree
from .configurable_forest import Habits
from .forest_slips import SLIPS, Slip
from .forest_trials import (
    FOR_CLASSIFIERS,
    FOR_REGRESSORS,
    TRIALS,
    CleanSplit,
    ConstantFeatures,
    Data,
    Trial,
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

    if trial in ("one_sample", "vote_on_two_rows", "many_samples"):
        return {"rows recalled": same(got, y).sum()}
    if trial in ("every_feature", "some_features"):
        return {"fits that found the useful feature": np.sum(~same(table[:, 0], table[:, 1]))}
    if trial == "each_node":
        plain, *lowered = got.reshape(-1, len(X))
        return {"features used": sum(not same(plain, other).all() for other in lowered)}
    if trial in ("single_leaf", "two_levels"):
        return {"leaves": 1 + np.sum(~same(np.sort(got)[1:], np.sort(got)[:-1]))}
    if trial in ("tied_votes", "mean_on_three_rows"):
        return {"predictions that are no row's y": np.sum(~same(got[:, None], y).any(axis=1))}
    if trial == "vote_of_stumps":
        return {
            "queries won by the pure leaf": same(got, y.max()).sum(),
            "queries won by the mixed leaf": same(got, y.min()).sum(),
        }
    if trial == "mean_of_stumps":
        trees = n_trees * (got - y.min()) / np.ptp(y)
        return {"trees that split on each feature": trees.round(3)}
    if trial == "mean_on_two_rows":
        trees = n_trees * (got - y[0]) / (y[1] - y[0])  # that predict the second row's `y`
        return {
            "trees that drew both rows": (trees[1] - trees[0]).round(),
            "trees that drew only the first": (n_trees - trees[1]).round(),
            "trees that drew only the second": trees[0].round(),
            "part of a tree left over": np.abs(trees - trees.round()).max(),
        }
    if trial == "sample_in_digits":
        digits = [int(digit) for digit in str(abs(round(got[0])))]
        return {
            "part of a row left over": abs(got[0] - round(got[0])),
            "rows drawn": sum(digits),
            "distinct rows drawn": np.count_nonzero(digits),
            "prediction": got,
        }
    return {"predictions": got}


def judge_of(signs: dict[str, Any], deeper: int = 0) -> Function:
    """Return the judge of forests that differ from valid ones by these signs, and in depth."""

    def judge(*inputs: Any, threshold: str, depth: str) -> Any:
        _, max_depth, _, X, y, Q, name, *_ = inputs
        splits = max(max_depth - LEAF_DEPTH[depth] + deeper, 0)
        valid, sign = TRIALS[name].accepted(Data(X, y, Q), splits, threshold), signs.get(name, {})
        if not isinstance(sign, dict):
            return sign
        return {**valid, **sign} if isinstance(valid, dict) else valid

    return judge


def _may_be_bent(*inputs: Any) -> bool:
    """The other trials' bounds hold only for the sizes and the layout that they draw."""
    return inputs[6] in (CleanSplit.name, ConstantFeatures.name)


def _case(trial: Trial, regression: bool) -> Function:
    def case(rng: Rng, *, depth: str) -> tuple[Any, ...]:
        data = trial.draw(rng, regression)
        sizes = trial.n_trees, trial.splits + LEAF_DEPTH[depth], trial.n_features
        shifts = () if data.shifts is None else (data.shifts,)
        return *sizes, data.X, data.y, data.Q, trial.name, *shifts

    case.__name__, case.__doc__ = trial.name, trial.__doc__
    return case


def _mistake(slip: Slip, solution: Function) -> Function:
    def forest(*sizes: int, threshold: str, depth: str) -> Habits:
        habits = Habits(solution(*sizes, threshold=threshold, depth=depth), threshold)
        habits.splits += slip.deeper
        slip.change(habits)
        return habits

    forest.__name__, forest.__doc__ = slip.change.__name__, slip.change.__doc__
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
    for slip in SLIPS:
        if slip.kind in (None, kind):
            task.mistake(like=judge_of(slip.signs, slip.deeper))(_mistake(slip, solution))

    @task.example
    def two_rows(*, depth: str) -> tuple[Any, ...]:
        """101 trees on two rows, of which about half draw both rows and a quarter each only one"""
        X, y = np.array([[1.0], [2.0]]), np.array([0.0, 101.0] if regression else [3, 47])
        trial = "mean_on_two_rows" if regression else "vote_on_two_rows"
        return 101, 2 + LEAF_DEPTH[depth], 1, X, y, X.copy(), trial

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
