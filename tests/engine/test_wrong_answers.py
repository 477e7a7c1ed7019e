"""A wrong answer loses its own marks, and is told why."""

import pytest

from grader.loading.submissions import Submission
from tests.engine.answers import RIGHT, SAMPLES, lost, notebook, script, task, with_

UNRULY = {
    "spins": ("while True: pass", "time limit"),
    "spins and catches everything": (
        "while True:\n        try:\n            while True: pass\n        except: pass",
        "time limit",
    ),
    "sleeps": ("import time; time.sleep(1000)", "slept"),
    "exhausts memory": ("return np.ones(10**10)", "memory"),
    "hoards memory": ("a = []\n    while True: a.append(bytes(10**7))", "memory"),
    "floods": ("while True: print('x' * 10000)", "printing too much"),
    "floods a descriptor": (
        "import os\n    while True: os.write(1, bytes(10**5))",
        "wrote too much",
    ),
    "starts threads": (
        "import threading, time; threading.stack_size(1 << 16)\n"
        "    for _ in range(200): threading.Thread(target=time.sleep, args=[9]).start()\n"
        "    time.sleep(9)",
        "threads",
    ),
    "recurses": ("return cross_validate(X, y, lam, k)", "recursion"),
    "exits": ("exit()", "exits"),
    "exits hard": ("import os; os._exit(0)", "exit status 0"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "prompts": ("return input()", "input()"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
    "garbles": (
        "import os\n    for d in range(3, 20):\n        try: os.write(d, b'x' * 99)\n        except OSError: pass",
        "channel",
    ),
    "NaN": ("return np.nan", "NaN"),
    "huge": ("return np.broadcast_to(0.0, (10**6, 10**6))", "too large"),
    "holds itself": ("a = []; a.append(a); return a", "nested"),
    "endless iterator": ("import itertools; return itertools.count()", "too large"),
    "equals everything": ("return type('Yes', (), {'__eq__': lambda *_: True})()", "type Yes"),
    "a float that equals everything": (
        "return type('Yes', (float,), {'__eq__': lambda *_: True})()",
        "got 0.0",
    ),
    "nothing": ("print(1)", "got None"),
    "another library": ("import sklearn; return sklearn.x", "sklearn is neither"),
    "another library by name": ("import importlib; importlib.import_module('click')", "click is"),
    "spoils numpy": ("np.linalg.solve = None", "got None"),
}


@pytest.mark.parametrize("name", UNRULY)
def test_an_unruly_answer_loses_that_task_alone(engine, name):
    body, cause = UNRULY[name]
    # It is also the first task's, so that the others must come after it.
    answer = f"def cross_validate(X, y, lam=0, k=0):\n    {body}\n"
    code = RIGHT.replace("def fit_slope", "def slope_of").replace("= fit_slope", "= slope_of")
    code += answer.replace("cross_validate", "fit_slope")
    record = engine.grade(script(code))
    assert lost(record) == {"fit_slope correctness"}
    assert cause in task(record, "fit_slope").checks[0].message


def test_the_explicit_inverse_loses_accuracy_and_is_told_why(engine):
    answer = "def least_squares(X, y):\n    return np.linalg.inv(X.T @ X) @ X.T @ y"
    record = engine.grade(script(with_(answer)))
    assert lost(record) == {"least_squares accuracy"}
    check = task(record, "least_squares").checks[1]
    assert f"kept {check.measured:.1f} correct digits" in check.message
    assert "condition number" in check.hint


def test_a_loop_over_rows_loses_timing_and_is_told_its_ratio(engine):
    record = engine.grade(script((SAMPLES / "sample_slow.py").read_text()))
    assert lost(record) == {"ridge timing"}
    check = task(record, "ridge").checks[2]
    assert check.measured > check.limit
    assert f"took {check.measured:g} times" in check.message


@pytest.mark.parametrize(
    ("on_large", "told"),
    [
        ("return np.zeros(X.shape[1])", "wrong on the large input"),
        ("np.ones((len(X),) * 3)", "memory"),
    ],
)
def test_speed_counts_only_with_a_right_result(engine, on_large, told):
    answer = f"def least_squares(X, y):\n    if len(X) > 999: {on_large}\n    return np.linalg.pinv(X) @ y"
    record = engine.grade(script(with_(answer)))
    assert lost(record) == {"least_squares timing"}
    assert told in task(record, "least_squares").checks[2].message


def test_an_answer_cannot_report_its_own_time(engine):
    lie = "import time\ntime.process_time = lambda: 0.0\n"
    slow = (
        (SAMPLES / "sample_slow.py")
        .read_text()
        .replace("    A, b = lam", "    time\n    A, b = lam")
    )
    assert lost(engine.grade(script(lie + slow))) == {"ridge timing"}


def test_a_mistake_is_named_and_blamed_for_what_it_spoils(engine):
    record = engine.grade(script((SAMPLES / "sample_subtly_wrong.py").read_text()))
    ridge, spoilt = task(record, "ridge"), task(record, "cross_validate")
    assert (ridge.mistake, ridge.score) == ("ones_for_identity", 0)
    assert [check.outcome for check in ridge.checks] == ["failed", "skipped", "skipped"]
    assert "identity" in ridge.checks[0].hint
    assert spoilt.likely_cause == "ridge"


def test_a_helper_that_spoils_every_user_is_the_likely_cause(engine):
    code = with_(
        "def dot(a, b): return a @ b + 1",
        "def fit_slope(x, y): return dot(x, y) / dot(x, x)",
        "def least_squares(X, y): return np.linalg.solve(dot(X.T, X), X.T @ y)",
    )
    assert task(engine.grade(script(code)), "least_squares").likely_cause == "dot"


def test_a_helper_is_not_blamed_for_different_mistakes(engine):
    code = with_(
        "def dot(a, b): return a @ b",
        "def least_squares(X, y): return dot(X.T, y)",
        "def ridge(X, y, lam): return np.linalg.solve(dot(X.T, X) + lam, X.T @ y)",
        "def cross_validate(*arguments): return 0",
    )
    assert task(engine.grade(script(code)), "least_squares").likely_cause is None


def test_another_convention_is_named(engine):
    result = task(engine.grade(script(RIGHT), {"folds": "dealt"}), "cross_validate")
    assert result.convention == {"folds": "blocks"}
    assert result.mistake and "Your handout says" in result.checks[0].hint


def test_an_unknown_mistake_is_described_and_not_named(engine):
    answer = "def least_squares(X, y):\n    return np.linalg.pinv(X) @ y * 1.37"
    first, second = (task(engine.grade(script(with_(answer))), "least_squares") for _ in range(2))
    assert first.mistake is None and first.checks[0].hint == ""
    assert "1.37 times" in first.checks[0].message
    assert first.fingerprint == second.fingerprint is not None


def test_a_broken_statement_costs_only_what_needs_it(engine):
    cells = [RIGHT, "\nSCALE = np.load('nowhere.npy')", "def cross_validate(*a): return SCALE"]
    record = engine.grade(Submission("sample", {"a.ipynb": notebook(*cells)}))
    assert lost(record) == {"cross_validate correctness"}
    message = task(record, "cross_validate").checks[0].message
    assert "FileNotFoundError" in message and "a.ipynb, cell 2, line 2" in message


def test_a_syntax_error_in_an_answer_gives_its_line(engine):
    code = RIGHT.replace("return np.mean(errors)", "return np.mean(errors))")
    check = task(engine.grade(script(code)), "cross_validate").checks[0]
    assert "SyntaxError" in check.message
    assert check.places[0].code == "return np.mean(errors))"


def test_a_later_wrong_definition_replaces_a_right_one(engine):
    assert lost(engine.grade(script(with_("def cross_validate(*a): return 1")))) == {
        "cross_validate correctness"
    }


@pytest.mark.parametrize(
    "leak",
    [
        "raise ValueError(repr(SEEN))",
        "raise type(repr(SEEN), (Exception,), {})",
        "return repr(SEEN)",
        "return type(repr(SEEN), (), {})()",
        "open('f', 'a').write(repr(SEEN)); raise ValueError(open('f').read())",
    ],
)
def test_feedback_holds_nothing_made_from_a_hidden_input(engine, leak):
    answer = f"SEEN = []\ndef fit_slope(x, y):\n    SEEN.append(y.tolist())\n    {leak}"
    key = engine.key(engine.assignment.tasks[0], {})
    check = task(engine.grade(script(with_(answer))), "fit_slope").checks[0]
    shown = f"{check.message} {check.hint} {check.example} {check.places}"
    assert check.outcome == "failed"
    for case in key.suite.cases:
        if len(case.inputs[1]) > 2:
            assert repr(case.inputs[1].tolist()[:3])[:-1] not in shown


def test_random_answers_get_the_same_verdict_twice(engine):
    answer = """
    import random
    def fit_slope(x, y):
        draws = np.random.rand(), np.random.default_rng().random(), random.random()
        return sum(draws) + random.Random().random() + np.random.RandomState().rand() + hash("a") % 9
    """
    first, second = (task(engine.grade(script(with_(answer))), "fit_slope") for _ in range(2))
    assert first == second


def test_importing_a_sibling_does_not_stop_the_clock(engine):
    answer = "def cross_validate(*a):\n    from helpers import ONE\n    while ONE: pass"
    files = {"a.py": with_(answer).encode(), "helpers.py": b"ONE = 1\n"}
    check = task(engine.grade(Submission("sample", files)), "cross_validate").checks[0]
    assert "time limit" in check.message and check.places[-1].code == "while ONE: pass"
