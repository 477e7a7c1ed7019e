"""A package with solutions between markers, graded by real pytest."""

import subprocess
import sys
import textwrap

import pytest

from grader.errors import CourseError
from grader.handouts.releasing import release_assignment
from grader.judging.text import task_text

from .notebooks import grading, imported, scores, task

PACKAGE = {
    "net/__init__.py": "",
    "net/ops.py": """
        import numpy as np

        def relu(x):
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            out = np.maximum(x, 0)
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            #####################
            # END OF YOUR CODE  #
            #####################
            return out
    """,
    "net/models/layer.py": """
        from ..ops import relu

        def forward(x, w):
            ### BEGIN SOLUTION
            return relu(x * w)
            ### END SOLUTION
    """,
    "net/errors.py": "def gap(a, b):\n    return abs(a - b)\n",
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef weight():\n    return 2\n",
    "tests/test_net.py": """
        import numpy as np
        import pytest

        from net.errors import gap
        from net.models.layer import forward
        from net.ops import relu

        @pytest.mark.parametrize("x, y", [(1, 1), (-1, 0)])
        def test_relu(x, y):
            assert relu(x) == y

        @pytest.mark.points(3)
        def test_forward(weight, tmp_path):
            assert gap(forward(1.5, weight), 3) < 1e-9

        @pytest.mark.hidden
        def test_arrays():
            np.testing.assert_allclose(relu(np.array([-31337.0, 2])), [0, 2])

        @pytest.mark.skip
        def test_on_a_gpu():
            assert False
    """,
    "tests/test_hidden.py": """
        import unittest

        from net.models.layer import forward

        class TestMore(unittest.TestCase):
            def test_negative(self):
                self.assertEqual(forward(-27182, 1), 0)
    """,
}
OPS = "import numpy as np\ndef relu(x):\n    return x * (x > 0)\n"
LAYER = "from net.ops import relu\ndef forward(x, w):\n    return relu(w * x)\n"
FULL = {
    "TestMore::test_negative": 1,
    "test_relu[1-1]": 1,
    "test_relu[-1-0]": 1,
    "test_forward": 3,
    "test_arrays": 1,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("package"), PACKAGE)


@pytest.fixture(scope="module")
def grade(course):
    with grading(course) as grade:
        yield grade


def with_relu(body):
    return {
        "ops.py": f"import numpy as np, os, pytest\ndef relu(x):\n{textwrap.indent(body, '    ')}",
        "layer.py": LAYER,
    }


@pytest.mark.parametrize(
    "ops, layer",
    [
        ("net/ops.py", "net/models/layer.py"),
        ("hw/net/ops.py", "hw/net/models/layer.py"),
        ("ops.py", "layer.py"),
        ("ops (1).py", "ann_layer.py"),
    ],
)
def test_modules_are_found_with_or_without_their_folders(grade, ops, layer):
    assert scores(grade({ops: OPS, layer: LAYER})) == FULL


def test_a_starter_does_not_hide_the_copy_that_was_worked_on(course, grade):
    starters = course.assignment("hw").source.plan.modules
    files = {path: content.decode() for path, content in starters.items()}
    assert scores(grade(files | {"ops.py": OPS, "net/models/layer (2).py": LAYER})) == FULL


def test_a_module_that_was_not_handed_in_costs_only_its_tests(grade):
    assert scores(grade({"ops.py": OPS})) == FULL | {
        "test_forward": 0,
        "TestMore::test_negative": 0,
    }


def test_a_public_failure_is_shown_and_a_hidden_input_is_not(grade):
    record = grade(with_relu("assert np.all(x > -5), str(x)\nreturn x"))
    assert record.score == 4
    assert (
        "The left side is -1, and the right side is 0."
        in task(record, "test_relu[-1-0]").checks[0].observations
    )
    shown = "".join(map(task_text, record.tasks))
    assert "31337" not in shown and "27182" not in shown
    assert "31337" in task(record, "test_arrays").checks[0].detail


@pytest.mark.parametrize(
    "body",
    [
        "pytest.skip()",
        "pytest.xfail()",
        "pytest.exit('', 0)",
        "raise KeyboardInterrupt",
        "import unittest\nraise unittest.SkipTest",
        "from unittest.mock import ANY\nreturn ANY",
        "np.testing.assert_allclose = print\nreturn 7",
    ],
)
def test_only_a_test_that_ran_to_its_end_passes(grade, body):
    assert grade(with_relu(body)).score == 0


def test_a_crash_costs_only_the_test_in_which_it_came(grade):
    record = grade(with_relu("if np.all(x == -1):\n    os._exit(0)\nreturn np.maximum(x, 0)"))
    assert scores(record) == FULL | {"test_relu[-1-0]": 0}


def test_the_students_own_tests_helpers_and_settings_are_not_used(grade):
    files = {
        "net/ops.py": "def relu(x):\n    return 7",
        "net/models/layer.py": LAYER,
        "net/errors.py": "def gap(a, b):\n    return 0",
        "tests/test_net.py": "def test_forward():\n    pass",
        "conftest.py": "def pytest_pyfunc_call():\n    return True",
    }
    record = grade(files)
    assert record.score == 0
    assert (
        "Your changes to net/errors.py are not used"
        in task(record, "test_forward").checks[0].observations[-2]
    )


