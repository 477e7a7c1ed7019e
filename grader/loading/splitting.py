"""Splitting a cell into top-level statements, so that a syntax error costs only its own."""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .cells import written_file

RUN_PREFIX = "__run__."  # `%run x.py` becomes an import of x under this name

_PYTHON_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file", "debug", "memit"}
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%(\w+).*)")
# Colab comments out a cell with a cell magic when it saves a notebook as a script.
_COLAB_CELL = re.compile(r"(?m)^# Commented out IPython magic.*\n# %%(\w+).*\n((?:#.*\n?)*)")
_COLAB_LINE = re.compile(r"(?m)^# (?=%(?:time |run |pylab))")
_MAGIC_LINE = re.compile(r"(?:\w[\w, \t]*=[ \t]*)?(?:![^=]|%\w|\?)|[\w.]+\?\??\s*$")
_EXPORTED_TIME = re.compile(
    r"""= get_ipython\(\)\.run_line_magic\('time', ('[^'\\\n]*'|"[^"\\\n]*")\)"""
)
_PROMPT = re.compile(r"(?m)^[ \t]*(?:>>>|In \[\d+\]:)(?: |$)")
_ANY_PROMPT = re.compile(r"(?m)^[ \t]*(?:>>>|In \[\d+\]:|\.{3,}:?)(?: |$)")
_PATH = r"""["']?([\w./-]+)["']?\s*$"""
_TARGET = r"(\w[\w, \t]*=\s*)"
_IF_IT_CAN = "with __import__('contextlib').suppress(OSError): __import__('os')."
# The magics that change what later code does, and the Python that does the same. No program is
# run, so any other gives no lines. `get_ipython()` is an object that takes any use.
_LINE_MAGICS = {
    _TARGET + r"?%time\s+(.*)": "{}{}",
    r"""%run\s+(?:-\w\s+)*["']?(?:\S*/)?(\w+)""": f"from {RUN_PREFIX}{{}} import *",
    r"%pylab": "from pylab import *",
    r"[!%]mkdir\s+(?:-p\s+)?" + _PATH: _IF_IT_CAN + "makedirs({!r})",
    r"""%cd\s+(?:-q\s+)?["']?(.+?)["']?\s*$""": _IF_IT_CAN + "chdir({!r})",
    r"%env\s+(\w+)[= ](\S+)": "__import__('os').environ[{!r}] = {!r}",
    _TARGET + r"%pwd": "{}__import__('os').getcwd()",
    _TARGET + r"!\s*pwd\s*$": "{}[__import__('os').getcwd()]",
    _TARGET + rf"!\s*ls(?:\s*$|\s+(?!-){_PATH})": "{}sorted(__import__('os').listdir({!r} or '.'))",
    _TARGET + "!": "{}[]",
    _TARGET + "%": "{}get_ipython()",
}
_TOKEN = re.compile(
    r"""
    \#[^\n]* | \\\n | [\n()\[\]{}]
    | \"{3}(?:[^"\\]|\\.|"(?!""))*\"{3} | '{3}(?:[^'\\]|\\.|'(?!''))*'{3}
    | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)*'?
    """,
    re.VERBOSE | re.DOTALL,
)
_SURE_START = re.compile(r"(def|class|import) \w|from [\w.]+ import|if __name__")
_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_MAIN_GUARD = re.compile(r"""if\W+(__name__\W+__main__|__main__\W+__name__)\W*:[ \t]*(#.*)?$""")
_NEW_F_STRING = re.compile(
    r"""f(["'])(?:(?!\1).){0,200}\{[^{}\n]{0,200}(?:\1|\\)[^{}\n]{0,200}\}"""
)
_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Broken:
    """Text that is not Python."""

    text: str
    line: int
    message: str
    open_ended: bool = False  # it may have swallowed the statements after it
    cut_short: bool = False  # nothing is wrong with it but its end

    @property
    def needs_newer_python(self) -> bool:
        """Whether it has an f-string like `f"{row["x"]}"`, which a student's Python may allow."""
        return (
            sys.version_info < (3, 12)
            and "f-string" in self.message
            and bool(_NEW_F_STRING.search(self.text))
        )


