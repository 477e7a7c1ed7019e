"""Working out one function's cases, driver and tolerance, and trying them on the solution."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ... import limits
from ...errors import CourseError
from ...judging.calls import Inputs
from ...judging.expectations import ATOL, RTOL
from ...tasks import Task
from ...tasks.drawing import PUBLIC, draw_inputs
from ...tasks.task import Part
from .arrays import literal
from .calls import Example, caller, driver_source
from .kinds import TOLERANCE, Unusable, namespace, pandas_kind
from .likeness import Likeness, Style
from .trials import Trial, numbers_in, traits_of

# From the most telling to the safest. A case takes the first that the solution is happy with.
_STYLES = (
    Style(8, 0.3),
    Style(8, 0.1),
    Style(8, 0.05, inward=True),
    Style(40, 0.1, shrinks_counts=False),
    Style(None, 0.1, shrinks_counts=False),
    Style(None, 0.02, shrinks_counts=False),
)
_EXAMPLES = 4  # that become cases, for one task
_DRAWS, _DRAWS_OF_YES_OR_NO = 4, 12
_TRIAL_SECONDS = 1.5  # for one case, after which the remaining seeds are left to the audit
_SHOWN_CHARACTERS = 600  # of a worked example's inputs
_OWN_TOLERANCE = re.compile(
    r"(?i)(?:[<>]=?|(?:tol|eps)\w*(?:: float)? ?=) ?(\d[\d.]*e-\d+|0\.000\d+)"
)
_FIXED_COLUMNS = re.compile(
    r"(?i):, [1-9]\]|\b([234]|two|three|four)[- ]?(d\b|dim|feature|column)|, ?[234]\)|plane"
)
_ITERATIVE = re.compile(r"\b(minimize\w*|curve_fit|least_squares|fsolve|solve_ivp|odeint)\(")
ITERATIVE_RTOL = 1e-3  # what scipy's solvers promise by default


@dataclass
class Plan:
    """The parts of one task, as source. `lacks` names the part that its author must write."""

    name: str
    parameters: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    draws: int = _DRAWS
    driver: str | None = None
    judge: str | None = None
    example: str | None = None
    domain: list[str] = field(default_factory=list)
    settings: dict[str, tuple[float, str]] = field(default_factory=dict)  # each with its reason
    lacks: str | None = None  # "case" or "judge"
    because: str = ""


def is_iterative(code: str) -> bool:
    """Return whether `code` calls a solver of scipy's that stops when it is close enough."""
    return bool(_ITERATIVE.search(code))


