"""A right answer earns full marks however it is written and saved."""

import json
from textwrap import dedent, indent

import pytest

from grader.loading.submissions import Submission
from tests.engine.answers import RIGHT, SAMPLES, lost, notebook, script, with_

USES_ONE = "def fit_slope(x, y):\n    return ONE * (x @ y) / (x @ x)\n"

ELSEWHERE = {
    "failing data": "X = np.loadtxt('nowhere.csv')\ny = X[:, 0]\nprint(ridge(X, y, 1))",
    "prompt": "lam = float(input('lam? '))",
    "exit": "import sys\nsys.exit(1)\nexit()\nquit()",
    "hard exit": "import os\nos._exit(1)",
    "endless demo": "while True:\n    print(ridge(np.eye(2), np.ones(2), 1))",
    "endless demo that imports": "while 1:\n    import numpy as np",
    "python 2": "print 'hello'\nexec 'x = 1'",
    "broken function": "def scratch(a, b)\n    return a +",
    "open bracket": "def scratch(a, b):\n    return foo(a, [b,",
    "open string": "s = 'never closed",
    "open docstring": "def scratch():\n    '''never closed",
    "stray indent": "x = 1\n    print(x)",
    "return outside": "return 5",
    "tabs and spaces": "def f():\n\tx = 1\n        y = 2\n  z = 3",
    "missing library": "import torch, numpy as np\nfrom sklearn.linear_model import *",
    "guarded imports": "try:\n    import cupy\n    import numpy as np\nexcept ImportError:\n    exit()",
    "plots": "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "demo under a task's name": "ridge = ridge(np.eye(2), np.ones(2), 1)",
    "result under a task's name": "for ridge in [1, 2]:\n    pass\nfit_line = (1, 2)",
    "a plot under a task's name": "import matplotlib.pyplot as plt\nridge, = plt.plot([1])",
    "a curve under a task's name": "fit_line = np.poly1d([1, 2])",
    "a line under a task's name": "a, b = 1, 2\nfit_line = lambda x: a * x + b",
    "a model under a task's name": "from sklearn.linear_model import Ridge\nridge = Ridge()",
    "timed demo": "import timeit\ntimeit.timeit('__import__(\"os\")._exit(1)', globals=globals())",
    "stubs": "def ridge(X, y, lam):\n    raise NotImplementedError\ndef fit_line(x, y):\n    pass",
    "library namesake": "from numpy.linalg import lstsq as least_squares",
    "scipy's namesake": "from scipy.optimize import least_squares",
    "builtins as variables": "len = 3\nfor range in (1, 2):\n    pass",
    "deletion": "del np, ridge",
    "strict warnings": "import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')",
    "shell": "!pip install foo \\\n  bar\n%matplotlib inline\nfiles = !ls\nnp.eye?",
    "deep nesting": "x = " + "(" * 500 + ")" * 500,
    "long sum": "x = 1" + " + 1" * 20000,
    "await": "await asyncio.sleep(1)",
    "pasted prose": "Question 2: what's λ? It’s the penalty (see the notes",
}

