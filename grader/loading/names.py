"""Which global names a statement binds and reads."""

import ast
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

_FUNCTIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda}
_BLOCKS = {ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}
_NOTED = {
    *(ast.Attribute, ast.Subscript, ast.Call, ast.AugAssign, ast.alias, ast.Global),
    *(ast.ExceptHandler, ast.MatchAs, ast.MatchStar),
}
_LEAVES = {"ctx", "op", "ops", "attr", "type_comment"}


@dataclass
class Scope:
    """What some code does to the names of the scope around it."""

    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    stores_into: set[str] = field(default_factory=set)  # `x[i] = ...`, `x.a = ...`
    declared_global: set[str] = field(default_factory=set)

    def absorb(self, inner: "Scope", hidden: Set[str] = frozenset()) -> None:
        """Add what `inner` does, except to its own variables, `hidden`."""
        self.reads |= inner.reads - hidden
        self.calls |= inner.calls - hidden
        self.stores_into |= inner.stores_into - hidden


@dataclass
class Names:
    """What a statement does `now`, as it runs, and `later`, when its functions are called."""

    now: Scope = field(default_factory=Scope)
    later: Scope = field(default_factory=Scope)
    mentions: set[str] = field(default_factory=set)  # every variable and attribute that it reads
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
        if not isinstance(node.ctx, ast.Load) and (root := root_name(node)):
            scope.stores_into.add(root)
    elif isinstance(node, ast.Call) and (root := root_name(node.func)):
        scope.calls.add(root)
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        scope.reads.add(node.target.id)
    elif isinstance(node, ast.alias):
        names.has_imports = True
        scope.binds.add(bound_by(node))
    elif isinstance(node, ast.Global):
        scope.declared_global.update(node.names)
    elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
        scope.binds.add(node.name)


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
        if node.decorator_list:  # which may read the annotations, as `singledispatch` does
            at_once += filter(None, (parameter.annotation for parameter in parameters))
    _walk(at_once, scope, names)
    # A function inside this one reports to `inner`, so that this one's variables hide globals.
    nested = Names(later=inner, mentions=names.mentions)
    _walk([node.body] if isinstance(node, ast.Lambda) else list(node.body), inner, nested)
    names.has_imports |= nested.has_imports
    names.later.absorb(inner, hidden=inner.binds - inner.declared_global)
    names.later.stores_into |= inner.binds & inner.declared_global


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
