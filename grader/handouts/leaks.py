"""Looking for a solution, or the secret, in what students are given."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from ..course import Course
from ..course.markup import new_parser
from ..errors import Unreadable
from ..judging.faults import Fault
from ..judging.suites import Suite
from ..loading import cells as loading
from ..tasks import Task
from ..tasks.drawing import draw_suite
from ..tasks.options import variants_of
from ..tasks.task import Function
from .handout import Handouts
from .imported import handouts_of
from .selfcheck.runner import LocalRunner
from .selfcheck.surroundings import Scratch, as_at_grading
from .selfcheck.work import StudentCode

_TELLING = 24  # characters, without spaces: a shorter body may turn up in a text by chance


def leaks(course: Course, name: str) -> list[str]:
    """Return a sentence for each solution that the handouts of an assignment hold."""
    return leaks_in(course, handouts_of(course, name))


def leaks_in(course: Course, handouts: Handouts) -> list[str]:
    """Do what `leaks` does, for handouts that are being made anyway."""
    assignment = handouts.assignment
    cells = [cell for cell in handouts.of().cells if not cell.is_machinery]
    texts = {"the handout": "\n".join(cell.text for cell in cells)}
    texts |= {name: data.decode(errors="replace") for name, data in handouts.data.items()}
    code = [cell.text for cell in cells if cell.kind in ("given", "answer")]
    shown = [cell.text for cell in cells if cell.kind == "demo"]
    shown += [block for cell in cells if cell.kind == "prose" for block in _blocks(cell.text)]
    shown += [text for name, text in texts.items() if name.endswith(".py")]
    for task in assignment.tasks:
        shipped = (task.shipped(part, {}) for part in (task.driver_part, task.measure_part))
        for part in filter(None, shipped):
            texts[f"{part.name}, which the self-check carries,"] = part.source
            shown.append(part.source)
    found = [f"{where} holds the secret." for where, text in texts.items() if course.secret in text]
    squeezed = {where: _squeezed(text) for where, text in texts.items()}
    with as_at_grading(handouts.data) as scratch:
        for task in assignment.tasks:
            found += [*_copied(task, squeezed)] or _working(task, handouts, code, shown, scratch)
    return [f"assignments/{handouts.name}: {sentence}" for sentence in dict.fromkeys(found)]


def _copied(task: Task, texts: dict[str, str]) -> Iterator[str]:
    """Yield where the source of a right implementation appears."""
    right = (*task.alternatives, *task.unstable_methods, *task.slow_methods)
    for function in (task.solution, *(part.function for part in right)):
        for where, text in texts.items():
            if any(len(body) >= _TELLING and body in text for body in _bodies(function)):
                yield f"{where} holds the source of a solution to {task.name}."


def _bodies(function: Function) -> list[str]:
    """Return a function's body, as it was written and as Python would write it."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
        definition = ast.parse(source).body[0]
    except (OSError, TypeError, SyntaxError):
        return []
    if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
        return []
    body = definition.body[ast.get_docstring(definition) is not None :]
    written = "".join(source.splitlines()[body[0].lineno - 1 :]) if body else ""
    return [_squeezed(written), _squeezed("".join(map(ast.unparse, body)))]


def _working(
    task: Task, handouts: Handouts, code: list[str], shown: list[str], scratch: Scratch
) -> list[str]:
    """Return a sentence if the starter, or a definition under any name, passes as the answer."""
    trials = {"the starter code": code}
    if not task.variable:
        for definition in _definitions([*code, *shown]):
            renamed = f"{ast.unparse(definition)}\n{task.name} = {definition.name}"
            trials[f"`{renamed.splitlines()[0]}`"] = [*code, renamed]
    rules = handouts.assignment.rules
    for where, texts in trials.items():
        texts = ["import math\nimport numpy as np", *texts]
        cells = [loading.Cell("handout", i, text, "handout") for i, text in enumerate(texts, 1)]
        try:
            runner = LocalRunner(StudentCode(cells, rules), scratch)
        except Unreadable:
            continue
        for variant in variants_of(task.options):
            # The self-check has only a variable's shape, and only the public tests.
            key = None if task.variable or task.tests else handouts.answer_key(task, variant)
            suite = key.suite if key else draw_suite(task, variant, "with every test")
            if _passes(runner, replace(suite, cases=suite.cases[:1])) and _passes(runner, suite):
                return [f"{where} is a working answer to {task.name}."]
    return []


def _passes(runner: LocalRunner, suite: Suite) -> bool:
    target = suite.target
    if isinstance(runner.load(target, runner.routes[target.name][0]), Fault):
        return False
    return not suite.failures(runner.call(target, suite, suite.seed).outcomes)


def _definitions(texts: list[str]) -> Iterator[ast.FunctionDef | ast.ClassDef]:
    for text in texts:
        try:
            nodes = list(ast.walk(ast.parse(text)))
        except (SyntaxError, ValueError):  # a block that is not Python
            continue
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and _could_answer(node):
                yield node


def _could_answer(definition: ast.FunctionDef | ast.ClassDef) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(definition))


def _blocks(markdown: str) -> list[str]:
    tokens = new_parser(strict=False).parse(markdown)
    return [token.content for token in tokens if token.type in ("fence", "code_block")]


def _squeezed(text: str) -> str:
    return "".join(text.split())
