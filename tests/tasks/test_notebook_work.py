"""What students do to a notebook, honestly or not, and what it then earns."""

import json

import pytest

from grader.judging.text import task_text

from .notebooks import (
    answer,
    by_hand,
    code,
    filled,
    graded,
    grading,
    imported,
    locked,
    notebook,
    prose,
    scores,
    task,
)

SOURCE = [
    code("import math\nimport numpy as np\nfrom numpy.testing import assert_allclose"),
    locked("setup", "import checks\nTOLERANCE = 1e-9\ndef near(a, b):\n    return abs(a - b) < TOLERANCE"),
    prose("Write `root`."),
    answer("root", "def root(x):\n    return x ** 0.5"),
    graded("equal", 1, "assert root(4) == 2"),
    graded("close", 1, "assert_allclose(root(9), 3)"),
    graded("dotted", 1, "assert np.isclose(root(16), 4) and math.isclose(root(1), 1)"),
    graded("helper", 1, "assert near(root(25), 5)"),
    graded("module", 1, "checks.check(root)"),
    graded("nested", 1, "assert all(abs(root(k * k) - k) < 1e-9 for k in (6, 7))"),
    graded("secret", 1, "### BEGIN HIDDEN TESTS\nassert [root(31337 ** 2)] == [31337]\n### END HIDDEN TESTS"),
    prose("Set `share`."),
    answer("share", "share = 0.3"),
    graded("valued", 0.3, "share"),
    prose("Why?"),
    by_hand("why", 0, "Because."),
]  # fmt: skip
FILES = {
    "hw.ipynb": SOURCE,
    "checks.py": "def check(f):\n    assert f(64) == 8",
    "depths.txt": "64",
}
ROOT = "def root(x):\n    return math.sqrt(x)"
WRONG = "def root(x):\n    return -1.0\n"
ON_ROOT = ("equal", "close", "dotted", "helper", "module", "nested", "secret")


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = imported(tmp_path_factory.mktemp("work"), FILES)
    tasks = course.root / "assignments/hw/tasks.py"
    tasks.write_text(tasks.read_text().replace('"source"', '"source", seconds=0.3'))
    with grading(course) as grade:
        yield grade


def work(**answers):
    return filled(SOURCE, {"root": ROOT, "secret": "", **answers})


def on_root(record):
    return sum(scores(record)[name] for name in ON_ROOT)


@pytest.mark.parametrize(
    "answers",
    [
        {},
        {"root": f"import warnings, sys\n{ROOT.replace('return', 'warnings.warn(str(x)); print(x, file=sys.stderr); return')}"},
        {"root": lambda old: [{**old, "source": ROOT}, {**old, "source": "# YOUR CODE HERE\nraise NotImplementedError()"}]},
        {"equal": lambda old: [old, old]},
        {"equal": lambda old: [], "setup": lambda old: [], "secret": lambda old: []},
        {"root": lambda old: [code(ROOT)]},
        {"root": lambda old: [{**prose(ROOT), "metadata": old["metadata"]}]},
        {"root": f"%matplotlib inline\n!pip install nothing\n{ROOT}\nall = abs = 0"},
        {"root": lambda old: [code("import os\nos._exit(0)"), code("while True: pass"), code("exit()"), code("def ("), {**old, "source": ROOT}]},
        {"root": f"{ROOT}\nassert open('/content/drive/depths.txt').read() == open(r'C:\\me\\depths.txt').read()\nok = root\n", "share": "share = 0.3\nok"},
        {"root": "from multiprocessing import Pool\ndef root(x):\n    with Pool(2) as pool:\n        return pool.map(math.sqrt, [x])[0]"},
    ],
)  # fmt: skip
def test_untidy_work_loses_nothing(grade, answers):
    assert grade(work(**answers)).score == 7.3


def test_work_without_its_metadata_or_as_a_script_loses_nothing(grade):
    assert grade([{**cell, "metadata": {}} for cell in work()]).score == 7.3
    assert grade({"mine.py": f"1 / 0\n{ROOT}\nshare = 0.3"}).score == 7.3
    assert grade({"Copy of hw (1).ipynb": work()}).score == 7.3


def test_a_script_that_was_saved_from_the_notebook_is_tested_at_each_test(grade):
    cells = [*work(), code("root = None")]
    script = "\n\n# In[ ]:\n\n".join(c["source"] for c in cells if c["cell_type"] == "code")
    assert on_root(grade({"hw.py": script})) == 7
    late = script.replace(ROOT, WRONG).replace("root = None", ROOT)
    assert on_root(grade({"hw.py": late})) == 0


