"""Drawing a task's inputs from a seed, and computing what is expected of them.

The seed is the course's secret for hidden cases, and `PUBLIC` for those that students may see.
"""

import copy
import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import CourseError
from ..judging.calls import Inputs, Timer, call_all, separate, steady
from ..judging.expectations import Expectation, expectation
from ..judging.faults import Fault
from ..judging.shapes import as_numbers
from ..judging.suites import DrawnCase, HardSuite, KnownMistake, Suite, satisfies
from ..judging.values import Flattener
from .blame import authors_fault, place_of
from .options import Variant, bind, variants_of
from .task import Function, Part, Task

PUBLIC = "public"


def stable_number(*words: object) -> int:
    """Return a 128-bit number that depends on `words` alone, and reveals none of them."""
    return int.from_bytes(hashlib.sha256(repr(words).encode()).digest()[:16], "big")


def run(
    task: Task,
    function: Function,
    variant: Variant,
    inputs: Sequence[Inputs],
    seed: int = 0,
    timer: Timer = nullcontext,
) -> list[Any]:
    """Return the outcomes of one of the author's implementations, called as an answer is."""
    target = replace(task.target(variant), variable=False)
    return call_all(bind(function, task.own(variant)), target, separate(inputs), seed, timer)


def draw_suite(task: Task, variant: Variant, seed: str) -> Suite:
    """Return the correctness cases of `task`. The public ones begin with its example."""
    variant = task.own(variant)
    cases = []
    if task.variable:
        cases.append(drawn_case(task, variant, Part(task.solution), ()))
    elif seed == PUBLIC and task.example_case:
        with authors_fault(task.example_case.function):
            inputs = _as_inputs(bind(task.example_case.function, variant)())
        cases.append(drawn_case(task, variant, task.example_case, inputs))
    applicable = [case for case in task.cases if case.applies(variant)]
    if not applicable and not task.variable:
        raise CourseError(f"{place_of(task.solution)}: {task.name} has no cases. Add one.")
    for case in applicable:
        for draw in range(case.draws):
            inputs = draw_inputs(task, variant, case, seed, draw)
            cases.append(drawn_case(task, variant, case, inputs))
    return _suite(task, variant, cases, seed)


def draw_hard_suite(task: Task, variant: Variant, seed: str) -> HardSuite:
    """Return the inputs and truths of the accuracy check."""
    check = task.accuracy_check
    assert check is not None
    inputs, truths = [], []
    for draw in range(check.case.draws):
        with authors_fault(check.case.function):
            arguments, truth = _draw(task, variant, check.case, seed, draw)
            inputs.append(_as_inputs(arguments))
            truths.append(expectation(truth))
    return HardSuite(
        tuple(inputs), tuple(truths), check.digits, check.entrywise, check.case.sentence, check.hint
    )


def draw_timing_suite(task: Task, variant: Variant, seed: str, repetition: int) -> Suite:
    """Return the input of one repetition of the timing check, and what is expected of it."""
    check = task.timing_check
    assert check is not None
    inputs = draw_inputs(task, variant, check.case, seed, repetition)
    return _suite(
        task, variant, [drawn_case(task, variant, check.case, inputs, check.baseline)], seed
    )


def draw_inputs(task: Task, variant: Variant, case: Part, seed: str, draw: int) -> Inputs:
    """Return one draw of one case. Adding or changing other cases does not change it."""
    with authors_fault(case.function):
        return _as_inputs(_draw(task, variant, case, seed, draw))


def drawn_case(
    task: Task, variant: Variant, case: Part, inputs: Inputs, solution: Function | None = None
) -> DrawnCase:
    """Return `inputs` with the solution's output and what the judge accepts."""
    variant, solution = task.own(variant), solution or task.solution
    driver, measure = task.shipped(task.driver_part, variant), task.measure_part
    with authors_fault(case.function), steady(0):
        answer, own = bind(solution, variant), copy.deepcopy(inputs)
        output = Flattener().plain(driver(answer, *own) if driver else answer(*own))
        judged = bind(measure.function, variant)(output, *inputs) if measure else output
        if task.judge_function:
            expected = _judged_by(task, task.judge_function, variant, inputs)
        else:
            expected = expectation(judged, task.rtol, task.atol)
    if _only_nan(judged):
        raise CourseError(
            f"{place_of(case.function)}: on the case {case.name}, {task.name}'s solution gives NaN"
        )
    if not expected.accepts(judged):
        raise CourseError(
            f"{place_of(task.judge_function or solution)}: on the case {case.name}, the judge of "
            f"{task.name} rejects its own solution: {expected.objection(judged)}"
        )
    return DrawnCase(case.name, case.sentence, inputs, expected, output)


