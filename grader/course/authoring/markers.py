"""The comments by which an instructor says what is the solution, and what is given."""

import difflib
import io
import re
import tokenize
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ...errors import CourseError

Locate = Callable[[int], str]  # from a line's number to the words for its place

_SOLUTION, _STEP, _GIVEN = "SOLUTION", "SOLUTION NO PROMPT", "GIVEN"
_BLOCKS = ("SOLUTION", "HIDDEN TESTS")
_EDGE = re.compile(r"(BEGIN|START|END)[ _]+(.+)", re.IGNORECASE)
_KNOWN = (
    "The markers are `# SOLUTION` and `# SOLUTION NO PROMPT` at the end of a line, `# GIVEN`, and "
    "`BEGIN` and `END` before `SOLUTION` or `HIDDEN TESTS`."
)


@dataclass
class Marks:
    """What the markers say of each line of a script or a cell. Lines count from 0."""

    solution_lines: set[int] = field(default_factory=set)
    hidden: set[int] = field(default_factory=set)  # those lines, the steps and the solution blocks
    blocks: list[range] = field(default_factory=list)  # of the solution
    hidden_tests: set[int] = field(default_factory=set)
    given: set[int] = field(default_factory=set)


def marks_in_code(text: str, locate: Locate) -> Marks:
    """Return what the comments of `text` mark, or refuse one that only looks like a marker."""
    marks, edges, lines = Marks(), {}, text.split("\n")
    for i, (column, comment) in _comments(text).items():
        words, follows_code = _words(comment), bool(lines[i][:column].strip())
        last = _words(comment.rpartition("#")[2])
        if follows_code and last in (_SOLUTION, _STEP):
            marks.hidden.add(i)
            marks.solution_lines.update([i] if last == _SOLUTION else [])
        elif last == _GIVEN:
            marks.given.add(i)
        elif _is_edge(words):
            edges[i] = words
        elif (follows_code or last.isupper()) and _is_like_a_marker(last):
            raise CourseError(f"{locate(i + 1)}: `{comment}` marks nothing here. {_KNOWN}")
    return _with_blocks(marks, edges, locate)


def marks_in_prose(text: str, locate: Locate) -> Marks:
    """Return the solution blocks of a Markdown cell."""
    lines = enumerate(map(_words, text.split("\n")))
    return _with_blocks(Marks(), {i: words for i, words in lines if _is_edge(words)}, locate)


def _with_blocks(marks: Marks, edges: dict[int, str], locate: Locate) -> Marks:
    opened: tuple[int, str] | None = None
    for i, words in edges.items():
        edge, _, kind = words.upper().partition(" ")
        if edge not in ("BEGIN", "END") or kind not in _BLOCKS:
            raise CourseError(f"{locate(i + 1)}: `{words}` is not a known marker. {_KNOWN}")
        if edge == "BEGIN" and opened is None:
            opened = i, kind
        elif edge == "BEGIN":
            break
        elif opened is None or opened[1] != kind:
            raise CourseError(f"{locate(i + 1)}: this `{words}` has no BEGIN before it.")
        else:
            block, opened = range(opened[0], i + 1), None
            (marks.hidden if kind == _SOLUTION else marks.hidden_tests).update(block)
            marks.blocks += [block] if kind == _SOLUTION else []
    if opened:
        raise CourseError(f"{locate(opened[0] + 1)}: `BEGIN {opened[1]}` has no END after it.")
    return marks


def _words(line: str) -> str:
    return " ".join(line.strip(" \t#*=-<>!").split())


def _is_edge(words: str) -> bool:
    """Return whether a line opens or closes a block: in capitals, or nearly of a known kind."""
    edge = _EDGE.fullmatch(words)
    in_capitals = words.isupper() or re.match(r"(BEGIN|END) [A-Z]{2}", words)
    return bool(
        edge and (in_capitals or difflib.get_close_matches(edge[2].upper(), _BLOCKS, 1, 0.8))
    )


def _is_like_a_marker(words: str) -> bool:
    known = (_SOLUTION, _STEP, _GIVEN, "BEGIN SOLUTION", "END SOLUTION")
    return bool(difflib.get_close_matches(words.upper(), known, 1, 0.85))


def _comments(text: str) -> dict[int, tuple[int, str]]:
    """Return the column and the text of the comment on each line that has one."""
    # A magic or a shell line could open a string or a bracket that never closes.
    code = re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", text)
    found = {}
    with suppress(tokenize.TokenError, SyntaxError):  # reading the statements reports it
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.COMMENT:
                found[token.start[0] - 1] = token.start[1], token.string
    return found
