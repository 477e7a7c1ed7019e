"""Drawing a task's inputs from a seed, and computing what is expected of them.

The seed is the course's secret for hidden cases, and `PUBLIC` for those that students may see.
"""

import copy
import hashlib
import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CourseError
from ..judging.calls import Inputs, Timer, call_all, separate, steady
from ..judging.expectations import (
    ATOL,
    RTOL,
    RTOL_OF,
    AnyOf,
    Anything,
    Expectation,
    Raises,
    Strictness,
    expectation,
)
from ..judging.faults import Fault, NotPlain, fault_from
from ..judging.shapes import as_numbers, as_parts
from ..judging.suites import DrawnCase, HardSuite, KnownMistake, Suite, satisfies
from ..judging.values import Flattener, without_labels
from ..loading.testing.answer_tests import AnswerTest
from .blame import authors_fault, place_of
from .files import working_in
from .options import Variant, bind, variants_of
from .ordering import RowOrder
from .rounding import as_real_values, with_default_atol
from .task import Function, Task, TaskPart

PUBLIC = "public"

Rank = Callable[[Any], Any]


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
    with _beside_its_data(task):
        return call_all(bind(function, task.own(variant)), target, separate(inputs), seed, timer)


def draw_suite(task: Task, variant: Variant, seed: str) -> Suite:
    """Return the correctness cases of `task`. The public ones begin with its example."""
    variant = task.own(variant)
    cases = []
    if task.variable:
        cases.append(drawn_case(task, variant, TaskPart(task.solution), ()))
    elif seed == PUBLIC and task.example_case:
        with authors_fault(task.example_case.function):
            inputs = _as_inputs(bind(task.example_case.function, variant)())
        cases.append(drawn_case(task, variant, task.example_case, inputs))
    has_example = bool(cases) and not task.variable
    applicable = [case for case in task.cases if case.applies(variant)]
    tests = [test for test in task.tests if test.applies(variant)]
    if not applicable and not task.variable and not any(test.public for test in tests):
        advice = ", or make one of its tests `public=True`" if tests else ""
        raise CourseError(f"{place_of(task.solution)}: {task.name} has no cases. Add one{advice}.")
    for case in applicable:
        for draw in range(case.draws):
            inputs = draw_inputs(task, variant, case, seed, draw)
            cases.append(drawn_case(task, variant, case, inputs))
    for test in tests:
        if test.public or seed != PUBLIC:
            cases.append(_test_case(task, variant, test))
    with authors_fault(task.solution):
        case_shares = task.case_shares(variant)
    part_shares = {name: points / task.points for name, points in task.parts.items()}
    suite = _suite(task, variant, cases, seed)
    return replace(suite, case_shares=case_shares, part_shares=part_shares, has_example=has_example)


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
    case = drawn_case(task, variant, check.case, inputs, check.baseline)
    if case.lenient and not case.is_steady:  # a doubt must not cost the marks for speed
        case = replace(case, expected=case.lenient)
    return _suite(task, variant, [case], seed)


def draw_inputs(task: Task, variant: Variant, case: TaskPart, seed: str, draw: int) -> Inputs:
    """Return one draw of one case. Adding or changing other cases does not change it."""
    with authors_fault(case.function):
        return _as_inputs(_draw(task, variant, case, seed, draw))


