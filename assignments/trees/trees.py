"""ClassificationTree and RegressionTree."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from grader.tasks import AnyOf, EachIn, Task
from reference.trees import Array, Split

from . import solutions, tree_mistakes
from .by_hand import ListTree
from .options import CRITERION, DEPTH, LEAF_DEPTH, READY_MADE, THRESHOLD
from .rules import RuledTree, predictions, rules_for
from .tree_cases import CASES, small_targets
from .tree_mistakes import RuleChange

# A mean of a few numbers below 10 is right to 1e-6 even in float32, and mistakes are 0.001 off.
ROUNDING = 1e-5


def starter(name: str, *parameters: str) -> str:
    """Return the stub of a class that is made from `parameters`, and fits and predicts."""
    methods = f"__init__(self, {', '.join(parameters)})", "fit(self, X, y)", "predict(self, Q)"
    stubs = (f"    def {method}:\n        raise NotImplementedError\n" for method in methods)
    return f"class {name}:\n" + "\n".join(stubs)


def fit_and_predict(
    Tree: Any, max_depth: int, X: Array, y: Array, Q: Array, other_y: Array | None = None
) -> Any:
    tree = Tree(max_depth)
    tree.fit(X.copy(), y)
    if other_y is not None:
        tree.predict(Q.copy())
        Tree(max_depth).fit(X, other_y)
    return tree.predict(Q)


def following(mistake: RuleChange) -> tuple[Callable[..., RuledTree], Callable[..., EachIn]]:
    """Return a tree whose rules `mistake` has changed, and the judge of all such trees."""

    def tree(
        max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
    ) -> RuledTree:
        return RuledTree(mistake(rules_for(criterion, threshold, depth)), max_depth)

    def judge(*inputs: Any, criterion: str = "squared", threshold: str, depth: str) -> EachIn:
        rules = mistake(rules_for(criterion, threshold, depth))
        return EachIn(predictions(rules, *inputs[:4]), atol=ROUNDING)

    tree.__name__, tree.__doc__ = mistake.__name__, mistake.__doc__
    return tree, judge


def splitting_on_demand(rules: Any) -> Any:
    """It keeps the data, and splits only the nodes that a query reaches."""
    return rules


def lists_and_last_ties(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> ListTree:
    return ListTree(max_depth, criterion, threshold, depth)


def _right_tree(max_depth: int, criterion: str, threshold: str, depth: str) -> Any:
    if criterion == "squared":
        return solutions.regression_tree(max_depth, threshold=threshold, depth=depth)
    return solutions.classification_tree(
        max_depth, criterion=criterion, threshold=threshold, depth=depth
    )


def no_stop_on_identical_rows(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> Any:
    """The search finds no split when a node's rows are identical, and its None is used as one.
    Such a node is a leaf, even if its `y` differ."""
    tree = _right_tree(max_depth, criterion, threshold, depth)
    search = tree.split

    def split(X: Array, y: Array) -> Split:
        feature, value = search(X, y)
        return feature, value

    tree.split = split
    return tree


_LATEST: dict[str, Any] = {}


def tree_shared_between_instances(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> Any:
    """Fitting one tree changes what another predicts. Keep the nodes on `self`, not on the class,
    in a global or in a default argument."""
    tree = _right_tree(max_depth, criterion, threshold, depth)
    _LATEST["predict"] = tree.predict
    tree.predict = lambda Q: _LATEST["predict"](Q)
    return tree


def predictions_pile_up(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> Any:
    """A second call of `predict` also returns the first call's predictions. Begin each call with
    an empty list."""
    tree = _right_tree(max_depth, criterion, threshold, depth)
    predict, made = tree.predict, []

    def piling(Q: Array) -> list[float]:
        made.extend(predict(Q))
        return made

    tree.predict = piling
    return tree


def _first_leaf_for_all(
    *inputs: Any, criterion: str = "squared", threshold: str, depth: str
) -> EachIn:
    each = predictions(rules_for(criterion, threshold, depth), *inputs[:4])
    return EachIn(each[:1] * len(each), atol=ROUNDING)


def walk_never_restarts(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> Any:
    """Every query gets the first query's prediction. Each must start again from the root."""
    tree = _right_tree(max_depth, criterion, threshold, depth)
    predict = tree.predict
    tree.predict = lambda Q: predict(Q[:1]).repeat(len(Q))
    return tree


def _unsplit_pairs(*inputs: Any, criterion: str = "squared", threshold: str, depth: str) -> AnyOf:
    """Such a leaf's labels tie, so each usual tie rule is tried, but never a mix of them."""
    rules = replace(rules_for(criterion, threshold, depth), fewest_rows=3)

    def settled_by(pick: Callable[[list[float]], float]) -> EachIn:
        settled = replace(rules, leaves=lambda y: [pick(rules.leaves(y))])
        return EachIn(predictions(settled, *inputs[:4]), atol=ROUNDING)

    return AnyOf([settled_by(lambda tied: tied[0]), settled_by(min), settled_by(max)])


def two_rows_never_split(
    max_depth: int, *, criterion: str = "squared", threshold: str, depth: str
) -> RuledTree:
    """A node of two rows is never split. There is no least size here: if their `y` differ and the
    depth allows it, they are parted."""
    return RuledTree(replace(rules_for(criterion, threshold, depth), fewest_rows=3), max_depth)


def _tree_task(
    name: str, solution: Any, options: Any, mistakes: list[RuleChange], y: list[float]
) -> Task:
    task = Task(
        solution,
        name=name,
        points=3,
        options=options,
        atol=ROUNDING,
        forbid=READY_MADE,
        starter=starter(name, "max_depth"),
    )
    task.driver(fit_and_predict)
    alternative, any_tie_rule = following(splitting_on_demand)
    task.judge(any_tie_rule)
    task.alternative(alternative)
    task.alternative(lists_and_last_ties)

    @task.example
    def one_split_of_five_rows(*, depth: str) -> tuple[Any, ...]:
        """one split of five rows"""
        X, Q = np.array([[1.0], [2.0], [4.0], [5.0], [6.0]]), np.array([[0.0], [2.5], [5.0]])
        return 1 + LEAF_DEPTH[depth], X, np.array(y), Q

    for case, draws in CASES:
        task.case(draws=draws)(case)
    for mistake in (*tree_mistakes.OF_BOTH, *mistakes):
        tree, judge = following(mistake)
        task.mistake(like=judge, when=tree_mistakes.ONLY_WHEN.get(mistake))(tree)
    for wrong_tree in (
        no_stop_on_identical_rows,
        tree_shared_between_instances,
        predictions_pile_up,
    ):
        task.mistake(wrong_tree)
    task.mistake(like=_first_leaf_for_all)(walk_never_restarts)
    task.mistake(like=_unsplit_pairs)(two_rows_never_split)
    return task


classification_tree = _tree_task(
    "ClassificationTree",
    solutions.classification_tree,
    [CRITERION, THRESHOLD, DEPTH],
    tree_mistakes.OF_CLASSIFIERS,
    [3, 3, 7, 9, 7],
)
regression_tree = _tree_task(
    "RegressionTree",
    solutions.regression_tree,
    [THRESHOLD, DEPTH],
    tree_mistakes.OF_REGRESSORS,
    [1.0, 2.0, 7.0, 9.0, 11.0],
)
regression_tree.case(draws=3)(small_targets)
