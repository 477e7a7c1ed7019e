"""Deciding what each statement is: an answer, given to students, private, or left out.

A statement is private or left out unless there is a reason to give it.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

import numpy as np

from ...judging.expectations import expectation
from .document import Document, Prose, Step
from .recording import Recording

_SAYS_GIVEN = re.compile(
    r"(?im)#\W*(given|provided|supplied)( (code|helpers?|functions?|for you|to you)\b.*|\W*)$"
    r"|#.*\b(do not|don't) (edit|modify|change)\b"
)
_DEMO = re.compile(r"main|run_tests?|(test|demo|plot|show|print|example)s?(_.*|\d*)|Test[A-Z].*")
_MAKES_DATA = re.compile(r"(load|read|make|generate|get)(_.*)?")
_RANDOM = {"random", "default_rng", "RandomState", "rng"}
_REVEALING = re.compile(r"(?i)expected|solution|answer|reference")
_PROMISES = re.compile(r"(?i)should|expect|exact|correct|true_|want")
_ASKS = re.compile(r"(?m)(^|[.:*] +)(Compute|Calculate|Find|Determine|Estimate|What|How m\w+) ")
_ASKS_TO_STORE = (
    r"\b(?:store|save|assign|put|record|call|name|be (?:stored|saved|assigned|called|named))\b"
    r"(?:[^.?!]|\.\S)*?\b(?:in|into|as|to|it|called|named|variables?)\s+"
)
_ASKS_TO_COMPUTE = r"\b(?:compute|calculate|find|determine|set|create|define)\s+(?:\w+\s+){0,3}"


@dataclass(frozen=True)
class Roles:
    """Each answer is known by the last step that makes it."""

    functions: dict[str, Step]
    variables: dict[str, Step]
    given: set[Step]
    dependent: set[Step]  # given, though it needs an answer
    demos: set[Step]
    kept: list[Step]  # all that the solution needs

    @property
    def answers(self) -> dict[str, Step]:
        return self.functions | self.variables


def assign_roles(document: Document, recording: Recording) -> Roles:
    """Return the role of each step, from the file's markers, its prose and how it ran."""
    sorter = _Sorter(document, recording)
    functions = sorter.functions()
    variables = sorter.variables(functions)
    answers = {*functions.values(), *variables.values()}
    needed = document.needed_by(answers)
    secret = answers | {step for step in document.steps if step.hidden}
    tainted = document.resting_on(secret)
    if document.is_marked:
        shown = [s for s in document.steps if not (s in secret or s.is_guarded or _checks(s))]
        demos = {step for step in sorter.demos(shown, tainted) if step not in needed}
        given = {s for s in shown if s.sets and s not in demos and s not in recording.failures}
        spare = set(sorter.for_students(answers)) - tainted
        given = {step for step in given if step in needed or step in spare}
    else:
        demos, given = set(), set(sorter.plainly_given(answers, needed, tainted))
    starters = {s for step in functions.values() for s in document.sources(step)}
    defaults = {name for step in functions.values() for name in step.reads}
    given |= {s for s in starters - tainted if s.sets & defaults}
    given = {s for s in given if not s.library}
    given |= set(document.needed_by((given | demos) - tainted)) - demos - tainted
    given |= {s for s in document.needed_by(given | demos) if s.library and not s.hidden}
    given |= {s for s in needed if s.library and not (s.hidden or s.imports_plotting)}
    kept = document.needed_by(answers | {step for step in given if _draws(step)})
    # Plotting is imported where it is used, so that the handout runs without matplotlib.
    used = {s for step in given if not step.library for s in document.sources(step)}
    given = {s for s in given if s in used or not s.imports_plotting}
    return Roles(functions, variables, given, given & tainted, demos, kept)


