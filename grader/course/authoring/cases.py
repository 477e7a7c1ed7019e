"""Working out one function's cases, driver and tolerance, and trying them on the solution."""

import ast
import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ... import limits
from ...errors import CourseError
from ...judging.calls import Inputs
from ...judging.expectations import ATOL, RTOL_OF
from ...judging.values import inherits
from ...judging.wording import as_code
from ...tasks import Task
from ...tasks.drawing import PUBLIC, draw_inputs
from ...tasks.sources.names import walk
from ...tasks.task import TaskPart
from .arguments import Arguments
from .arrays import Draw
from .asserts import Assertion
from .calls import ExampleCall, caller, driver_source
from .leaves import Style
from .trials import Trial, Unusable, defined, has_gaps

_EXAMPLES = 4  # that become cases, for one task
_DRAWS, _DRAWS_OF_YES_OR_NO = 6, 12
_TRIES = 1000  # to draw inputs that meet a case's conditions
_TRIAL_SECONDS = 1.5  # for one case, after which the remaining seeds are left to the audit
_SHOWN_CHARACTERS = 600  # of a worked example's inputs
_SOLVERS = {"minimize", "minimize_scalar", "curve_fit", "least_squares", "solve_ivp", "odeint"}
_SOLVER_RTOL = 1e-3  # what those functions of scipy's promise by default
_GENERATORS = {"default_rng", "RandomState", "Random", "seed", "manual_seed"}
_IN_TWOS = re.compile(r"(%|//) 2\b|(&|>>) 1\b|:2\]|range\(.*, .*, 2\)|-1\) \*\*|\.simpson\b")


@dataclass
class TaskPlan:
    """The parts of one task, as source. `lacks` names the part that its author must write."""

    name: str
    parameters: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    draws: int = _DRAWS
    driver: str | None = None
    judge: str | None = None
    example: str | None = None
    domain: list[str] = field(default_factory=list)
    settings: dict[str, tuple[Any, str]] = field(default_factory=dict)  # each with its reason
    varies: dict[str, list[str]] = field(default_factory=dict)  # words for each argument
    relations: list[str] = field(default_factory=list)  # that hold in every case
    unreached: list[str] = field(default_factory=list)  # lines that no case runs
    tests: list[Assertion] = field(default_factory=list)
    starter: str | None = None
    is_variable: bool = False  # or a function of no arguments: it has one right value
    is_sorted: bool = False  # it is a variable whose rows the solution sorts
    reads_files: bool = False
    lacks: str | None = None  # "case" or "judge"
    because: str = ""


@dataclass(frozen=True)
class _Case:
    """A case that the solution can answer.

    `hidden` holds the inputs that the course's secret draws for it, each with the solution's
    output.
    """

    arguments: Arguments
    chosen: list[Draw]
    body: str
    conditions: list[str]
    hidden: list[tuple[Inputs, Any]]


def tolerances_in(code: Sequence[ast.AST]) -> dict[str, tuple[float, str]]:
    """Return the settings that right answers need, if `code` stops when it is close enough."""
    settings = {}
    if _SOLVERS & _names(code):
        settings["rtol"] = _SOLVER_RTOL, "the solver stops when it is about this close"
    loops = (node for node in walk(code) if isinstance(node, ast.While | ast.For))
    tests = (node for node in walk(loops) if isinstance(node, ast.Compare))
    sides = (getattr(s, "value", None) for test in tests for s in (test.left, *test.comparators))
    if small := [x for x in sides if isinstance(x, float) and ATOL < 4 * x <= 4e-3]:
        settings["atol"] = 4 * max(small), "right answers stop anywhere within the tolerance"
    return settings


