"""The starter of a function or a class, from the solution's own text."""

import ast
import copy
import textwrap

from .document import Definition, SolutionStep
from .prose import Secrets, split_off_answers
from .reading import string_text
from .roles import Roles

_BODY = "# Your code here.\nraise NotImplementedError"
_KEPT_DECORATORS = ("dataclass", "property", "staticmethod", "classmethod")


def starter(step: SolutionStep, secrets: Secrets) -> str | None:
    """Return what the markers leave of `step`, or else its signature and docstring."""
    [node] = ast.parse(step.text).body
    if not isinstance(node, Definition):
        return None
    if step.hidden and 0 not in step.hidden and (text := _unmarked(step, node, secrets)):
        return text
    return _stub(node, step.text, secrets)


def variable_starter(name: str, roles: Roles) -> str | None:
    """Return a starter that leaves a variable alone, if it has a value before its answer."""
    earlier = roles.kept[: roles.kept.index(roles.variables[name])]
    has_a_value = any(name in step.sets for step in earlier)
    return f"# Your code here. Give `{name}` its new value." if has_a_value else None


def _unmarked(step: SolutionStep, node: Definition, secrets: Secrets) -> str | None:
    """Return a definition with a stub for each marked part, or None if that is not Python."""
    lines, hidden = step.text.split("\n"), set(step.hidden)
    replaced: set[int] = set()  # the later lines of docstrings, which their first lines now hold
    for part in ast.walk(node):
        if isinstance(part, ast.stmt):  # a marker on one line hides its whole statement
            span = set(range(part.lineno - 1, part.end_lineno or 0))
            if not hasattr(part, "body") and span & hidden:
                hidden |= span
        if isinstance(part, Definition) and ast.get_docstring(part):
            doc = part.body[0]
            if doc.lineno - 1 not in hidden and doc.lineno > part.lineno:
                text = _docstring(part, step.text, secrets)
                lines[doc.lineno - 1] = textwrap.indent(text, " " * doc.col_offset)
                replaced.update(range(doc.lineno, doc.end_lineno or 0))
    kept = []
    for i, line in enumerate(lines):
        if i not in hidden and i not in replaced:
            kept.append(line)
        elif i in hidden and i - 1 not in hidden:
            code = (row for row in lines[i:] if row.strip()[:1] not in ("", "#"))
            first = next(code, line)
            kept.append(textwrap.indent(_BODY, first[: len(first) - len(first.lstrip())]))
    try:
        ast.parse(text := "\n".join(kept))
    except SyntaxError:
        return None
    return text


def _stub(node: Definition, source: str, secrets: Secrets) -> str:
    head = copy.copy(node)
    head.body = [ast.Pass()]
    head.decorator_list = [
        decorator
        for decorator in node.decorator_list
        if any(name in ast.unparse(decorator) for name in _KEPT_DECORATORS)
    ]
    body = [_docstring(node, source, secrets)]
    if isinstance(node, ast.FunctionDef):
        body.append(_BODY)
    for part in node.body if isinstance(node, ast.ClassDef) else ():
        if isinstance(part, ast.AnnAssign):
            body.append(ast.unparse(part))
        elif isinstance(part, ast.FunctionDef) and (part.name[0] != "_" or part.name[-2:] == "__"):
            body.append("\n" * any(body) + _stub(part, source, secrets))
    inside = textwrap.indent("\n".join(filter(None, body)) or "pass", "    ")
    return ast.unparse(head).removesuffix("    pass").lstrip("\n") + inside


def _docstring(node: Definition, source: str, secrets: Secrets) -> str:
    """Return the docstring as code, without its examples' outputs."""
    parts = split_off_answers(string_text(node.body[0], source) or "", secrets)
    text = "\n\n".join(part for is_shown, part in parts if is_shown)
    text = text.removesuffix("Examples\n--------").removesuffix("Examples:").rstrip()
    return quoted(text + "\n" * ("\n" in text), '"""') if text else ""


def quoted(text: str, quotes: str) -> str:
    """Return a literal for `text` that keeps its lines and its backslashes readable."""
    if quotes in text or text.endswith((quotes[0], "\\")):
        return repr(text)
    return "r" * ("\\" in text) + quotes + text + quotes
