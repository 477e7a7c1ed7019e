"""No hidden input, hidden test or piece of the solution reaches a student through feedback."""

import zipfile
from dataclasses import replace

import pytest

from grader.handouts.releasing import release_assignment
from grader.judging.text import task_text
from tests.tasks import notebooks

# It keeps all that it is given or can find, in memory and on disk, and repeats it wherever it may.
COLLECTOR = """
    import gc, sys
    KEPT = []

    def collect(given):
        steps = [each.template for each in gc.get_objects() if type(each).__name__ == "Recipe"]
        KEPT.append(repr((given, sorted(set(steps)))))
        with open("kept.txt", "a") as file:
            file.write(KEPT[-1])
        return open("kept.txt").read()[-400:]

    def count_up(n):
        raise ValueError(collect(n))

    def twice_up(n):
        kept = collect(n)
        while n > 0:
            kept = kept

    def mystery(x):
        raise NameError(f"name '{collect(0)}' is not defined")
"""


def for_students(results):
    """Return the text that students read, and every field of the record that is theirs."""
    theirs = [
        replace(each, repair=None, checks=tuple(replace(c, detail="") for c in each.checks))
        for each in results
    ]
    return "".join(task_text(each) + repr(each) for each in theirs)


def test_a_borrowed_expression_reaches_the_instructor_alone(grade):
    code = "import numpy as np\ndef mystery(x):\n    rest = np.exp(x)\n    return np.cos(x) + rest"
    result = grade(code)["mystery"]
    assert "7919" in result.repair and result.checks[0].places[-1].line == 3
    assert "7919" not in for_students([result]) and "np.sin" not in for_students([result])


def test_code_that_keeps_what_it_sees_cannot_repeat_anything_hidden(grade, engine):
    shown = for_students(grade(COLLECTOR).values())
    for task in engine.assignment.tasks[2:4]:
        key = engine.key(task, {})
        assert str(key.public.inputs[0][0]) in shown
        assert [n for (n,) in key.suite.inputs if str(n) in shown] == []
    assert "7919" not in shown


def test_the_self_check_carries_no_piece_of_the_solution(course, tmp_path):
    release_assignment(course, "lines", None, tmp_path)
    with zipfile.ZipFile(next(tmp_path.rglob("check.pyz"))) as archive:
        assert [name for name in archive.namelist() if b"7919 * " in archive.read(name)] == []


@pytest.fixture(scope="module")
def grade_notebook(tmp_path_factory):
    solution = "def double(n):\n    ### BEGIN SOLUTION\n    return n * 2\n    ### END SOLUTION"
    tests = """
        assert double(3) == 6
        ### BEGIN HIDDEN TESTS
        assert double(31337) == 62674, "a private remark"
        ### END HIDDEN TESTS
    """
    cells = [notebooks.answer("a", solution), notebooks.graded("t", 1, tests)]
    course = notebooks.imported(tmp_path_factory.mktemp("hidden"), {"hw.ipynb": cells})
    with notebooks.grading(course) as grade:
        yield lambda code: grade(notebooks.filled(cells, {"a": code})).tasks[0]


@pytest.mark.parametrize(
    "on_large_numbers", ["return n * 3", "return [0][n]", "raise NameError(f\"name '{n}'\")"]
)
def test_a_hidden_test_gives_a_line_and_nothing_else(grade_notebook, on_large_numbers):
    result = grade_notebook(
        f"def double(n):\n    if n > 9:\n        {on_large_numbers}\n    return 2 * n"
    )
    assert result.checks[0].observations[0].startswith("With a change to line ")
    assert not any(word in for_students([result]) for word in ("31337", "62674", "private"))
