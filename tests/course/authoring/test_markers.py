"""Markers and structure decide what a script asks for. Names and English decide nothing."""

import pytest

from grader.course.authoring.creation import create_assignment
from grader.engine.engine import Engine
from grader.errors import CourseError
from tests.course.authoring.test_new import shown
from tests.engine.answers import script


def scores(course, code):
    with Engine(course, "lab", unconfined=True) as engine:
        return {task.name: task.score for task in engine.grade(script(code), {}).tasks}


def test_a_name_or_a_sentence_makes_and_unmakes_no_task(convert):
    made = convert("""
        import numpy as np
        # Compute the total, and store it in `total`. Explain why.
        total = 1 + 2
        def test_statistic(x):
            return x.mean() / x.std()
        def load_factor(x):
            return x.max() / x.sum()
        def report(x):
            print(test_statistic(x), load_factor(x))
        report(np.array([1.0, 4.0, 2.5, 7.0, 3.0]))
    """)
    assert list(made.layout.points) == ["test_statistic", "load_factor"]
    assert made.unused == ["report"]


@pytest.mark.parametrize(
    "marker",
    ["x = 2  # SOLUTON", "x = 2  # solution", "# SOLUTION", "# BEGIN ANSWER", "# begin solutoin"],
)
def test_a_mistyped_marker_is_refused_at_its_line(convert, marker):
    with pytest.raises(CourseError, match=r"lab.py:2: .* The markers are"):
        convert(f"y = 1  # SOLUTION\n{marker}\n")


def test_a_marker_inside_a_string_is_only_text(convert):
    made = convert("tag = 'ends in # SOLUTION'\nn = len(tag)  # SOLUTION")
    assert (list(made.layout.points), made.given) == (["n"], ["tag"])


def test_points_stay_with_their_own_questions(convert):
    made = convert("""
        # ## Warm-up (0 points)
        a = 1 + 1  # SOLUTION
        # ## Two sums (5 points)
        b = 2 + 2  # SOLUTION
        # And another.
        c = 3 + 3  # SOLUTION
        # Question 3 (4 points)
        d = 4 + 4  # SOLUTION
        # An aside.
        e = 5 + 5  # SOLUTION
        # Why is it so? (3 points)
        # BEGIN SOLUTION
        # It just is.
        # END SOLUTION
    """)
    assert made.layout.points == {"a": 0, "b": 2.5, "c": 2.5, "d": 4, "e": 1, "written_1": 3}
    [written] = made.layout.written
    assert (written.prompt, written.solution) == ("Why is it so?", "It just is.")


def test_given_data_survives_its_starter_and_changes_are_seen_by_running(convert, empty):
    convert("""
        import pandas as pd
        rain = pd.DataFrame({"town": ["a", "b", "c", "d"], "mm": [9.0, None, 2.0, 9.0]})
        rain.insert(2, "day", [1, 2, 3, 4])
        print(rain.mm.mean())
        rain = rain.dropna()  # SOLUTION
        top = rain.sort_values("mm")  # SOLUTION
    """)
    text = shown(empty)
    assert "rain.insert" in text and "rain = None" not in text and "mean" not in text
    start = "import pandas as pd\n" + text[text.index("rain = pd") :].partition("4])")[0] + "4])\n"
    tied = start + "rain = rain.dropna()\ntop = rain.loc[[2, 3, 0]]"
    assert scores(empty, tied) == {"rain": 1, "top": 1}
    assert scores(empty, start + "top = rain.dropna()") == {"rain": 0, "top": 0}


def test_a_private_helper_is_never_given_away(convert):
    with pytest.raises(CourseError, match="_square is part of a solution"):
        convert("""
            def _square(x):
                return x * x
            def area(r):
                return 3 * _square(r)
            side = _square(1.5)
            total = area(side)  # SOLUTION
        """)


def test_a_file_beside_a_solution_that_is_named_through_its_parent_travels(empty, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/n.txt").write_text("7")
    (tmp_path / "own/lab.py").write_text("n = int(open('n.txt').read())  # SOLUTION")
    create_assignment(empty, "lab", empty.root / "../own/lab.py")
    assert empty.data("lab") == {"n.txt": b"7"}


def test_asserts_are_graded_and_cost_only_the_task_that_is_wrong(convert, empty):
    convert("""
        import numpy as np
        def row_means(A):
            return A.mean(axis=1, keepdims=True)
        def recip(x):
            if x == 0:
                raise ValueError
            return 1 / x
        def centred(A):
            return A - row_means(A)
        def main():
            A = np.random.rand(3, 4)
            assert row_means(A).shape == (3, 1)
            np.testing.assert_allclose(row_means(centred(A)), 0, atol=1e-12)
        def test_zero():
            assert recip(4.0) == 0.25
            try:
                recip(0)
            except ValueError:
                pass
            else:
                raise AssertionError
        main()
    """)
    assert "assert" not in shown(empty)
    public = [t.sentence for task in empty.assignment("lab").tasks for t in task.tests if t.public]
    assert public == ["the exact shape of the result", "raising an error for a bad input"]
    right = (empty.folder("lab") / "solution.py").read_text()
    assert scores(empty, right) == {"row_means": 1, "recip": 1, "centred": 1}
    wrong = "row_means = lambda A: A.mean(1)\nrecip = lambda x: 1 / x\n"
    wrong += "def centred(A): return (A.T - A.mean(1)).T"
    assert scores(empty, wrong) == {"row_means": 0, "recip": 0, "centred": 1}


def test_an_assert_that_the_solution_fails_is_refused(convert):
    with pytest.raises(CourseError, match=r"lab.py:3: AssertionError.* must pass this test"):
        convert("def twice(x):\n    return 2 * x\nassert twice(2.0) == 5")


def test_functions_that_take_nothing_or_work_in_place_are_tasks(convert, empty):
    convert("""
        def answer_one():
            return sum(range(2000))
        def reverse(items):
            items[:] = items[::-1]
        reverse([1.5, 0.2, 3.1, 2.0, 7.7])
    """)
    right = "def answer_one(): return 1999000\ndef reverse(items): items.reverse()"
    assert scores(empty, right) == {"answer_one": 1, "reverse": 1}
    wrong = "def answer_one(): return 1999001\ndef reverse(items): return items[::-1]"
    assert scores(empty, wrong) == {"answer_one": 0, "reverse": 0}


def test_changes_through_an_alias_and_in_earlier_tests_are_followed(convert, empty):
    made = convert("""
        class Stack:
            def __init__(self): self.items = []
            def push(self, x): self.items.append(x)
            def pop(self): return self.items.pop()
        sizes = [4, 5]
        same = sizes
        same.append(6)
        total = sum(sizes)  # SOLUTION
        stack = Stack()
        stack.push(1.5), stack.push(2.5)
        assert stack.pop() == 2.5
        assert stack.pop() == 1.5
    """)
    assert (made.notes, len(made.plans[0].tests)) == ([], 2)
    assert scores(empty, "total = 15")["total"] == 1
