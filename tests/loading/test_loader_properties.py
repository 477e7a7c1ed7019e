"""Whatever surrounds a right answer, the loader finds it, and never fails in its own code."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import Unreadable
from grader.judging.calls import Target
from grader.loading.cells import read_sources
from grader.loading.program import Program
from grader.loading.rules import Rules

WORDS = [
    *("def", "class", "if", "else:", "for", "in", "import", "from", "as", "try:", "except:"),
    *("lambda", "return", "global", "del", "x", "y", "f"),
    *"()[]{}:,=.@%!?#\\'\"*",
    *("\n", "\n", "\n", "\n    ", " ", " ", "\t", "1", "'''", "%%time", "\x0c", "é"),
    "if __name__ == '__main__':\n",
]
JUNK = st.lists(st.sampled_from(WORDS), max_size=25).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def outcome(text):
    program = Program(read_sources({"a.py": text.encode()}).cells, Rules(("answer",)))
    outcomes = []
    for route in program.routes["answer"]:
        program = Program(program.cells, program.rules)
        program.load(Target("answer"), route)
        outcomes += program.call(Target("answer"), [(20,)]).outcomes
    return 21 if 21 in outcomes else outcomes[0]


@seeded
@given(JUNK, JUNK)
def test_junk_around_an_answer_costs_nothing(before, after):
    # Two triple quotes would make a string of the answer, and a last backslash would join it.
    before = "pass\n" + before.replace("'''", "").replace('"""', "").replace("\\", "")
    text = (
        f"{before}\n\nimport math\nSTEP = 1\ndef answer(n):\n    return n + STEP\n\npass\n{after}\n"
    )
    assert outcome(text) == 21


@seeded
@given(JUNK | st.text(max_size=40))
def test_any_text_is_graded_or_needs_attention(text):
    try:
        result = outcome("def answer(x):" + text)
    except Unreadable as error:
        assert "a.py" in str(error)
    else:
        assert result != 21


WHOLE = """
import numpy as np
from math import log as ln
@staticmethod
def helper(a, b=2):
    '''A docstring.

It goes on for a while
'''
    for i in range(3):
        a = a + 1e-3 if a is not None else [b, {1: 2}]
    try:
        return lambda x: x.real ** 2 and not b
    except ValueError as error:
        raise
"""


def test_a_script_cut_inside_any_statement_is_truncated():
    for end in range(len(WHOLE)):
        text = "def other(): return 1\n" + WHOLE[:end].rstrip()
        try:
            ast.parse(text)
        except SyntaxError:
            with pytest.raises(Unreadable, match="truncated"):
                outcome(text)


@pytest.mark.parametrize(
    "text",
    [
        "class answer:\n    def fit(self): pass\nsetattr(answer, '__new__', lambda c, n: n + 1)",
        "class B:\n    __new__ = lambda c, n: n + 1\nclass answer(B):\n    def prune(self): pass",
        "def answer(n): return 0\nanswer = lambda n: n + 1",
        "from functools import *\ndef answer(n, k=0): return n + k\nanswer = partial(answer, k=1)",
        "import numpy\ndef answer(n): return 0\nanswer = numpy.vectorize(lambda n: n + 1)",
        "import numpy\ndef answer(n): return 0\n@numpy.vectorize\ndef answer(n): return n + 1",
    ],
)
def test_an_answer_may_be_finished_after_its_definition(text):
    assert outcome(text + "\n") == 21


def test_a_model_under_a_wrong_answers_name_is_not_blamed():
    text = b"def answer(n): return 0\nfrom sklearn.svm import SVC\nanswer = SVC()\n"
    program = Program(read_sources({"a.py": text}).cells, Rules(("answer",)))
    program.load(Target("answer"), program.routes["answer"][-1])
    run = program.call(Target("answer"), [(20,)])
    assert (run.outcomes, run.load_error) == ([0], None)
