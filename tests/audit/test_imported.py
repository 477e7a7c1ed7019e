"""The audit of an imported assignment says which wrong answers would earn its points."""

import pytest

from grader.audit.auditing import plan
from grader.course import Course
from tests.tasks.notebooks import answer, code, graded, grading, imported, question, scores, shown

AREA = """
    def area(w, h):
        given = 2 + 2
        ### BEGIN SOLUTION
        return w * h
        ### END SOLUTION
"""
ROOT = """
    def root(x):
        ### BEGIN SOLUTION
        if x < 0:
            raise ValueError
        return x**0.5
        ### END SOLUTION
"""
WEAK = [
    code("import numpy as np\nrain = np.array([1.0, 2.0, 6.0])"),
    answer("a", AREA),
    graded("square", 2, "assert area(2.0, 1.0) == 2"),
    graded("forgot_assert", 1, "np.allclose(area(1.0, 1.0), 1)\nprint('fine')"),
    answer("b", "total = 0.0\n### BEGIN SOLUTION\ntotal = rain.sum()\n### END SOLUTION"),
    graded("is_float", 3, "assert isinstance(total, float)"),
]


def audited(course):
    [report] = [r for r in (job() for job in plan(course, "hw", 0)) if r.subject == "hw's tests"]
    return report


@pytest.fixture(scope="module")
def weak(tmp_path_factory):
    course = imported(tmp_path_factory.mktemp("weak"), {"hw.ipynb": WEAK}, "hw.ipynb")
    return course, audited(course)


def test_bugs_that_earn_full_marks_are_named_with_a_wrong_value(weak):
    found = "\n".join(weak[1].problems)
    assert "cell 2: full marks go to 1 bug in area:\nline 4, `w / h` for `w * h`: area(w=" in found
    assert "`rain.mean` for `rain.sum`: total is 3.0, not 9.0" in found
    assert "2 - 2" not in found  # students are given that line


def test_a_test_that_cannot_fail_and_one_that_the_starter_passes_are_named(weak):
    found = [problem for problem in weak[1].problems if "this test" in problem]
    assert len(found) == 2 and "forgot_assert, worth 1 point, cannot fail" in found[0]
    assert "is_float, worth 3 points, is passed by the untouched starter" in found[1]


def test_suggested_cases_count_only_once_they_are_added(weak, numgrade):
    course, report = weak
    bug = [{**cell, "source": cell["source"].replace("w * h", "w / h")} for cell in WEAK]
    with grading(course) as grade:
        assert scores(grade(bug)) == {"square": 2, "forgot_assert": 1, "is_float": 3}
    file = course.folder("hw") / "tasks.py"
    text = file.read_text().replace("assignment =", f"{report.suggestion}\n\nassignment =")
    file.write_text(text.replace("source=source", "source=source, tasks=[area_task]"))
    with grading(Course(course.root)) as grade:
        assert (scores(grade(bug))["area"], scores(grade(WEAK))["area"]) == (0, 1)
    printed = numgrade("audit", "hw", "--seeds", 1, cwd=course.root, code=1).stdout
    assert "ok   hw.area" in printed and "w / h" not in printed and "rain.mean" in printed


def test_sound_tests_have_no_problem(tmp_path):
    raises = "try:\n    root(-1)\nexcept ValueError:\n    pass\nelse:\n    assert False"
    cells = [
        answer("a", ROOT),
        graded("values", 1, "assert [root(x) for x in (0, 0.25, 9)] == [0, 0.5, 3]"),
        graded("raises", 1, raises + "\nassert root(4) == 2"),
        graded("kind", 1, "assert isinstance(root(4), float)"),
        graded("only_raises", 1, raises.replace("-1", "-0.5")),
    ]
    report = audited(imported(tmp_path, {"hw.ipynb": cells}, "hw.ipynb"))
    assert (report.problems, report.suggestion) == ([], "")


def test_an_otter_test_that_the_starter_passes_is_named(tmp_path):
    cells = question(
        "name: q1\npoints: 2",
        "n = 6 * 7 # SOLUTION",
        shown("n is not None", "True"),
        shown("n == 42", "True"),
    )
    report = audited(imported(tmp_path, {"hw.ipynb": cells}, "hw.ipynb"))
    [problem] = report.problems
    assert "q1, worth 1 point, is passed by the untouched starter" in problem


def test_a_package_is_audited_through_pytest(tmp_path):
    files = {
        "shapes/__init__.py": "",
        "shapes/flat.py": AREA + ROOT,
        "tests/test_flat.py": """
            from shapes.flat import area
            def test_area():
                assert area(3.0, 1.0) == 3
            def test_itself():
                assert area(3.0, 2.0) == area(3.0, 2.0)
        """,
    }
    report = audited(imported(tmp_path, files))
    found = "\n".join(report.problems)
    assert "shapes/flat.py: full marks go to 1 bug in area" in found
    assert "nothing calls root" in found and "test_itself, worth 1 point, cannot fail" in found
    assert 'Task(source.solution("area")' in report.suggestion


def test_mutants_past_the_time_limit_are_counted(weak, monkeypatch):
    monkeypatch.setattr("grader.audit.imported.bugs.MUTANT_SECONDS", 0)
    assert "There was time for only 0 of the 2 mutants." in audited(weak[0]).notes
