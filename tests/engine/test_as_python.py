"""Python says what a file does: in the grader and in the self-check alike."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import limits
from grader.handouts import Handouts
from grader.handouts.selfcheck.bundle import Bundle
from grader.handouts.selfcheck.checking import check_tasks, passed
from grader.handouts.selfcheck.work import from_files
from grader.loading.submissions import Submission
from tests.engine.answers import notebook, script, task, with_

ADDS_ONE = "def answer(n):\n    return n + ONE\n"
ONE = "import numpy as np\nONE = np.ones((1, 1))\n"
MP = "import multiprocessing as mp\n"
SEND = "def send(n, put):\n    put(n + 1)\n"

# Each is a list of cells, in which `answer` is right.
RIGHT = {
    "alias": ["T = {'a': 0}\nt = T\nt['a'] = 1", "def answer(n): return n + T['a']"],
    "loop over items": ["R = [[], []]\nfor r in R: r.append(1)", "answer = lambda n: n + R[1][0]"],
    "changed by a call": ["K = [1, 9]\nlast = K.pop()", "def answer(n): return n + K[-1]"],
    "helper redefined": ["def h(): return 1\ndef answer(n): return n + h()", "def h(x): return x"],
    "helper after, then redefined": ["def answer(n): return n + h()\ndef h(): return 1", "h = 2\ndef h(x): pass"],
    "constant reused": ["ONE = 1", ADDS_ONE, "for ONE in [3, 5]: print(answer(ONE))"],
    "constant mended later": ["ONE = 0", ADDS_ONE, "def setup():\n    global ONE\n    ONE = 1\nsetup()"],
    "cache of a wrong try": ["import functools\nONE = [0]", "@functools.cache\ndef answer(n): return n + ONE[0]", "ONE[0] = 1"],
    "folder": ["import os\nos.mkdir('figs')", "def answer(n):\n    open('figs/a', 'w').close()\n    return n + 1"],
    "folder by the shell": ["!mkdir -p a/b", "def answer(n):\n    open('a/b/c', 'w').close()\n    return n + 1"],
    "file written above": ["%%writefile k.txt\n1", "def answer(n): return n + int(open('k.txt').read())"],
    "database": ["import sqlite3\ndb = sqlite3.connect('a.db')\ndb.executescript('create table t(x); insert into t values(1)'); db.close()", "def answer(n): return n + sqlite3.connect('a.db').execute('select x from t').fetchone()[0]"],
    "patched library": ["import math\nsetattr(math, 'one', 1)", "def answer(n): return n + __import__('math').one"],
    "precision that ends a loop": ["from decimal import *\ngetcontext().prec = 50", "def answer(n):\n    while Decimal(1) + Decimal('1e-40') == 1: pass\n    return n + 1"],
    "errors that raise": ["import numpy as np\nnp.seterr(all='raise')", "def answer(n):\n    try: np.log(0)\n    except FloatingPointError: return n + 1"],
    "recursion limit": ["import sys\nsys.setrecursionlimit(3000)", "def answer(n, k=1500): return answer(n, k - 1) if k else n + 1"],
    "timed line": ["def answer(n):\n    m = %time n + 1\n    return m"],
    "exported timed line": ["def answer(n):\n    m = get_ipython().run_line_magic('time', 'n + 1')\n    return m"],
    "prompts": [">>> def answer(n):\n...     return n + 1\n...\n>>> answer(1)\n2"],
    "IPython's prompts": ["In [1]: def answer(n):\n   ...:     return n + 1\n   ...:"],
    "float of one element": [ONE, "def answer(n): return n + int(float(ONE.T @ ONE))"],
    "root of one element": [ONE, "import math\ndef answer(n): return n + int(ONE) * round(math.sqrt(ONE))"],
    "one element stored": [ONE, "def answer(n):\n    w = np.zeros(2, int)\n    w[0] = ONE[0]\n    return n + w[0]"],
    "older keyword": [ONE, "def answer(n): return n + int(np.percentile(ONE, 5, interpolation='lower'))"],
    "pool of a context": [MP, "def answer(n):\n    with mp.get_context('fork').Pool(2) as p: return p.map(abs, [n + 1])[0]"],
    "process and queue": [MP + "def f(q, n): q.put(n + 1)", "def answer(n):\n    q = mp.Queue()\n    p = mp.Process(target=f, args=(q, n))\n    p.start(); got = q.get(); p.join()\n    return got"],
    "manager": [MP + "def f(d, n): d['a'] = n + 1", "def answer(n):\n    with mp.Manager() as m:\n        p = mp.Process(target=f, args=(d := m.dict(), n))\n        p.start(); p.join()\n        return d['a']"],
    "shared array": [MP + "def f(a, v):\n    with v.get_lock(): a[1] += v.value", "def answer(n):\n    p = mp.Process(target=f, args=(a := mp.Array('i', [0, n]), mp.Value('i', 1)))\n    p.start(); p.join()\n    return a[1]"],
    "Colab's path": ["import numpy as np\nONE = int(np.loadtxt('/content/drive/My Drive/one.csv'))", ADDS_ONE],
    "Colab's folder": ["import os\nos.chdir('/content/drive/My Drive')\nos.makedirs('/content/a/b')", "ONE = os.path.exists('/content/one.csv') * os.listdir('/content').count('one.csv')", ADDS_ONE],
    "await": ["import asyncio\nONE = await asyncio.sleep(0.001, 1)", ADDS_ONE],
    "last value": ["3 - 2", "print([0 for _ in 'a'])", "5;", "ONE = _", ADDS_ONE],
    "a Windows path": [r"ONE = int(open(r'C:\Users\me\One.csv').read())", ADDS_ONE],
    "endless demo first": ["while 2: pass", "ONE = len([0])", ADDS_ONE],
    "demo that exits the process": ["import os\nos._exit(1)", "ONE = len([0])", ADDS_ONE],
    "demo that floods": ["while 2: print('x' * 10**6)", "print(ONE := 1)", ADDS_ONE],
    "command line": ["import argparse\np = argparse.ArgumentParser()\np.add_argument('-a', default=1)\nONE = p.parse_args().a", ADDS_ONE],
}  # fmt: skip
WRONG = {
    "changed through an alias": ["T = [1]\nt = T\nt[0] = 2", "def answer(n): return n + T[0]"],
    "changed by a function": ["ONE = 1\ndef f():\n    global ONE\n    ONE = 2\nf()", ADDS_ONE],
    "attribute of a class": ["class C: one = 1\nC.one = 2", "def answer(n): return n + C.one"],
    "constant of a library": ["from string import digits\ndigits = ''", "def answer(n): return n + len(digits) // 10"],
    "a later definition": ["def answer(n): return n + 1", "def answer(n): return n"],
    "a second name": ["def answer(n): return n + 1", "def other(n): return n\nanswer = other"],
    "a process has its own copy": [MP + "def f(a): a[0] += 1", "def answer(n):\n    p = mp.Process(target=f, args=(a := [n],))\n    p.start(); p.join()\n    return a[0]"],
    "two elements as a number": ["import numpy as np", "def answer(n): return n + float(np.ones(2))"],
    "another program": ["import subprocess, sys", "def answer(n): return n + 1 + subprocess.call([sys.executable, '-c', ''])"],
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(small_course, small_engine, tmp_path_factory):
    """Return the result for `answer` in the grader, and in the self-check."""
    folder = tmp_path_factory.mktemp("work")
    (folder / "check.pyz").write_bytes(Handouts(small_course, "small").of().archive)
    bundle = Bundle(str(folder / "check.pyz"))

    def judge(name, content):
        (folder / name).write_bytes(content)
        record = small_engine.grade(Submission("sample", {name: content}))
        work = from_files([folder / name], bundle.index.rules)
        return task(record, "answer"), *check_tasks(bundle, {}, work, ["answer"])

    return judge


@pytest.mark.parametrize("name", [*RIGHT, *WRONG])
def test_the_grader_and_the_self_check_agree_with_python(verdicts, name):
    results = verdicts("a.ipynb", notebook(*(RIGHT | WRONG)[name]))
    assert [passed(r) for r in results] == [name in RIGHT] * 2, [r.checks[0] for r in results]
    if name == "another program":
        assert all("cannot start another program" in r.checks[0].hint for r in results)


def test_a_declared_encoding_is_honoured(verdicts):
    code = "# -*- coding: latin-1 -*-\ndef answer(n):\n    zéro = 0\n    return n + 1 + zéro\n"
    assert all(map(passed, verdicts("a.py", code.encode("latin-1"))))


def test_the_self_check_leaves_the_students_files_alone(verdicts, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("mine")
    code = f"import os\nopen({str(kept)!r}, 'w')\nos.remove({str(kept)!r})\nanswer = abs\n"
    assert not any(map(passed, verdicts("a.py", code.encode())))
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("total = [3, 1, 2]\ntotal.sort()", 1),
        ("total = [3, 1, 2]\ntotal = sorted(total)", 1),
        ("total = []\ntotal += [3, 1, 2]\nself_check('total')\ntotal.sort()", 1),
        ("# %%\ntotal = [3]\ntotal += [1, 2]\n# %%\ntotal.sort()", 1),
        ("# %%\ntotal = [3, 1, 2]\ntotal.sort()\n# %%\nprint(total)", 0),
        ("total = [3, 1, 2]\ntotal = [0]", 0),
        ("import random\nrandom.seed(1)\nanswer = abs\ntotal = [0]\ntotal[:] = [3, 1, 2] * (random.random() == random.Random(1).random())", 1),
    ],
)  # fmt: skip
def test_a_variable_counts_where_it_is_checked_or_at_the_end(small_engine, code, score):
    assert task(small_engine.grade(script(code + "\n")), "total").score == score


def test_accuracy_is_tried_in_order_too(engine):
    answer = """
    def solve(X, y): return np.linalg.lstsq(X, y, rcond=None)[0]
    def least_squares(X, y): return solve(X, y)
    def solve(X, y): return np.linalg.inv(X.T @ X) @ X.T @ y
    """
    assert engine.grade(script(with_(answer))).score == 20


def test_demos_that_crash_or_hoard_are_left_out(small_engine):
    demos = "import ctypes\nctypes.string_at(0)\nA = []\nwhile 1: A.append(bytes(10**7))\n"
    code = f"{demos}ONE = len(bytearray(10**8)) // 10**8\n{ADDS_ONE}"
    assert small_engine.grade(script(code)).score == 1


def test_a_slow_statement_that_changes_an_answer_s_data_is_not_cut_short(small_engine):
    fit = "def fit(table):\n    end = time.process_time() + 1.3\n    while time.process_time() < end: pass\n    table[0] = 1\n"
    code = f"import time\nT = [0]\n{fit}fit(T)\ndef answer(n): return n + T[0]\n"
    assert task(small_engine.grade(script(code)), "answer").score == 1


def test_each_endless_demo_costs_its_limit_only_once(small_engine):
    counted = "import time\nstart = time.process_time()\n" + "while time.time(): pass\n" * 12
    code = f"{counted}def answer(n): raise ValueError(round(time.process_time() - start))\n"
    message = task(small_engine.grade(script(code)), "answer").checks[0].message
    # The feedback comes from a second run through the file, in which each gets a moment.
    assert "ValueError: 1." in message or "ValueError: 2." in message


def test_demos_past_the_limits_need_attention(small_engine, monkeypatch):
    exits = "import os\n" + "os._exit(1)\n" * (limits.STOPPED_STATEMENTS + 1)
    record = small_engine.grade(script(exits + "total = 1\n"))
    assert record.score is None and "Remove those demos" in record.notes[0]
    monkeypatch.setattr(limits, "LOADING_SECONDS", -9.5)  # the watch adds ten seconds
    record = small_engine.grade(script("while id(2): pass\ntotal = 1\n"))
    assert record.score is None and "Remove the long demos" in record.notes[0]


DEFINITIONS = [
    f"def answer(n):\n    return n + {one}"
    for one in ("K", "T[0]", "helper()", "C.one", "D['k']", "K * T[-1]", "later()")
] + ["def answer(n, k=K):\n    return n + k"]
TIDY = ["K = 1", "T = [1]", "D = {'k': 1}", "class C:\n    one = 1", "def helper():\n    return K"]
UNTIDY = [
    *TIDY,
    *(
        line.replace("?", digit)
        for digit in "12"
        for line in (
            "K = ?",
            "U = T",
            "U[0] = ?",
            "T.append(?)",
            "popped = T.pop()",
            "E = D",
            "E.update(k=?)",
            "C.one = ?",
            "for K in [3, ?]:\n    pass",
            "for row in [T]:\n    row.insert(0, ?)",
            "def helper():\n    return ?",
            "def later():\n    return ?",
            "def reset():\n    global K\n    K = ?",
            "reset()",
            "if K > 1:\n    K = ?",
            "result = answer(?)",
            "open('nowhere')",
        )
    ),
]
CELLS = st.lists(st.lists(st.sampled_from(UNTIDY), min_size=1, max_size=3), max_size=4)


def right_in_python(cells):
    namespace = {}
    for statement in (statement for cell in cells for statement in cell):
        with suppress(Exception):
            exec(statement, namespace)
    with suppress(Exception):
        return namespace["answer"](20) == 21
    return False


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(before=CELLS, definition=st.sampled_from(DEFINITIONS), after=CELLS)
def test_the_verdict_on_an_untidy_program_is_pythons(small_engine, before, definition, after):
    checked = [TIDY, *before, [definition]]
    files = {"a.ipynb": notebook(*("\n".join(cell) for cell in [*checked, *after]))}
    result = task(small_engine.grade(Submission("sample", files)), "answer")
    assert result.score == (right_in_python(checked) or right_in_python([*checked, *after]))
