"""No mutant of the solution gets through the cases, unless it is right on other inputs too."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import CourseError
from ..judging.calls import Inputs
from ..judging.diagnosis import is_not_finite
from ..judging.faults import Interruption
from ..judging.suites import DrawnCase, Suite
from ..judging.wording import show
from ..tasks import Task, Variant
from ..tasks.blame import authors_fault
from ..tasks.drawing import drawn_case, run
from ..tasks.options import bind
from ..tasks.task import TaskPart
from ..timers import interrupt_after
from .mutants import Mutant, functions_run_by, mutants_of
from .report import Report, covering_variants, suite_of, under
from .variations import variations

_SEEDS = 3  # a mutant has got through if it passes on this many seeds
_OTHER_INPUTS = 80
_SLOWDOWN = 10  # a mutant this much slower than the solution's whole suite is taken to hang


def audit_mutants(task: Task, root: Path, report: Report) -> None:
    found: dict[Mutant, str] = {}
    tried: set[Mutant] = set()
    for variant in covering_variants(task):
        trial = _Trial(task, variant)
        functions = functions_run_by(trial.run_solution, root)
        for mutant in (mutant for function in functions for mutant in mutants_of(function)):
            tried.add(mutant)
            if mutant not in found and (witness := trial.witness_against(mutant)):
                file = Path(mutant.code.co_filename).relative_to(root).as_posix()
                found[mutant] = (
                    f"{file}:{mutant.line}: with `{mutant.after}` for `{mutant.before}`, the "
                    f"solution passes every case{under(task, variant)}, yet it is wrong {witness}"
                )
    report.problems += found.values()
    report.proved.append(f"{len(tried) - len(found)} of {len(tried)} mutants caught or harmless")


class _Trial:
    """One variant's cases, and the other inputs on which a surviving mutant is tried."""

    def __init__(self, task: Task, variant: Variant) -> None:
        self._task, self._variant = task, variant
        self._suite = suite_of(task, variant, "audit 0")
        start = time.process_time()
        self.run_solution()
        self._seconds = max(0.05, _SLOWDOWN * (time.process_time() - start))

    def run_solution(self) -> None:
        run(self._task, self._task.solution, self._variant, self._suite.inputs)

    def witness_against(self, mutant: Mutant) -> str | None:
        """Return advice with an input that exposes `mutant`, if it gets through the cases."""
        if self._first_failed(mutant, self._suite, self._suite.cases):
            return None
        # Most survivors are harmless, and then the other seeds need not be drawn.
        case = self._first_failed(mutant, self._suite, self._legal_variations)
        more = (suite_of(self._task, self._variant, f"audit {i}") for i in range(1, _SEEDS))
        if case is None or any(self._first_failed(mutant, s, s.cases) for s in more):
            return None
        pairs = zip(self._task.parameters, case.inputs, strict=False)
        inputs = "".join(f"\n{name} = {' '.join(show(value).split())}" for name, value in pairs)
        return (
            f"on {case.about}. Add a case like that, or if such inputs are not legal, say so "
            f"with `domain`.{inputs}"
        )

    def _first_failed(
        self, mutant: Mutant, suite: Suite, cases: Sequence[DrawnCase]
    ) -> DrawnCase | None:
        # Most mutants fail early, so the cases go in batches that start small.
        for batch in (cases[:1], cases[1:4], cases[4:8], cases[8:]):
            seconds = self._seconds * max(1, len(batch) / len(suite.cases))
            with mutant.in_place():
                outcomes = run(
                    self._task,
                    self._task.solution,
                    self._variant,
                    [case.inputs for case in batch],
                    suite.seed,
                    lambda _, seconds=seconds: interrupt_after(seconds),  # type: ignore[misc]
                )
            for case, outcome in zip(batch, outcomes, strict=False):
                if not suite.accepts(case, outcome):
                    return case
        return None

    @cached_property
    def _legal_variations(self) -> list[DrawnCase]:
        by_kind: dict[str, list[tuple[str, Inputs]]] = {}
        for case in (case for case in self._suite.cases if not case.is_test):
            for how, inputs in variations(case.inputs, self._task.parameters):
                about = f"the case {case.name} with {how}"
                by_kind.setdefault(how.partition(" of length")[0], []).append((about, inputs))
        rng, share = random.Random(0), -(-_OTHER_INPUTS // max(1, len(by_kind)))
        picked = [
            each for kind in by_kind.values() for each in rng.sample(kind, min(share, len(kind)))
        ]
        cases = (self._legal(about, inputs) for about, inputs in picked)
        return [case for case in cases if case]

    def _legal(self, about: str, inputs: Inputs) -> DrawnCase | None:
        """Return a case, if the inputs are in the domain and all valid methods agree on them."""
        task, variant, suite = self._task, self._variant, self._suite
        try:
            with (
                authors_fault(task.solution),
                interrupt_after(self._seconds),
                np.errstate(all="ignore"),
            ):
                if task.domain_function and not bind(task.domain_function, variant)(*inputs):
                    return None
                case = drawn_case(task, variant, TaskPart(task.solution), inputs)
        except (CourseError, Interruption):
            return None
        valid = [part.function for part in task.alternatives if part.applies(variant)]
        for function in (task.solution, *valid):
            [outcome] = run(task, function, variant, [inputs], suite.seed, interrupt_after)
            if is_not_finite(outcome) or not suite.accepts(case, outcome):
                return None
        return replace(case, about=about, expected=case.lenient or case.expected)
