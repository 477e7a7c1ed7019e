"""Turning a course's solution into code that a student could have typed into one cell."""

import ast
import inspect
import textwrap
from types import ModuleType

from grader.tasks.options import wanted_options


def stated_variant(task, text):
    """Return the variant whose sentences `text` holds, and which must be the only one."""
    text = " ".join(text.split())
    variant = {}
    for option in task.options:
        stated = [v for v, words in option.values.items() if f"- {' '.join(words.split())}" in text]
        assert len(stated) == 1, f"the handout states {stated} for {option.name}"
        variant[option.name] = stated[0]
    return variant


def answer(task, variant):
    """Return a cell that answers `task` under `variant`, and imports nothing of the course."""
    inliner = _Inliner(task.name)
    name, options = inliner.name_for(task.solution), wanted_options(task.solution, variant)
    call = f"def {task.name}(*a, **k):\n    return {name}(*a, **k, **{options})"
    return "\n\n".join([*inliner.statements, call])


def _is_the_courses(value):
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return name.partition(".")[0] in ("reference", "assignments")


class _Inliner:
    def __init__(self, prefix):
        self.prefix, self.names, self.statements = prefix, {}, []

    def name_for(self, value):
        if id(value) in self.names:
            return self.names[id(value)]
        name = self.names[id(value)] = f"{self.prefix}_part{len(self.names)}"
        if isinstance(value, ModuleType):
            self.statements.append(f"import {value.__name__} as {name}")
        elif not _is_the_courses(value) and callable(value):
            self.statements.append(f"from {value.__module__} import {value.__name__} as {name}")
        elif callable(value):
            node = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
            node.name = name
            self.statements.append(self.rewritten(node, vars(inspect.getmodule(value))))
        else:
            self.statements.append(f"{name} = {self.literal(value)}")
        return name

    def literal(self, value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k!r}: {self.literal(v)}" for k, v in value.items()) + "}"
        return self.name_for(value) if callable(value) else repr(value)

    def rewritten(self, definition, namespace):
        inliner = self
        nodes = list(ast.walk(definition))
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        for node in nodes:
            for field in ("annotation", "returns"):
                if getattr(node, field, None):
                    setattr(node, field, ast.Constant(None))

        class Renamer(ast.NodeTransformer):
            def visit_Name(self, node):
                if node.id in own or node.id not in namespace:
                    return node
                return ast.Name(inliner.name_for(namespace[node.id]))

            def visit_Attribute(self, node):
                owner = getattr(node.value, "id", None)
                module = None if owner in own else namespace.get(owner)
                if isinstance(module, ModuleType) and _is_the_courses(module):
                    return ast.Name(inliner.name_for(getattr(module, node.attr)))
                return self.generic_visit(node)

        return ast.unparse(Renamer().visit(definition))
