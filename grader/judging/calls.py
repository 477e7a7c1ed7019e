"""Calling one answer on a list of inputs. Students' code and the course's take the same path."""

import copy
import functools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import limits
from .faults import FATAL, Fault, Interruption, fault_from
from .output import silenced
from .seeding import seeded
from .values import Flattener

Inputs = tuple[Any, ...]
# Given seconds of CPU time, a context that raises `Interruption` in code that overruns them.
Timer = Callable[[float], AbstractContextManager[Any]]
# Code that has printed this much when its time runs out was stopped for printing.
_CHATTY_CHARACTERS = 200_000


@dataclass(frozen=True)
class Shipped:
    """An author's function that travels as source, to the sandbox and into handouts."""

    name: str
    source: str
    options: dict[str, str] = field(default_factory=dict, hash=False)

    def __call__(self, *arguments: Any) -> Any:
        return _define(self.name, self.source)(*arguments, **self.options)


class CarriedTest:
    """An author's test, as the only input of a case. It is given the answer, and gives True."""

    def run(self, answer: Any, is_value: bool) -> bool:
        raise NotImplementedError

    @staticmethod
    def among(inputs: Inputs) -> "CarriedTest | None":
        return inputs[0] if inputs and isinstance(inputs[0], CarriedTest) else None


@functools.cache
def _define(name: str, source: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"np": np, "math": math}
    exec(compile(source, f"<{name}>", "exec"), namespace)
    return namespace[name]


@dataclass(frozen=True)
class Target:
    """What the side that runs an answer may know of its task."""

    name: str
    variable: bool = False
    driver: Shipped | None = None
    forbid: tuple[str, ...] = ()
    seconds: float = limits.TASK_SECONDS
    memory_mb: int = limits.MEMORY_BYTES // limits.MB


@dataclass(frozen=True)
class Run:
    """The outcomes of one answer. `load_error` is how a statement that it needs failed."""

    outcomes: list[Any]
    load_error: Fault | None = None

    @property
    def fatal(self) -> Fault | None:
        """The fault that ended the run and spoiled its process, if one did."""
        return self.outcomes[-1] if self.outcomes and is_fatal(self.outcomes[-1]) else None


@contextmanager
def steady(seed: int) -> Iterator[Any]:
    """Run code silently and repeatably, whatever earlier code did to warnings and generators."""
    with silenced() as sink, seeded(seed), warnings.catch_warnings(), np.errstate(all="warn"):
        warnings.simplefilter("ignore")
        yield sink


def call_all(
    answer: Any,
    target: Target,
    inputs: Iterable[Inputs],
    seed: int = 0,
    timer: Timer = nullcontext,
) -> list[Any]:
    """Return a plain value or a `Fault` for each of `inputs`, which the answer may change.

    The list stops short after a fatal fault.
    """
    flattener = Flattener()
    outcomes: list[Any] = []
    with steady(seed) as sink:
        try:
            with timer(target.seconds):
                for arguments in inputs:
                    outcomes.append(_call(answer, target, arguments, flattener))
                    if is_fatal(outcomes[-1]):
                        break
        except Interruption as interruption:
            if interruption.kind == "time" and sink.count > _CHATTY_CHARACTERS:
                interruption.kind = "flood"
            outcomes.append(fault_from(interruption))
    return outcomes


def separate(inputs: Iterable[Inputs]) -> list[Inputs]:
    """Return copies in which no two arguments share an array, since an answer may change them."""
    return [tuple(map(copy.deepcopy, arguments)) for arguments in inputs]


def is_fatal(outcome: Any) -> bool:
    """Return whether `outcome` ends a check, and spoils the process in which it came."""
    return isinstance(outcome, Fault) and outcome.kind in FATAL


def _call(answer: Any, target: Target, arguments: Inputs, flattener: Flattener) -> Any:
    try:
        if test := CarriedTest.among(arguments):
            return test.run(answer, target.variable)
        if target.driver:
            return flattener.plain(target.driver(answer, *arguments))
        return flattener.plain(answer if target.variable else answer(*arguments))
    except Interruption:
        raise
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and not fault_from(error).frames:
            raise  # Ctrl-C while the course's own code runs
        return fault_from(error)
