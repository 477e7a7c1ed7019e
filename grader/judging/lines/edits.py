"""The edits that might mend a student's function, each with a size: the smallest are tried first.

Size 1 changes or drops one thing that is there. Size 2 adds an operation, size 3 adds one with a
variable, and size 4 adds a statement.
"""

import ast
import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

from ..mutation import Site, changed, small_changes
from .borrowing import Borrowed
from .summaries import Summary
from .watching import operands

Scope = Mapping[str, Summary]  # the variables that exist at a place, `self.x` among them
MODULES = {"np": "__numgrade_np__", "math": "__numgrade_math__"}  # whatever the student imported

_NUMBERS = ("int", "float", "array")
_SEQUENCES = ("array", "mask", "list")
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_COMPARISONS = (
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
)
# Functions and methods that are taken for one another.
_FAMILIES = (
    "sum mean median max min prod nansum",
    "nanmean nansum mean",
    "argmin argmax min max",
    "sort argsort unique",
    "log log2 log10 exp",
    "sqrt square abs",
    "var std",
    "ones zeros eye",
    "ones_like zeros_like",
    "dot multiply outer",
    "floor ceil round int",
    "hstack vstack",
    "inv pinv transpose cholesky",
    "det trace",
    "isnan isfinite",
    "append extend",
    "keys values items",
    "lower upper",
    "sorted list set",
    "len sum",
    "strip lstrip rstrip",
)
_BUILTINS = {"sum", "max", "min", "abs", "round", "int", "sorted", "list", "set", "len"}
_TAKING_AN_AXIS = {"sum", "mean", "median", "max", "min", "argmin", "argmax", "var", "std", "norm"}
_TAKING_AN_AXIS |= {"sort", "argsort", "cumsum", "any", "all", "unique", "delete", "nansum"}
_AXES = ("axis=0", "axis=1", "axis=-1", "keepdims=True", "axis=1, keepdims=True")
# What may be missing around an expression `E`, by the kind of its value.
_AROUND = {
    "int": "E + 1; E - 1; -E; 2 * E; abs(E); E ** 2",
    "float": "-E; 2 * E; E / 2; E ** 2; E ** 0.5; abs(E); 1 / E; 1 - E; np.log(E); E + 1e-12",
    "array": "-E; 2 * E; E / 2; E ** 2; E ** 0.5; abs(E); 1 / E; np.log(E); E + 1e-12; "
    "np.sum(E); np.mean(E); E.copy(); E[::-1]; np.maximum(E, 0); np.sort(E, axis=0); E.ravel()",
    "array of rank 1": "E[:, None]; np.unique(E); E / np.sum(E); E - np.mean(E); E[E > 0]; "
    "np.argsort(E)",
    "array of rank 2": "E.T; np.linalg.inv(E); np.diag(E)",
    "mask": "~E",
    "bool": "not E",
    "list": "E[0]; E[1:]; E[:-1]; E[::-1]; sorted(E); list(E); np.array(E)",
    "text": "E.lower(); E.strip()",
}
# The sizes of the changes in place that are less often the fault, by the old and the new node.
_RARER = {(ast.Assign, ast.AugAssign): 1.2, (ast.BoolOp, ast.BoolOp): 1.2}
_GUARDS = ("if {}: return 0", "if {}: return None", "if {}: continue")


@dataclass(frozen=True)
class Edit:
    """Puts `build()` at `site`. `about` is equal for edits that mend the same kind of fault."""

    size: float
    site: Site
    line: int
    about: str
    build: Callable[[], Any]
    adds_a_line: bool = False


def changes_in_place(site: Site, values: Mapping[Any, Summary], scope: Scope) -> Iterator[Edit]:
    """Yield the node with one of its own parts changed, dropped or exchanged."""
    for new in _variations(site.node, values, scope):
        size = _RARER.get((type(site.node), type(new)), 1.0)
        yield Edit(
            size, site, _line(site), _contrast(site.node, new), functools.partial(_same, new)
        )