WAYS = {
    "constant set by a call": "def setup():\n    global ONE\n    ONE = 1\nsetup()",
    "constant from a call": "def ONE():\n    return 1\nONE = ONE()",
    "main guard": "if __name__ == '__main__':\n    X = np.load('no')\n    ONE = 1\n    input()",
    "broken main guard": 'if __name__ == "__main__":\n    print "hi"\n    ONE = 1\n',
    "main function": "def main():\n    global ONE\n    ONE = 1\n    input()\nmain()",
    "filled table": "T = {}\nT['a'] = 2\nT.update(b=1)\nONE = T['a'] - T['b']",
    "filled by a function": "T = []\ndef fill(t):\n    t.append(1)\nfill(T)\nONE = T[0]",
    "filled by main": "T = {}\ndef main():\n    T.update(a=1)\n    ridge(1, 2, 3)\nok = main()\nONE = T['a']",
    "changed in place": "A = np.zeros((1, 1))\nnp.fill_diagonal(A, 1)\nONE = A[0, 0]",
    "loop": "ONE = 0\nfor i in range(4):\n    ONE += 0.25",
    "prompt with a default": "ONE = 1\nONE = int(input())",
    "after an open bracket": "print(foo(1\nONE = 1",
    "seeded draw": "np.random.seed(0)\nONE = round(np.random.rand() + 0.4)",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass C:\n    a: int = 1\nONE = C().a",
    "class attribute": "class C:\n    pass\nC.a = 1\nONE = C.a",
    "fallback import": "try:\n    import numba\n    ONE = numba.x\nexcept ImportError:\n    ONE = 1",
    "star import": "from numpy import *\nONE = ones(1)[0]",
    "pylab": "from pylab import *\nONE = norm(ones(1))",
    "timed line": "%time ONE = 1",
    "endless main": "def main():\n    global ONE\n    ONE = 1\n    while True:\n        pass\nmain()",
    "exported cell": "get_ipython().run_cell_magic('time', '', 'ONE = 1\\n')",
    "exported line": "get_ipython().run_line_magic('time', 'ONE = 1')",
    "pylab magic": "%pylab inline\nONE = ones(1)[0]",
    "exported pylab magic": "get_ipython().magic(u'pylab inline')\nONE = ones(1)[0]",
    "matplotlib's pylab": "from matplotlib.pylab import *\nONE = ones(1)[0]",
    "guard with a condition": "if __name__ == '__main__' and 1:\n    ONE = 1\nif __name__ == '__main__' and 0:\n    ONE = 2",
    "set through globals": "globals()['A'] = 2\nglobals().update(B=1)\nONE = A - B",
    "asking for a library": "try:\n    import numba\n    ONE = 2\nexcept ImportError:\n    ONE = 1",
    "command line": "import argparse\np = argparse.ArgumentParser()\np.add_argument('-a', default=1)\nONE = p.parse_args().a",
    "colab line": "# Commented out IPython magic to ensure Python compatibility.\n# %time ONE = 1",
    "colab export": "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# ONE = 1\n",
}

# Each gives an expression that is 1 inside an answer, and what the file holds for it.
HELPERS = {
    "data under a builtin's name": ("map.get('a')", "map = {'a': 1}"),
    "instance under its class's name": ("c.one()", "class c:\n    def one(self): return 1\nc = c()"),
    "result under a module's name": ("math.cos(0)", "import math\nmath = [0.1]"),
    "generator under a module's name": ("random.integers(1, 2)", "import random\nrandom = np.random.default_rng()"),
    "colours under a helper's name": ("norm([1])", "from numpy.linalg import norm\nimport pylab\nnorm = pylab.Normalize()"),
    "settings with their own lookup": ("dict.one", "class D(type({})):\n    __getattr__ = lambda s, k: s[k]\ndict = D(one=1)"),
    "found by globals": ("globals()['_' + 'one']()", "def _one(): return 1"),
    "found by eval": ("eval('one')()", "def one(): return 1"),
    "answer found by eval": ("eval('ridge')(np.ones((1, 1)), np.ones(1), 0)[0]", ""),
    "pickled": ("pickle.loads(pickle.dumps(N())).one", "import pickle\nclass N:\n    one = 1"),
    "class variable": ("C(1).a", "from dataclasses import *\nfrom typing import ClassVar\n@dataclass\nclass C:\n    k: ClassVar[int] = 0\n    a: int"),
    "attached method": ("C().one()", "def to(c):\n    return lambda f: setattr(c, f.__name__, f)\nclass C: pass\n@to(C)\ndef one(self): return 1"),
    "class built up in steps": ("C().one()", "class C:\n    a = 1\n    def one(self): pass\nclass C(C):\n    def one(self): return self.a"),
    "dispatch": ("one(x)", "import functools\n@functools.singledispatch\ndef one(x): return 0\n@one.register\ndef _(x: np.ndarray): return 1"),
    "logger shared with a demo": ("(log.debug('x') or 1)", "import logging, os\nlog = logging.getLogger()\ndef main():\n    log.info('go')\n    os._exit(1)\nmain()"),
    "bar around a loop": ("sum(ProgressBar()([1]))", "from progressbar import ProgressBar"),
    "pool": ("mp.Pool(2).map(abs, [-1])[0]", "import multiprocessing as mp"),
    "pool of threads": ("ThreadPool().apply_async(abs, (-1,)).get()", "from multiprocessing.pool import ThreadPool"),
    "executor": ("ProcessPoolExecutor(2).submit(abs, -1).result()", "from concurrent.futures import ProcessPoolExecutor"),
}  # fmt: skip

