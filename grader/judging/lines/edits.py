"""The edits that might mend a student's function, each with a size: the smallest are tried first.

Size 1 changes or drops one thing that is there. Size 2 adds an operation, size 3 adds one with a
variable. Most that add a statement are larger still.
"""

import ast
import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Any

from ..mutation import NodeSite, changed
from .borrowing import Borrowed
from .summaries import Scope, Summary
from .templates import fill, parsed, with_names
from .variations import PLAIN_RESULTS, contrast, variations
from .watching import operands

_NUMBERS = ("int", "float", "array")
_SEQUENCES = ("array", "mask", "list")
# What may be missing around an expression `E`, by the kind of its value.
_AROUND = {
    "int": "E + 1; E - 1; -E; 2 * E; abs(E); E ** 2; max(E, 0)",
    "float": "-E; 2 * E; E / 2; E ** 2; E ** 0.5; abs(E); 1 / E; 1 - E; np.log(E); E + 1e-12",
    "array": "-E; 2 * E; E / 2; E ** 2; E ** 0.5; abs(E); 1 / E; np.log(E); E + 1e-12; "
    "np.sum(E); np.mean(E); E.copy(); E[::-1]; np.maximum(E, 0); np.sort(E, axis=0); E.ravel()",
    "array of rank 1": "E[:, None]; np.unique(E); E / np.sum(E); E - np.mean(E); E[E > 0]; "
    "np.argsort(E)",
    "array of rank 2": "E.T; np.linalg.inv(E); np.diag(E)",
    "mask": "~E",
    "bool": "not E",
    "list": "E[0]; E[1]; E[-1]; E[1:]; E[:-1]; E[::-1]; sorted(E); set(E); list(E); len(E); "
    "np.array(E)",
    "text": "E.lower(); E.strip(); E[::-1]; E[1:]; E[:-1]; E.split()",
}
_COMMONEST = {f"`… {sign} 1` was too much" for sign in "+-"} | {
    f"`{arg}{one}(…)` for `{arg}{other}(…)`"
    for arg in ("", "arg")
    for one, other in permutations(("min", "max"))
}
# The sizes of the changes in place that are less often the fault, by the old and the new node.
_RARER = {(ast.Assign, ast.AugAssign): 1.2, (ast.BoolOp, ast.BoolOp): 1.2}
_GUARDS = ("return 0", "return None", "return {}", "continue")  # of a variable that is empty, or 0


@dataclass(frozen=True)
class Edit:
    """Puts `build()` at `site`. `about` is equal for edits that mend the same kind of fault."""

    size: float
    site: NodeSite
    line: int
    about: str
    build: Callable[[], Any]
    adds_a_line: bool = False


def changes_in_place(site: NodeSite, values: Mapping[Any, Summary], scope: Scope) -> Iterator[Edit]:
    """Yield the node with one of its own parts changed, dropped or exchanged."""
    for new in variations(site.node, values, scope):
        about = contrast(site.node, new)
        size = 0.9 if about in _COMMONEST else _RARER.get((type(site.node), type(new)), 1.0)
        yield Edit(size, site, _line(site), about, functools.partial(_same, new))


def other_variables(
    site: NodeSite, seen: Summary | None, scope: Scope, is_read: bool = True
) -> Iterator[Edit]:
    """Yield the variables that could have been meant in the place of this expression.

    A variable that is assigned to here, and never read, is the more likely to be the wrong one.
    """
    node, own = site.node, ast.unparse(site.node)
    is_variable = isinstance(node, ast.Name) or own in scope
    is_number = isinstance(node, ast.Constant) and seen is not None and seen.kind == "int"
    is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
    seen = seen or scope.get(own)

    def variable(name: str) -> Any:
        return changed(parsed(name), ctx=ast.Store() if is_assigned else ast.Load())

    for name, other in scope.items() if seen or is_variable else ():
        is_alike = seen is None or (seen.kind, seen.rank) == (other.kind, other.rank)
        is_alike = is_alike or (is_number and other.kind == "float")
        if name != own and (is_alike or (seen and _may_be_confused(seen, other, is_variable))):
            is_likely = is_alike and is_variable and not (is_assigned and is_read)
            size = (1.3 if is_assigned else 1.2) if is_likely else 2.2
            build = functools.partial(variable, name)
            yield Edit(size, site, node.lineno, "another variable", build)


