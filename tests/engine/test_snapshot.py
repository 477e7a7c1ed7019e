"""A course that travels takes along all that an assignment imports, and nobody's work."""

from grader.course import Course
from grader.engine.snapshot import course_files
from tests.engine.answers import write_assignment

TASKS = """
    import common_scale
    from assignments.lender.sizes import SIZE
    from grader.tasks import Assignment, Task

    assignment = Assignment("Borrower", [Task(lambda: common_scale.BY * SIZE, name="x", variable=True)])
"""
SIZES = "import pathlib\nSIZE = int(pathlib.Path(__file__).with_name('size.txt').read_text())\n"


def test_borrowed_modules_and_their_data_travel(course, tmp_path):
    (course.root / "common_scale.py").write_text("BY = 2\n")
    (course.root / "a_students_work.py").write_text("x = 6\n")
    write_assignment(course, "lender", "", sizes_py=SIZES, size_txt="3")
    write_assignment(course, "borrower", TASKS)
    files = course_files(course, "borrower")
    assert "common_scale.py" in files and "a_students_work.py" not in files
    for name, content in files.items():
        (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "copy" / name).write_bytes(content)
    assert Course(tmp_path / "copy").assignment("borrower").tasks[0].solution() == 6
