"""Trying edits of a student's own functions, smallest first, until one passes every check."""

import ast
import math
import pickle
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ..faults import Frame, Interruption
from ..mutation import Editable
from . import edits
from .borrowing import Borrowed, Recipe, borrowed
from .bundling import Bundles
from .edits import Edit
from .stalling import Progress
from .subjects import Rerun
from .summaries import Scope, Summary, summary
from .templates import MODULES, ROUND
from .watching import Watcher, call_of, has_value, watching

_ROUNDS, _WHILE = "__numgrade_rounds__", "__numgrade_while__"
_SPARE_ROUNDS = 4000  # that a try may take on one check, beyond a few times what the answer took
_LONGEST_RUN = 50_000  # rounds, after which the answer itself is taken not to end
# Added where an edit patches what is returned or looped over, or spoils a value that looked right.
_DOUBT = 0.2
_BYPASSES = 2.0  # added where an edit leaves some of the student's work unused


@dataclass(frozen=True)
class Repair:
    """An edit with which every check passes."""

    place: Frame
    size: float
    about: str
    adds_a_line: bool
    turn: int  # lines are numbered in the order in which they first finish


@dataclass(frozen=True)
class Leads:
    """What is known before a search. `recipes` are the course's steps on the check that fails.

    The functions and classes in `examined` answer other tasks, and have had their own search or
    need none. They are edited only at the `lines` which that found, and those are tried first.
    """

    recipes: Sequence[Recipe] = ()
    examined: Collection[str] = ()
    lines: Collection[Frame] = ()


class _Survey(Watcher):
    """The first value of each expression, and the variables at each statement."""

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[Any, Summary] = {}
        self.scopes: dict[Any, dict[str, Summary]] = {}
        self.runs = Counter[Any]()
        self.turns: dict[Frame, int] = {}
        self.steps = 0  # how many values were computed
        self.last_return: Any = None  # that of the answer itself, not of a helper
        self.given: set[str | None] = set()  # the digests of the inputs

    def statement(self, node: ast.stmt, frame: FrameType) -> None:
        self.runs[node] += 1
        if self.runs[node] <= 2:  # a loop's second round also has what its first one set
            self.scopes[node] = _variables(frame) | self.scopes.get(node, {})
        if len(self.runs) == 1 and self.runs[node] == 1:
            self.given = {seen.digest for seen in self.scopes[node].values()} - {None}

    def value(self, node: Any, value: Any, frame: FrameType) -> None:
        self.steps += 1
        if isinstance(parent := self.sites[node].parent, ast.Return):
            self.last_return = parent
        if node not in self.values:
            self.values[node] = summary(value)
            self.turns[self.place(node)] = len(self.values)
            if frame.f_code.co_name.startswith("<"):  # a comprehension or a lambda
                self.scopes[node] = _variables(frame)

    def scope(self, node: ast.AST) -> Scope:
        return self.scopes.get(self.statement_of(node), {}) | self.scopes.get(node, {})