class Planner:
    """Plans one task. `code` is all that its solution runs, and `words` what is said of it."""

    def __init__(self, name: str, solution: Any, code: str, words: str, secret: str) -> None:
        self._solution, self._code, self._words = solution, code, words
        self._seeds = [secret, PUBLIC, *(f"audit {i}" for i in range(20))]
        self._task, self._plan = Task(solution, name=name), Plan(name)
        self._hidden: list[tuple[Inputs, Any]] = []  # what the secret draws, and the outputs
        self._bodies: set[str] = set()
        self._conditions: list[list[str]] = []  # of each case
        self._examples = 0  # that have become cases

    def plan(self, examples: list[Example]) -> Plan:
        """Return the task's parts, or raise `Unusable` if no example gives a case."""
        plan, first = self._plan, examples[0]
        plan.parameters = list(first.inputs)
        by_label = self._gives_labelled_values(first)
        plan.driver = driver_source(plan.name, first, by_label)
        self._trial = Trial(caller(plan.name, first, self._solution, by_label), RTOL, ATOL)
        self._allow_for_tolerance(examples)
        reasons = []
        for example in examples:
            try:
                if self._examples < _EXAMPLES:
                    self._add_cases(example)
            except Unusable as reason:
                reasons.append(reason)
        if not plan.cases:
            raise reasons[0]
        plan.domain = [c for c in self._conditions[0] if all(c in cs for cs in self._conditions)]
        plan.domain = [c for c in plan.domain if not _is_implied(c, plan.domain)]
        self._review()
        return plan

    def _gives_labelled_values(self, example: Example) -> bool:
        """Return whether the output is a Series whose labels matter, and not their order."""
        if example.calls[0][0] or re.search(r"sort_|nlargest|nsmallest", self._code):
            return False
        outputs: list[Any] = []
        call = caller(self._plan.name, example, self._solution)
        with suppress(Unusable):
            spy = Trial(lambda *inputs: outputs.append(call(*inputs)), RTOL, ATOL)
            spy.output(tuple(example.inputs.values()))
        is_series = bool(outputs) and pandas_kind(outputs[0]) == "Series"
        return is_series and all(isinstance(label, str) for label in outputs[0].index)

    def _allow_for_tolerance(self, examples: list[Example]) -> None:
        loops = re.search(rf"\bwhile\b|\bfor\b(?s:.*)\bif\b|\n .*\b{self._plan.name}\(", self._code)
        given = [v for e in examples for k, v in e.inputs.items() if TOLERANCE.fullmatch(k)]
        given = [value for value in given if isinstance(value, float)]
        own = [value for value in map(float, _OWN_TOLERANCE.findall(self._code)) if value <= 1e-3]
        self._tolerance = max(given or own, default=0.0) if loops else 0.0
        if 4 * self._tolerance > ATOL:
            self._set("atol", 4 * self._tolerance, "right answers stop anywhere within tolerance")
        if is_iterative(self._code):
            self._set("rtol", ITERATIVE_RTOL, "the solver stops when it is about this close")

    def _set(self, setting: str, value: float, reason: str) -> None:
        self._plan.settings[setting] = float(f"{value:.2g}"), reason
        setattr(self._trial, setting, value)

    def _add_cases(self, example: Example) -> None:
        searches = bool(self._tolerance) or "rtol" in self._plan.settings
        traits = traits_of(example.inputs, self._trial, self._code, self._words, searches)
        reasons = []
        for style in _STYLES:
            try:
                self._examples += self._add(
                    Likeness(example.inputs, traits, style), "random inputs"
                )
            except Unusable as reason:
                reasons.append(reason)
                continue
            for other, about in self._other_styles(style):
                with suppress(Unusable):
                    self._add(Likeness(example.inputs, traits, other), about)
            return
        raise reasons[0]

    def _other_styles(self, style: Style) -> Iterator[tuple[Style, str]]:
        """Yield the kinds of input that the solution's code shows it to be ready for."""
        if self._examples > 1:
            return
        yield replace(style, shrinks_counts=False), "larger counts"
        if "X" in self._plan.parameters and not _FIXED_COLUMNS.search(self._code + self._words):
            yield replace(style, wider=True), "more columns"
        if re.search(r"// 2|median|quantile|percentile", self._code):
            yield replace(style, parity=1), "an odd length"
            yield replace(style, parity=0), "an even length"
        x = rf"\b(?:{'|'.join(self._plan.parameters)})\b"
        signs = rf"(abs|sign)\({x}\)|max(imum)?\((0(\.0)?, {x}|{x}, 0(\.0)?)\)|{x} < 0\b"
        if re.search(signs, self._code) and not self._tolerance:
            yield replace(style, signed=True), "values of either sign"

    def _add(self, likeness: Likeness, about: str) -> bool:
        """Try a case on every seed of the audit, and keep it. Return whether it is a new one."""
        plan = self._plan
        returned = ", ".join(plan.parameters) if len(plan.parameters) > 1 else None
        returned = returned or f"({''.join(plan.parameters)}{',' * len(plan.parameters)})"
        body = "\n    ".join([*likeness.lines, f"return {returned}"])
        if body in self._bodies:
            return False
        name = f"{plan.name}_case_{len(plan.cases) + 1}"
        source = f'def {name}(rng):\n    """{about}"""\n    {body}'
        names = namespace()
        exec(source, names)
        case, hidden, start = Part(names[name]), [], time.process_time()
        for i, seed in enumerate(self._seeds):
            if i >= 2 and time.process_time() - start > _TRIAL_SECONDS:
                break
            for draw in range(plan.draws):
                try:
                    inputs = draw_inputs(self._task, {}, case, seed, draw)
                except CourseError as error:
                    raise Unusable("inputs like its example's cannot be drawn") from error
                if not self._holds(likeness.conditions, inputs):
                    raise Unusable("inputs like its example's lose their structure")
                output = self._trial.settled(inputs)
                if isinstance(output, bool) and plan.draws != _DRAWS_OF_YES_OR_NO:
                    plan.draws = _DRAWS_OF_YES_OR_NO
                    return self._add(likeness, about)
                hidden += [(inputs, output)] * (i == 0)
        self._bodies.add(body)
        self._conditions.append(likeness.conditions)
        self._hidden += hidden
        plan.cases.append(source)
        plan.example = plan.example or self._example(case, likeness.conditions)
        return True

    def _holds(self, conditions: list[str], inputs: Inputs) -> bool:
        names = namespace() | dict(zip(self._plan.parameters, inputs, strict=True))
        with np.errstate(all="ignore"):
            return all(eval(condition, names) for condition in conditions)

    def _example(self, case: Part, conditions: list[str]) -> str | None:
        """Return short inputs for the handout. They are new, so no test's output is given away."""
        for draw in range(8):  # rounding may spoil a structure, such as a sum of one
            inputs = _rounded(draw_inputs(self._task, {}, case, "the worked example", draw))
            with suppress(Unusable):
                if self._holds(conditions, inputs) and len(literal(inputs)) <= _SHOWN_CHARACTERS:
                    self._trial.settled(inputs)
                    return literal(inputs)
        return None

    def _review(self) -> None:
        """Note what the cases cannot settle, and allow for what right answers may differ in."""
        plan, trial = self._plan, self._trial
        (inputs, output), *others = self._hidden
        seeded = re.search(r"\b(default_rng|RandomState|random\.\w+)\(", self._code)
        if because := trial.freedom(inputs) or (seeded and "it draws random numbers"):
            plan.lacks, plan.because = "judge", because
        elif output is None or (isinstance(output, tuple) and not output):
            plan.lacks, plan.because = "case", "it returns nothing, so it needs a driver"
        elif all(trial.agree(output, other) for _, other in others):
            plan.lacks = "case"
            plan.because = "its output is the same on all the inputs that could be drawn"
        elif self._tolerance:
            self._allow_for_stopping()
        if (seconds := 30 * trial.slowest * len(self._hidden)) > 2 * limits.TASK_SECONDS:
            plan.settings["seconds"] = math.ceil(seconds), "thirty times what the solution takes"

    def _allow_for_stopping(self) -> None:
        """Widen `atol` to where the solution itself stops, and let a count of steps be one off."""
        plan, trial = self._plan, self._trial
        first = self._hidden[0][1]
        counts = [i for i, p in enumerate(first) if type(p) is int] if type(first) is tuple else []
        tight = [bool(TOLERANCE.fullmatch(name)) for name in plan.parameters]
        for inputs, output in self._hidden if any(tight) else ():
            closer = tuple(v / 100 if t and v else v for v, t in zip(inputs, tight, strict=True))
            with suppress(Unusable):
                ours, theirs = numbers_in(output), numbers_in(trial.output(closer))
                if [part.shape for part in ours] != [part.shape for part in theirs]:
                    plan.lacks = "judge"
                    plan.because = "the length of its output depends on just when it stops"
                    return
                pairs = (p for i, p in enumerate(zip(ours, theirs, strict=True)) if i not in counts)
                gap = max((np.abs(a - b).max(initial=0) for a, b in pairs), default=0)
                if 4 * gap > trial.atol and type(output) is not int:
                    self._set("atol", 4 * gap, "the solution itself stops this far from the limit")
        if counts:
            call = f"solution.{plan.name}(*inputs)"
            call = f"call_{plan.name}(solution.{plan.name}, *inputs)" if plan.driver else call
            lines = [f"def {plan.name}_judge(*inputs):", f"parts = list({call})"]
            lines.append("# Whether the last step counts is a convention.")
            lines += [f"parts[{i}] = Between(parts[{i}] - 1, parts[{i}] + 1)" for i in counts]
            plan.judge = "\n    ".join([*lines, "return tuple(parts)"])


def _is_implied(condition: str, conditions: list[str]) -> bool:
    bound = re.fullmatch(r"(.*) >= (\d)", condition)
    return bool(bound and f"{bound[1]} >= {int(bound[2]) + 1}" in conditions)


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.array(_rounded(value.tolist()))
    if isinstance(value, list | tuple):
        return type(value)(map(_rounded, value))
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    is_long = isinstance(value, float) and math.isfinite(value) and value * 1024 % 1
    return float(f"{value:.3g}") if is_long else value
