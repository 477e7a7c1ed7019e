"""The examples of docs/importing.md and docs/tests.md."""

from grader.course.authoring.creation import create_assignment
from tests.docs.pages import blocks
from tests.engine.answers import write_assignment
from tests.tasks.notebooks import grading, old_course, scores, task


def test_a_tasks_py_changes_points_and_adds_cases(course):
    create_assignment(course, "hw", old_course(course.root) / "source/ps1")
    (course.folder("hw") / "tasks.py").write_text(blocks("docs/importing.md", "python")[0])
    with grading(course) as grade:
        right = grade({"a.py": "def squares(n):\n    return [(k + 1) ** 2 for k in range(n)]"})
        wrong = grade({"a.py": "def squares(n):\n    return [k**2 for k in range(n)]"})
    assert scores(right) == {"small": 0.5, "large": 2, "squares": 1}
    assert task(wrong, "squares").mistake == "from_zero"


def test_the_example_of_tests_tells_a_shuffle_from_a_copy(course):
    write_assignment(course, "hw", blocks("docs/tests.md", "python")[0])
    answers = ("return random.sample(values, len(values))", "return values", "return []")
    with grading(course) as grade:
        records = [grade({"a.py": f"import random\ndef shuffled(values): {a}"}) for a in answers]
    assert [record.score for record in records] == [3, 2, 0]