def known_mistakes(
    task: Task, variant: Variant, suite: Suite, timer: Timer = nullcontext
) -> list[KnownMistake]:
    """Return the mistakes, and the other variants' solutions, that `suite` can tell apart."""
    variant = task.own(variant)
    mistakes = [mistake for mistake in task.mistakes if mistake.applies(variant)]
    known = [known_mistake(task, variant, suite, mistake, timer=timer) for mistake in mistakes]
    for other in variants_of(task.options):
        if other != variant and (convention := _convention(task, variant, suite, other)):
            known.append(convention)
    return [s for s in known if any(output is not None for output in s.outputs)]


def known_mistake(
    task: Task,
    variant: Variant,
    suite: Suite,
    mistake: Part,
    outcomes: list[Any] | None = None,
    timer: Timer = nullcontext,
) -> KnownMistake:
    """Return the outputs by which a mistake is known. `outcomes` are its own, if it has run."""
    outputs: list[Expectation | Fault | None] = [None] * len(suite.cases)
    if mistake.like:
        with authors_fault(mistake.like):
            outputs[:] = [
                _judged_by(task, mistake.like, variant, inputs) for inputs in suite.inputs
            ]
        return KnownMistake(mistake.name, mistake.sentence, tuple(outputs), suite.measure)
    outcomes = outcomes or run(task, mistake.function, variant, suite.inputs, suite.seed, timer)
    for i in suite.failures(outcomes):
        outcome = outcomes[min(i, len(outcomes) - 1)]
        with authors_fault(mistake.function):
            is_fault = isinstance(outcome, Fault)
            outputs[i] = outcome if is_fault else expectation(outcome, task.rtol, task.atol)
    return KnownMistake(mistake.name, mistake.sentence, tuple(outputs))


def _convention(task: Task, variant: Variant, suite: Suite, other: Variant) -> KnownMistake | None:
    try:
        cases = [drawn_case(task, other, Part(task.solution), inputs) for inputs in suite.inputs]
    except CourseError:  # these inputs make no sense under that convention
        return None
    if all(
        satisfies(own.expected, suite.measure, case.output, case.inputs)
        for own, case in zip(suite.cases, cases, strict=True)
    ):
        return None
    differing = [option for option in task.options if other[option.name] != variant[option.name]]
    followed = {option.name: other[option.name] for option in differing}
    hint = (
        "This follows another convention than your handout's. You followed: "
        + " ".join(option.values[other[option.name]] for option in differing)
        + " Your handout says: "
        + " ".join(option.values[variant[option.name]] for option in differing)
    )
    name = "convention:" + ",".join(f"{option}={value}" for option, value in followed.items())
    outputs = tuple(case.expected for case in cases)
    return KnownMistake(
        name, " ".join(hint.split()), outputs, task.shipped(task.measure_part, other), followed
    )


def _suite(task: Task, variant: Variant, cases: Sequence[DrawnCase], seed: str) -> Suite:
    measure = task.measure_part
    return Suite(
        task.target(variant),
        task.parameters,
        tuple(cases),
        task.shipped(measure, variant),
        measure.sentence if measure else "",
        stable_number(seed, task.name, "the answer's own draws") % (1 << 63),
    )


def _draw(task: Task, variant: Variant, case: Part, seed: str, draw: int) -> Any:
    rng = np.random.default_rng(stable_number(seed, task.name, case.name, draw))
    with steady(int(rng.integers(1 << 62))):  # for a case that uses a global generator
        return bind(case.function, task.own(variant))(rng)


def _judged_by(task: Task, judge: Function, variant: Variant, inputs: Inputs) -> Expectation:
    return expectation(bind(judge, variant)(*copy.deepcopy(inputs)), task.rtol, task.atol)


def _as_inputs(drawn: Any) -> Inputs:
    return drawn if isinstance(drawn, tuple) else (drawn,)


def _only_nan(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_only_nan, value))
    array = as_numbers(value)
    return array is not None and array.size > 0 and bool(np.isnan(array).all())
