"""Which names the statements of a cell read and bind."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from ...loading.names import bound_by
from ...loading.splitting import Broken, split

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*_FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def parsed(code: str | bytes) -> list[ast.stmt]:
    """Return the statements of a cell or a module, without any that are not Python."""
    text = code if isinstance(code, str) else code.decode("utf-8-sig", errors="replace")
    return [node for node, _ in split(text) if not isinstance(node, Broken)]


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (part for node in nodes for part in ast.walk(node))


def reads(nodes: Iterable[ast.AST]) -> set[str]:
    return {n.id for n in walk(nodes) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def binds(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the globals that `nodes` may bind or delete, now or when called. "*" is any."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.alias):
            names.add(bound_by(node))
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(name := getattr(node, "name", None), str):
            names.add(name)
        if isinstance(node, _SCOPES):
            declared = (part for part in ast.walk(node) if isinstance(part, ast.Global))
            names.update(name for declaration in declared for name in declaration.names)
        else:
            names |= binds(ast.iter_child_nodes(node))
    return names


def defined_by(statement: ast.stmt) -> str:
    """Return the name that a `def`, a `class` or `name = lambda ...` defines, or else ""."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return ""


def imported(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the dotted name of each thing that `nodes` import."""
    for node in walk(nodes):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from (f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names)


def needed_for(name: str, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Return, in order, the statements that bind `name`, or a name that one of those reads."""
    bound = {statement: binds([statement]) for statement in statements}
    wanted, count = {name, "*"}, 0
    while count < len(wanted):
        count = len(wanted)
        wanted |= reads(statement for statement in statements if wanted & bound[statement])
    return [statement for statement in statements if wanted & bound[statement]]


def dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        owner = dotted(node.value)
        return [*owner, node.attr] if owner else []
    return [node.id] if isinstance(node, ast.Name) else []


def library_paths(importing: list[ast.stmt], using: list[ast.stmt]) -> Iterator[str]:
    """Yield the full dotted name of each imported thing that `using` mentions."""
    paths: dict[str, str] = {}
    starred = []
    for node in walk(importing):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                paths[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                starred += [node.module] if alias.name == "*" else []
                paths[alias.asname or alias.name] = f"{node.module}.{alias.name}"
    for parts in filter(None, map(dotted, walk(using))):
        first = parts[0]
        roots = [paths[first]] if first in paths else [f"{module}.{first}" for module in starred]
        yield from (".".join([root, *parts[1:]]) for root in roots)
