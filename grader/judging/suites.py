"""A task's drawn inputs and accepted answers: all that judging needs, with no course behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .calls import CarriedTest, Inputs, Shipped, Target
from .expectations import Expectation, Raises
from .faults import Fault
from .values import without_labels


@dataclass(frozen=True, eq=False)
class DrawnCase:
    """One draw of the case called `name`. `output` is what the solution gives on it.

    `lenient` is set where a small value is expected. It accepts what would be right if that value
    stood for 0. `is_steady` says that the value was seen not to be rounding error.
    """

    name: str
    about: str
    inputs: Inputs
    expected: Expectation
    output: Any
    lenient: Expectation | None = None
    is_steady: bool = False

    @property
    def is_test(self) -> bool:
        """Whether it stands for one of the author's tests, and so has no inputs to show or vary."""
        return CarriedTest.among(self.inputs) is not None


@dataclass(frozen=True)
class PartMarks:
    """The fraction of the points for correctness that a run earns, and what to say of it."""

    fraction: float
    sentence: str = ""


@dataclass(frozen=True, eq=False)
class Suite:
    """The correctness cases of one task, for one variant and one seed.

    `case_shares` holds the fraction of the points for each case that has its own. The other cases
    earn the rest together. `part_shares` divides the points among the parts of the result.
    """

    target: Target
    parameters: tuple[str, ...]
    cases: tuple[DrawnCase, ...]
    measure: Shipped | None = None
    measure_about: str = ""
    seed: int = 0  # for the random numbers that an answer draws
    case_shares: dict[str, float] = field(default_factory=dict)
    part_shares: dict[str, float] = field(default_factory=dict)
    has_example: bool = False  # as its first case

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]

    def failures(self, outcomes: Sequence[Any]) -> list[int]:
        """Return the indices of the cases that `outcomes` fail, or never reached."""
        cases = enumerate(self.cases)
        return [i for i, c in cases if i >= len(outcomes) or not self.accepts(c, outcomes[i])]

    def accepts(self, case: DrawnCase, outcome: Any) -> bool:
        return satisfies(case.expected, self.measure, outcome, case.inputs)

    @property
    def unsure_cases(self) -> list[DrawnCase]:
        """The cases whose small values may stand for 0.

        Even a steady value may be what an iteration left of 0, unless most cases give such values.
        """
        is_small_by_nature = 2 * sum(case.is_steady for case in self.cases) >= len(self.cases)
        return [] if is_small_by_nature else [case for case in self.cases if case.lenient]

    def doubt(self, outcomes: Sequence[Any]) -> str | None:
        """Return what the author must settle, if it decides what `outcomes` earn."""
        if not (unsure := self.unsure_cases):
            return None
        cases = tuple(replace(case, expected=case.lenient or case.expected) for case in self.cases)
        if replace(self, cases=cases).credit(outcomes).fraction == self.credit(outcomes).fraction:
            return None
        return about_unsure(self.target, unsure[0])

    def credit(self, outcomes: Sequence[Any]) -> PartMarks:
        """Return what `outcomes` earn. A part earns only where it is right on every draw."""
        parts = self.part_shares or {"": 1.0}
        groups = {**self.case_shares, "": 1 - sum(self.case_shares.values())}
        lost = set()
        for i in self.failures(outcomes):
            case = self.cases[i]
            right = self._right_parts(case, outcomes[i]) if i < len(outcomes) else set()
            lost |= {(case.name if case.name in groups else "", p) for p in parts.keys() - right}
        kept = [(g, p) for g in groups for p in parts if (g, p) not in lost]
        fraction = round(sum(groups[group] * parts[part] for group, part in kept), 12)
        if not lost or not fraction:
            return PartMarks(fraction)
        about = {case.name: case.about.rstrip(".") for case in self.cases} | {"": "the other cases"}
        wrong_parts = [part for part in parts if part and any(p == part for _, p in lost)]
        wrong_cases = [about[group] for group in groups if any(g == group for g, _ in lost)]
        where = f" for {', '.join(wrong_parts)}" * bool(wrong_parts)
        where += f" on {'; '.join(wrong_cases)}" * bool(self.case_shares)
        return PartMarks(fraction, f"Points are lost only{where}.")

    def _right_parts(self, case: DrawnCase, outcome: Any) -> set[str]:
        value = measured(self.measure, outcome, case.inputs)
        right = [] if isinstance(value, Fault) else case.expected.right_parts(value)
        return {name for name, is_right in zip(self.part_shares, right, strict=False) if is_right}


@dataclass(frozen=True, eq=False)
class KnownMistake:
    """A known way to be wrong, and what it gives on each case of a suite.

    An output is None where the mistake happens to be right. `convention` is set where the mistake
    is another variant's solution.
    """

    name: str
    hint: str
    outputs: tuple[Expectation | Fault | None, ...]
    measure: Shipped | None = None
    convention: dict[str, str] | None = None


@dataclass(frozen=True, eq=False)
class HardSuite:
    """The accuracy check of one task: hard inputs, and the truth for each."""

    inputs: tuple[Inputs, ...]
    truths: tuple[Expectation, ...]
    digits: float
    entrywise: bool
    about: str
    hint: str


def about_unsure(target: Target, case: DrawnCase) -> str:
    """Return the sentences that ask an author what the small value of a case stands for."""
    where = "" if target.variable else f" on the case {case.name}"
    return (
        f"{target.name} has a value below 1e-6{where}, which may be real or may stand for 0. Give "
        "the task `atol=0` if its digits count, or `atol=1e-9` if they do not."
    )


def measured(measure: Shipped | None, outcome: Any, inputs: Inputs) -> Any:
    """Return what is judged of an outcome: itself, its measure, or a `Fault`."""
    if measure is None or isinstance(outcome, Fault) or CarriedTest.among(inputs):
        return outcome
    try:
        with np.errstate(all="ignore"):
            return measure(without_labels(outcome), *inputs)
    except Exception as error:
        # The measure is known to work on the solution's output, so this value is at fault.
        return Fault("opaque", type(error).__name__, str(error))


def satisfies(expected: Expectation, measure: Shipped | None, outcome: Any, inputs: Inputs) -> bool:
    """Return whether `expected` accepts `outcome`, which is a value or a `Fault`."""
    if isinstance(expected, Raises):
        return expected.accepts(outcome)
    value = measured(measure, outcome, inputs)
    return not isinstance(value, Fault) and expected.accepts(value)
