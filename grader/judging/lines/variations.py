"""The ways to change one expression or statement in place, as beginners get them wrong."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from ..mutation import changed, small_changes
from .summaries import Scope, Summary
from .templates import counted, fill, parsed
from .watching import operands

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_COMPARISONS = (
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.Eq, ast.In),
    (ast.NotEq, ast.NotIn),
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
PLAIN_RESULTS = ("0", "1", "-1", "True", "False", "None", "[]", "''")


def variations(node: Any, values: Mapping[Any, Summary], scope: Scope) -> Iterator[Any]:
    """Yield `node` with one part changed. `values` has what expressions gave when they ran."""
    small = list(small_changes(node))
    yield from small
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            yield from _other_operators(node, small, values.get(node))
            joins = left in values and values[left].kind in ("list", "text")
            if joins or not isinstance(op, ast.Add | ast.Mult):
                yield changed(node, left=right, right=left)
            yield from _other_brackets(node)
            for matrix in (side for side in (left, right) if side in values):
                if isinstance(op, ast.Pow | ast.Div) and values[matrix].rank == 2:
                    yield fill("np.linalg.inv(E)", matrix)  # for `A ** -1` or `1 / A`
        case ast.BoolOp(_, parts):
            yield from parts
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse, changed(node, body=orelse, orelse=body))
        case ast.Compare(left, [op], [right]):
            tried = {type(op), *(type(new.ops[0]) for new in small)}
            others = (other for family in _COMPARISONS if type(op) in family for other in family)
            yield from (changed(node, ops=[other()]) for other in others if other not in tried)
            if all(side in values and values[side].kind == "list" for side in (left, right)):
                for part in ("E[0]", "E[1]"):
                    yield changed(node, left=fill(part, left), comparators=[fill(part, right)])
            if ast.unparse(right).lower().endswith(("nan", "nan')")):
                yield fill("np.isnan(E)" if isinstance(op, ast.Eq) else "~np.isnan(E)", left)
        case ast.Constant(bool()):
            pass
        case ast.Constant(int(value) | float(value)):
            usual = (0, 1, 2, -1) if isinstance(value, int) else (0.0, 1.0, 0.5, 1e-12, value / 2)
            for other in dict.fromkeys(usual):
                if other not in (value, -value, *(new.value for new in small)):
                    yield changed(node, value=other)
        case ast.Call():
            yield from _other_calls(node)
        case ast.Subscript(owner, ctx=ast.Load()):
            yield owner
            if owner in values and values[owner].kind == "code":  # `items.pop[0]`
                yield ast.Call(owner, [node.slice], [])
            if not isinstance(node.slice, ast.Tuple | ast.Slice):
                yield changed(node, slice=fill("E[:, E]", node.slice).slice)
                yield changed(node, slice=fill("E[:E]", node.slice).slice)
        case ast.Slice(lower, upper):
            for field in ("lower", "upper", "step"):
                if getattr(node, field):
                    yield changed(node, **{field: None})
            yield changed(node, lower=upper, upper=lower)
            if isinstance(lower, ast.UnaryOp) and not upper:  # the other end
                yield changed(node, lower=None, upper=lower.operand)
            if upper and not lower:
                yield changed(node, lower=fill("-E", upper), upper=None)
            for shift in ("E - 1", "E + 1") if lower and upper else ():
                yield changed(node, lower=fill(shift, lower), upper=fill(shift, upper))
        case ast.Tuple(parts) | ast.List(parts) if len(parts) <= 4:
            yield from (changed(node, elts=new) for new in _exchanges(parts))
            if isinstance(node.ctx, ast.Load):
                yield from parts
        case ast.Attribute(owner, "size"):
            yield fill("len(E)", owner)
        case ast.comprehension(ifs=[_, *_]):
            yield ast.comprehension(node.target, node.iter, [], node.is_async)
        case ast.AugAssign(target, _, value):
            yield from _other_operators(node, small, None)
            yield ast.copy_location(ast.Assign([target], value), node)
            in_full = ast.BinOp(changed(target, ctx=ast.Load()), node.op, value)
            yield ast.copy_location(ast.Assign([target], in_full), node)
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            if isinstance(value, ast.Constant):  # the start of a search for the least or greatest
                yield from (changed(node, value=parsed(start)) for start in ("1e999", "-1e999"))
            if not isinstance(target, ast.Name) or target.id in scope:
                for op in (ast.Add(), ast.Sub(), ast.Mult()):
                    yield ast.copy_location(ast.AugAssign(target, op, value), node)
            if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                so_far = fill(f"E.get({ast.unparse(target.slice)}, 0)", target.value)
                yield changed(node, value=ast.BinOp(so_far, ast.Add(), value))
        case ast.Expr(ast.Call(function, arguments) as call):
            yield ast.copy_location(ast.Return(call), node)
            for name in (getattr(function, "value", None), *arguments[:1]):
                if isinstance(name, ast.Name):  # a result that is thrown away
                    yield ast.copy_location(
                        ast.Assign([changed(name, ctx=ast.Store())], call), node
                    )
            if ast.unparse(function) == "print" and len(arguments) == 1:
                yield ast.copy_location(ast.Return(arguments[0]), node)
        case ast.If(test, body, []):
            yield ast.copy_location(ast.While(counted(test), body, []), node)
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            yield ast.copy_location(ast.Return(value), node)
        case ast.Return(None | ast.Constant() | ast.List([])):
            yield from (changed(node, value=parsed(result)) for result in PLAIN_RESULTS)
        case ast.Break() | ast.Continue():
            other_jump = ast.Continue() if isinstance(node, ast.Break) else ast.Break()
            yield ast.copy_location(other_jump, node)


def _other_operators(node: Any, small: Sequence[Any], seen: Summary | None) -> Iterator[Any]:
    others: list[Any] = [*_OPERATORS]
    if isinstance(node.op, ast.Mult) and (seen is None or seen.kind == "array"):
        others.append(ast.MatMult)
    if isinstance(node.op, ast.BitXor):
        others = [ast.BitAnd, ast.BitOr, ast.Pow]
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
    if isinstance(left, ast.Call) and isinstance(left.func, ast.Attribute) and not left.args:
        yield changed(left, func=changed(left.func, value=changed(node, left=left.func.value)))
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
            yield changed(node, func=fill(other if other in _BUILTINS else f"np.{other}"))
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
            yield changed(node, keywords=[*keywords, *fill(f"f({source})").keywords])
    if name == "range" and len(arguments) == 1:
        yield from (fill("range(1, E)", arguments[0]), fill("range(1, E + 1)", arguments[0]))
    if name == "range" and len(arguments) == 1 and isinstance(arguments[0], ast.Constant):
        yield fill("range(100 * E)", arguments[0])  # too few iterations
    if name == "len" and arguments:
        yield fill("E.shape[1]", arguments[0])
    if name in ("ones", "zeros") and arguments and isinstance(arguments[0], ast.Tuple):
        yield fill("np.eye(E[0])", arguments[0])
    if arguments and isinstance(inner := arguments[0], ast.BinOp):  # a bracket closed too late
        yield changed(inner, left=changed(node, args=[inner.left, *arguments[1:]]))
    if arguments and isinstance(inner, ast.Call) and inner.args:  # `abs(sum(x))`
        yield changed(inner, args=[changed(node, args=inner.args[:1]), *inner.args[1:]])
    if arguments and isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute):
        owner = changed(node, args=[inner.func.value, *arguments[1:]])  # `abs(x.sum())`
        yield changed(inner, func=changed(inner.func, value=owner))


def _exchanges(items: Sequence[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(len(items)), 2):
        new = list(items)
        new[i], new[j] = new[j], new[i]
        yield new


def contrast(old: ast.AST, new: ast.AST) -> str:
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