class _Sorter:
    def __init__(self, document: Document, recording: Recording) -> None:
        self._document, self._recording = document, recording
        self._steps = [step for step in document.steps if not step.is_test]
        self._tested = {n for s in document.steps if _checks(s) for n in s.names.mentions}
        self._testing = {step.cell for step in document.steps if _checks(step)}
        self._quoted = set(re.findall(r"`(\w+)[`(]", document.prose))
        self._words = set(re.findall(r"\w+", document.prose))
        self._plotting = {n for s in document.steps if s.imports_plotting for n in s.sets}

    def functions(self) -> dict[str, Step]:
        """Return the functions and classes that students write."""
        public = {
            name: step
            for step in self._steps
            if (name := step.defines or (step.hidden and _lambda_name(step)))
            and not name.startswith("_")
        }
        if not self._document.is_marked:
            return {name: step for name, step in public.items() if self._is_asked(name, step)}
        marked = {name: step for name, step in public.items() if step.hidden}
        # One that is hidden whole and that nobody names is a helper of the solution.
        named = self._tested | self._words
        used = {s for step in self._steps if step.hidden for s in self._document.sources(step)}
        return {n: s for n, s in marked.items() if 0 not in s.hidden or n in named or s not in used}

    def _is_asked(self, name: str, step: Step) -> bool:
        node = step.node
        assert isinstance(node, ast.FunctionDef | ast.ClassDef)
        if step.is_guarded or _DEMO.fullmatch(name) or self._is_given_function(step):
            return False
        if isinstance(node, ast.ClassDef):
            return any(isinstance(part, ast.FunctionDef) for part in node.body)
        if not any(_returns(part) for part in ast.walk(node)):
            return bool(node.args.args) and not step.names.mentions & {"print", *self._plotting}
        is_example = name in self._recording.passed and not self._is_called_directly(name)
        return not is_example or (len(name) > 2 and bool(ast.get_docstring(node)))

    def _is_called_directly(self, name: str) -> bool:
        return len(name) > 2 and any(use.is_direct for use in self._recording.uses.get(name, ()))

    def _is_given_function(self, step: Step) -> bool:
        reads = any(re.match(r"open$|read_|load|genfromtxt", n) for n in step.names.mentions)
        makes_data = _MAKES_DATA.fullmatch(step.defines or "") and (reads or _draws(step))
        return bool(step.defines and (makes_data or _says_given(step)))

    def variables(self, functions: dict[str, Step]) -> dict[str, Step]:
        """Return the variables that students compute."""
        found = dict(self._marked_variables(functions))
        for i, item in enumerate(() if self._document.is_marked else self._document.items):
            if isinstance(item, Prose):
                later = [s for s in self._document.items[i:] if isinstance(s, Step)]
                asked = self._asked_variables(item.text, later)
                # What is computed beside a function only tries that function out.
                cells = {step.cell for step in functions.values()}
                found = {n: s for n, s in asked if n in self._words or s.cell not in cells} | found
        return {name: step for name, step in found.items() if name not in functions}

    def _marked_variables(self, functions: dict[str, Step]) -> Iterator[tuple[str, Step]]:
        read = {n for s in self._steps if not s.hidden for n in s.reads}
        for cell, steps in groupby(self._steps, lambda step: step.cell):
            last = {n: s for s in steps if s.hidden for n in sorted(s.sets) if self._judged(s, n)}
            asked = [name for name in last if name in self._tested | self._quoted | read]
            if not self._document.is_marked:
                asked += [n for n, s in last.items() if re.search(r"# ?SOLUTION\s*$", s.text)]
            alone = all(step.cell != cell for step in functions.values())
            by_hand = self._is_marked_by_hand(cell)
            fallback = sorted(last, key=lambda name: self._steps.index(last[name]))[-1:] * alone
            yield from ((name, last[name]) for name in (asked or fallback) if not by_hand)

    def _is_marked_by_hand(self, cell: int) -> bool:
        prose = (item for item in self._document.items if isinstance(item, Prose))
        return any(p.written is not None and p.place.endswith(f"cell {cell}") for p in prose)

    def _asked_variables(self, text: str, later: list[Step]) -> Iterator[tuple[str, Step]]:
        first = {n: step for step in reversed(later) if not step.is_test for n in step.sets}
        echoed = {
            name for name in first if first[name].cell == later[0].cell and _echoes(later, name)
        }
        for name in sorted(first.keys() & set(re.findall(r"\w+", text)) | echoed):
            step = [s for s in later if s.cell == first[name].cell and name in s.sets][-1]
            quoted = rf"(?:`\w+`(?:,? and |, ))*`{name}`"
            bare = rf"(?:\w+(?:,? and |, ))*{name}" + (r"\b" if "_" in name else r"[.,;]?$")
            stores = re.search(rf"(?im){_ASKS_TO_STORE}(?-i:{quoted}|{bare})", text)
            computed = rf"(?:{quoted}|{name}\b)" if "_" in name else quoted
            computes = re.search(rf"(?i:{_ASKS_TO_COMPUTE}){computed}", text)
            is_result = f"`{name}`" in text or name in echoed
            follows = _ASKS.search(text) and step.cell == later[0].cell and is_result
            if (stores or ((computes or follows) and not _is_literal(step))) and self._judged(
                step, name
            ):
                loads = step in self._recording.files and not np.isscalar(
                    self._recording.values.get(step, {}).get(name, 0)
                )
                if not loads:
                    yield name, step

    def _judged(self, step: Step, name: str) -> bool:
        """Return whether `name` then held something that can be judged, or should have."""
        if step.defines or step.library or not name.isidentifier():
            return False
        if step in self._recording.failures:
            return True
        try:
            expectation(self._recording.values[step][name])
        except (KeyError, TypeError):
            return False
        return True

    def plainly_given(
        self, answers: set[Step], needed: list[Step], tainted: set[Step]
    ) -> Iterator[Step]:
        """Yield what sets the scene in an unmarked file: constants, data and named helpers."""
        items = self._document.items
        first = min(map(items.index, answers), default=0)
        asking = max((i for i in range(first) if isinstance(items[i], Prose)), default=0)
        setup = set(items[:asking])
        working = {step.cell for step in answers if not step.defines}
        constants = {s for a in answers if a.defines for s in self._document.needed_by([a])}
        given = {step for step in self._steps if step.library}
        for step in self._steps:
            if step in tainted or not step.sets or not self.may_give(step):
                continue
            wanted = step in needed or bool(step.sets & self._quoted)
            if step.defines:
                plain = self._is_given_function(step) or step.defines in self._quoted
                plain |= wanted and isinstance(step.node, ast.ClassDef) and step.defines[0] != "_"
            else:
                raw = _draws(step) or (_is_literal(step) and step.cell not in working)
                raw |= _is_literal(step) and step in constants
                derived = not any(s not in given for s in self._document.sources(step))
                plain = wanted and (step in setup or (raw and derived))
                loads = step in self._recording.files or _makes_data(step, given)
                # Data that is loaded later, and that nothing asks for, may be the expected output.
                plain |= derived and loads and (wanted or items.index(step) < first)
            if plain or _says_given(step):
                given.add(step)
                yield step

    def for_students(self, answers: set[Step]) -> Iterator[Step]:
        """Yield what a marked file gives though no answer needs it, without its tests' values."""
        last = max(map(self._steps.index, answers), default=len(self._steps))
        for i, step in enumerate(self._steps):
            if self.may_give(step) and (
                step.defines or (i < last and step.cell not in self._testing)
            ):
                yield step

    def may_give(self, step: Step) -> bool:
        names = [*step.sets, *self._recording.files.get(step, ())]
        checks = _DEMO.fullmatch(step.defines or "") and "assert" in step.text
        failed = step in self._recording.failures or "otter" in step.names.mentions
        return not (checks or failed or any(map(_REVEALING.search, names)))

    def demos(self, shown: list[Step], tainted: set[Step]) -> Iterator[Step]:
        """Yield the steps of the cells that try the answers out, or plot."""
        for cell, group in groupby(shown, lambda step: step.cell):
            steps = [step for step in group if not (step.library or step.defines)]
            tries = any(step in tainted or step.reads & self._plotting for step in steps)
            tells = any(_PROMISES.search(step.text) for step in steps)
            if tries and not tells and cell not in self._testing and all(map(self.may_give, steps)):
                yield from (
                    s for s in steps if s in tainted or s.reads & self._plotting or not s.sets
                )


