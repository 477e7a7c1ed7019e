"""The code of a script or of one cell, as steps, with the prose in its comments and strings."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace

from ...errors import CourseError
from ...loading.cells import Cell
from ...loading.splitting import Broken
from ...loading.statements import read_scripts
from .document import Prose, Step

Locate = Callable[[int], str]  # from a line's number to the words for its place

SOLUTION = r"(?:SOLUTION|CODE HERE|YOUR CODE)"
_TESTS = r"(?:HIDDEN TESTS?|IGNORE)"
_SOLUTION_LINE = re.compile(r"# ?(SOLUTION( NO PROMPT)?|SEED)\s*$")
_PROMPT = re.compile(r"(?ms)^[^\n]*# ?BEGIN PROMPT.*?# ?END PROMPT[^\n]*$")
_CELL_BREAK = re.compile(r"# ?%%.*|# In\[.*\]:?\s*")
_NOT_PROSE = re.compile(
    r"#!|#.*\bcoding[:=]|# *(noqa|type:|pylint|flake8|ruff|fmt:)|#+ *(BEGIN|END|START) [A-Z]|"
    r"[#\s]*[-#=*~_]{4,}[#\s]*$"
)


def marked_lines(lines: list[str], kind: str, locate: Locate) -> set[int]:
    """Return the indices of the lines from each `BEGIN kind` to its `END kind`."""
    found: set[int] = set()
    start = None
    for i, line in enumerate(lines):
        marker = re.search(rf"(?:^\W*|#\W*)((?i:BEGIN|START|END) {kind})\b", line, re.IGNORECASE)
        if not marker or not (marker[1].isupper() or not line[marker.end() :].strip(" #*=-")):
            continue
        if not marker[1].upper().startswith("END"):
            start = i if start is None else start
        elif start is None:
            raise CourseError(f"{locate(i + 1)}: this {marker[1]} has no BEGIN before it.")
        else:
            found.update(range(start, i + 1))
            start = None
    if start is not None:
        raise CourseError(f"{locate(start + 1)}: `{lines[start].strip()}` has no END after it.")
    return found


def read_code(text: str, locate: Locate, cell: int, is_script: bool) -> Iterator[Prose | Step]:
    """Yield the steps of `text`, and for a script its prose too."""
    text = _PROMPT.sub(lambda prompt: "\n" * prompt[0].count("\n"), text)
    lines = text.split("\n")
    hidden = marked_lines(lines, SOLUTION, locate)
    hidden |= {i for i, line in enumerate(lines) if _SOLUTION_LINE.search(line)}
    tests = marked_lines(lines, _TESTS, locate)
    tests |= {i for i, line in enumerate(lines) if line.rstrip().endswith("# IGNORE")}
    private = hidden | tests
    comments = [line * (i not in private) for i, line in enumerate(lines)]
    [script] = read_scripts([Cell("", 1, text, "")])
    done = 0
    for statement in script.statements:
        node = statement.node
        if isinstance(node, Broken):
            raise CourseError(f"{locate(node.line)}: SyntaxError: {node.message}")
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        end, gap = node.end_lineno or start + 1, comments[done:start]
        words = string_text(node, text)
        prose = list(_comment_blocks(gap, done, locate)) if is_script else []
        if is_script and words is not None and start not in private and not statement.guarded:
            prose.append(Prose(words, locate(start + 1)))
        yield from prose
        cell += is_script and bool(prose or any(map(_CELL_BREAK.fullmatch, gap)))
        done = max(done, end)
        if words is None and not isinstance(node, ast.Pass):
            source = textwrap.dedent("\n".join(lines[start:end]))
            own = frozenset(i - start for i in range(start, end) if i in hidden)
            step = Step(node, source, locate(start + 1), cell, _last_comment(gap), own)
            step = replace(step, is_test=start in tests, is_guarded=statement.guarded)
            yield step if _spells(source, node) else _rewritten(step)
    if is_script:
        yield from _comment_blocks([*comments[done:], ""], done, locate)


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


def _spells(source: str, node: ast.stmt) -> bool:
    try:
        return [ast.dump(part) for part in ast.parse(source).body] == [ast.dump(node)]
    except SyntaxError:
        return False


def _rewritten(step: Step) -> Step:
    """Return a step whose lines held a magic or another statement, in Python's own spelling."""
    text = ast.unparse(step.node)
    hidden = frozenset(range(text.count("\n") + 1) if step.hidden else ())
    return replace(step, text=text, hidden=hidden)


def _last_comment(gap: list[str]) -> str:
    start = len(gap)
    while start and gap[start - 1].lstrip().startswith("#"):
        start -= 1
    kept = (line.strip() for line in gap[start:] if not _CELL_BREAK.fullmatch(line))
    return "\n".join(kept)


def _comment_blocks(gap: list[str], offset: int, locate: Locate) -> Iterator[Prose]:
    block: list[str] = []
    is_markdown = False
    for i, line in enumerate([*gap, "pass"]):
        if line.startswith("#") and not _CELL_BREAK.fullmatch(line):
            block.append(line)
            continue
        kept = (re.sub(r"^#+ ?|\s+#+$", "", row) for row in block if not _NOT_PROSE.match(row))
        if text := textwrap.dedent("\n".join(kept)).strip("\n"):
            place = locate(offset + i - len(block) + 1)
            yield Prose(text, place, is_comment=not is_markdown, touches_code=i == len(gap))
        if line.strip():
            is_markdown = bool(re.search(r"\[(markdown|md)\]", line))
        block = []
