"""Recognising a wrong answer by its outputs."""

import functools
import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from .expectations import Anything
from .faults import Fault
from .shapes import as_numbers
from .suites import KnownMistake, Suite, measured, satisfies


def matching(
    suite: Suite,
    mistakes: Iterable[KnownMistake],
    outcomes: Sequence[Any],
    left_out: Collection[int] = (),
) -> list[KnownMistake]:
    """Return the mistakes that agree with `outcomes` on every case but those `left_out`."""
    failures = set(suite.failures(outcomes)).difference(left_out)
    if not failures or len(outcomes) != len(suite.cases):
        return []

    @functools.cache
    def value(i: int) -> Any:
        return measured(suite.measure, outcomes[i], suite.cases[i].inputs)

    def agrees(mistake: KnownMistake, i: int) -> bool:
        known, outcome = mistake.outputs[i], outcomes[i]
        if known is None:
            return i not in failures
        if isinstance(known, Anything):  # such as a singular system, which may also raise
            return True
        if isinstance(known, Fault):
            # Many mistakes raise the same type, so the words, with their shapes, must agree too.
            same = isinstance(outcome, Fault) and outcome.name == known.name
            return same and sorted(outcome.text.split()) == sorted(known.text.split())
        if mistake.measure is suite.measure:
            return not isinstance(value(i), Fault) and known.accepts(value(i))
        return satisfies(known, mistake.measure, outcome, suite.cases[i].inputs)

    # Any divergence ends in NaN, so that alone points only to a mistake whose hint is about it.
    if all(_holds(outcomes[i], np.isnan) for i in failures):
        mistakes = [mistake for mistake in mistakes if "NaN" in mistake.hint]
    if left_out:  # beside a crash, it takes a wrong value that the mistake foretells
        mistakes = [
            mistake
            for mistake in mistakes
            if not all(isinstance(mistake.outputs[i], Anything) for i in failures)
        ]
    compared = [i for i in range(len(outcomes)) if i not in left_out]
    return [mistake for mistake in mistakes if all(agrees(mistake, i) for i in compared)]


def diagnose(
    suite: Suite, known: Iterable[KnownMistake], outcomes: Sequence[Any]
) -> tuple[KnownMistake | None, KnownMistake | None]:
    """Return the mistake, and the other convention, that `outcomes` agree with.

    If none agrees on every case, the example is left out, as its round numbers are often a special
    case. Then so are a few cases on which the answer raises an error.
    Where two mistakes agree neither is named. Of several conventions, the nearest is named
    only if all the others share its differences.
    """
    known = list(known)
    matches = matching(suite, known, outcomes)
    aside = {0} if suite.has_example else set()
    if not matches and aside:
        matches = matching(suite, known, outcomes, left_out=aside)
    crashes = {i for i, outcome in enumerate(outcomes) if isinstance(outcome, Fault)} - aside
    if not matches and 0 < 3 * len(crashes) <= len(outcomes) - len(aside):
        matches = matching(suite, known, outcomes, left_out=crashes | aside)
    mistakes = [match for match in matches if match.convention is None]
    conventions = [match for match in matches if match.convention is not None]
    nearest = min(conventions, key=lambda match: len(match.convention or ()), default=None)
    followed = (nearest.convention or {}).items() if nearest else set()
    if not all(followed <= (other.convention or {}).items() for other in conventions):
        nearest = None
    return mistakes[0] if len(mistakes) == 1 else None, nearest


def typical_failure(suite: Suite, outcomes: Sequence[Any]) -> int:
    """Return the first of the cases that fail in the commonest way.

    Authors put their ordinary cases first, and the handout's example is first of all.
    """
    ways: dict[Any, list[int]] = {}
    for i in (i for i in suite.failures(outcomes) if i < len(outcomes)):
        outcome, expects_none = outcomes[i], suite.cases[i].output is None
        way = (outcome.kind, outcome.name) if isinstance(outcome, Fault) else expects_none
        ways.setdefault(way, []).append(i)
    return max(ways.values(), key=len, default=[len(outcomes) - 1])[0]


def is_not_finite(value: Any) -> bool:
    """Return whether any of the numbers in `value` is NaN or infinite."""
    return _holds(value, lambda numbers: ~np.isfinite(numbers))


def _holds(value: Any, test: Callable[[np.ndarray], np.ndarray]) -> bool:
    if isinstance(value, tuple):
        return any(_holds(part, test) for part in value)
    numbers = as_numbers(value)
    return numbers is not None and bool(test(numbers).any())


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
