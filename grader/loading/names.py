"""Which global names a statement binds, changes and reads."""

import ast
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

# State outside any variable, under names that no variable can have.
RANDOM_STATE = "<random state>"
SETTINGS = "<interpreter settings>"

_FUNCTIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda}
_BLOCKS = {ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}
_NOTED = {
    *(ast.Attribute, ast.Subscript, ast.Call, ast.Expr, ast.AugAssign, ast.alias, ast.Global),
    *(ast.ExceptHandler, ast.MatchAs, ast.MatchStar),
}
_LEAVES = {"ctx", "op", "ops", "attr", "type_comment"}
_ONLY_LOOK = {"print", "display", "pprint", "help", "plt", "ax", "sns"}
_LOGGING = {"debug", "info", "warning", "error", "exception", "critical"}


@dataclass
class Scope:
    """What some code does to the names of the scope around it."""

    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    stores_into: set[str] = field(default_factory=set)  # `x[i] = ...`, `x.a = ...`
    may_change: set[str] = field(default_factory=set)  # `x.method()`, `fill(x)`, as statements
    might_change: set[str] = field(default_factory=set)  # `y = x.method()`
    declared_global: set[str] = field(default_factory=set)

    def absorb(self, inner: "Scope", hidden: Set[str] = frozenset()) -> None:
        """Add what `inner` does, except to its own variables, `hidden`."""
        self.reads |= inner.reads - hidden
        self.calls |= inner.calls - hidden
        self.stores_into |= inner.stores_into - hidden
        self.may_change |= inner.may_change - hidden
        self.might_change |= inner.might_change - hidden


@dataclass
class Names:
    """What a statement does `now`, as it runs, and `later`, when its functions are called."""

    now: Scope = field(default_factory=Scope)
    later: Scope = field(default_factory=Scope)
    mentions: set[str] = field(default_factory=set)  # every variable and attribute that it reads
    # `x.a` is ("x", "a") and `x()` is ("x", "__call__"). An owner without a name is "".
    attributes: set[tuple[str, str]] = field(default_factory=set)
    has_imports: bool = False


def names_of(node: ast.stmt) -> Names:
    """Return the global names that a top-level statement touches."""
    names = Names()
    _walk([node], names.now, names)
    return names


def root_name(node: ast.AST) -> str | None:
    """Return `x` for `x`, `x.a[0]` or `x().b`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def bound_by(alias: ast.alias) -> str:
    """Return the name that one item of an import binds."""
    return alias.asname or alias.name.partition(".")[0]


def _walk(nodes: list[Any], scope: Scope, names: Names) -> None:
    # A loop, since a long sum nests deeper than Python may recurse. Every submission pays for
    # each step here, so it looks up exact types, and reads fields without `iter_child_nodes`.
    stack = list(nodes)
    while stack:
        node = stack.pop()
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                scope.reads.add(node.id)
                names.mentions.add(node.id)
            elif type(node.ctx) is ast.Store:
                scope.binds.add(node.id)
        elif kind is list:
            stack += node
        elif kind in _FUNCTIONS:
            _function(node, scope, names)
        elif kind in _BLOCKS:
            _inner_block(node, scope, names)
        elif kind is not ast.Constant and isinstance(node, ast.AST):
            if kind in _NOTED:
                _note(node, scope, names)
            stack += [getattr(node, name, None) for name in kind._fields if name not in _LEAVES]


def _note(node: ast.AST, scope: Scope, names: Names) -> None:
    if isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            names.mentions.add(node.attr)
            names.attributes.add((getattr(node.value, "id", ""), node.attr))
        if not isinstance(node.ctx, ast.Load) and (root := root_name(node)):
            scope.stores_into.add(SETTINGS if root == "globals" else root)
    elif isinstance(node, ast.Call):
        _call(node, scope, names)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        _dropped(node.value, scope)
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        scope.reads.add(node.target.id)
    elif isinstance(node, ast.alias):
        names.has_imports = True
        names.attributes.add(("", node.name))
        scope.binds.add(bound_by(node))
    elif isinstance(node, ast.Global):
        scope.declared_global.update(node.names)
    elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
        scope.binds.add(node.name)


def _dropped(call: ast.Call, scope: Scope) -> None:
    """Note a call whose result is dropped: it is made for its effect, perhaps on its arguments."""
    root, method = root_name(call), getattr(call.func, "attr", None)
    if root in _ONLY_LOOK or method in _LOGGING:
        return
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    given = [argument for argument in arguments if not isinstance(argument, ast.Call)]
    scope.may_change.update(filter(None, map(root_name, [*given, call] if method else given)))
    if root == "globals":
        scope.stores_into.add(SETTINGS)


def _call(node: ast.Call, scope: Scope, names: Names) -> None:
    root = root_name(node.func)
    if root:
        scope.calls.add(root)
    if isinstance(node.func, ast.Name):
        names.attributes.add((node.func.id, "__call__"))
    if root in ("exec", "setrecursionlimit"):
        scope.stores_into.add(SETTINGS)
    if root == "setattr" and node.args and (changed := root_name(node.args[0])):
        scope.stores_into.add(changed)
    if isinstance(node.func, ast.Attribute):
        owner = node.func.value
        if root:
            scope.might_change.add(root)
        if "random" in (getattr(owner, "attr", None), getattr(owner, "id", None)):
            scope.stores_into.add(RANDOM_STATE)
        if node.func.attr == "setrecursionlimit":
            scope.stores_into.add(SETTINGS)


def _function(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, scope: Scope, names: Names
) -> None:
    arguments, inner = node.args, Scope()
    at_once: list[ast.AST] = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
    parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    parameters += filter(None, (arguments.vararg, arguments.kwarg))
    inner.binds.update(parameter.arg for parameter in parameters)
    if not isinstance(node, ast.Lambda):
        scope.binds.add(node.name)
        at_once += node.decorator_list
        for decorator in node.decorator_list:
            _attach(decorator, scope)
        if node.decorator_list:  # which may read the annotations, as `singledispatch` does
            at_once += filter(None, (parameter.annotation for parameter in parameters))
    _walk(at_once, scope, names)
    # A function inside this one reports to `inner`, so that this one's variables hide globals.
    nested = Names(later=inner, mentions=names.mentions, attributes=names.attributes)
    _walk([node.body] if isinstance(node, ast.Lambda) else list(node.body), inner, nested)
    names.has_imports |= nested.has_imports
    names.later.absorb(inner, hidden=inner.binds - inner.declared_global)
    names.later.stores_into |= inner.binds & inner.declared_global


def _attach(decorator: ast.expr, scope: Scope) -> None:
    """Note where `@add_to(Tree)` or `@impurity.register` puts its function."""
    holders = [arg for arg in getattr(decorator, "args", []) if isinstance(arg, ast.Name)]
    scope.stores_into.update(holder.id for holder in holders)
    is_method = isinstance(getattr(decorator, "func", decorator), ast.Attribute)
    if is_method and (owner := root_name(decorator)):
        scope.may_change.add(owner)


def _inner_block(node: ast.AST, scope: Scope, names: Names) -> None:
    inner = Scope()
    _walk(list(ast.iter_child_nodes(node)), inner, names)
    if isinstance(node, ast.ClassDef):
        # In a class body `EPS = EPS` reads the global, so nothing is hidden.
        scope.binds.add(node.name)
        scope.absorb(inner)
    else:
        scope.absorb(inner, hidden=inner.binds)
        _walk([node.generators[0].iter], scope, names)  # type: ignore[attr-defined]