def other_variables(site: Site, seen: Summary | None, scope: Scope) -> Iterator[Edit]:
    """Yield the variables that could have been meant in the place of this expression."""
    node, own = site.node, ast.unparse(site.node)
    is_variable = isinstance(node, ast.Name) or own in scope
    is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
    seen = seen or scope.get(own)

    def variable(name: str) -> Any:
        return changed(_parsed(name), ctx=ast.Store() if is_assigned else ast.Load())

    for name, other in scope.items() if seen or is_variable else ():
        is_alike = seen is None or (seen.kind, _rank(seen)) == (other.kind, _rank(other))
        if name != own and (is_alike or (seen and _may_be_confused(seen, other, is_variable))):
            size = 1.2 if is_alike and is_variable and not is_assigned else 2.2
            build = functools.partial(variable, name)
            yield Edit(size, site, node.lineno, "another variable", build)


def throughout(site: Site, scope: Scope) -> Iterator[Edit]:
    """Yield a statement's value with one thing changed at each of the places where it stands."""
    node = site.node
    names = Counter(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    for name in (name for name in names if names[name] > 1 and name in scope):
        for other, seen in scope.items():
            if other != name and (seen.kind, _rank(seen)) == (scope[name].kind, _rank(scope[name])):
                build = functools.partial(_with_names, node, {name: _parsed(other)})
                yield Edit(1.4, site, node.lineno, "another variable", build)
    arrays = [name for name in names if name in scope and scope[name].kind == "array"]
    for index, seen in scope.items() if len(arrays) > 1 else ():
        if seen.kind in _SEQUENCES and _rank(seen) == 1 and index not in arrays:
            picked = {name: _parsed(f"{name}[{index}]") for name in arrays}
            build = functools.partial(_with_names, node, picked)
            yield Edit(2.8, site, node.lineno, "`…[v]` was missing", build)


def additions(site: Site, seen: Summary, scope: Scope) -> Iterator[Edit]:
    """Yield the expression with an operation that may be missing around it."""
    templates = [
        (2.0, template, "")
        for kind in (seen.kind, f"{seen.kind} of rank {_rank(seen)}")
        for template in filter(None, _AROUND.get(kind, "").split("; "))
    ]
    templates += [
        (3, template, name)
        for name, other in scope.items()
        for template in _with_a_variable(seen, other)
    ]
    if isinstance(site.node, ast.Constant):
        templates = [(2, "-E", "")] if seen.kind in _NUMBERS else []
    for size, template, name in templates:
        if not _is_as_good_further_out(site, template):
            about = f"`{template.replace('E', '…').format('v')}` was missing"
            build = _filling(template.format(name), site.node)
            yield Edit(size, site, site.node.lineno, about, build)


def other_terms(site: Site, seen: Summary, scope: Scope) -> Iterator[Edit]:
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
        if other.kind == "array" and _rank(other) == 2:
            terms.append(("{}.shape[1]", (name,)))
        if other.kind == "array" and seen.kind == "float" and isinstance(site.node, ast.Subscript):
            indices = permutations(of_kind["int"], _rank(other))
            terms += [("{}[" + "{}, " * len(each) + "]", (name, *each)) for each in indices]
    if seen.kind == "float" and isinstance(site.parent, ast.stmt):
        terms += [("({} + {}) / 2", pair) for pair in combinations(of_kind["float"], 2)]
    for term, names in terms:
        about = f"`{term.format(*'…' * len(names))}` was meant"
        size = 2.8 if names else 1.2
        yield Edit(size, site, site.node.lineno, about, _filling(term.format(*names)))


def replacements(site: Site, seen: Summary | None, at_hand: Sequence[Borrowed]) -> Iterator[Edit]:
    """Yield the borrowed expressions that could stand for this one."""
    is_whole = isinstance(site.parent, ast.stmt)
    for each in at_hand if seen or is_whole else ():
        if seen is None or (each.digest != seen.digest and (is_whole or each.shape == seen.shape)):
            size, about = 2.5 + each.size / 20, f"the course's `{each.last_step}`"
            yield Edit(size, site, site.node.lineno, about, _filling(each.source))


def rearrangements(site: Site) -> Iterator[Edit]:
    """Yield a statement dropped, moved into the loop beside it, or put later."""
    node, block = site.node, getattr(site.parent, site.field)
    assert site.index is not None
    earlier, later = block[: site.index], block[site.index + 1 :]

    def reordered(size: float, about: str, new: list[Any]) -> Edit:
        whole_block = Site(site.parent, site.field, None, block)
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


def moves_out(site: Site, outer: Site) -> Iterator[Edit]:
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


def missing_statements(site: Site, scope: Scope) -> Iterator[Edit]:
    """Yield the statement with a guard before it, or with an update after it."""
    node, parent = site.node, site.parent

    def edit(size: float, about: str, source: str) -> Edit:
        def build() -> Any:
            added = ast.parse(source).body
            return _block([*added, node] if about == "a guard" else [node, *added])

        return Edit(size, site, node.lineno, f"{about} was missing", build, adds_a_line=True)

    for name in (name for name in scope if name in _names_in(node)):
        if scope[name].kind in (*_NUMBERS, "list"):
            is_empty = f"len({name}) == 0" if scope[name].kind in _SEQUENCES else f"{name} == 0"
            yield from (edit(3.2, "a guard", guard.format(is_empty)) for guard in _GUARDS)
    if not isinstance(parent, ast.For | ast.While | ast.If) or node is not parent.body[-1]:
        return
    tested = _names_in(parent.test) if hasattr(parent, "test") else set()
    for name in (name for name in scope if scope[name].kind == "int"):
        for step in ("+= 1", "-= 1"):
            yield edit(2 if name in tested else 4, "an update", f"{name} {step}")
    for a, b in permutations(scope, 2):
        if _rank(scope[a]) == _rank(scope[b]) and _may_be_confused(scope[a], scope[b], True):
            yield edit(2 if {a, b} <= tested else 4, "an update", f"{a} = {b}")


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _is_as_good_further_out(site: Site, template: str) -> bool:
    """Return whether the same addition to the surrounding product, or sum, does as much."""
    op = getattr(site.parent, "op", None) if isinstance(site.parent, ast.expr) else None
    if template.startswith(("-E", "2 * E", "E / 2", "E * ", "E / {", "E / len")):
        return isinstance(op, ast.Mult | ast.Div | ast.USub) and "eye" not in template
    return template.startswith(("E + ", "E - {", "E - 1")) and isinstance(op, ast.Add | ast.Sub)


def _line(site: Site) -> int:
    return getattr(site.node, "lineno", None) or site.parent.lineno


def _rank(seen: Summary) -> int:
    return len(seen.shape or ())


def _variations(node: Any, values: Mapping[Any, Summary], scope: Scope) -> Iterator[Any]:
    small = list(small_changes(node))
    yield from small
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            yield from _other_operators(node, small, values.get(node))
            if not isinstance(op, ast.Add | ast.Mult):
                yield changed(node, left=right, right=left)
            yield from _other_brackets(node)
        case ast.BoolOp(_, parts):
            yield from parts
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse, changed(node, body=orelse, orelse=body))
        case ast.Compare(left, [op], [right]):
            tried = {type(op), *(type(new.ops[0]) for new in small)}
            family = next(family for family in _COMPARISONS if type(op) in family)
            yield from (changed(node, ops=[other()]) for other in family if other not in tried)
            if ast.unparse(right).lower().endswith(("nan", "nan')")):
                yield _fill("np.isnan(E)" if isinstance(op, ast.Eq) else "~np.isnan(E)", left)
        case ast.Constant(bool()):
            pass
        case ast.Constant(int(value) | float(value)):
            usual = (0, 1, 2, -1) if isinstance(value, int) else (0.0, 1.0, 0.5, 1e-12, value / 2)
            for other in dict.fromkeys((*usual, float("inf"), -float("inf"))):
                if other not in (value, *(new.value for new in small)):
                    yield changed(node, value=other)
        case ast.Call():
            yield from _other_calls(node)
        case ast.Subscript(owner, ctx=ast.Load()):
            yield owner
            if not isinstance(node.slice, ast.Tuple | ast.Slice):
                yield changed(node, slice=_fill("E[:, E]", node.slice).slice)
                yield changed(node, slice=_fill("E[:E]", node.slice).slice)
        case ast.Slice(lower, upper):
            for field in ("lower", "upper", "step"):
                if getattr(node, field):
                    yield changed(node, **{field: None})
            yield changed(node, lower=upper, upper=lower)
            for shift in ("E - 1", "E + 1") if lower and upper else ():
                yield changed(node, lower=_fill(shift, lower), upper=_fill(shift, upper))
        case ast.Tuple(parts) | ast.List(parts) if len(parts) <= 4:
            yield from (changed(node, elts=new) for new in _exchanges(parts))
            if isinstance(node.ctx, ast.Load):
                yield from parts
        case ast.Attribute(owner, "size"):
            yield _fill("len(E)", owner)
        case ast.comprehension(ifs=[_, *_]):
            yield ast.comprehension(node.target, node.iter, [], node.is_async)
        case ast.AugAssign(target, _, value):
            yield from _other_operators(node, small, None)
            yield ast.copy_location(ast.Assign([target], value), node)
            in_full = ast.BinOp(changed(target, ctx=ast.Load()), node.op, value)
            yield ast.copy_location(ast.Assign([target], in_full), node)
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            if not isinstance(target, ast.Name) or target.id in scope:
                for op in (ast.Add(), ast.Sub(), ast.Mult()):
                    yield ast.copy_location(ast.AugAssign(target, op, value), node)
            if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                so_far = _fill(f"E.get({ast.unparse(target.slice)}, 0)", target.value)
                yield changed(node, value=ast.BinOp(so_far, ast.Add(), value))
        case ast.Expr(ast.Call(function, arguments) as call):
            yield ast.copy_location(ast.Return(call), node)
            for name in (getattr(function, "value", None), *arguments[:1]):
                if isinstance(name, ast.Name):  # a result that is thrown away
                    yield ast.copy_location(
                        ast.Assign([changed(name, ctx=ast.Store())], call), node
                    )
            if ast.unparse(function) == "print" and arguments:
                yield ast.copy_location(ast.Return(arguments[-1]), node)
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            yield ast.copy_location(ast.Return(value), node)
        case ast.Break() | ast.Continue():
            other_jump = ast.Continue() if isinstance(node, ast.Break) else ast.Break()
            yield ast.copy_location(other_jump, node)