INSIDE = {
    "printing": "print(X, y, sep='\\n'); import sys; sys.stderr.write('x')",
    "warning": "import warnings; warnings.warn('careful'); np.log(-X)",
    "plotting": "import matplotlib.pyplot as plt; f, (a, b, c) = plt.subplots(1, 3); a.plot(y)",
    "progress bar": "from tqdm.auto import tqdm; assert list(tqdm(range(3), desc='x')) == [0, 1, 2]",
    "unused import": "import torch",
    "scratch file": "open('log.txt', 'a').write('called')",
    "changed inputs": "X *= 2; y *= 2",
    "scipy": "import scipy.linalg; return scipy.linalg.lstsq(X, y)[0]",
    "another numpy's spelling": "X = np.mat(X, np.float_).A + min(0, np.Inf)",
    "column": "return np.linalg.pinv(X) @ y.reshape(-1, 1)",
    "matrix": "return np.linalg.pinv(np.matrix(X)) * np.matrix(y).T",
    "list": "return np.linalg.lstsq(X, y, rcond=None)[0].tolist()",
}


def assert_full_marks(record):
    assert lost(record) == set(), [c.message for t in record.tasks for c in t.checks]
    assert record.score == record.max_score == 20


@pytest.mark.parametrize("name", ELSEWHERE)
def test_other_statements_cost_nothing(engine, name):
    code = ELSEWHERE[name]
    assert_full_marks(engine.grade(script(f"{code}\n\n{RIGHT}\n\n{code}\n")))


@pytest.mark.parametrize("name", WAYS)
def test_constants_are_set_however_they_are_written(engine, name):
    line = "def fit_line(x, y):\n    return np.polyfit(x - x.mean(), y, 1)[0] * np.array([1, -x.mean()]) + [0, y.mean()]"
    assert_full_marks(engine.grade(script(with_(line, USES_ONE, WAYS[name] + "\n"))))


@pytest.mark.parametrize("name", HELPERS)
def test_helpers_are_reached_however_they_are_written(engine, name):
    one, code = HELPERS[name]
    assert_full_marks(engine.grade(script(with_(code, USES_ONE.replace("ONE", one)))))


@pytest.mark.parametrize("name", INSIDE)
def test_everyday_extras_inside_an_answer_cost_nothing(engine, name):
    answer = f"def least_squares(X, y):\n    {INSIDE[name]}\n    return np.linalg.pinv(X) @ y"
    assert_full_marks(engine.grade(script(with_(answer))))


def test_an_answer_may_use_threads(engine):
    answer = """
    from concurrent.futures import ThreadPoolExecutor
    def fit_slope(x, y):
        with ThreadPoolExecutor(2) as pool:
            top, bottom = pool.map(x.dot, [y, x])
        return top / bottom
    """
    assert_full_marks(engine.grade(script(with_(answer))))


def test_scipy_runs_on_one_thread(engine):
    answer = """
    import ctypes, scipy.linalg
    def fit_slope(x, y):
        assert ctypes.CDLL(scipy.linalg._fblas.__file__).scipy_openblas_get_num_threads() == 1
        return x @ y / (x @ x)
    """
    assert_full_marks(engine.grade(script(with_(answer))))


def test_a_demo_that_shares_a_generator_is_not_run(engine):
    code = """
    rng = np.random.default_rng(0)
    def fit_slope(x, y):
        return x @ y / (x @ x) + 0 * rng.random()
    def experiment():
        ridge(rng.normal(size=(3, 2)), __import__("os")._exit(1), 1)
    experiment()
    big = rng.normal(size=__import__("os")._exit(1))
    """
    assert_full_marks(engine.grade(script(with_(code))))


def test_a_newer_pythons_f_string_is_never_a_zero(engine):
    answer = 'def fit_slope(x, y):\n    print(f"{dict(a=1)["a"]}")\n    return x @ y / (x @ x)\n'
    record = engine.grade(script(with_(answer)))
    assert record.score == 20 or (record.score is None and "3.12" in record.notes[0])