def drawn_case(
    task: Task, variant: Variant, case: TaskPart, inputs: Inputs, solution: Function | None = None
) -> DrawnCase:
    """Return `inputs` with the solution's output and what the judge accepts."""
    variant, solution = task.own(variant), solution or task.solution
    driver, measure = task.shipped(task.driver_part, variant), task.measure_part
    judge = task.judge_function

    def solve(inputs: Inputs = inputs) -> Any:
        answer, own = bind(solution, variant), copy.deepcopy(inputs)
        with steady(0):
            return _plain(driver(answer, *own) if driver else answer(*own), task)

    def measured(output: Any, inputs: Inputs) -> Any:
        if not measure:
            return output
        return bind(measure.function, variant)(without_labels(output), *inputs)

    def expected_of(inputs: Inputs, judged: Any, ranking: Rank | None = None) -> Expectation:
        wanted = _judges_value(judge, variant, inputs) if judge else judged
        return expectation(_in_parts(task, wanted), _strictness(task, inputs, ranking))

    def expected_again(others: Inputs) -> Expectation:
        return expected_of(others, None if judge else measured(solve(others), others))

    if case.raises:
        return _raising_case(task, case, Raises(case.raises), inputs, solve)
    with authors_fault(case.function), steady(0):
        if measure and task.exact_shape:
            raise ValueError(f"{task.name} has a measure, which must check the shape itself")
        output = solve()
        judged = measured(output, inputs)
        expected = expected_of(inputs, judged, RowOrder(solve, task.ordered).ranking)
        lenient, is_steady = None, False
        if (atol := task.atol) is None:
            expected, lenient, is_steady = with_default_atol(expected, expected_again, inputs)
        else:  # a judge's `Close` may still have none
            expected = expected.with_atol(lambda _: min(atol, ATOL))
    if is_only_nan(judged) and not judge:
        raise CourseError(
            f"{place_of(case.function)}: on the case {case.name}, {task.name}'s solution gives "
            "NaN. If that is the answer that you ask for, add a judge that returns it."
        )
    if not expected.accepts(judged):
        raise CourseError(
            f"{place_of(judge or solution)}: on the case {case.name}, the judge of "
            f"{task.name} rejects its own solution: {expected.objection(judged)}"
        )
    return DrawnCase(case.name, case.sentence, inputs, expected, output, lenient, is_steady)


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
    mistake: TaskPart,
    outcomes: list[Any] | None = None,
    timer: Timer = nullcontext,
) -> KnownMistake:
    """Return the outputs by which a mistake is known. `outcomes` are its own, if it has run."""
    outputs: list[Expectation | Fault | None] = [None] * len(suite.cases)
    if like := mistake.like:
        with authors_fault(like):
            for i, case in enumerate(suite.cases):
                value = Anything() if case.is_test else _judges_value(like, variant, case.inputs)
                outputs[i] = _near(task, value, case)
        return KnownMistake(mistake.name, mistake.sentence, tuple(outputs), suite.measure)
    outcomes = outcomes or run(task, mistake.function, variant, suite.inputs, suite.seed, timer)
    for i in suite.failures(outcomes):
        outcome = outcomes[min(i, len(outcomes) - 1)]
        with authors_fault(mistake.function):
            is_fault = isinstance(outcome, Fault)
            outputs[i] = outcome if is_fault else _like(task, outcome, suite.cases[i])
    return KnownMistake(mistake.name, mistake.sentence, tuple(outputs))


def _test_case(task: Task, variant: Variant, test: TaskPart) -> DrawnCase:
    """Return the case that runs one of the author's tests, which the solution must pass."""
    shipped = task.shipped(test, variant)
    assert shipped is not None
    inputs = (AnswerTest(shipped.name, shipped.source, shipped.options, task.variable),)
    [outcome] = run(task, task.solution, variant, [inputs])
    if isinstance(outcome, Fault):
        raise CourseError(
            f"{place_of(test.function)}: {task.name}'s solution fails the test {test.name}: "
            f"{outcome.name or outcome.kind} {outcome.text}".rstrip()
        )
    return DrawnCase(test.name, test.sentence, inputs, expectation(True), True)


def _beside_its_data(task: Task) -> AbstractContextManager[None]:
    """Work where a test finds the assignment's data, as it does beside a student's answer."""
    if not task.tests:
        return nullcontext()
    return working_in(Path(inspect.getfile(task.tests[0].function)).parent)