def _other_operators(node: Any, small: Sequence[Any], seen: Summary | None) -> Iterator[Any]:
    others: list[Any] = [*_OPERATORS]
    if isinstance(node.op, ast.Mult) and (seen is None or seen.kind == "array"):
        others.append(ast.MatMult)
    if isinstance(getattr(node, "right", None), ast.Constant):
        others += [ast.Pow, ast.Mod, ast.FloorDiv]
    tried = {type(each.op) for each in (node, *small)}
    yield from (changed(node, op=other()) for other in others if other not in tried)


def _other_brackets(node: ast.BinOp) -> Iterator[Any]:
    """Yield `a / (b * c)` for `a / b * c`, and the like, and `sum(x ** 2)` for `sum(x) ** 2`."""
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp):
        yield changed(left, right=changed(node, left=left.right))
    if isinstance(right, ast.BinOp):
        yield changed(right, left=changed(node, right=right.left))
        yield changed(right, right=changed(node, right=right.right))
    if isinstance(left, ast.Call) and left.args:
        yield changed(left, args=[changed(node, left=left.args[0]), *left.args[1:]])
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):  # `a ** 2 - b ** 2`
        yield changed(left, left=changed(node, left=left.left, right=right.left))
    if isinstance(left, ast.Call) and isinstance(right, ast.Call) and left.args and right.args:
        yield changed(left, args=[changed(node, left=left.args[0], right=right.args[0])])


