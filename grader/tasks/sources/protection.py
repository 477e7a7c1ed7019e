"""Working out which names in each test are the course's own, and so not the student's to change.

A name is the course's if Python provides it, or if what last binds it before the test is an import
that students are given, a given function, or a locked constant that only tests read.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from ...loading.testing.plan import CourseCell, CourseNotebook, Plan, Test, Trusted
from .names import binds, dotted, imported, library_paths, parsed, reads, walk

_PATCHERS = ("patch", "object", "setattr", "delattr")
_SPECIAL = {"super", "_"}  # Python and notebooks know these by name


def protected(plan: Plan, solutions: Mapping[str, bytes]) -> Plan:
    """Return `plan` with all that guards its tests. `solutions` are its modules, completed."""
    helpers = [parsed(source) for path, source in plan.files.items() if path.endswith(".py")]
    cells = [cell.text for n in plan.notebooks for cell in n.cells if cell.kind == "code"]
    in_notebooks = _statements([*cells, *(test.code for n in plan.notebooks for test in n.tests)])
    statements = [*chain(*helpers), *in_notebooks, *_statements(solutions.values())]
    nodes = list(walk(statements))
    patched = set(_patched(nodes))
    bindings = [_Bindings(notebook, patched) for notebook in plan.notebooks]
    notebooks = tuple(each.with_protection() for each in bindings)

    paths = {path for helper in helpers for path in library_paths(helper, helper)}
    relied_on = [node for each in bindings for node in each.relied_on]
    paths.update(library_paths(in_notebooks, relied_on))
    imports = _libraries({*imported(statements), *paths}, [*plan.files, *solutions])
    if "pandas" in imports and any(getattr(node, "attr", "") in ("plot", "hist") for node in nodes):
        imports.add("matplotlib.pyplot")  # which pandas imports when it first draws
    # The kernel supplies nose if it finds that among these.
    paths.update(name for name in imports if name.partition(".")[0] == "nose")

    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    answers = {name for each in bindings for name in each.answers}
    starters = _statements(plan.modules.values())
    answers |= binds(node for node in starters if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return replace(
        plan,
        notebooks=notebooks,
        answers=tuple(sorted(answers)),
        imports=tuple(sorted(imports)),
        trusted=Trusted(*(tuple(sorted(names)) for names in (paths, patched, classes))),
    )


def _statements(sources: Iterable[str | bytes]) -> list[ast.stmt]:
    return [node for source in sources for node in parsed(source)]


def _libraries(names: set[str], files: Iterable[str]) -> set[str]:
    """Return those of the imported `names` that are in neither Otter nor the course's `files`."""
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    return {name for name in names if name.partition(".")[0] not in {"otter", "__main__", *own}}


@dataclass
class _Bindings:
    """Follows a notebook from top to bottom, and knows what last bound each name."""

    notebook: CourseNotebook
    patched: set[str]
    answers: set[str] = field(default_factory=set)  # what solutions bind, and tests read
    relied_on: list[ast.stmt] = field(default_factory=list)
    _trusted: dict[ast.stmt, int] = field(default_factory=dict)  # each with its place in order
    _starred: set[ast.stmt] = field(default_factory=set)  # the trusted ones that import `*`
    _last: dict[str, ast.stmt | None] = field(default_factory=dict)  # None: it is not trusted
    _answers_read: set[str] = field(default_factory=set)
    _has_unknown_names: bool = False

    def with_protection(self) -> CourseNotebook:
        solutions = (c for c in self.notebook.cells if c.role == "answer" and c.kind == "code")
        answers = _statements(cell.text for cell in solutions)
        self._answers_read = reads(answers)
        self._last |= dict.fromkeys(binds(parsed(self.notebook.seeding)))
        cells = []
        for cell in self.notebook.cells:
            cells.append(replace(cell, tests=tuple(map(self._protect, cell.tests))))
            if cell.kind == "code":
                for node in parsed(cell.text):
                    self._note(node, cell)
        solved = binds(n for n in answers if not isinstance(n, ast.Import | ast.ImportFrom))
        self.answers = solved & reads(self.relied_on) or solved
        return replace(self.notebook, cells=tuple(cells))

    def _note(self, node: ast.stmt, cell: CourseCell) -> None:
        is_trusted = self._is_trusted(node, cell)
        names = binds([node])
        if is_trusted:
            self._trusted[node] = len(self._trusted)
        if is_trusted and "*" in names:
            self._starred.add(node)
        elif "*" in names:
            self._has_unknown_names = True
        self._last |= dict.fromkeys(names - {"*"}, node if is_trusted else None)

    def _is_trusted(self, node: ast.stmt, cell: CourseCell) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            given = map(ast.dump, parsed(cell.starter or ""))
            return cell.role != "answer" or ast.dump(node) in given
        if isinstance(node, ast.FunctionDef) and cell.role != "answer":
            # Defining it again must give the same function, with nothing lost that it remembers.
            defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            is_plain = not node.decorator_list and all(map(_is_constant, defaults))
            return is_plain and f"{node.name}." not in self.patched
        if isinstance(node, ast.Assign) and cell.role in ("locked", "test"):
            is_plain = all(isinstance(target, ast.Name) for target in node.targets)
            return is_plain and _is_constant(node.value) and not self._answers_read & binds([node])
        return False

    def _protect(self, test: Test) -> Test:
        nodes = parsed(test.code)
        own, names, needed = binds(nodes) | self.patched | _SPECIAL, set[str](), set[ast.stmt]()
        waiting = set() if "*" in own else reads(nodes)
        while waiting:
            name = waiting.pop()
            binder = self._last.get(name)
            is_provided = name not in self._last and not self._has_unknown_names
            if name not in own and name not in names and (binder or is_provided):
                names.add(name)
                if binder:
                    needed.add(binder)
                    waiting |= reads([binder])
        prelude = sorted(needed | self._starred, key=self._trusted.__getitem__)
        self.relied_on += [*nodes, *prelude]
        return replace(
            test, protected=tuple(sorted(names)), prelude=tuple(map(ast.unparse, prelude))
        )


def _is_constant(node: ast.expr) -> bool:
    plain = (ast.Constant, ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator, ast.Tuple, ast.Load)
    return all(isinstance(part, plain) for part in ast.walk(node))


def _patched(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield each attribute that the course itself sets, and its owner's name with a dot."""
    for node in nodes:
        match node:
            case ast.Attribute(owner, name, ast.Store() | ast.Del()) if dotted(owner) != ["self"]:
                yield name
                yield from (f"{each}." for each in dotted(owner)[:1])
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), given) if name in _PATCHERS:
                texts = (a.value for a in given[:2] if isinstance(a, ast.Constant))
                yield from (text.rpartition(".")[2] for text in texts if isinstance(text, str))
