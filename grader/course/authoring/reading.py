"""Reading a plain solution script or notebook, as prose and statements."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ... import limits
from ...errors import CourseError, Unreadable, UsageError
from ...loading.cells import Cell, read_sources
from ...loading.splitting import Broken
from ...loading.statements import read_scripts
from ...tasks.sources.folders import source_notebook
from .document import Document, Prose, SolutionStep, own_nodes, returns_a_value
from .markers import Locate, Marks, marks_in_code, marks_in_prose

STATEMENTS = 2000
_CELL_BREAK = re.compile(r"# ?%%.*|# In\[.*\]:?\s*")
_NOT_PROSE = re.compile(
    r"#!|#.*\bcoding[:=]|# *(noqa|type:|pylint|flake8|ruff|fmt:)|[#\s]*[-#=*~_]{4,}[#\s]*$"
)


def read_document(path: Path) -> Document:
    """Return the prose and the statements of a script or a notebook."""
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise UsageError(f"{path} is neither a script (.py) nor a notebook (.ipynb).")
    with path.open("rb") as file:
        content = file.read(limits.SUBMISSION_BYTES + 1)
    try:
        cells = read_sources({path.name: content}).cells
    except Unreadable as error:
        raise CourseError(str(error).replace("The submission", path.name)) from error
    if cells and cells[0].number is None:
        items = list(_read_code(cells[0].text, lambda line: f"{path.name}:{line}", is_script=True))
    else:
        items = list(_read_notebook(content, path.name))
    document = Document(_with_main_inlined(items))
    if len(document.steps) > STATEMENTS:
        raise CourseError(f"{path.name} has over {STATEMENTS} top-level statements, the limit.")
    _mark_tests(document.steps)
    return document


def string_text(node: ast.stmt, source: str) -> str | None:
    """Return a bare string as it was typed, in which `\\theta` is no tab. Otherwise None."""
    match node:
        case ast.Expr(ast.Constant(str(value))):
            typed = ast.get_source_segment(source, node) or ""
            parts = re.fullmatch(r"""(?s)([rRuU]?)("{3}|'{3})(.*)\2""", typed)
            if parts and parts[1] not in ("r", "R"):
                value = re.sub(r"""\\([\\"'])|\\\n""", lambda escape: escape[1] or "", parts[3])
            return inspect.cleandoc(value)
    return None


def _read_notebook(content: bytes, file: str) -> Iterator[Prose | SolutionStep]:
    notebook = source_notebook(file, content)
    for cell in notebook.cells:
        text, place = cell.text, notebook.place(cell)
        locate = partial("{}, line {}".format, place)
        if "solution" in cell.tags:
            text = f"# BEGIN SOLUTION\n{text}\n# END SOLUTION"
        if cell.kind == "code":
            yield from _read_code(text, locate, is_script=False)
        else:  # a raw cell is read only to refuse its markers
            prose = list(_read_prose(text, place, marks_in_prose(text, locate)))
            yield from prose if cell.kind == "markdown" else ()


def _read_prose(text: str, place: str, marks: Marks) -> Iterator[Prose]:
    lines, start = text.split("\n"), 0
    for block in marks.blocks:
        answer = "\n".join(lines[block.start + 1 : block.stop - 1])
        yield Prose("\n".join(lines[start : block.start]), place, answer=answer)
        start = block.stop
    yield Prose("\n".join(lines[start:]), place)


def _read_code(text: str, locate: Locate, is_script: bool) -> Iterator[Prose | SolutionStep]:
    """Yield the steps of `text`, and for a script its prose too."""
    [script] = read_scripts([Cell("", 1, text, "")])
    nodes = []
    for statement in script.statements:
        if isinstance(node := statement.node, Broken):
            raise CourseError(f"{locate(node.line)}: SyntaxError: {node.message}")
        nodes.append(node)
    lines, marks, done = text.split("\n"), marks_in_code(text, locate), 0
    spans = [_span(node) for node in nodes]
    lasts = {max((s[0] for s in spans if s[0] in block), default=-1) for block in marks.blocks}
    for statement, node, span in zip(script.statements, nodes, spans, strict=True):
        gap, done = range(done, span.start), max(done, span.stop)
        yield from _comments(lines, gap, marks, locate) if is_script else ()
        place, words = locate(span.start + 1), string_text(node, text)
        if words is None:
            hidden = frozenset(i - span.start for i in span if i in marks.hidden)
            typed = textwrap.dedent("\n".join(lines[span.start : span.stop]))
            step = SolutionStep(node, typed, place, hidden)
            step.is_asked_for = span.start in lasts or not marks.solution_lines.isdisjoint(span)
            step.is_marked_given = not marks.given.isdisjoint((*gap[-1:], span.start, span[-1]))
            step.is_guarded = statement.guarded or span.start in marks.hidden_tests
            yield step if _parses_as(step.text, node) else _rewritten(step)
        elif is_script and not statement.guarded and span.start not in marks.hidden_tests:
            if span.start in marks.hidden:
                yield Prose("", place, answer=words)
            else:
                inside = marks_in_prose(words, partial("{}, line {} of this text".format, place))
                yield from _read_prose(words, place, inside)
    yield from _comments(lines, range(done, len(lines)), marks, locate) if is_script else ()