def _other_calls(node: ast.Call) -> Iterator[Any]:
    function, arguments, keywords = node.func, node.args, node.keywords
    name = getattr(function, "attr", None) or getattr(function, "id", "")
    relatives = (
        other for family in _FAMILIES if name in family.split() for other in family.split()
    )
    for other in dict.fromkeys(relatives):
        if other != name and isinstance(function, ast.Attribute):
            yield changed(node, func=changed(function, attr=other))
        elif other != name:
            yield changed(node, func=_fill(other if other in _BUILTINS else f"np.{other}"))
    yield from (argument for argument in arguments[:2] if not isinstance(argument, ast.Starred))
    if isinstance(function, ast.Attribute):
        yield function.value
    if len(arguments) <= 5:
        yield from (changed(node, args=new) for new in _exchanges(arguments))
    for i in range(len(arguments) if len(arguments) > 1 else 0):
        yield changed(node, args=[*arguments[:i], *arguments[i + 1 :]])
    for keyword in keywords:
        yield changed(node, keywords=[other for other in keywords if other is not keyword])
    missing = [*_AXES] if name in _TAKING_AN_AXIS else []
    missing += {"var": ["ddof=1"], "std": ["ddof=1"], "cov": ["ddof=0"]}.get(name, [])
    missing += {"sorted": ["reverse=True"], "sort": ["reverse=True"]}.get(name, [])
    if name in ("max", "min", "sorted") and arguments and isinstance(arguments[0], ast.Name):
        missing.append(f"key={arguments[0].id}.get")
    for source in missing:
        if all(f"{keyword.arg}=" not in source for keyword in keywords):
            yield changed(node, keywords=[*keywords, *_fill(f"f({source})").keywords])
    if name == "range" and len(arguments) == 1:
        yield from (_fill("range(1, E)", arguments[0]), _fill("range(1, E + 1)", arguments[0]))
    if name == "len" and arguments:
        yield _fill("E.shape[1]", arguments[0])
    if name in ("ones", "zeros") and arguments and isinstance(arguments[0], ast.Tuple):
        yield _fill("np.eye(E[0])", arguments[0])
    if arguments and isinstance(inner := arguments[0], ast.BinOp):  # a bracket closed too late
        yield changed(inner, left=changed(node, args=[inner.left, *arguments[1:]]))
    if arguments and isinstance(inner, ast.Call) and inner.args:  # `abs(sum(x))`
        yield changed(inner, args=[changed(node, args=inner.args[:1]), *inner.args[1:]])


