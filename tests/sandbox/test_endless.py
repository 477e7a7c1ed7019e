"""A loop is cut short only where waiting could not change the verdict."""
# ruff: noqa: E501

import pytest

from grader.judging.calls import Target
from grader.loading.cells import read_sources
from grader.loading.program import Program
from grader.loading.rules import Rules
from grader.sandbox import endless

# `tick()` raises once the watch has had many looks, and `late()` is then true.
CLOCK = """
import time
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


def outcome(code, monkeypatch):
    for name in ("_FIRST_LOOK_SECONDS", "_LOOK_SECONDS"):
        monkeypatch.setattr(endless, name, 0.005)
    program = Program(read_sources({"a.py": f"{CLOCK}{code}\n".encode()}).cells, Rules(("answer",)))
    program.load(Target("answer"), program.routes["answer"][-1])
    with endless.LoopWatch(program.scripts):
        return program.call(Target("answer"), [(20,)]).outcomes[0]


@pytest.mark.parametrize("code", ENDLESS)
def test_a_loop_that_nothing_can_end_is_stopped(code, monkeypatch):
    assert outcome(code, monkeypatch).kind == "time"


@pytest.mark.parametrize("code", ENDING)
def test_a_long_loop_that_can_end_is_left_alone(code, monkeypatch):
    assert outcome(code, monkeypatch) == 1
