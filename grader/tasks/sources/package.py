"""Reading a package's modules: where their solutions lie, and what is hidden of their tests."""

import ast
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from ...errors import CourseError
from .markers import indentation, refuse_unknown_markers, replace_regions

_WHAT = r"[ _]+(?:OF[ _]+)?(?:YOUR[ _]+)?(?:SOLUTION|CODE|ANSWER|ASSIGN|TODO)S?(?![A-Z])"
_BEGIN = re.compile(
    rf"\s*#\W*(?:(?:BEGIN|START){_WHAT}|YOUR CODE (?:STARTS|BEGINS))", re.IGNORECASE
)
_END = re.compile(rf"\s*#\W*(?:END{_WHAT}|YOUR CODE ENDS)", re.IGNORECASE)
# Where there is only an end marker, the solution begins under the comment that sets the task.
_TASK = re.compile(r"\s*#.*(?:TODO|YOUR CODE HERE)")
_NOT_CODE = re.compile(r"\s*(?:#|$)")
_WITHHOLDS = re.compile(
    rf"#[ *]{{0,80}}(?:(?i:END{_WHAT}|YOUR CODE ENDS)|END HIDDEN TESTS|SOLUTION\b)".encode()
)
_KNOWN = "A solution lies between `# BEGIN SOLUTION` and `# END SOLUTION`."


def is_for_pytest(path: str) -> bool:
    """Return whether pytest itself would read this module."""
    return bool(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", PurePosixPath(path).name))


def is_a_stray_copy(path: str, content: bytes) -> bool:
    """Return whether a file such as `ops.py.bak` or `hw.ipynb.orig` holds solutions or tests."""
    if path.endswith((".py", ".ipynb")) or b"\0" in content:
        return False
    is_marked = b"@pytest.mark.hidden" in content or b'"grade_id"' in content  # by nbgrader
    return is_marked or bool(_WITHHOLDS.search(content))


def module_starter(text: str, path: str, is_cell: bool = False) -> str | None:
    """Return a module without the solutions between its markers, or None if it has no markers.

    In a notebook's cell, a solution may run to the end.
    """
    lines = text.split("\n")
    if is_cell and any(map(_BEGIN.match, lines)) and not any(map(_END.match, lines)):
        lines.append("# END SOLUTION")
    regions = list(_regions(lines, path))
    others = (line for line in lines if not (_BEGIN.match(line) or _END.match(line)))
    refuse_unknown_markers("\n".join(others), path, _KNOWN)
    if not regions:
        return None
    bodies = _function_bodies(text)
    for first, end in reversed(regions):
        code = next((line for line in lines[first:end] if not _NOT_CODE.match(line)), lines[end])
        is_in_function = any(first + 1 in body or end in body for body in bodies)
        stub = "raise NotImplementedError" if is_in_function else "pass"
        lines[first:end] = [indentation(code) + stub]
    return "\n".join(lines)


def without_hidden(text: str, path: str, hidden: Iterable[tuple[int, int]]) -> str:
    """Return a module of tests without its hidden regions, and without these ranges of lines."""
    lines = text.split("\n")
    for first, last in sorted(set(hidden), reverse=True):
        inside = indentation(lines[first - 1])
        lines[first - 1 : last] = [f"{inside}pass"] if inside else []

    def stub(line: str) -> list[str]:
        return [f"{indentation(line)}pass"] if indentation(line) else []

    begin, end = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"
    shown, _ = replace_regions("\n".join(lines), begin, end, path, stub)
    refuse_unknown_markers(shown, path, f"Hidden tests lie between `# {begin}` and `# {end}`.")
    return shown


def hidden_lines(text: str) -> set[int]:
    """Return the numbers of the lines in a module's hidden regions."""
    found: set[int] = set()
    for region in re.finditer(r"(?s)BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", text):
        first = text.count("\n", 0, region.start()) + 1
        found.update(range(first, first + region[0].count("\n") + 1))
    return found


def _regions(lines: list[str], path: str) -> Iterable[tuple[int, int]]:
    """Yield the index of each solution's first line, and that of its end marker."""
    begin = task = None
    has_just_ended = False
    for index, line in enumerate(lines):
        if _BEGIN.match(line):
            if begin is not None and not all(map(_NOT_CODE.match, lines[begin:index])):
                raise CourseError(f"{path}:{begin}: this solution has no end marker.")
            begin = index + 1
        elif _END.match(line):
            if begin is None and task is not None:
                begin = next(
                    (i for i in range(task, index) if not lines[i].lstrip().startswith("#")), index
                )
            if begin is not None:
                yield begin, index
            elif not has_just_ended:
                raise CourseError(f"{path}:{index + 1}: this marker has no beginning. {_KNOWN}")
            begin, task, has_just_ended = None, None, True
        elif task is None and _TASK.match(line):
            task = index
        elif not _NOT_CODE.match(line):
            has_just_ended = False
            if task is not None and len(indentation(line)) < len(indentation(lines[task])):
                task = None  # another definition has begun
    if begin is not None:
        raise CourseError(f"{path}:{begin}: this solution has no end marker.")


def _function_bodies(text: str) -> list[range]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:
        return []  # running the solution will say where
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return [range(node.lineno + 1, (node.end_lineno or 0) + 1) for node in functions]