def _exchanges(items: Sequence[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(len(items)), 2):
        new = list(items)
        new[i], new[j] = new[j], new[i]
        yield new


def _may_be_confused(one: Summary, other: Summary, is_variable: bool) -> bool:
    kinds = {one.kind, other.kind}
    if not is_variable:
        return kinds <= set(_SEQUENCES) and _rank(one) == _rank(other)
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
    if seen.kind in ("float", "array") and other.kind in _SEQUENCES:
        templates += ["E / len({0})", "E * len({0})"]
    if seen.kind in _SEQUENCES and other.kind == "int":
        templates += ["E[{0}]", "E[:{0}]"]
    if seen.kind in _SEQUENCES and other.kind in _SEQUENCES and _rank(other) == 1:
        templates += ["E[{0}]"]
    if seen.kind in ("int", "array", "list") and other.kind in _SEQUENCES:
        templates += ["{0}[E]"]
    if seen.kind == "float" and other.kind == "array" and _rank(other) == 2:
        templates += ["E * np.eye(len({0}))", "E * np.eye({0}.shape[1])", "E * {0}.shape[1]"]
    return templates


def _contrast(old: ast.AST, new: ast.AST) -> str:
    """Return the change in words that hold none of the student's names."""
    if any(new is part for part in operands(old)):
        return f"`{_outline(old)}` was too much"
    before, after = _outline(old), _outline(new)
    return f"`{after}` for `{before}`" if after != before else f"the parts of `{after}` rearranged"


def _outline(node: Any) -> str:
    def blank(part: Any) -> Any:
        if isinstance(part, list):
            return [blank(item) for item in part]
        keep = not isinstance(part, ast.expr) or isinstance(part, ast.Constant)
        return part if keep else ast.Name("…")

    if isinstance(node, ast.Name):
        return node.id if node.id in _BUILTINS else "…"
    fields = {field: blank(part) for field, part in ast.iter_fields(node)}
    if isinstance(node, ast.Call):
        fields["func"] = ast.Name(getattr(node.func, "attr", None) or getattr(node.func, "id", "…"))
    return ast.unparse(ast.fix_missing_locations(changed(node, **fields)))


def _same(node: Any) -> Any:
    return node


def _block(statements: list[Any]) -> ast.If:
    return ast.If(ast.Constant(True), statements, [])


def _filling(template: str, inside: ast.AST | None = None) -> Callable[[], Any]:
    return functools.partial(_fill, template, inside)


def _fill(template: str, inside: ast.AST | None = None) -> Any:
    """Return the expression `template`, with `inside` in the place of `E`."""
    names: dict[str, ast.AST] = {name: _parsed(hidden) for name, hidden in MODULES.items()}
    return _with_names(_parsed(template), {**names, "E": inside} if inside else names)


def _with_names(node: Any, names: Mapping[str, ast.AST]) -> Any:
    if isinstance(node, ast.Name):
        return names.get(node.id, node) if isinstance(node.ctx, ast.Load) else node
    if isinstance(node, list):
        return [_with_names(item, names) for item in node]
    if not isinstance(node, ast.AST) or not node._fields:
        return node
    return changed(
        node, **{field: _with_names(part, names) for field, part in ast.iter_fields(node)}
    )


@functools.lru_cache(maxsize=4096)
def _parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body