class Planner:
    """Plans one task. `code` is all that its solution runs."""

    def __init__(self, name: str, solution: Any, code: Sequence[ast.AST], secret: str) -> None:
        self._solution, self._code = solution, code
        self._seeds = [secret, PUBLIC, *(f"audit {i}" for i in range(20))]
        self._task, self._plan = Task(solution, name=name), TaskPlan(name)
        self._cases: list[_Case] = []
        self._tolerances: set[str] = set()  # the arguments that only say when to stop

    def plan(self, examples: list[ExampleCall]) -> TaskPlan:
        """Return the task's parts, or raise `Unusable` if no example gives a case."""
        plan, first = self._plan, examples[0]
        if not first.inputs:
            raise Unusable("its calls pass nothing that could be drawn")
        plan.parameters, plan.driver = list(first.inputs), driver_source(plan.name, first)
        self._trial = Trial(caller(first, self._solution), allows_gaps=True)
        self._study(examples)
        searches = "atol" in plan.settings or bool(self._tolerances)
        style = Style(searches, small_counts=not searches, keeps_parity=_halves(self._code))
        self._add_cases(examples, style)
        # This is so if `is_even` is called only on an even number.
        if style.keeps_parity and self._is_constant():
            self._cases = []
            self._add_cases(examples, replace(style, keeps_parity=False))
        self._write_cases()
        self._review()
        return plan

    def _study(self, examples: list[ExampleCall]) -> None:
        """Learn from the examples how far right answers may differ."""
        trial, gaps = self._trial, False
        for setting, (value, reason) in tolerances_in(self._code).items():
            self._set(setting, value, reason)
        for example in examples[:_EXAMPLES]:
            with suppress(Unusable):
                gaps |= has_gaps(trial.output(example.values))
                for i, (name, value) in enumerate(example.inputs.items()):
                    if trial.is_tolerance(example.values, i):
                        self._tolerances.add(name)
                        self._widen(4 * value, "right answers stop anywhere within the tolerance")
                    if "float32" in str(getattr(value, "dtype", "")):
                        trial.rtol = max(trial.rtol, RTOL_OF["float32"])
        trial.allows_gaps = gaps

    def _set(self, setting: str, value: float, reason: str) -> None:
        self._plan.settings[setting] = float(f"{value:.2g}"), reason
        setattr(self._trial, setting, value)

    def _widen(self, atol: float, reason: str) -> None:
        if atol > self._trial.atol:
            self._set("atol", atol, reason)

    def _add_cases(self, examples: list[ExampleCall], style: Style) -> None:
        """Make cases of the first few examples that give any."""
        reasons, used = [], 0
        for example in examples:
            before = len(self._cases)
            # The first two also get a case whose counts are as large as the example's own.
            styles = [style, replace(style, small_counts=False)] if used < 2 else [style]
            for each in dict.fromkeys(styles):
                try:
                    self._add_case(example, each)
                except Unusable as reason:
                    reasons.append(reason)
            used += len(self._cases) > before
            if used == _EXAMPLES:
                break
        if not self._cases:
            raise reasons[0]

    def _add_case(self, example: ExampleCall, style: Style) -> None:
        """Keep the boldest way of drawing inputs like `example` that the solution can answer."""
        fixed = self._tolerances | _compared_with_text(self._code)
        careful = replace(style, keeps_parity=True)
        for each in dict.fromkeys([style, careful]):
            with suppress(Unusable):
                case = self._boldest(Arguments(example.inputs, each, fixed))
                break
        else:
            safest = replace(careful, new_lengths=False)
            case = self._boldest(Arguments(example.inputs, safest, fixed))
        if all(case.body != other.body for other in self._cases):
            self._cases.append(case)

    def _boldest(self, arguments: Arguments) -> _Case:
        ways = [arguments.draws(leaf) for leaf in arguments.leaves]
        if not all(ways):
            raise Unusable("its example is too large to write out")
        with suppress(Unusable):
            return self._tried(arguments, [draws[0] for draws in ways])
        # Start from the safest, and make one argument at a time as bold as it can be.
        case = self._tried(arguments, [draws[-1] for draws in ways])
        for i, draws in enumerate(ways):
            for draw in draws[:-1]:
                with suppress(Unusable):
                    case = self._tried(arguments, [*case.chosen[:i], draw, *case.chosen[i + 1 :]])
                    break
        return case

    def _tried(self, arguments: Arguments, chosen: list[Draw]) -> _Case:
        """Try a case on the secret and on the audit's seeds, or raise `Unusable`."""
        lines = [*arguments.opening, *(line for draw in chosen for line in draw.lines)]
        conditions = [*(c for draw in chosen for c in draw.conditions), *arguments.relations]
        body = _case_body([*lines, *arguments.closing], conditions, self._plan.parameters)
        if same := next((case for case in self._cases if case.body == body), None):
            return same
        case = self._part(body, len(self._cases))
        hidden, start = [], time.process_time()
        for i, seed in enumerate(self._seeds):
            if i >= 2 and time.process_time() - start > _TRIAL_SECONDS:
                break
            for draw in range(self._plan.draws):
                try:
                    inputs = draw_inputs(self._task, {}, case, seed, draw)
                except CourseError as error:
                    raise Unusable("inputs like its example's cannot be drawn") from error
                output = self._trial.stable_output(inputs)
                if isinstance(output, bool) and self._plan.draws != _DRAWS_OF_YES_OR_NO:
                    self._plan.draws = _DRAWS_OF_YES_OR_NO
                    return self._tried(arguments, chosen)
                hidden += [(inputs, output)] if i == 0 else []
        return _Case(arguments, chosen, body, conditions, hidden)

    def _source(self, body: str, index: int) -> str:
        return f'def {self._plan.name}_case_{index + 1}(rng):\n    """random inputs"""\n{body}'

    def _part(self, body: str, index: int) -> TaskPart:
        return TaskPart(defined(self._source(body, index)))

    @property
    def _hidden(self) -> list[tuple[Inputs, Any]]:
        return [pair for case in self._cases for pair in case.hidden]

    def _is_constant(self) -> bool:
        expected = self._trial.expected(self._hidden[0][0])
        return all(expected.accepts(output) for _, output in self._hidden)

    def _write_cases(self) -> None:
        plan, cases = self._plan, self._cases
        plan.cases = [self._source(case.body, i) for i, case in enumerate(cases)]
        plan.domain = [c for c in cases[0].conditions if all(c in k.conditions for k in cases)]
        plan.relations = [c for c in cases[0].arguments.relations if c in plan.domain]
        for case in cases:
            for leaf, draw in zip(case.arguments.leaves, case.chosen, strict=True):
                if draw.about not in plan.varies.setdefault(leaf.path, []):
                    plan.varies[leaf.path].append(draw.about)
        plan.example = self._example(cases[0])

    def _example(self, case: _Case) -> str | None:
        """Return short inputs for the handout. They are new, so no test's output is given away."""
        head = f"def holds({', '.join(self._plan.parameters)}):\n"
        holds = defined(f"{head}    return {' and '.join(['True', *case.conditions])}")
        part = self._part(case.body, 0)
        for draw in range(8):  # rounding may spoil a property, such as a sum of one
            inputs = _rounded(draw_inputs(self._task, {}, part, "the worked example", draw))
            with suppress(Unusable):
                if holds(*inputs) and len(" ".join(as_code(inputs).split())) <= _SHOWN_CHARACTERS:
                    self._trial.stable_output(inputs)
                    return as_code(inputs)
        return None

    def _review(self) -> None:
        """Note any part that the author must write, and set the tolerance and the time limit."""
        plan, trial = self._plan, self._trial
        inputs, output = self._hidden[0]
        if because := trial.why_not_unique(inputs):
            plan.lacks, plan.because = "judge", because
        elif _GENERATORS & _names(self._code):
            plan.lacks, plan.because = "judge", "it draws random numbers"
        elif output is None or (isinstance(output, tuple) and not output):
            plan.lacks, plan.because = "case", "it returns nothing, so it needs a driver"
        elif self._is_constant():
            plan.lacks = "case"
            plan.because = "its output is the same on all the inputs that could be drawn"
        elif self._tolerances or "atol" in plan.settings:
            self._allow_for_stopping()
        plan.unreached = trial.unreached_lines([inputs for inputs, _ in self._hidden])
        if (seconds := 30 * trial.slowest * len(self._hidden)) > 2 * limits.TASK_SECONDS:
            plan.settings["seconds"] = math.ceil(seconds), "thirty times what the solution takes"

    def _allow_for_stopping(self) -> None:
        """Widen `atol` to where the solution itself stops, and let a count of steps be one off."""
        plan, trial = self._plan, self._trial
        for i in (plan.parameters.index(name) for name in self._tolerances):
            for inputs, _ in self._hidden:
                if (gap := trial.gap_to_limit(inputs, i)) is None:
                    plan.lacks = "judge"
                    plan.because = "the length of its output depends on just when it stops"
                    return
                self._widen(4 * gap, "the solution itself stops this far from the limit")
        names = enumerate(plan.parameters)
        if free := [name for i, name in names if name in self._tolerances or self._is_cap(i)]:
            plan.settings["may_ignore"] = free, "these only say when to stop"
        first = self._hidden[0][1]
        parts = first if isinstance(first, tuple) else ()
        if counts := [i for i, part in enumerate(parts) if type(part) is int]:
            solution = f"{plan.name}_task.solution"
            call = f"call_{plan.name}({solution}, " if plan.driver else f"{solution}("
            lines = [f"def {plan.name}_judge(*inputs):", f"parts = list({call}*inputs))"]
            lines.append("# Whether the last step counts is a convention.")
            lines += [f"parts[{i}] = Between(parts[{i}] - 1, parts[{i}] + 1)" for i in counts]
            plan.judge = "\n    ".join([*lines, "return tuple(parts)"])

    def _is_cap(self, i: int) -> bool:
        """Return whether input `i` is a count that the solution never reaches."""
        return all(self._trial.is_cap(inputs, i) for inputs, _ in self._hidden)


