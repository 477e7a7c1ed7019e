"""Wrong answers with their hints: the author's own, and those of the assignments' tasks."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np

from ...course import Course
from ...errors import CourseError, unknown
from ...tasks import Task, Variant
from ...tasks.options import bind
from .showing import is_number


@dataclass(frozen=True)
class Wrong:
    """A wrong answer. One that is `optional` is dropped from a draw in which it gives the key."""

    value: Any
    hint: str = ""
    name: str | None = None
    optional: bool = False


def wrong(value: Any, hint: str = "", name: str | None = None) -> Wrong:
    """Return a wrong answer, the hint for whoever gives it, and its name in the item analysis."""
    return Wrong(value, " ".join(hint.split()), name)


def wrongs_in(values: Iterable[Any]) -> Iterator[Wrong]:
    """Yield each of `values` as a `Wrong`. A list stands for its members."""
    for value in values:
        if isinstance(value, jinja2.Undefined):
            raise ValueError(value._undefined_message)
        if isinstance(value, (list, Mistakes)):
            yield from wrongs_in(value)
        else:
            yield value if isinstance(value, Wrong) else Wrong(value)


def apart(key: Any, *others: Any, by: float = 0.05) -> bool:
    """Return whether `key` is finite, and more than `by` from each number or wrong answer.

    Two arrays are that far apart if one of their entries is.
    """
    values = [mistake.value for mistake in wrongs_in(others) if not mistake.optional]
    if np.ndim(key):
        alike = (np.asarray(v) for v in values if np.shape(v) == np.shape(key))
        return bool(np.isfinite(key).all()) and not any(abs(v - key).max() <= by for v in alike)
    return bool(np.isfinite(key)) and not any(is_number(v) and abs(v - key) <= by for v in values)


class Mistakes:
    """The wrong answers of a task's mistakes. They are computed only for a draw that is kept."""

    def __init__(self, compute: Callable[[], list[Wrong]]) -> None:
        self._compute = compute
        self._wrongs: list[Wrong] | None = None

    def __iter__(self) -> Iterator[Wrong]:
        if self._wrongs is None:
            self._wrongs = self._compute()
        return iter(self._wrongs)


class Tasks:
    """A course's tasks, by names such as "regression.ridge"."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._found: dict[str, Task] = {}
        self._tried: set[object] = set()

    def solve(self, name: str, *inputs: Any, variant: Variant | None = None) -> Any:
        """Return the output of a task's solution, for inputs such as its cases give."""
        task = self._task(name)
        return _call(task, task.solution, task.own(variant), inputs)

    def mistakes(
        self,
        name: str,
        *inputs: Any,
        only: Sequence[str] | None = None,
        hints: Mapping[str, str] | None = None,
        take: Callable[[Any], Any] | int | None = None,
        variant: Variant | None = None,
    ) -> Mistakes:
        """Return what a task's mistakes give on `inputs`: all that apply, or those named in `only`.

        `take` is an index or a function, and picks from each output the value that is asked for.
        `hints` replaces the hints of some mistakes, by name, with ones in the question's own terms.
        """
        task = self._task(name)
        own, inputs = task.own(variant), tuple(map(_copy, inputs))
        known = {mistake.name: mistake for mistake in task.mistakes if mistake.applies(own)}
        names = list(known if only is None else [only] if isinstance(only, str) else only)
        for missing in itertools.filterfalse(known.__contains__, names):
            raise CourseError(unknown(f"mistake of {name}", missing, known))
        reworded = dict(hints or {})
        for missing in itertools.filterfalse(names.__contains__, reworded):
            raise CourseError(unknown("chosen mistake", missing, names))

        def output_of(function: Callable[..., Any]) -> Any:
            output = _call(task, function, own, inputs)
            return output if take is None else take(output) if callable(take) else output[take]

        # Wrong inputs, or a wrong `take`, must not pass for mistakes that all crash.
        if (call := (name, len(inputs), getattr(take, "__code__", take))) not in self._tried:
            output_of(task.solution)
            self._tried.add(call)

        def compute() -> list[Wrong]:
            wrongs = []
            for mistake in map(known.__getitem__, names):
                try:
                    output = output_of(mistake.function)
                except Exception:  # a mistake may crash, or give another shape: then no number
                    continue
                hint = " ".join(reworded.get(mistake.name, mistake.sentence).split())
                wrongs.append(Wrong(output, hint, mistake.name, only is None))
            return wrongs

        return Mistakes(compute)

    def _task(self, name: str) -> Task:
        if name not in self._found:
            assignment, _, own_name = name.partition(".")
            if assignment not in self._course.assignment_names:
                known = self._course.assignment_names
                advice = ' Name a task as "assignment.task".'
                raise CourseError(unknown("assignment", assignment, known) + advice)
            tasks = {task.name: task for task in self._course.assignment(assignment).tasks}
            if own_name not in tasks:
                raise CourseError(unknown(f"task of {assignment}", own_name, tasks))
            self._found[name] = tasks[own_name]
        return self._found[name]


def _call(task: Task, function: Callable[..., Any], variant: Variant, inputs: Sequence[Any]) -> Any:
    answer, own = bind(function, variant), map(_copy, inputs)
    driver = task.shipped(task.driver_part, variant)
    return driver(answer, *own) if driver else answer(*own)


def _copy(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else copy.deepcopy(value)
