"""Lines are found behind nbgrader's asserts, Otter's tests and pytest's, and in the self-check."""

import subprocess
import sys

import pytest

from grader.handouts.releasing import release_assignment
from tests.tasks.notebooks import answer, filled, graded, grading, imported, question, shown, task

SOLUTION = """
    def largest(items):
        ### BEGIN SOLUTION
        return max(items)
        ### END SOLUTION
"""
WRONG = """\
def largest(items):
    best = items[0]
    for item in items:
        if item < best:
            best = item
    return best
"""
PYTESTS = """
    import unittest

    import pytest

    from biggest import largest

    @pytest.fixture
    def numbers():
        return [2, 9, 4]

    def test_with_a_fixture(numbers):
        assert largest(numbers) == 9

    @pytest.mark.parametrize("items, wanted", [([1, 5], 5), ([-3, -7, -4], -3)])
    def test_largest(items, wanted):
        assert largest(items) == wanted

    class TestAsACase(unittest.TestCase):
        def setUp(self):
            self.items = [8, 1]

        def test_it(self):
            self.assertEqual(largest(self.items), 8)
"""
NOTEBOOK = [
    answer("a", SOLUTION),
    graded("first", 1, "assert largest([1, 5]) == 5"),
    graded("second", 1, "assert largest([7, 2, 4]) == 7"),
    answer("b", "### BEGIN SOLUTION\nsize = 3\n### END SOLUTION"),
    graded("third", 1, "assert size == 3"),
]


@pytest.fixture(scope="module")
def asserts(tmp_path_factory):
    course = imported(tmp_path_factory.mktemp("asserts"), {"hw.ipynb": NOTEBOOK})
    with grading(course) as grade:
        yield lambda **answers: grade(filled(NOTEBOOK, answers))


def test_a_failed_assert_shows_both_sides_the_function_and_the_line(asserts):
    check = task(asserts(a=WRONG), "first").checks[0]
    assert "The left side is 1, and the right side is 5." in check.observations
    assert (check.places[-1].cell, check.places[-1].line) == (1, 4)
    assert [listing.text for listing in check.listings] == [WRONG.strip()]


def test_a_repair_must_pass_the_other_tests_of_the_same_function(asserts):
    only_the_first = (
        "def largest(items):\n    last = 0\n    return items[last + 0 * len(items)] * 1"
    )
    assert task(asserts(a=only_the_first + " + 0"), "first").checks[0].places == ()


def test_a_crash_in_a_public_test_shows_its_operands(asserts):
    check = task(asserts(a="def largest(xs):\n    return xs[len(xs)]"), "first").checks[0]
    assert "At line 2 of cell 1, `xs` has length 2 and `len(xs)` is 2." in check.observations


def test_a_tested_variable_shows_the_line_that_last_set_it(asserts):
    check = task(asserts(b="size = 3\nother = 1\nsize = size + other"), "third").checks[0]
    assert (check.places[-1].cell, check.places[-1].line) == (4, 3)


def test_the_line_is_found_behind_otter_s_tests(tmp_path):
    solution = SOLUTION.replace("###", "#")
    tests = shown("largest([1, 5])", "5"), shown("largest([7, 2, 4])", "7")
    course = imported(tmp_path, {"hw.ipynb": question("name: q1", solution, *tests)})
    with grading(course) as grade:
        assert task(grade({"hw.py": WRONG}), "q1").checks[0].places[-1].line == 4


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    files = {"biggest.py": SOLUTION, "test_biggest.py": PYTESTS}
    return imported(tmp_path_factory.mktemp("package"), files)


def test_the_line_is_found_behind_each_kind_of_pytest_test(package):
    with grading(package) as grade:
        record = grade({"biggest.py": WRONG})
    assert [result.checks[0].places[-1].line for result in record.tasks] == [4] * 4


def self_check(course, name, folder, file, code, *start):
    release_assignment(course, name, None, folder)
    archive = next(folder.rglob("check.pyz"))
    (archive.parent / file).write_text(code)
    command = [sys.executable, *start, str(archive)]
    done = subprocess.run(command, cwd=archive.parent, capture_output=True, text=True, timeout=120)
    assert not done.stderr
    return done.stdout


def test_a_package_s_self_check_finds_the_line(package, tmp_path):
    printed = self_check(package, "hw", tmp_path, "biggest.py", WRONG)
    assert printed.count("With a change to line 4 in biggest.py alone, this passes.") == 4


WITHOUT_FORK = (
    "-c",
    "import os, runpy, sys; del os.fork, sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name='__main__')",
)


@pytest.mark.parametrize(
    ("start", "harm"),
    [
        ((), "ctypes.string_at(0)"),
        ((), "sum(itertools.count())"),
        (WITHOUT_FORK, "while True: pass"),
    ],
)
def test_the_self_check_finds_the_line_and_no_edit_harms_the_student(course, tmp_path, start, harm):
    (theirs := tmp_path / "thesis.txt").write_text("Chapter 1")
    code = f"""\
import ctypes, itertools, os
def count_up(n):
    if False:
        os.remove({str(theirs)!r})
    if False:
        {harm}
    return n - 1
total = 6
total = 7
"""
    printed = self_check(course, "lines", tmp_path / "handout", "lines.py", code, *start)
    assert printed.count("With a change to line 7 in lines.py alone, this passes.") == 1
    assert "`total` was last set at line 9" in printed
    assert theirs.exists()
