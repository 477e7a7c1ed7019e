"""What is done to a child from outside is never held against its answer."""

import os
import signal
from contextlib import closing

import pytest

from grader.sandbox import requests, watching
from grader.sandbox.client import SandboxFailure
from grader.sandbox.sandbox import Sandbox


def evaluating(expression):
    return requests.pack(eval, expression, {})


A_RUN = evaluating("([None, 7], [])")


@pytest.fixture(scope="module")
def sandbox():
    with closing(Sandbox(True, ["numpy"], [])) as sandbox:
        yield sandbox


@pytest.mark.parametrize(("sent", "said"), [("SIGSTOP", "suspended"), ("SIGKILL", "killed")])
def test_a_signal_from_outside_is_no_fault_of_the_answer(sandbox, sent, said):
    with closing(sandbox.student("")) as child:
        os.kill(child.ask(evaluating("__import__('os').getpid()"), 5), signal.Signals[sent])
        with pytest.raises(SandboxFailure, match=said):
            child.run(A_RUN, 5)
        assert not child.alive


@pytest.mark.parametrize(("step", "is_stopped"), [(0.0, True), (0.01, False)])
def test_a_child_is_stopped_only_to_read_a_fine_clock(sandbox, monkeypatch, step, is_stopped):
    """gVisor, whose clock is coarse, now and then loses the signal that resumes a process."""
    monkeypatch.setattr(watching, "clock_step", lambda: step)
    signals = "__import__('signal')"
    hold_back = f"len({signals}.pthread_sigmask({signal.SIG_BLOCK:d}, [{signal.SIGCONT:d}]))"
    with closing(sandbox.author()) as child:
        child.ask(evaluating(hold_back), 5)
        run, _ = child.timed_run(A_RUN, 5)
        assert run.outcomes == [7]
        assert child.ask(evaluating(f"bool({signals}.sigpending())"), 5) == is_stopped
