"""What a student might do to copied code. Each takes a module's tree and a `random.Random`."""

import ast
import copy
import json

_PADDING = [
    "{0} = {n}",
    "{0} = [k * {n} for k in range({m}) if k % 2]",
    "{0} = np.zeros(({n}, {m})) + np.ones({m}) / {n}",
    "print('reached step {n}')",
    "if {n} > {m} + 100:\n    {0} = max({n}, {m}) - 1",
]
_SPARE_FUNCTION = """
def {0}(values, size={n}):
    total = np.cumsum(values[{m}:] * {n}) - size
    for k in range({m}, size + {n}):
        total = np.where(total > k / {n}, total ** {m}, abs(total - k * {m}))
    return sorted(total / {m})[:{n}]
"""


def _name(rng):
    return f"{rng.choice(['tmp', 'val', 'my', 'res', 'part'])}_{rng.randrange(10**6)}"


def _blocks(tree):
    kinds = (ast.FunctionDef, ast.For, ast.While, ast.If)
    return [node.body for node in ast.walk(tree) if isinstance(node, kinds)]


def _names(node):
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def rename(tree, rng):
    """Give every parameter and local variable a new name."""
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        parts = list(ast.walk(function))
        own = [part.arg for part in parts if isinstance(part, ast.arg) and part.arg != "self"]
        own += [p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)]
        new = {name: _name(rng) for name in own}
        for part in parts:
            for field in ("id", "arg"):
                if getattr(part, field, None) in new and not isinstance(part, ast.keyword):
                    setattr(part, field, new[getattr(part, field)])


def reorder(tree, rng):
    """Shuffle the functions, and swap neighbouring assignments that do not depend on each other."""
    for node in [tree, *(n for n in tree.body if isinstance(n, ast.ClassDef))]:
        functions = [s for s in node.body if isinstance(s, ast.FunctionDef)]
        rest = [s for s in node.body if s not in functions]
        node.body = rest + rng.sample(functions, len(functions))
    for body in _blocks(tree):
        for i in range(len(body) - 1):
            a, b = body[i : i + 2]
            if isinstance(a, ast.Assign) and isinstance(b, ast.Assign):
                written = [set().union(*map(_names, s.targets)) for s in (a, b)]
                if not written[0] & _names(b) and not written[1] & _names(a):
                    body[i : i + 2] = b, a


def pad(tree, rng):
    """Add an idle statement for every two, and two functions that nothing calls."""

    def filled(text):
        return ast.parse(text.format(_name(rng), n=rng.randrange(99), m=rng.randrange(99))).body

    for body in _blocks(tree):
        for _ in range((len(body) + 1) // 2):
            place = rng.randrange(len(body))
            body[place:place] = filled(rng.choice(_PADDING))
    tree.body += filled(_SPARE_FUNCTION) + filled(_SPARE_FUNCTION)


def rewrite(tree, rng):
    """Name parts of expressions, spell out `+=`, and swap the sides of sums and products."""
    for body in _blocks(tree):
        for statement in list(body):
            place = body.index(statement)
            if isinstance(statement, ast.AugAssign):
                whole = ast.BinOp(copy.deepcopy(statement.target), statement.op, statement.value)
                statement = body[place] = ast.Assign([statement.target], whole, lineno=1)
            value = getattr(statement, "value", None)
            if isinstance(value, ast.BinOp):
                if isinstance(value.op, ast.Add | ast.Mult):
                    value.left, value.right = value.right, value.left
                name = ast.Name(_name(rng), ast.Store())
                body.insert(place, ast.Assign([name], value.left, lineno=1))
                value.left = name


def respell(tree, rng):
    """Write half of the products and sums another way: `a @ b`, `np.dot(a, b)`, `a.sum()`."""

    class Respelling(ast.NodeTransformer):
        def generic_visit(self, node):
            super().generic_visit(node)
            match node if rng.random() < 0.5 else None:
                case ast.BinOp(a, ast.MatMult(), b):
                    return ast.Call(ast.Attribute(ast.Name("np"), "dot"), [a, b], [])
                case ast.Call(ast.Attribute(ast.Name("np"), "dot"), [a, b]) | ast.Call(
                    ast.Attribute(a, "dot"), [b]
                ):
                    return ast.BinOp(a, ast.MatMult(), b)
                case ast.Call(ast.Attribute(ast.Name("np"), "sum" | "mean" as name), [a], keywords):
                    return ast.Call(ast.Attribute(a, name), [], keywords)
            return node

    Respelling().visit(tree)


DISGUISES = {
    "none": (),
    "renamed": (rename,),
    "reordered": (rename, reorder),
    "padded": (rename, pad),
    "rewritten": (rename, rewrite, respell),
    "all at once": (rename, reorder, rewrite, respell, pad),
}


def disguised(source, steps, rng):
    """Return `source` after `steps`, with its comments and layout gone, and new comments."""
    if not steps:
        return source
    tree = ast.parse(source)
    for step in steps:
        step(tree, rng)
    text = ast.unparse(tree)
    return text.replace("\n    return ", "\n    # This is my result.\n    return ") + "\n"


def as_notebook(source):
    """Return a script as a notebook, with a cell for each statement."""
    texts = [ast.get_source_segment(source, statement) for statement in ast.parse(source).body]
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": t} for t in texts]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