class Search:
    """Tries the `edits` of a student's `functions`, from the smallest to the largest.

    The first of `checks` is one that fails. Calls and rounds of loops are counted, so that an edit
    which never ends is stopped alike on every machine.
    """

    def __init__(
        self, functions: Sequence[Editable], checks: Sequence[Rerun], leads: Leads
    ) -> None:
        self._loops: dict[tuple[str, int], Progress] = {}  # by file and line
        self._functions = [self._counting_rounds(function) for function in functions]
        self._unedited = {f: code for f in self._functions if (code := f.compiled())}
        self._checks, self._failing = list(checks), checks[0]
        self._function_names = {function.function.__name__ for function in functions}
        self._read = {name for function in functions for name in _names_read(function)}
        self._recipes, self._known = leads.recipes, {recipe.digest for recipe in leads.recipes}
        self._borrowed: dict[tuple[Any, ...], list[Borrowed]] = {}
        self._rounds = self._last_round = 0
        self._survey = self._surveyed()
        self._allowed = {self._failing: _allowance(self._rounds)}
        self._steps_a_round = self._survey.steps / self._rounds
        found = [
            (not is_lead, edit, function)
            for function in self._functions
            for node in ast.walk(function.definition)
            if (is_lead := self._place_of(node, function) in leads.lines)
            or function.function.__qualname__.partition(".")[0] not in leads.examined
            for edit in self._edits_of(node)
        ]
        found.sort(key=lambda each: (each[0], each[1].size, each[1].line))
        self.edits = [(edit, function) for _, edit, function in found]
        self._bundles = Bundles(self.edits)

    @property
    def steps(self) -> float:
        """About how many values all the tries so far have computed."""
        return self._rounds * self._steps_a_round

    def place(self, number: int) -> Frame:
        edit, function = self.edits[number]
        return self._survey.cells[function.definition], edit.line

    def attempt(self, number: int) -> Repair | None:
        """Try one edit, and return it as a repair if every check then passes."""
        edit, function = self.edits[number]
        if (code := self._bundles.choose(number)) and not self._passes({function: code}):
            return None
        with edit.site.holding(edit.build()):
            if not (code := function.compiled()) or not self._passes({function: code}):
                return None
            mended, still_read = self._surveyed(), _names_read(function)
        if self._passes({}):
            return None  # not the edit, but something that an earlier try left behind, mended it
        lost = (_names_read(function) - still_read) & self._own_work(function.definition)
        spoils = self._agreeing(self._survey) - self._agreeing(mended)
        statement = self._survey.statement_of(edit.site.parent)
        is_out_of_place = statement is self._survey.last_return or isinstance(statement, ast.For)
        is_patch = edit.size >= 2 and is_out_of_place
        size = edit.size + _BYPASSES * bool(lost) + _DOUBT * (is_patch + bool(spoils))
        place = self.place(number)
        return Repair(place, size, edit.about, edit.adds_a_line, self._survey.turns.get(place, 0))

    def _place_of(self, node: ast.AST, function: Editable) -> Frame:
        return self._survey.cells[function.definition], getattr(node, "lineno", 0)

    def _agreeing(self, survey: _Survey) -> set[ast.AST]:
        """Return the assignments that work out one of the course's values."""
        return {
            site.parent
            for node, seen in survey.values.items()
            if isinstance((site := survey.sites[node]).parent, ast.Assign)
            and not isinstance(node, ast.Name)
            and seen.kind != "int"
            and seen.digest in self._known
        }

    def _passes(self, edited: dict[Editable, CodeType]) -> bool:
        for i, check in enumerate(self._checks):
            if check not in self._allowed:
                start = self._rounds
                self._run(check, self._unedited, _LONGEST_RUN)
                self._allowed[check] = _allowance(self._rounds - start)
            if not self._run(check, self._unedited | edited, self._allowed[check]):
                # What stops one edit is likely to stop the next, so it is asked first.
                self._checks.insert(0, self._checks.pop(i))
                return False
        return True

    def _run(self, check: Rerun, codes: dict[Editable, CodeType], rounds: int) -> bool:
        self._rounds += 1
        self._last_round = self._rounds + rounds
        for progress in self._loops.values():
            progress.restart()
        with ExitStack() as stack:
            for function, code in codes.items():
                stack.enter_context(function.running(code))
            return check()

    def _surveyed(self) -> _Survey:
        with watching(self._functions, survey := _Survey()):
            self._run(self._failing, {}, _LONGEST_RUN)
        return survey

    def _counting_rounds(self, function: Editable) -> Editable:
        """Return a copy of `function` whose calls and loops count their rounds."""

        def one_round(condition: Any) -> Any:
            self._rounds += 1
            if self._rounds > self._last_round:
                raise Interruption("time")
            return condition

        def one_test(condition: Any) -> Any:
            frame = sys._getframe(1)
            if progress := self._loops.get((frame.f_code.co_filename, frame.f_lineno)):
                if not condition:
                    progress.restart()
                elif progress.has_stalled(frame):
                    raise Interruption("time")
            return one_round(condition)

        modules = {MODULES["np"]: np, MODULES["math"]: math}
        counters = {
            ROUND: one_round,
            _WHILE: one_test,
            _ROUNDS: lambda items: map(one_round, items),
        }
        function.function.__globals__.update(modules, **counters)
        definition, statement = pickle.loads(
            pickle.dumps((function.definition, function.statement))
        )
        for node in list(ast.walk(definition)):
            if isinstance(node, ast.FunctionDef):
                nothing = ast.copy_location(ast.Constant(None), node)
                node.body.insert(
                    0, ast.copy_location(ast.Expr(call_of(ROUND, node, nothing)), node)
                )
            elif isinstance(node, ast.While):
                self._loops[function.original.co_filename, node.test.lineno] = Progress(node)
                node.test = call_of(_WHILE, node.test, node.test)
            elif isinstance(node, ast.For | ast.comprehension):
                node.iter = call_of(_ROUNDS, node.iter, node.iter)
        return replace(function, definition=definition, statement=statement)

    def _edits_of(self, node: Any) -> Iterator[Edit]:
        survey = self._survey
        statement, site = survey.statement_of(node), survey.sites.get(node)
        was_run = survey.runs[statement] or isinstance(statement, ast.Lambda)
        if site is None or not was_run or _is_ours(node) or _does_nothing(statement):
            return
        scope, seen = survey.scope(node), survey.values.get(node)
        yield from edits.changes_in_place(site, survey.values, scope)
        if isinstance(node, ast.stmt):
            yield from edits.rearrangements(site)
            yield from edits.missing_statements(site, scope)
            if isinstance(site.parent, ast.For | ast.While | ast.If):
                yield from edits.moves_out(site, survey.sites[site.parent])
        elif seen and seen.kind == "code":
            yield from edits.missing_call(site)
        elif has_value(site):
            yield from edits.other_variables(site, seen, scope)
            if seen:
                yield from edits.additions(site, seen, scope)
                yield from edits.other_terms(site, seen, scope)
            if isinstance(site.parent, ast.stmt):
                yield from edits.throughout(site, scope)
            yield from edits.replacements(site, seen, self._at_hand(node, scope))
        elif isinstance(node, ast.Name | ast.Attribute) and site.field != "func":
            is_read = not isinstance(node, ast.Name) or node.id in self._read
            yield from edits.other_variables(site, None, scope, is_read)  # it is assigned to

    def _at_hand(self, node: ast.expr, scope: Scope) -> list[Borrowed]:
        """Return the borrowed expressions that keep all of the student's own work in `node`.

        One that dropped any would only put the course's answer in the place of the student's.
        """
        variables = {seen.digest: name for name, seen in scope.items() if seen.digest}
        key = tuple(variables.items())
        if key not in self._borrowed:
            self._borrowed[key] = borrowed(self._recipes, variables)
        own = self._own_work(node)
        return [each for each in self._borrowed[key] if all(f"({n})" in each.source for n in own)]

    def _own_work(self, node: ast.AST) -> set[str]:
        """Return the functions, and the results that the course lacks, which `node` rests on."""
        own, sound = set[str](), self._known | self._survey.given
        for part in (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)):
            name, seen = ast.unparse(part), self._survey.values.get(part)
            if name.removeprefix("self.") in self._function_names:
                own.add(name)
            elif seen and seen.kind != "code" and seen.digest not in sound:
                own.update([name] if isinstance(part, ast.Name) or "self." in name else [])
        return own


def _allowance(rounds: int) -> int:
    """Return the rounds that a try may take on a check on which the answer took `rounds`."""
    return _SPARE_ROUNDS + (4 * rounds if rounds < _LONGEST_RUN else 0)


def _variables(frame: FrameType) -> dict[str, Summary]:
    values = dict(frame.f_locals)
    if hasattr(values.get("self"), "__dict__"):
        values |= {f"self.{name}": value for name, value in vars(values["self"]).items()}
    summaries = {name: summary(value) for name, value in values.items() if name[0] != "."}
    return {name: seen for name, seen in summaries.items() if seen.kind != "code"}


def _names_read(function: Editable) -> set[str]:
    names = (node for node in ast.walk(function.definition) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _is_ours(node: ast.AST) -> bool:
    return getattr(getattr(node, "func", node), "id", "") in (ROUND, _ROUNDS, _WHILE)


def _does_nothing(statement: ast.AST) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return value is not None and (isinstance(value, ast.Constant) or _is_ours(value))