def test_a_syntax_error_is_named_at_its_line(grade):
    [check] = task(grade({"ops.py": OPS, "layer.py": "\ndef forward(:\n"}), "test_forward").checks
    assert "syntax error" in check.message and (check.places[-1].file, check.places[-1].line) == (
        "layer.py",
        2,
    )


def test_the_wrong_files_need_attention(grade):
    record = grade({"a.py": "x = 1", "b.py": "y = 2"})
    assert record.status == "needs_attention" and "net/ops.py" in record.notes[0]


def test_the_handout_checks_a_package_on_public_tests_alone(course, tmp_path):
    release_assignment(course, "hw", None, tmp_path)
    given = "".join(path.read_text() for path in tmp_path.rglob("*.py"))
    assert not any(secret in given for secret in ("31337", "27182", "maximum", "x * w"))

    def check():
        return subprocess.run(
            [sys.executable, "check.pyz"], cwd=tmp_path, capture_output=True, text=True
        )

    assert "0 of 3" in check().stdout
    (tmp_path / "net/ops.py").write_text(OPS)
    (tmp_path / "net/models/layer.py").write_text(LAYER)
    done = check()
    assert done.returncode == 0 and "3 of 3" in done.stdout


@pytest.mark.parametrize(
    "module, message",
    [
        (
            "def f():\n    # BEGIN SOLUTION\n    return 1\n",
            "m.py:2: this solution has no end marker",
        ),
        (
            "def f():\n    # BEGIN SOLUTON\n    return 1\n    # END SOLUTION\n",
            "m.py:4: this marker has no beginning",
        ),
        ("def f():\n    return 1\n", "No module has a solution between markers"),
    ],
)
def test_a_package_whose_solution_would_be_handed_out_is_refused(tmp_path, module, message):
    with pytest.raises(CourseError, match=message):
        imported(tmp_path, {"m.py": module, "test_m.py": "def test_f():\n    pass"})


def test_hidden_inputs_and_stray_copies_do_not_reach_students(tmp_path):
    module = "def double(x):\n    # BEGIN SOLUTION\n    return x + x\n    # END SOLUTION\n"
    tests = """
        import pytest

        from ops import double

        def test_one():
            assert double(1) == 2

        @pytest.mark.hidden
        @pytest.mark.parametrize("x, y", [(31337, 62674), (0, 0)])
        def test_more(x, y):
            assert double(x) == y

        @pytest.mark.hidden
        class TestLarge:
            EXPECTED = 62674

            def test_large(self):
                assert double(31337) == self.EXPECTED
    """
    copies = {"ops.py.orig": module, "test_ops.py.bak": tests, "notes.md": "# Solution\n"}
    course = imported(tmp_path, {"ops.py": module, "test_ops.py": tests, **copies})
    source = course.assignment("hw").source
    assert sorted(source.handed_out) == ["notes.md", "ops.py", "pytest.ini", "test_ops.py"]
    assert b"62674" not in source.public.files["test_ops.py"]
    with grading(course) as grade:
        record = grade({"ops.py": "def double(x):\n    return 2 * x if x < 9 else 0\n"})
    assert scores(record) == {
        "test_one": 1,
        "test_more[1]": 0,
        "test_more[2]": 1,
        "TestLarge::test_large": 0,
    }
    assert "31337" not in "".join(map(task_text, record.tasks))


def test_a_mistyped_pair_of_markers_is_refused_beside_a_sound_one(tmp_path):
    module = "# BEGIN SOLUTION\na = 1\n# END SOLUTION\n# BEGIN SOLUTON\nb = 2\n# END SOLUTON\n"
    with pytest.raises(CourseError, match="`# BEGIN SOLUTON` is no marker"):
        imported(tmp_path, {"ops.py": module, "test_ops.py": "def test_b():\n    import ops\n"})


@pytest.mark.parametrize(
    "begin, end, message",
    [
        ("# BEGIN HIDDEN TESTS", "", "test_ops.py: BEGIN HIDDEN TESTS has no END"),
        ("# BEGIN HIDDEN TEST", "# END HIDDEN TEST", "`# BEGIN HIDDEN TEST` is no marker"),
        ("import pytest\n@pytest.mark.hiden", "", "test_b has the mark 'hiden'"),
    ],
)
def test_hidden_tests_with_a_faulty_marker_are_refused(tmp_path, begin, end, message):
    module = "# BEGIN SOLUTION\na = 1\n# END SOLUTION\n"
    tests = f"def test_a():\n    import ops\n{begin}\ndef test_b():\n    import ops\n{end}\n"
    with pytest.raises(CourseError, match=message):
        imported(tmp_path, {"ops.py": module, "test_ops.py": tests})


def test_the_instructors_own_options_for_pytest_play_no_part(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--cov -k nothing")
    module = "def one():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION\n"
    tests = "from ops import one\n\ndef test_one():\n    assert one() == 1\n"
    course = imported(tmp_path, {"ops.py": module, "test_ops.py": tests})
    assert course.assignment("hw").points == 1
