"""A loop is cut short only where waiting could not change the verdict."""
# ruff: noqa: E501

import multiprocessing
import signal
from contextlib import contextmanager

import pytest

from grader.judging.calls import Target
from grader.loading.cells import read_sources
from grader.loading.program import Program
from grader.loading.rules import Rules
from grader.loading.running import Guard
from grader.sandbox import endless

# `tick()` raises once the watch has had many looks, and `late()` is then true.
CLOCK = """
import time
import numpy as np
END = time.monotonic() + 0.25
def late(): return time.monotonic() > END
def tick():
    if late(): raise StopIteration
"""
ENDLESS = [
    "def answer(n):\n    while True: tick()",
    "def answer(n):\n    i = 0\n    while i < n and n:\n        total = tick()",
    "def loop(n):\n    while n:\n        try: 1 / 0\n        except ZeroDivisionError: tick()\ndef answer(n):\n    for _ in [1]:\n        return loop(n)",
]
ENDING = [
    "def answer(n):\n    while True:\n        if late(): return 1",
    "def answer(n):\n    while True:\n        if late(): break\n    return 1",
    "def answer(n):\n    while n:\n        n = not late()\n    return 1",
    "def answer(n):\n    while not late(): pass\n    return 1",
    "def answer(n):\n    a = [1]\n    while a:\n        late() and a.pop()\n    return 1",
    "def answer(n):\n    def stop():\n        nonlocal n\n        n = 0\n    while n:\n        late() and stop()\n    return 1",
    "def stop():\n    global GO\n    GO = 0\nGO = 1\ndef answer(n):\n    while GO:\n        late() and stop()\n    return 1",
    "def answer(n):\n    try:\n        while True: tick()\n    except StopIteration:\n        return 1",
    "def loop():\n    while True: tick()\ndef answer(n):\n    with __import__('contextlib').suppress(Exception):\n        loop()\n    return 1",
    "def loop(_):\n    while True: tick()\ndef answer(n):\n    return next(map(loop, [0]), 1)",
    "def answer(n):\n    while n < 0:\n        pass\n    else:\n        while not late(): pass\n    return 1",
]
# Each comes back to a state that it has been in. None of them names the clock.
REPEATING = {
    "a fixed point": "def answer(n):\n    x, change = np.ones(3), 1.0\n    while change >= 0:\n        new = np.cos(x)\n        x, change = new, np.abs(new - x).max()\n    return x",
    "a bisection to no width": "def f(x):\n    return x * x - 2\ndef answer(n):\n    a, b = 1.0, 2.0\n    while b - a > 0:\n        m = (a + b) / 2\n        a, b = (m, b) if f(m) < 0 else (a, m)\n    return a",
    "NaN, with a count and a history": "def answer(n):\n    x, steps, seen = np.float64(n), 0, []\n    while True:\n        x = x - x * x\n        steps += 1\n        seen.append(x)\n        if np.sin(x) > 2:\n            return steps",
    "two states in turn": "def answer(n):\n    while n:\n        n = -n",
    "a method, in a comprehension": "class Model:\n    def fit(self):\n        self.w = 1\n        while self.w:\n            self.w = 3 - self.w\ndef answer(n):\n    return [Model().fit() for _ in range(n)]",
}
# In each, what the loop names stays the same for a long time, and then it ends.
SEEMING_TO_REPEAT = {
    "a clock": "def answer(n):\n    while n:\n        n = time.monotonic() < END\n    return 1",
    "a clock that a helper imports": "def now():\n    import time\n    return time.monotonic()\ndef answer(n):\n    while n:\n        n = now() < END\n    return 1",
    "numpy's chance": "def answer(n):\n    while n:\n        n = np.random.rand() > 1e-5\n    return 1",
    "Python's chance": "from random import random as draw\ndef answer(n):\n    while n:\n        n = draw() > 2e-6\n    return 1",
    "a generator's chance": "def answer(n):\n    rng = np.random.default_rng(0)\n    while n:\n        n = rng.normal() < 4.5\n    return 1",
    "an iterator": "def answer(n):\n    ones = iter([1] * 900_000)\n    while n:\n        n = next(ones, 0)\n    return 1",
    "a count that is read": "def answer(n):\n    steps = 0\n    while n:\n        steps += 1\n        n = steps < 10**6\n    return 1",
    "a history under another name": "def answer(n):\n    seen = same = []\n    while n:\n        seen.append(0)\n        n = len(same) < 400_000\n    return 1",
    "a count in a helper": "calls = 0\ndef more():\n    global calls\n    calls += 1\n    return calls < 500_000\ndef answer(n):\n    while n:\n        n = more()\n    return 1",
    "a count in a closure": "def answer(n):\n    calls = 0\n    def more():\n        return calls < 500_000\n    while n:\n        calls += 1\n        n = more()\n    return 1",
    "a loop that begins anew": "def answer(n):\n    for _ in range(300_000):\n        n = 2\n        while n:\n            n = n - 1\n    return 1",
    "an inner loop over equal items": "def answer(n):\n    ones = [1] * 1000\n    while n:\n        for _ in range(1000):\n            for _ in ones:\n                n = 0\n    return 1",
    "a generator of equal values": "def ones():\n    while True:\n        yield 1\ndef answer(n):\n    for one, _ in zip(ones(), range(10**6)): pass\n    return 1",
    "a thread": "import threading\ndef answer(n):\n    done = []\n    threading.Timer(0.1, done.append, [1]).start()\n    while not done:\n        n = 1\n    return 1",
}


@pytest.fixture(autouse=True)
def many_looks(monkeypatch):
    monkeypatch.setattr(endless, "_FIRST_LOOK_SECONDS", 0.005)
    monkeypatch.setattr(endless, "_GROWTH", 1.2)


def loaded(code):
    cells = read_sources({"a.py": f"{CLOCK}{code}\n".encode()}).cells
    program = Program(cells, Rules(("answer",)), Guard(loop_watch=endless.LoopWatch))
    program.load(Target("answer"), program.routes["answer"][-1])
    return program


def alone(function, code):
    """Return `function(code)` from a process with one thread, as a child of the sandbox has."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, [code])


def outcome(code):
    return alone(called, code)


def called(code):
    program = loaded(code)
    with too_long(), program.loop_watch:
        return program.call(Target("answer"), [(20,)]).outcomes[0]


def how_it_loads(code):
    with too_long():
        program = loaded(code)
    return program.namespace["reached"], len(program.guard.overran)


@contextmanager
def too_long():
    """End a loop that the watch has missed, with another fault than the watch gives."""

    def give_up(number, frame):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize("code", ENDLESS)
def test_a_loop_that_nothing_can_end_is_stopped(code):
    assert outcome(code).kind == "time"


@pytest.mark.parametrize("code", ENDING)
def test_a_long_loop_that_can_end_is_left_alone(code):
    assert outcome(code) == 1


@pytest.mark.parametrize("name", REPEATING)
def test_a_loop_that_comes_back_to_the_same_state_is_stopped(name):
    assert outcome(REPEATING[name]).kind == "time"


@pytest.mark.parametrize("name", SEEMING_TO_REPEAT)
def test_a_loop_with_more_state_than_it_shows_is_left_alone(name):
    assert outcome(SEEMING_TO_REPEAT[name]) == 1


def test_a_demo_is_stopped_too_and_the_rest_runs_on():
    code = f"{REPEATING['two states in turn']}\nassert answer(1) == 2\nreached = True"
    assert alone(how_it_loads, code) == (True, 1)
