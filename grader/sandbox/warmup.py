"""A dry run in the fork server, on code of our own.

Python and numpy fill many caches on first use. Filled once here, they are not filled again, page
by copied page, in every child.
"""

import pickle
import textwrap

import numpy as np

from ..judging import codec
from ..judging.calls import Target
from ..loading.cells import Cell
from ..loading.rules import Rules
from ..loading.running import Guard
from . import child

_CODE = """
import numpy as np
STEP = 1.0
print(STEP)

def helper(A, parts=2):
    return [np.delete(A, rows, axis=0) for rows in np.array_split(np.arange(len(A)), parts)]

def answer(A, b):
    total = 0.0
    for part in helper(A):
        total += np.mean(np.sum(np.abs(part - part.mean()) ** 2, axis=1)) / np.var(b)
    B = np.vstack([np.column_stack([A, b])[:, :3], np.eye(3)])
    x = np.linalg.solve(np.linalg.qr(B)[1], STEP * np.ones(3)) + np.linalg.pinv(A) @ b
    return total, x + np.linalg.lstsq(A, b, rcond=None)[0] @ np.linalg.inv(B.T @ B)
"""
# A large library's first use imports more of it and fills caches, which can take seconds.
_FIRST_USES = {
    "grader": "from grader.loading.testing.warmup import warm_up; warm_up()",
    "matplotlib": """
        import io, matplotlib.pyplot as plt
        plt.plot([0, 1], label="a"), plt.hist([0, 1]), plt.scatter([0], [1]), plt.legend()
        plt.title("$x$"), plt.tight_layout(), plt.savefig(io.BytesIO()), plt.close("all")
    """,
    "pandas": """
        import io, pandas as pd
        table = pd.read_csv(io.StringIO("a,b,c\\nx,1,2020-01-01\\ny,2.5,2020-01-02"))
        repr(table.groupby("a").b.agg(["mean", "sum"]).merge(table, on="a").sort_values("b"))
        pd.to_datetime(table.c), table.describe(), table.a.str.upper().value_counts()
        import pandas.testing
    """,
    # It lists the loaded libraries once, from a file that a confined process cannot read.
    "sklearn": "from sklearn.cluster import KMeans; KMeans(1, n_init=1).fit([[0.0], [1.0]])",
    "statsmodels": "import statsmodels.api, statsmodels.formula.api",
    "sympy": """
        import sympy
        x = sympy.Symbol("x")
        sympy.lambdify(x, sympy.simplify(sympy.integrate(x * sympy.sin(x)))), sympy.solve(x**2 - 1)
    """,
    "torch": """
        import torch
        torch.optim.SGD([torch.zeros(1, requires_grad=True)], 0.1).step()
    """,
}
_TIMES = 12  # Python specialises a function's bytecode after about eight calls


def warm_up() -> None:
    inputs = pickle.dumps([(np.vander(np.arange(5.0), 3), np.arange(5.0))] * 2, 5)
    cells = [Cell("a.ipynb", i, text, "a.ipynb") for i, text in enumerate(_CODE.split("\n\n"))]
    request = pickle.dumps((cells, Rules(("answer", "helper")), {}, Guard()))
    for turn in range(_TIMES):
        codec.encode(child.read(*pickle.loads(request)))
        child.load_quietly(target := Target("answer"))
        codec.encode(child.call(target, pickle.loads(inputs), 0, timed=turn % 3 == 0, strict=True))


def warm_up_library(name: str) -> None:
    exec(textwrap.dedent(_FIRST_USES.get(name, "")), {})