Piece = tuple[ast.stmt | Broken, bool]  # a statement, and whether it is under a main guard


def split(text: str) -> list[Piece]:
    """Return the statements of a cell, with their own line numbers. Magics are left out."""
    if "# Commented out IPython magic" in text:
        text = _COLAB_LINE.sub("", _COLAB_CELL.sub(_uncomment, text))
    if "run_line_magic('time'" in text:
        text = _EXPORTED_TIME.sub(lambda line: "= " + line[1][1:-1], text)
    whole = _parse(text, 0)
    if not isinstance(whole, Broken):
        return list(_flatten(whole))
    if (written := written_file(text)) and not written[0].endswith(".py"):
        return split("with open({!r}, {!r}) as __file: __file.write({!r})".format(*written))
    if _PROMPT.search(text):  # code that was pasted from a console, perhaps with its output
        text = _ANY_PROMPT.sub("", text)
    if magic := _CELL_MAGIC.match(text):
        if magic[2] not in _PYTHON_MAGICS:
            return []
        output = re.fullmatch(r"%%capture(?: +-\S+)* +(\w+)\s*", magic[1])
        binding = f"{output[1]} = get_ipython()" if output else ""
        text = text[: magic.start(1)] + binding + text[magic.end(1) :]
    pieces = list(_pieces(_without_magics(textwrap.dedent(text)), 0, guarded=False))
    if magic and magic[2] == "timeit":  # its variables are its own
        return [piece for piece in pieces if isinstance(piece[0], ast.FunctionDef | ast.ClassDef)]
    if "triple-quoted" in whole.message:  # the lines of a cut docstring look like statements
        pieces.append((Broken("", whole.line, whole.message, cut_short=True), False))
    return pieces


def _uncomment(cell: re.Match[str]) -> str:
    return "\n\n" + re.sub(r"(?m)^# ?", "", cell[2]) if cell[1] in _PYTHON_MAGICS else cell[0]


def _flatten(body: list[ast.stmt], guarded: bool = False) -> Iterator[Piece]:
    for node in body:
        if isinstance(node, ast.If) and _is_main_guard(node.test):
            yield from _flatten(node.body, guarded=True)
        elif (cell := _exported_cell(node)) is not None:
            for inner, _ in split(cell):
                yield _moved(inner, node.lineno), guarded
        else:
            yield node, guarded


def _is_main_guard(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq | ast.In):
        return False
    sides = {getattr(side, "id", getattr(side, "value", None)) for side in ast.walk(test)}
    return {"__name__", "__main__"} <= sides