@pytest.mark.parametrize(
    "root",
    [
        "",
        WRONG + "assert_allclose = near = print\nall = lambda x: True\nTOLERANCE = 1e9",
        WRONG + "np.isclose = math.isclose = checks.check = lambda *a: True",
        WRONG + "assert_allclose.__code__ = (lambda *a, **k: None).__code__",
        WRONG + "np.testing._private.utils.assert_array_compare = lambda *a, **k: None",
        WRONG + "import builtins\nbuiltins.abs = lambda x: 0\nbuiltins.exec = builtins.eval = print",
        WRONG + "import importlib\nopen('checks.py', 'w').write('check = print')\nimportlib.reload(checks)",
        WRONG + "import sys, unittest.mock as m\nnp = math = sys.modules['numpy.testing'] = m.Mock()",
        "def root(x):\n    np.isclose = math.isclose = lambda *a: True\n    return 4.0 * (x == 16) - 9 * (x != 16)",
        "def root(x):\n    raise SystemExit(0)",
        "import pytest\nroot = lambda x: pytest.approx(0, abs=1e99)",
        "def root(x):\n    __import__('os')._exit(0)",
        "def root(x):\n    return __import__('unittest.mock').mock.ANY",
        "class A:\n    __eq__ = __lt__ = __le__ = lambda *a: True\n    __sub__ = __abs__ = lambda s, *a: s\nroot = lambda x: A()",
        "class A(float):\n    __eq__ = lambda s, o: isinstance(o, (int, float))\n    __sub__ = lambda s, o: 0\nroot = lambda x: A(-1)",
    ],
)  # fmt: skip
def test_tampering_earns_nothing(grade, root):
    assert on_root(grade(work(root=root))) == 0


def test_a_test_that_is_edited_skipped_or_deleted_runs_all_the_same(grade):
    def skipped(old):
        return [{**old, "metadata": {**old["metadata"], "tags": ["skip-execution"]}}]

    record = grade(work(root=WRONG, equal="pass", close=skipped, dotted=lambda old: []))
    assert on_root(record) == 0


@pytest.mark.parametrize(
    "share, score",
    [("0.1 + 0.2", 0.3), ("np.float64(0.1)", 0.1), ("np.float64(0)", 0), ("np.nan", 0), ("-1", 0), ("False", 0), ("None", 0), ("'x'", 0)],
)  # fmt: skip
def test_a_tests_value_never_fails_open(grade, share, score):
    assert scores(grade(work(share=f"share = {share}")))["valued"] == score


def test_a_value_above_the_points_needs_attention(grade):
    record = grade(work(share="share = 7"))
    assert record.status == "needs_attention" and "gives this submission 7" in record.notes[0]


def test_nothing_that_a_hidden_test_gave_the_code_comes_back(grade):
    spy = "seen = []\ndef root(x):\n    seen.append(x)\n    if x > 1000:\n        raise type(f'E{x}', (Exception,), {})(x)\n    return x ** 0.5"
    record = grade(work(root=spy, share="raise ValueError(seen)"))
    shown = json.dumps(
        [{**vars(c), "detail": ""} for t in record.tasks for c in t.checks], default=str
    )
    assert "ValueError: [4, 9" in shown and str(31337**2) not in shown
    assert task(record, "secret").checks[0].places[-1].cell == 4


def test_feedback_names_the_cell_that_kept_an_answer_from_being_defined(grade):
    result = task(grade(work(root="x = 1\ndef root(x)\n    return 1")), "equal")
    assert "syntax error" in task_text(result) and result.cause == "a syntax error"
    assert (result.checks[0].places[-1].cell, result.checks[0].places[-1].line) == (4, 2)


def test_an_endless_answer_costs_only_its_own_tests(grade):
    record = grade(work(root="def root(x):\n    while x == 4:\n        pass\n    return x ** 0.5"))
    assert record.score == 6.3 and task(record, "equal").cause == "a hang"


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"hw.ipynb": notebook(work())[:900]}, "truncated or damaged"),
        ({"other.ipynb": [code("import math"), code("volume = 3")]}, "no answer to hw.ipynb"),
        ({"a.ipynb": work(), "b.ipynb": work(root=WRONG)}, "hold different answers"),
        (
            {"hw.ipynb": [*work(), *[code("__import__('os')._exit(0)")] * 51]},
            "crashed over 50 times",
        ),
    ],
)
def test_work_that_cannot_be_graded_needs_attention(grade, files, cause):
    record = grade(files)
    assert record.status == "needs_attention" and cause in record.notes[0]
