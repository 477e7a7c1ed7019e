"""Gradebooks filled with ready-made results, for what needs no engine."""

from grader.course import Course
from grader.gradebook import Delivery, Gradebook, final_grades
from grader.gradebook.roster import Student
from grader.judging.records import Check, Record, TaskResult
from grader.loading.submissions import Submission

POINTS = {"code": 8.0, "why": 2.0}


def result(student, code, why=2.0):
    """Return a record out of 10. With `code` None it is unreadable; with "error", our fault."""
    if code is None:
        return Record(student, "needs_attention", None, 10.0, ("The file is empty.",))
    written = TaskResult("why", why, 2.0, ())
    if code == "error":
        tasks = (TaskResult("code", None, 8.0, (Check("correctness", "error"),)), written)
        return Record(student, "needs_attention", None, 10.0, ("tasks.py:3: fault",), tasks)
    tasks = (TaskResult("code", code, 8.0, ()), written)
    return Record(student, "graded", code + (why or 0), 10.0, tasks=tasks)


def add(course, student, code, why=2.0, source="lms", kind="assignment", **delivery):
    """Store one more attempt at `sums`."""
    student = Student(student) if isinstance(student, str) else student
    with Gradebook.open(course) as book:
        work = book.begin(kind, "sums", "Sums", POINTS)
        count = len(book.attempts(work).get(student.id, ()))
        files = {"sums.py": f"# attempt {count}".encode()}
        attempt = book.receive(
            work, student, Submission(student.id, files), Delivery(source, **delivery)
        )
        book.store(attempt, result(student.id, code, why), {})


def grades(course, settings="", adjustments="", quiz=False):
    """Return the final grades of `sums` under these decisions, by student."""
    (course.root / "course.toml").write_text(settings, "utf-8")
    (course.root / "adjustments.csv").write_text(adjustments, "utf-8")
    with Gradebook.open(Course(course.root)) as book:
        return {grade.student.id: grade for grade in final_grades(book, book.work("sums", quiz))}