def _span(node: ast.stmt) -> range:
    start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
    return range(start, node.end_lineno or start + 1)


def _parses_as(source: str, node: ast.stmt) -> bool:
    try:
        return [ast.dump(part) for part in ast.parse(source).body] == [ast.dump(node)]
    except SyntaxError:
        return False


def _rewritten(step: SolutionStep) -> SolutionStep:
    """Return a step whose lines held a magic or another statement, in Python's own spelling."""
    text = ast.unparse(step.node)
    hidden = frozenset(range(text.count("\n") + 1) if step.hidden else ())
    return replace(step, text=text, hidden=hidden)


def _comments(lines: list[str], gap: range, marks: Marks, locate: Locate) -> Iterator[Prose]:
    """Yield each block of comments in `gap`. A solution block of comments is a written answer."""
    private = marks.hidden | marks.hidden_tests | marks.given
    answers = {b.start: b for b in marks.blocks if b.start in gap and b[-1] in gap}
    block: list[str] = []
    is_markdown = False  # in a cell that an editor shows as Markdown
    for i in range(gap.start, gap.stop + 1):
        line = lines[i] if i in gap and i not in private else ""
        if line.startswith("#") and not _CELL_BREAK.fullmatch(line):
            block.append(line)
            continue
        if text := _uncommented(block):
            place = locate(i - len(block) + 1)
            yield Prose(text, place, is_comment=not is_markdown, touches_code=i == gap.stop)
        if line.strip():
            is_markdown = bool(re.search(r"\[(markdown|md)\]", line))
        if i in answers and (text := _uncommented(lines[i + 1 : answers[i][-1]])):
            yield Prose("", locate(i + 1), answer=text)
        block = []


def _uncommented(block: list[str]) -> str:
    kept = (re.sub(r"^#+ ?|\s+#+$", "", row) for row in block if not _NOT_PROSE.match(row))
    return textwrap.dedent("\n".join(kept)).strip("\n")


def _with_main_inlined(items: list[Prose | SolutionStep]) -> list[Prose | SolutionStep]:
    """Put the statements of a function such as `main` where it is called, or else at the end.

    Such a function takes nothing and returns nothing. Each of its asserts is then a test by itself.
    """
    steps = [item for item in items if isinstance(item, SolutionStep)]
    used = {name for step in steps if step.defines for name in step.names.later.reads}
    programs = {step.defines: step for step in steps if _is_like_main(step)}
    programs = {name: step for name, step in programs.items() if name not in used}
    uncalled = dict(programs)
    unfolded: list[Prose | SolutionStep] = []
    for item in items:
        name = item.text.partition("()")[0] if isinstance(item, SolutionStep) else None
        if name in programs:
            uncalled.pop(name, None)
            unfolded += _body_of(programs[name])
        else:
            unfolded.append(item)
    tests = [step for step in uncalled.values() if _asserts(getattr(step.node, "body", []))]
    return unfolded + [part for step in tests for part in _body_of(step)]


def _is_like_main(step: SolutionStep) -> bool:
    node = step.node
    if not isinstance(node, ast.FunctionDef) or node.decorator_list or step.hidden:
        return False
    leaves = any(isinstance(part, ast.Return | ast.Yield) for part in own_nodes(node.body))
    return not leaves and not ast.unparse(node.args)


def _body_of(step: SolutionStep) -> list[SolutionStep]:
    assert isinstance(step.node, ast.FunctionDef)
    place, first = re.split(r"(?=\d+$)", step.place, maxsplit=1)
    offset = int(first) - step.node.lineno
    return [
        SolutionStep(node, ast.unparse(node), f"{place}{node.lineno + offset}", is_guarded=True)
        for node in step.node.body
        if not isinstance(node, ast.Global)
    ]


def _mark_tests(steps: list[SolutionStep]) -> None:
    """Mark the statements that can fail on purpose, and the bare calls of functions that do."""
    checkers = {
        step.defines
        for step in steps
        if isinstance(step.node, ast.FunctionDef) and _asserts(step.node.body)
        if not returns_a_value(step.node)
    }
    for step in steps:
        calls = (node.value for node in own_nodes([step.node]) if isinstance(node, ast.Expr))
        checks = any(getattr(getattr(call, "func", None), "id", "") in checkers for call in calls)
        is_marked = step.hidden or step.is_marked_given
        step.is_test = not is_marked and (checks or _asserts([step.node]))


def _asserts(body: list[ast.stmt]) -> bool:
    """Return whether statements assert or raise, or call `assert_allclose` or the like."""
    for node in own_nodes(body):
        called = getattr(node, "func", None)
        name = getattr(called, "attr", None) or getattr(called, "id", "")
        if isinstance(node, ast.Assert | ast.Raise) or re.match("assert|raises$", name):
            return True
    return False