def throughout(site: NodeSite, scope: Scope) -> Iterator[Edit]:
    """Yield a statement's value with one thing changed at each of the places where it stands."""
    node = site.node
    names = Counter(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    for name in (name for name in names if names[name] > 1 and name in scope):
        for other, seen in scope.items():
            if other != name and (seen.kind, seen.rank) == (scope[name].kind, scope[name].rank):
                build = functools.partial(with_names, node, {name: parsed(other)})
                yield Edit(1.4, site, node.lineno, "another variable", build)
        if scope[name].kind == "mask":
            build = functools.partial(with_names, node, {name: parsed(f"~{name}")})
            yield Edit(1.9, site, node.lineno, "`~…` was missing", build)
    arrays = [name for name in names if name in scope and scope[name].kind == "array"]
    for index, seen in scope.items() if len(arrays) > 1 else ():
        if seen.kind in _SEQUENCES and seen.rank == 1 and index not in arrays:
            picked = {name: parsed(f"{name}[{index}]") for name in arrays}
            build = functools.partial(with_names, node, picked)
            yield Edit(2.8, site, node.lineno, "`…[v]` was missing", build)


def additions(site: NodeSite, seen: Summary, scope: Scope) -> Iterator[Edit]:
    """Yield the expression with an operation that may be missing around it."""
    templates = [
        (2.0, template, "")
        for kind in (seen.kind, f"{seen.kind} of rank {seen.rank}")
        for template in filter(None, _AROUND.get(kind, "").split("; "))
    ]
    templates += [
        (3, template, name)
        for name, other in scope.items()
        for template in _with_a_variable(seen, other)
    ]
    rows = [
        f"{a}[{i}]" for a in scope for i in scope if (scope[a].rank, scope[i].kind) == (2, "int")
    ]
    if seen.kind == "float":
        templates += [(3.1, "E * {0}", row) for row in rows]
    if isinstance(site.node, ast.Constant):
        templates = [(2, "-E", "")] if seen.kind in _NUMBERS else []
    if _is_joined_to_a_list(site, scope) or (
        seen.kind == "list" and isinstance(site.parent, ast.Return)
    ):
        templates.append((2, "[E]", ""))
    for size, template, name in templates:
        if not _is_as_good_further_out(site, template):
            about = f"`{template.replace('E', '…').format('v')}` was missing"
            build = _filling(template.format(name), site.node)
            yield Edit(size, site, site.node.lineno, about, build)


def missing_call(site: NodeSite) -> Iterator[Edit]:
    """Yield a method that is named, with the brackets that would call it."""
    if isinstance(site.node, ast.Attribute):
        yield Edit(1, site, site.node.lineno, "`()` was missing", _filling("E()", site.node))


def other_terms(site: NodeSite, seen: Summary, scope: Scope) -> Iterator[Edit]:
    """Yield short expressions that could stand for a single number."""
    if seen.kind not in ("int", "float") or isinstance(site.node, ast.BinOp):
        return
    of_kind = {kind: [n for n in scope if scope[n].kind == kind] for kind in ("int", "float")}
    terms: list[tuple[str, tuple[str, ...]]] = (
        [("0", ())] if isinstance(site.parent, ast.stmt) else []
    )
    for name, other in scope.items():
        if other.kind in _SEQUENCES:
            terms += [(term, (name,)) for term in ("len({})", "np.sum({})")]
        if other.kind == "array" and other.rank == 2:
            terms.append(("{}.shape[1]", (name,)))
        if other.kind == "array" and seen.kind == "float" and isinstance(site.node, ast.Subscript):
            indices = permutations(of_kind["int"], other.rank)
            terms += [("{}[" + "{}, " * len(each) + "]", (name, *each)) for each in indices]
    if seen.kind == "float" and isinstance(site.parent, ast.stmt):
        terms += [("({} + {}) / 2", pair) for pair in combinations(of_kind["float"], 2)]
    for term, names in terms:
        about = f"`{term.format(*'…' * len(names))}` was meant"
        size = 2.8 if names else 1.2
        yield Edit(size, site, site.node.lineno, about, _filling(term.format(*names)))


def replacements(
    site: NodeSite, seen: Summary | None, at_hand: Sequence[Borrowed]
) -> Iterator[Edit]:
    """Yield the borrowed expressions that could stand for this one."""
    is_whole = isinstance(site.parent, ast.stmt)
    for each in at_hand if seen or is_whole else ():
        if seen is None or (each.digest != seen.digest and (is_whole or each.shape == seen.shape)):
            size, about = 2.5 + each.size / 20, f"the course's `{each.last_step}`"
            yield Edit(size, site, site.node.lineno, about, _filling(each.source))


def rearrangements(site: NodeSite) -> Iterator[Edit]:
    """Yield a statement dropped, moved into the loop beside it, or put later."""
    node, block = site.node, getattr(site.parent, site.field)
    assert site.index is not None
    earlier, later = block[: site.index], block[site.index + 1 :]

    def reordered(size: float, about: str, new: list[Any]) -> Edit:
        whole_block = NodeSite(site.parent, site.field, None, block)
        return Edit(size, whole_block, node.lineno, about, functools.partial(_same, new))

    if not isinstance(node, ast.For | ast.While | ast.FunctionDef):
        size = 1.3 if isinstance(node, ast.If) else 1.1
        yield reordered(size, "a statement too many", [*earlier, ast.Pass(), *later])
    if isinstance(node, ast.If) and not node.orelse:
        yield reordered(1.5, "a condition too many", [*earlier, *node.body, *later])
    if earlier and isinstance(earlier[-1], ast.For | ast.While | ast.If):
        inside = changed(earlier[-1], body=[*earlier[-1].body, node])
        yield reordered(1.3, "a statement not indented enough", [*earlier[:-1], inside, *later])
    for i, other in enumerate(later):
        if isinstance(other, ast.For | ast.While) and isinstance(node, ast.Assign):
            inside = changed(other, body=[node, *other.body])
            new = [*earlier, *later[:i], inside, *later[i + 1 :]]
            yield reordered(1.3, "a statement that belongs in the loop", new)
        if i < 2:
            new = [*earlier, *later[: i + 1], node, *later[i + 1 :]]
            yield reordered(2.3, "statements in the wrong order", new)


def moves_out(site: NodeSite, outer: NodeSite) -> Iterator[Edit]:
    """Yield the loop or `if` at `outer`, with the statement at `site` put before it or after."""
    node, block = site.node, getattr(site.parent, site.field)
    rest = [other for other in block if other is not node] or [ast.Pass()]
    without = changed(site.parent, **{site.field: rest})
    if node is block[-1]:
        about = "a statement indented too far"
        yield Edit(1, outer, node.lineno, about, lambda: _block([without, node]))
    if isinstance(node, ast.Assign):
        about = "a statement that belongs before the loop"
        yield Edit(1.3, outer, node.lineno, about, lambda: _block([node, without]))


def missing_statements(site: NodeSite, scope: Scope) -> Iterator[Edit]:
    """Yield the statement with a guard before it, or with an update after it."""
    node, parent = site.node, site.parent

    def edit(size: float, about: str, source: str) -> Edit:
        def build() -> Any:
            added = ast.parse(source).body
            return _block([*added, node] if about == "a guard" else [node, *added])

        return Edit(size, site, node.lineno, f"{about} was missing", build, adds_a_line=True)

    for name in (name for name in scope if name in _names_in(node)):
        if scope[name].kind in (*_NUMBERS, "list", "text"):
            is_empty = (
                f"{name} == 0" if scope[name].kind in ("int", "float") else f"not len({name})"
            )
            yield from (edit(3.2, "a guard", f"if {is_empty}: {g.format(name)}") for g in _GUARDS)
    if isinstance(parent, ast.FunctionDef) and node is parent.body[-1]:
        names = sorted({*scope, *_names_in(node)})
        lengths = (f"len({name})" for name in scope if scope[name].kind in _SEQUENCES)
        for result in () if isinstance(node, ast.Return) else (*names, *lengths, *PLAIN_RESULTS):
            yield replace(
                edit(1.1, "a `return`", f"return {result}"), line=node.end_lineno or node.lineno
            )
    if not isinstance(parent, ast.For | ast.While | ast.If) or node is not parent.body[-1]:
        return
    tested = _names_in(parent.test) if hasattr(parent, "test") else set()
    for name in (name for name in scope if scope[name].kind == "int"):
        for step in ("+= 1", "-= 1"):
            yield edit(2 if name in tested else 4, "an update", f"{name} {step}")
    for a, b in permutations(scope, 2):
        if scope[a].rank == scope[b].rank and _may_be_confused(scope[a], scope[b], True):
            yield edit(2 if {a, b} <= tested else 4, "an update", f"{a} = {b}")


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _is_joined_to_a_list(site: NodeSite, scope: Scope) -> bool:
    parts = operands(site.parent) if isinstance(getattr(site.parent, "op", None), ast.Add) else ()
    names = (part.id for part in parts if isinstance(part, ast.Name) and part is not site.node)
    return any(name in scope and scope[name].kind == "list" for name in names)


def _is_as_good_further_out(site: NodeSite, template: str) -> bool:
    """Return whether the same addition to the surrounding product, or sum, does as much."""
    op = getattr(site.parent, "op", None) if isinstance(site.parent, ast.expr) else None
    if template.startswith(("-E", "2 * E", "E / 2", "E * ", "E / {", "E / len")):
        return isinstance(op, ast.Mult | ast.Div | ast.USub) and "eye" not in template
    return template.startswith(("E + ", "E - {", "E - 1")) and isinstance(op, ast.Add | ast.Sub)


def _line(site: NodeSite) -> int:
    return getattr(site.node, "lineno", None) or site.parent.lineno


def _may_be_confused(one: Summary, other: Summary, is_variable: bool) -> bool:
    kinds = {one.kind, other.kind}
    if not is_variable:
        return kinds <= set(_SEQUENCES) and one.rank == other.rank
    groups = (("int", "float"), _SEQUENCES, ("float", "array"))
    return len(kinds) == 1 or any(kinds <= set(group) for group in groups)


def _with_a_variable(seen: Summary, other: Summary) -> list[str]:
    """Return the ways in which a variable, written `{0}`, may be missing from an expression."""
    templates = []
    if seen.kind in _NUMBERS and other.kind in _NUMBERS:
        if not other.shape or other.shape == seen.shape or other.shape == (seen.shape or ())[-1:]:
            templates += ["E * {0}", "E / {0}", "E - {0}", "E + {0}"]
        elif not seen.shape:
            templates += ["E * {0}"]
    if seen.kind == other.kind and seen.kind in ("int", "float"):
        templates += ["max(E, {0})", "min(E, {0})"]
    if seen.kind == other.kind and seen.kind in ("list", "text"):
        templates += ["E + {0}", "{0} + E"]
    if seen.kind in ("float", "array") and other.kind in _SEQUENCES:
        templates += ["E / len({0})", "E * len({0})"]
    if seen.kind in _SEQUENCES and other.kind == "int":
        templates += ["E[{0}]", "E[:{0}]"]
    if seen.kind in _SEQUENCES and other.kind in _SEQUENCES and other.rank == 1:
        templates += ["E[{0}]"]
    if seen.kind in ("int", "array", "list") and other.kind in _SEQUENCES:
        templates += ["{0}[E]"]
    if seen.kind == "float" and other.kind == "array" and other.rank == 2:
        templates += ["E * np.eye(len({0}))", "E * np.eye({0}.shape[1])", "E * {0}.shape[1]"]
    return templates


def _same(node: Any) -> Any:
    return node


def _block(statements: list[Any]) -> ast.If:
    return ast.If(ast.Constant(True), statements, [])


def _filling(template: str, inside: ast.AST | None = None) -> Callable[[], Any]:
    return functools.partial(fill, template, inside)
