"""Answers that a tie leaves open, and queries on which different rules cannot agree.

A *table* has a row for each query, holding every answer that some tie-break gives, padded with
NaN. Mistakes are written as tables too, so they are recognised however the student breaks ties.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from grader.tasks import Anything, EachIn, Task

from .options import Array

Rule = Callable[..., Array]  # from a task's inputs to a table

_APART = 0.05  # answers this far apart are far outside every tolerance
_ATTEMPTS = 500  # the hardest case succeeds about one time in ten


def accepting(task: Task, table: Array) -> EachIn:
    """Return the expectation that each query gets one of its answers in `table`."""
    choices = [sorted({x for x in row if x == x}) for row in table.tolist()]
    return EachIn(choices, task.rtol, task.atol)


def add_mistake(task: Task, rule: Rule, unknowable: Callable[..., bool] | None = None) -> Rule:
    """Add `rule` as a mistake, with its name and docstring.

    Code with this mistake may do anything where the rule has no answer, and on the inputs for which
    `unknowable` is true.
    """

    @wraps(rule)
    def least_answer(*inputs: Any, **options: str) -> Array:
        return least(rule(*inputs, **options))

    @wraps(rule)
    def any_answer(*inputs: Any, **options: str) -> EachIn | Anything:
        expected = accepting(task, rule(*inputs, **options))
        if not all(expected.choices) or (unknowable and unknowable(*inputs)):
            return Anything()
        return expected

    task.mistake(like=any_answer)(least_answer)
    return rule


def least(table: Array, *inputs: Any) -> Array:
    """Break each tie towards the least answer."""
    return np.fmin.reduce(table, axis=1)


def greatest(table: Array, *inputs: Any) -> Array:
    """Break each tie towards the greatest answer."""
    return np.fmax.reduce(table, axis=1)


def telling(
    draw: Callable[[], tuple[Any, ...]],
    right: Rule,
    mistakes: Sequence[Rule],
    conventions: Sequence[Rule] = (),
    tie_breaks: Sequence[Callable[..., Array]] = (least, greatest),
) -> tuple[Any, ...]:
    """Return a draw of `(X, y, Q, ...)`, with its many queries cut down to a few that tell.

    Labels are coarse, so a wrong rule gets most random queries right. On these, `right` and any
    other rule differ with each of the `tie_breaks`, and any two mistakes do with the first.
    """
    rules = [right, *mistakes, *conventions]
    # Entry [i, j, t]: rule i must refuse what rule j gives with tie-break t.
    required = np.zeros((len(rules), len(rules), len(tie_breaks)), dtype=bool)
    wrong = slice(1, len(mistakes) + 1)
    required[0] = required[wrong, 0] = required[wrong, wrong, 0] = True
    required[np.diag_indices(len(rules))] = False
    for _ in range(_ATTEMPTS):
        inputs = X, y, Q, *rest = draw()
        tables = [rule(*inputs) for rule in rules]
        given = np.array([[pick(table, *inputs) for pick in tie_breaks] for table in tables])
        refused = np.array([~_among(given, table) for table in tables])
        if refused[required].any(axis=-1).all():
            return X, y, Q[_covering(refused.reshape(-1, len(Q)))], *rest
    raise ValueError("two of these rules agree on every query that this case can draw")


def _among(given: Array, table: Array) -> Array:
    return np.any([np.abs(given - column) <= _APART for column in table.T], axis=0)


def _covering(marks: Array) -> list[int]:
    """Return a few columns, at least two, that hold a True for every row that has one."""
    chosen: list[int] = []
    while marks.any():
        chosen.append(int(marks.sum(axis=0).argmax()))
        marks = marks[~marks[:, chosen[-1]]]
    return chosen if len(chosen) > 1 else [*chosen, chosen[0] - 1]