def _case_body(lines: list[str], conditions: list[str], parameters: list[str]) -> str:
    """Return the indented statements that draw inputs until they meet `conditions`."""
    returned = f"return {', '.join(parameters)}" if parameters[1:] else f"return ({parameters[0]},)"
    if conditions:
        lines = [*lines, f"if {joined_conditions(conditions, 8)}:", f"    {returned}"]
        inside = [f"    {row}" for line in lines for row in line.split("\n")]
        lines = [f"for _ in range({_TRIES}):", *inside, 'raise ValueError("no draw was legal")']
    else:
        lines = [*lines, returned]
    return "\n".join(f"    {row}" for line in lines for row in line.split("\n"))


def joined_conditions(conditions: list[str], indent: int) -> str:
    """Return the code for all of `conditions`, on several lines if one would be too long."""
    line = " and ".join(conditions)
    if indent + len(line) <= 88:
        return line
    return "(\n    " + "\n    and ".join(conditions) + "\n)"


def _names(code: Sequence[ast.AST]) -> set[str]:
    return {getattr(node, "attr", None) or getattr(node, "id", "") for node in walk(code)}


def _halves(code: Sequence[ast.AST]) -> bool:
    """Return whether `code` takes things in twos, so that an even number may have to stay even."""
    return any(_IN_TWOS.search(ast.unparse(part)) for part in code)


def _compared_with_text(code: Sequence[ast.AST]) -> set[str]:
    """Return the variables that choose a branch by their text, as in `if kind == "mean"`."""
    found = set()
    for node in walk(code):
        subject = getattr(node, "left", None) if isinstance(node, ast.Compare) else None
        subject = node.subject if isinstance(node, ast.Match) else subject
        texts = (n for n in ast.walk(node) if isinstance(getattr(n, "value", None), str))
        if isinstance(subject, ast.Name) and any(texts):
            found.add(subject.id)
    return found


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.array(_rounded(value.tolist()), dtype=value.dtype)
    if isinstance(value, list | tuple):
        return type(value)(map(_rounded, value))
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if inherits(type(value), "pandas", "Series", "DataFrame"):
        return value.map(_rounded).astype(value.dtypes)
    is_long = isinstance(value, float) and math.isfinite(value) and value * 1024 % 1
    return float(f"{value:.3g}") if is_long else value