def _convention(task: Task, variant: Variant, suite: Suite, other: Variant) -> KnownMistake | None:
    try:
        parts = {case.name: case for case in task.cases}
        cases = [
            replace(case, expected=Anything())
            if case.is_test
            else drawn_case(task, other, parts.get(case.name, TaskPart(task.solution)), case.inputs)
            for case in suite.cases
        ]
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


def _draw(task: Task, variant: Variant, case: TaskPart, seed: str, draw: int) -> Any:
    rng = np.random.default_rng(stable_number(seed, task.name, case.name, draw))
    with steady(int(rng.integers(1 << 62))):  # for a case that uses a global generator
        return bind(case.function, task.own(variant))(rng)


def _judges_value(judge: Function, variant: Variant, inputs: Inputs) -> Any:
    return bind(judge, variant)(*copy.deepcopy(inputs))


def _strictness(task: Task, inputs: Inputs, ranking: Rank | None = None) -> Strictness:
    # What is worked out in float32 is no better for being returned as a Python float.
    dtypes = (str(getattr(value, "dtype", "")).removeprefix("torch.") for value in inputs)
    rtol = max((RTOL_OF.get(dtype, RTOL) for dtype in dtypes), default=RTOL)
    return Strictness(task.rtol, task.atol, task.exact_shape, ranking, rtol)


def _near(task: Task, value: Any, case: DrawnCase, ranking: Rank | None = None) -> Expectation:
    """Return what accepts a mistake's value, as strictly as the case accepts the right one."""
    near = expectation(value, _strictness(task, case.inputs, ranking))
    return as_real_values(near) if case.lenient else near


def _like(task: Task, outcome: Any, case: DrawnCase) -> Expectation:
    """Return what accepts the outcomes that are wrong in the way that `outcome` is."""
    like = _near(task, outcome, case)
    if isinstance(case.output, Raises) or not like.accepts(case.output):
        return like
    # Only the order of its rows is wrong.
    return _near(task, outcome, case, RowOrder(lambda: None, ordered=True).ranking)


def _plain(output: Any, task: Task) -> Any:
    try:
        return Flattener().plain(output)
    except NotPlain as error:
        what = f"a {error.name}, which cannot be judged" if error.name else "too large a value"
        raise TypeError(f"{task.name}'s solution returns {what}. Reduce it in a driver") from error


def _raising_case(
    task: Task, case: TaskPart, expected: Raises, inputs: Inputs, solve: Callable[[], Any]
) -> DrawnCase:
    try:
        solve()
        instead = "returns a value"
    except Exception as error:
        if expected.accepts(fault_from(error)):
            return DrawnCase(case.name, case.sentence, inputs, expected, expected)
        instead = f"raises {type(error).__name__}"
    raise CourseError(
        f"{place_of(case.function)}: the case {case.name} must raise {expected.name}, but "
        f"{task.name}'s solution {instead}"
    )


def _in_parts(task: Task, value: Any) -> Any:
    """Return `value` as the tuple or the dict of the parts that have points, if any have."""
    if not task.parts:
        return value
    if isinstance(value, AnyOf):
        return AnyOf([_in_parts(task, choice) for choice in value.choices])
    if isinstance(value, dict) and value.keys() == task.parts.keys():
        return {name: value[name] for name in task.parts}
    if (parts := as_parts(value, len(task.parts))) is None:
        raise ValueError(
            f"{task.name} has points for {', '.join(task.parts)}, so its result must be a tuple of "
            f"{len(task.parts)} values, or a dict with those keys"
        )
    return tuple(parts)


def _as_inputs(drawn: Any) -> Inputs:
    return drawn if isinstance(drawn, tuple) else (drawn,)


def is_only_nan(value: Any) -> bool:
    """Return whether an output, or one of its parts, is NaN throughout, and so tests nothing."""
    if isinstance(value, tuple):
        return any(map(is_only_nan, value))
    array = as_numbers(value)
    return array is not None and array.size > 0 and bool(np.isnan(array).all())
