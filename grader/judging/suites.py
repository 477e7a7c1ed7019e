"""A task's drawn inputs and accepted answers: all that judging needs, with no course behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .calls import Inputs, Shipped, Target
from .expectations import Expectation
from .faults import Fault


@dataclass(frozen=True, eq=False)
class DrawnCase:
    """One draw of the case called `name`. `output` is what the solution gives on it."""

    name: str
    about: str
    inputs: Inputs
    expected: Expectation
    output: Any


@dataclass(frozen=True, eq=False)
class Suite:
    """The correctness cases of one task, for one variant and one seed."""

    target: Target
    parameters: tuple[str, ...]
    cases: tuple[DrawnCase, ...]
    measure: Shipped | None = None
    measure_about: str = ""
    seed: int = 0  # for the random numbers that an answer draws

    @property
    def inputs(self) -> list[Inputs]:
        return [case.inputs for case in self.cases]

    def failures(self, outcomes: Sequence[Any]) -> list[int]:
        """Return the indices of the cases that `outcomes` fail, or never reached."""
        cases = enumerate(self.cases)
        return [i for i, c in cases if i >= len(outcomes) or not self.accepts(c, outcomes[i])]

    def accepts(self, case: DrawnCase, outcome: Any) -> bool:
        return satisfies(case.expected, self.measure, outcome, case.inputs)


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


def measured(measure: Shipped | None, outcome: Any, inputs: Inputs) -> Any:
    """Return what is judged of an outcome: itself, its measure, or a `Fault`."""
    if measure is None or isinstance(outcome, Fault):
        return outcome
    try:
        with np.errstate(all="ignore"):
            return measure(outcome, *inputs)
    except Exception as error:
        # The measure is known to work on the solution's output, so this value is at fault.
        return Fault("opaque", type(error).__name__, str(error))


def satisfies(expected: Expectation, measure: Shipped | None, outcome: Any, inputs: Inputs) -> bool:
    """Return whether `outcome` is a value that `expected` accepts."""
    value = measured(measure, outcome, inputs)
    return not isinstance(value, Fault) and expected.accepts(value)