def test_aliases_decorators_and_annotations(engine):
    renamed = RIGHT.replace("def ridge(X, y, lam):", "@logged\ndef mine(X: pd.DataFrame, y, lam):")
    logged = "def logged(f):\n    return lambda *a: f(*a)\n"
    assert_full_marks(engine.grade(script(f"{logged}{renamed}\nridge = mine\n")))


def test_everything_under_a_main_guard(engine):
    assert_full_marks(engine.grade(script("if __name__ == '__main__':\n" + indent(RIGHT, "  "))))


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode(),
        RIGHT.replace("\n", "\r").encode(),
        "# José\n".encode("cp1252") + RIGHT.encode(),
        RIGHT.replace("    ", "\t").rstrip().encode(),
        notebook(RIGHT),
    ],
    ids=["bom and crlf", "cr", "cp1252", "tabs", "notebook"],
)
@pytest.mark.parametrize("name", ["Final (2).PY", "work.ipynb.txt", "numpy.py"])
def test_any_name_and_encoding(engine, name, content):
    assert_full_marks(engine.grade(Submission("sample", {name: content})))


@pytest.mark.parametrize(
    ("use", "helper"),
    [
        ("from helpers import ONE", "helpers.py"),
        ("from helpers import *", "helpers.py"),
        ("from .helpers import ONE", "helpers.py"),
        ("import helpers as h\nONE = h.one()", "helpers.py"),
        ("import lib.helpers\nONE = lib.helpers.ONE", "lib/helpers.py"),
        ("from lib import helpers\nONE = helpers.ONE", "lib/helpers.py"),
        ("from lib import ONE", "lib/__init__.py"),
        ("%run helpers.py", "helpers.py"),
        ("get_ipython().run_line_magic('run', 'helpers.py')", "helpers.py"),
        ("from src.helpers import ONE", "helpers.py"),
        ("from src import helpers\nONE = helpers.ONE", "helpers.py"),
        ("import importlib as i\nONE = i.reload(i.import_module('helpers')).ONE", "helpers.py"),
    ],
)
def test_a_sibling_helper(engine, use, helper):
    source = dedent("""
        import numpy as np
        data = np.loadtxt("nowhere")
        ONE = 1
        def one():
            return ONE
        if __name__ == "__main__":
            ONE = 5
        """)
    files = {"hw/main.py": with_(use, USES_ONE).encode(), f"hw/{helper}": source.encode()}
    assert_full_marks(engine.grade(Submission("sample", files)))


@pytest.mark.parametrize("path", ["'one.txt'", "Path(__file__).parent / 'one.txt'"])
def test_a_submitted_data_file(engine, path):
    code = with_(f"from pathlib import Path\nONE = np.loadtxt({path})", USES_ONE)
    files = {"hw/a.py": code.encode(), "hw/one.txt": b"1"}
    assert_full_marks(engine.grade(Submission("sample", files)))


def test_notebook_cells_of_every_kind(engine):
    cells = [
        "%%bash\ndef ridge(X, y, lam): return 0",
        "%%writefile helpers.py\nONE = 1",
        "#@title Answers\n%%time\n" + RIGHT,
        "  from helpers import ONE\n  x = (5\n  % 2)",
        USES_ONE,
    ]
    assert_full_marks(engine.grade(Submission("sample", {"Copy of hw.ipynb": notebook(*cells)})))


def test_the_untidy_sample(engine):
    files = {"a.ipynb": (SAMPLES / "sample_untidy.ipynb").read_bytes()}
    assert_full_marks(engine.grade(Submission("sample", files)))


def test_a_notebook_full_of_pictures(engine):
    book = json.loads(notebook(RIGHT))
    book["cells"][0]["outputs"] = [{"data": {"image/png": "A" * (50 << 20)}}]
    assert_full_marks(engine.grade(Submission("sample", {"a.ipynb": json.dumps(book).encode()})))


@pytest.mark.parametrize(
    "other",
    [RIGHT, "def ridge(X, y, lam):\n    raise NotImplementedError\n", "from hw import ridge\n"],
    ids=["a copy", "the starter", "a test script"],
)
def test_the_file_that_was_worked_on_counts(engine, other):
    files = {"a.py": other.encode(), "hw.ipynb": notebook(RIGHT)}
    assert_full_marks(engine.grade(Submission("sample", files)))
