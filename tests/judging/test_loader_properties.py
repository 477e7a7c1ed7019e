"""Whatever surrounds a right answer, the loader finds it, and never fails in its own code."""

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.calling.calls import Target
from grader.errors import Unreadable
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
    return program.run(Target("answer"), [(20,)]).outcomes[0]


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
