"""A task: one function, class or variable for the student to write, described as code."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .. import limits
from ..errors import unknown
from ..judging.calls import Shipped, Target
from ..judging.expectations import RTOL
from .options import Option, Variant, wanted_options
from .shipping import standalone_source

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

EXTRA_SHARE = 0.3  # the most of a task's points that accuracy and timing may carry together


@dataclass(frozen=True, eq=False)
class TaskPart:
    """An author's function, with the sentence that its docstring says to the student."""

    function: Function
    when: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the variants it is for
    draws: int = 1
    like: Function | None = None
    points: float | None = None
    raises: str | None = None  # the name of the error that a case's inputs must raise
    public: bool = False  # whether students are given this test
    given_name: str | None = None
    given_sentence: str | None = None

    @property
    def name(self) -> str:
        return self.given_name or self.function.__name__

    @property
    def sentence(self) -> str:
        text = self.given_sentence or self.function.__doc__ or self.name.replace("_", " ")
        return " ".join(text.split())

    def applies(self, variant: Variant) -> bool:
        return all(variant[name] in values for name, values in self.when.items())


@dataclass(frozen=True)
class Accuracy:
    """The accuracy check: at least `digits` correct digits on every draw of `case`."""

    case: TaskPart
    digits: float
    hint: str
    entrywise: bool
    share: float


@dataclass(frozen=True)
class Timing:
    """The timing check: at most `limit` times the CPU time of `baseline`, on draws of `case`."""

    case: TaskPart
    limit: float
    hint: str
    baseline: Function
    share: float