def _checks(step: Step) -> bool:
    asserts = any(name.startswith("assert") for name in step.names.mentions)
    asserts |= any(isinstance(node, ast.Assert) for node in ast.walk(step.node))
    return step.is_test or (asserts and (not step.defines or bool(_DEMO.fullmatch(step.defines))))


def _echoes(steps: list[Step], name: str) -> bool:
    """Return whether the first cell of `steps` ends by showing `name`, as a notebook's does."""
    cell = takewhile(lambda step: step.cell == steps[0].cell, steps)
    return [step.text for step in cell][-1:] in ([name], [f"print({name})"])


def _says_given(step: Step) -> bool:
    return bool(_SAYS_GIVEN.search(step.comment + "\n" + step.text.partition("\n")[0]))


def _draws(step: Step) -> bool:
    return bool(step.names.mentions & _RANDOM)


def _makes_data(step: Step, given: set[Step]) -> bool:
    makers = {s.defines for s in given if _MAKES_DATA.fullmatch(s.defines or "")}
    return bool(makers & step.names.now.calls)


def _returns(node: ast.AST) -> bool:
    return isinstance(node, ast.Yield) or (isinstance(node, ast.Return) and node.value is not None)


def _lambda_name(step: Step) -> str | None:
    match step.node:
        case ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return None


def _is_literal(step: Step) -> bool:
    """Return whether it only writes values down, such as `x = np.array([1, 2]) / 3`."""
    spelling = {"np", "numpy", "math", "pi", "array", "linspace", "arange", "pd", "DataFrame"}
    return isinstance(step.node, ast.Assign | ast.AnnAssign) and step.names.mentions <= spelling
