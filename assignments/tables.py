"""Mistakes that differ only in a number or a formula, written as the rows of a table."""

from collections.abc import Callable, Mapping
from typing import Any

from grader.tasks import Task

Function = Callable[..., Any]
# By a mistake's name: its formula, its hint and, if it is only for some variants, those.
Table = Mapping[str, tuple[Any, str] | tuple[Any, str, Mapping[str, Any]]]


def add_mistakes(
    task: Task,
    answer_with: Callable[[Any], Function],
    table: Table,
    like: Callable[[Function], Function] | None = None,
) -> None:
    """Add each row as a mistake. `answer_with(formula)` returns the wrong answer that uses it.

    If given, `like(answer)` returns the judge by which that wrong answer is recognised.
    """
    for name, (formula, hint, *when) in table.items():
        answer = answer_with(formula)
        answer.__name__, answer.__doc__ = name, hint
        task.mistake(when=when[0] if when else None, like=like and like(answer))(answer)