class Task:
    """A solution, and the parts that its decorators add. Only cases are required.

    With `variable`, the student sets a variable, and `solution()` computes its value.
    `seconds` is the CPU time for all the cases of one check. `forbid` holds dotted names of
    library functions or modules. `starter` replaces the stub made from the solution's signature.

    `atol` is 1e-9 unless it is given, or the value is small: see `rounding.py`.

    `parts` gives points to each of several returned values, by name. `exact_shape` refuses a column
    for a vector. `ordered` says whether the order of a table's rows counts; by default it does if
    the solution sorts them by their values. `may_ignore` names the arguments, such as a tolerance,
    that the audit need not prove to matter.
    """

    def __init__(
        self,
        solution: Function,
        *,
        name: str | None = None,
        points: float | None = None,
        parts: Mapping[str, float] | None = None,
        options: Iterable[Option] = (),
        rtol: float = RTOL,
        atol: float | None = None,
        exact_shape: bool = False,
        ordered: bool | None = None,
        forbid: Iterable[str] = (),
        may_ignore: Iterable[str] = (),
        seconds: float = limits.TASK_SECONDS,
        variable: bool = False,
        starter: str | None = None,
    ) -> None:
        self.solution = solution
        self.name = name or solution.__name__
        self.parts = dict(parts or {})
        if points is None:
            points = sum(self.parts.values()) if self.parts else 1
        if not self.name.isidentifier() or not points >= 0:
            raise ValueError(f"the task {self.name!r} needs a Python name and points of 0 or more")
        self.points = float(points)
        if self.parts and not (
            math.isclose(sum(self.parts.values()), points) and min(self.parts.values()) > 0
        ):
            raise ValueError(
                f"the parts of {self.name} need points above 0 that add up to its own {points:g}"
            )
        self.options = tuple(options)
        self.rtol, self.atol = rtol, atol
        self.exact_shape, self.ordered = exact_shape, ordered
        self.forbid = (forbid,) if isinstance(forbid, str) else tuple(forbid)
        self.may_ignore = (may_ignore,) if isinstance(may_ignore, str) else tuple(may_ignore)
        self.seconds = seconds
        self.variable = variable
        self.starter = starter
        self.cases: list[TaskPart] = []
        self.tests: list[TaskPart] = []
        self.mistakes: list[TaskPart] = []
        self.alternatives: list[TaskPart] = []
        self.unstable_methods: list[TaskPart] = []
        self.slow_methods: list[TaskPart] = []
        self.example_case: TaskPart | None = None
        self.judge_function: Function | None = None
        self.domain_function: Function | None = None
        self.driver_part: TaskPart | None = None
        self.measure_part: TaskPart | None = None
        self.accuracy_check: Accuracy | None = None
        self.timing_check: Timing | None = None
        self._sources: dict[Function, str] = {}

    def case(
        self,
        function: Function | None = None,
        *,
        draws: int = 2,
        when: Any = None,
        points: float | None = None,
        raises: type[BaseException] | None = None,
        name: str | None = None,
        about: str | None = None,
    ) -> Any:
        """Add a function from a random generator to a tuple of inputs.

        With `points`, the case earns that much of the task's points by itself. With `raises`, an
        answer must raise that error. `name` and `about` replace the function's name and docstring.
        """
        if raises and not (isinstance(raises, type) and issubclass(raises, Exception)):
            raise TypeError(f"`raises` takes a class such as ValueError, not {raises!r}")
        return self._add(
            self.cases,
            function,
            when,
            draws=draws,
            points=points,
            raises=raises.__name__ if raises else None,
            given_name=name,
            given_sentence=about,
        )

    def test(
        self,
        function: Function | None = None,
        *,
        public: bool = False,
        when: Any = None,
        points: float | None = None,
    ) -> Any:
        """Add a function that is given the student's answer, and raises if it is wrong.

        Its docstring tells the student what it asks. The self-check runs it if it is `public`.
        With `points`, it earns that much of the task's points by itself.
        """

        def add(function: F) -> F:
            self._sources[function] = standalone_source(function)
            return self._add(self.tests, function, when, points=points, public=public)

        return add(function) if function else add

    def mistake(
        self,
        function: Function | None = None,
        *,
        when: Any = None,
        like: Function | None = None,
        name: str | None = None,
        hint: str | None = None,
    ) -> Any:
        """Add a wrong implementation, whose docstring is the hint.

        It is recognised by its outputs. Where those depend on ties or on chance, `like` is a
        judge that accepts whatever this mistake may give. `name` and `hint` replace the function's
        name and docstring, for mistakes that come from a table.
        """
        return self._add(
            self.mistakes, function, when, like=like, given_name=name, given_sentence=hint
        )

    def alternative(self, function: Function | None = None, *, when: Any = None) -> Any:
        """Add a valid implementation, which must pass every check."""
        return self._add(self.alternatives, function, when)

    def unstable(self, function: F) -> F:
        """Add a correct implementation that must fail the accuracy check."""
        return self._add(self.unstable_methods, function, None)

    def slow(self, function: F) -> F:
        """Add a correct implementation that must fail the timing check."""
        return self._add(self.slow_methods, function, None)

    def example(self, function: F) -> F:
        """Set a function that returns small fixed inputs, for the handout and for feedback."""
        self.example_case = TaskPart(function)
        return function

    def judge(self, function: F) -> F:
        """Set a function from inputs to what is accepted, in place of the solution's output."""
        self.judge_function = function
        return function

    def domain(self, function: F) -> F:
        """Set a test of whether inputs are legal, so that the audit invents no others."""
        self.domain_function = function
        return function

    def driver(self, function: F) -> F:
        """Set `driver(answer, *inputs)`, which uses the answer and returns plain values."""
        self._sources[function] = standalone_source(function)
        self.driver_part = TaskPart(function)
        return function

    def measure(self, function: F) -> F:
        """Set `measure(output, *inputs)`, whose result is judged in place of the output."""
        self._sources[function] = standalone_source(function)
        self.measure_part = TaskPart(function)
        return function

    def accuracy(
        self,
        *,
        digits: float,
        hint: str,
        entrywise: bool = False,
        draws: int = 2,
        share: float = EXTRA_SHARE / 2,
    ) -> Callable[[F], F]:
        """Set a function from a random generator to `(inputs, truth)`.

        Errors are relative to the largest entry of the truth, or with `entrywise` to each.
        """

        def add(function: F) -> F:
            case = TaskPart(function, draws=draws)
            self.accuracy_check = Accuracy(case, digits, " ".join(hint.split()), entrywise, share)
            self._check_shares()
            return function

        return add

    def timing(
        self,
        *,
        limit: float,
        hint: str,
        rival: Function | None = None,
        share: float = EXTRA_SHARE / 2,
    ) -> Callable[[F], F]:
        """Set a function from a random generator to large inputs, on which answers are timed.

        The baseline is `rival`, or else the solution. Its output is what answers must give.
        """

        def add(function: F) -> F:
            baseline = rival or self.solution
            self.timing_check = Timing(
                TaskPart(function), limit, " ".join(hint.split()), baseline, share
            )
            self._check_shares()
            return function

        return add

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of a case's inputs: the driver's, or else the solution's."""
        function = self.driver_part.function if self.driver_part else self.solution
        parameters = inspect.signature(function).parameters.values()
        names = tuple(p.name for p in parameters if p.kind is not p.KEYWORD_ONLY)
        return names[1:] if self.driver_part else names

    @property
    def shares(self) -> dict[str, float]:
        """The points that each kind of check carries."""
        extras = {"accuracy": self.accuracy_check, "timing": self.timing_check}
        points = {kind: round(self.points * c.share, 6) for kind, c in extras.items() if c}
        return {"correctness": round(self.points - sum(points.values()), 6), **points}

    def case_shares(self, variant: Variant) -> dict[str, float]:
        """Return the fraction of the points for each case that has points of its own."""
        cases = [case for case in (*self.cases, *self.tests) if case.applies(variant)]
        shares = {case.name: case.points / self.points for case in cases if case.points}
        left, has_others = round(1 - sum(shares.values()), 9), len(shares) < len(cases)
        if shares and (left <= 0 if has_others else left != 0):
            raise ValueError(
                f"the cases of {self.name} have {self.points * (1 - left):g} of its "
                f"{self.points:g} points. They must add up, or leave some for cases without points"
            )
        return shares

    def own(self, variant: Variant | None = None) -> dict[str, str]:
        """Return this task's part of `variant`. Options that it leaves out are plain."""
        own = {
            option.name: (variant or {}).get(option.name, option.plain) for option in self.options
        }
        self._check_values({name: [value] for name, value in own.items()})
        return own

    def target(self, variant: Variant) -> Target:
        """Return what the side that runs an answer may know of this task."""
        driver = self.shipped(self.driver_part, variant)
        return Target(self.name, self.variable, driver, self.forbid, self.seconds)

    def shipped(self, part: TaskPart | None, variant: Variant) -> Shipped | None:
        """Return the driver or the measure in the form that travels."""
        if part is None:
            return None
        options = wanted_options(part.function, self.own(variant))
        return Shipped(part.name, self._sources[part.function], options)

    @property
    def tests_source(self) -> str:
        return "\n".join(self._sources[test.function] for test in self.tests)

    def _add(self, parts: list[TaskPart], function: Any, when: Any, **settings: Any) -> Any:
        when = {name: [v] if isinstance(v, str) else list(v) for name, v in (when or {}).items()}
        self._check_values(when)
        if (points := settings.get("points")) is not None and not 0 < points <= self.points:
            raise ValueError(
                f"a case or a test of {self.name} can have over 0 and up to {self.points:g} points"
            )

        def add(function: F) -> F:
            part = TaskPart(function, when, **settings)
            if part.name == "<lambda>":
                part = _numbered(part, parts)
            if any(other.name == part.name for other in parts):
                raise ValueError(f"{self.name} already has a {part.name!r} of this kind")
            parts.append(part)
            return function

        return add(function) if function else add

    def _check_values(self, chosen: Mapping[str, Sequence[str]]) -> None:
        known = {option.name: option.values for option in self.options}
        for name, values in chosen.items():
            if name not in known:
                raise ValueError(unknown(f"option of {self.name}", name, known))
            for value in values:
                if value not in known[name]:
                    raise ValueError(unknown(f"value of the option {name}", value, known[name]))

    def _check_shares(self) -> None:
        if self.shares["correctness"] < round(self.points * (1 - EXTRA_SHARE), 6) - 1e-6:
            raise ValueError(
                f"accuracy and timing may carry at most {EXTRA_SHARE:.0%} of {self.name}'s points"
            )


def _numbered(part: TaskPart, earlier: Sequence[TaskPart]) -> TaskPart:
    """Name a lambda by its place among the lambdas. The name of a case seeds its inputs."""
    number = 1 + sum(other.name.startswith("<lambda") for other in earlier)
    name = f"<lambda {number}>" if number > 1 else "<lambda>"
    sentence = part.given_sentence or f"the inputs of case {len(earlier) + 1}"
    return replace(part, given_name=name, given_sentence=sentence)
