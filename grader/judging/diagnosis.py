"""Recognising a wrong answer by its outputs."""

import functools
import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from .expectations import Anything
from .faults import Fault
from .shapes import as_numbers
from .suites import KnownMistake, Suite, measured, satisfies


def matching(
    suite: Suite, suspects: Iterable[KnownMistake], outcomes: Sequence[Any]
) -> list[KnownMistake]:
    """Return the suspects that agree with `outcomes` on every case."""
    failures = set(suite.failures(outcomes))
    if not failures or len(outcomes) != len(suite.cases):
        return []

    @functools.cache
    def value(i: int) -> Any:
        return measured(suite.measure, outcomes[i], suite.cases[i].inputs)

    def agrees(suspect: KnownMistake, i: int) -> bool:
        sign, outcome = suspect.outputs[i], outcomes[i]
        if sign is None:
            return i not in failures
        if isinstance(sign, Anything):  # such as a singular system, which may also raise
            return True
        if isinstance(sign, Fault):
            # Many slips raise the same type, so the words, with their shapes, must agree too.
            same = isinstance(outcome, Fault) and outcome.name == sign.name
            return same and sorted(outcome.text.split()) == sorted(sign.text.split())
        if suspect.measure is suite.measure:
            return not isinstance(value(i), Fault) and sign.accepts(value(i))
        return satisfies(sign, suspect.measure, outcome, suite.cases[i].inputs)

    return [s for s in suspects if all(agrees(s, i) for i in range(len(outcomes)))]


def diagnose(
    suite: Suite, suspects: Iterable[KnownMistake], outcomes: Sequence[Any]
) -> tuple[KnownMistake | None, KnownMistake | None]:
    """Return the mistake, and the other convention, that `outcomes` agree with.

    Where two mistakes agree neither is named. Of several conventions, the nearest is named
    only if all the others share its differences.
    """
    matches = matching(suite, suspects, outcomes)
    mistakes = [suspect for suspect in matches if suspect.convention is None]
    conventions = [suspect for suspect in matches if suspect.convention is not None]
    nearest = min(conventions, key=lambda suspect: len(suspect.convention or ()), default=None)
    followed = (nearest.convention or {}).items() if nearest else set()
    if not all(followed <= (other.convention or {}).items() for other in conventions):
        nearest = None
    return mistakes[0] if len(mistakes) == 1 else None, nearest


def fingerprint(outcomes: Sequence[Any]) -> str:
    """Return a digest that is equal for outputs that agree to about five digits."""

    def rounded(value: Any) -> Any:
        if isinstance(value, Fault):
            return value.kind, value.name
        if (array := as_numbers(value)) is not None:
            numbers = array.ravel()[:200].tolist()
            return array.size, [f"{x:.4e}" if not abs(x) < 1e-9 else "0" for x in numbers]
        return [rounded(item) for item in value[:200]] if isinstance(value, list | tuple) else value

    return hashlib.sha256(ascii([rounded(value) for value in outcomes]).encode()).hexdigest()[:16]