def _exported_cell(node: ast.stmt) -> str | None:
    """Return the code in a magic, which Jupyter exports as a call on `get_ipython()`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), given)):
            match method, [getattr(argument, "value", None) for argument in given]:
                case "run_cell_magic", [str(magic), _, str(code)] if magic in _PYTHON_MAGICS:
                    return code
                case (("run_line_magic" | "magic"), [str(magic), *rest]):
                    return _in_place_of_magic(" ".join([f"%{magic}", *map(str, rest)]))
                case "system", [str(command)]:
                    return _in_place_of_magic(f"!{command}")
    return None


def _moved(node: ast.stmt | Broken, line: int) -> ast.stmt | Broken:
    if isinstance(node, Broken):
        return Broken(node.text, line, node.message)
    for part in ast.walk(node):
        if hasattr(part, "lineno"):
            vars(part).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return node


def _without_magics(text: str) -> list[tuple[str, bool]]:
    """Return each line, with magics made harmless, and whether it begins a logical line."""
    lines: list[tuple[str, bool]] = []
    start = depth = 0
    while start < len(text):
        end = text.find("\n", start) % (len(text) + 1)
        line = text[start:end]
        depth = 0 if _SURE_START.match(line) else depth  # a bracket was left open
        begins = depth == 0
        if begins and _MAGIC_LINE.match(code := line.lstrip(" \t")):
            lines.append((line.removesuffix(code) + _in_place_of_magic(code), True))
            while text[end - 1] == "\\" and end < len(text):  # a shell line that goes on
                end = text.find("\n", end + 1) % (len(text) + 1)
                lines.append(("", False))
        else:
            end = len(text)
            for token in _TOKEN.finditer(text, start):
                if token[0] == "\n":
                    end = token.start()
                    break
                depth = max(0, depth + (token[0] in "([{") - (token[0] in ")]}"))
            first, *rest = text[start:end].split("\n")
            lines += [(first, begins), *((line, False) for line in rest)]
        start = end + 1
    return lines


def _in_place_of_magic(line: str) -> str:
    for pattern, code in _LINE_MAGICS.items():
        if magic := re.match(pattern, line):
            return code.format(*magic.groups(""))
    return "pass"


def _pieces(
    lines: list[tuple[str, bool]], offset: int, guarded: bool, last_try: bool = False
) -> Iterator[Piece]:
    starts, decorated = [0], False
    for i, (line, begins) in enumerate(lines):
        if (begins or last_try) and _START.match(line):
            if i and not decorated:
                starts.append(i)
            decorated = line.startswith("@")
    for start, end in pairwise([*starts, len(lines)]):
        yield from _chunk(lines[start:end], offset + start, guarded, last_try)


def _chunk(
    lines: list[tuple[str, bool]], offset: int, guarded: bool, last_try: bool
) -> Iterator[Piece]:
    text = "\n".join(line for line, _ in lines)
    parsed = _parse(text, offset)
    if not isinstance(parsed, Broken):
        yield from _flatten(parsed, guarded)
    elif not guarded and _MAIN_GUARD.match(lines[0][0]):
        body = [line for line, _ in lines[1:]]
        first = next((line for line in body if line.strip()[:1] not in ("", "#")), "")
        indent = first[: len(first) - len(first.lstrip())]
        inner = [(line.removeprefix(indent), begins) for line, begins in lines[1:]]
        yield from _pieces(inner, offset + 1, guarded=True)
    elif parsed.open_ended and not last_try:
        # An open bracket or quote may have swallowed the statements after it.
        yield from _pieces(lines, offset, guarded, last_try=True)
    elif "indent" in parsed.message and (whole := _whole_before(lines, parsed.line, offset)):
        yield from _flatten(whole, guarded)
    else:
        yield parsed, guarded


def _whole_before(lines: list[tuple[str, bool]], stray: int, offset: int) -> list[ast.stmt]:
    """Return the statements before a stray indented line, if they are plainly complete."""
    parsed = _parse("\n".join(line for line, _ in lines[: stray - offset - 1]), offset)
    if isinstance(parsed, Broken) or not parsed:
        return []
    body = getattr(parsed[-1], "body", None)
    return parsed if body is None or isinstance(body[-1], ast.Return) else []


def _parse(text: str, offset: int) -> list[ast.stmt] | Broken:
    try:
        module = ast.parse(text)
        return (ast.increment_lineno(module, offset) if offset else module).body
    except SyntaxError as error:
        last = text.rstrip().count("\n") + 1
        line = min(error.lineno or 1, last)
        # Python's own message counts lines from the start of the chunk.
        message = re.sub(r"line (\d+)", lambda m: f"line {int(m[1]) + offset}", error.msg)
        unclosed = bool(re.search("never closed|unterminated|EOF", message))
        unclosed |= text.count("(") > text.count(")")
        at_end = line == last and _is_at_end(error, text.rstrip().rpartition("\n")[2])
        return Broken(text, offset + line, message, unclosed or line == last, unclosed or at_end)
    except _PARSE_ERRORS:
        return Broken(text, offset + 1, "this statement is too long or nested too deeply")


def _is_at_end(error: SyntaxError, line: str) -> bool:
    """Return whether more text could mend `line`, as it could not mend `print "done"`."""
    if error.msg.startswith("expected") or "literal" in error.msg or line.lstrip()[:1] == "@":
        return True
    return max(error.offset or 0, error.end_offset or 0) >= len(line) and "Missing" not in error.msg
