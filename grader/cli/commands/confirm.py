"""`numgrade confirm`."""

import click


@click.command("confirm")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("student")
@click.argument("task", required=False)
@click.option("--quiz", is_flag=True, help="Confirm in the quiz of that name.")
def command(name: str, student: str, task: str | None, quiz: bool) -> None:
    """Keep a student's marks by hand, although their answers have changed since."""
    from ...course import Course
    from ...errors import UsageError, unknown
    from ...gradebook import Gradebook, confirm_marks, final_grade
    from ...gradebook.adjustments import find_student
    from ...judging.text import printable

    with Gradebook.open(Course.find()) as book:
        work = book.work(name, quiz)
        if task and task not in work.points:
            raise UsageError(unknown("task", task, work.points))
        try:
            grade = final_grade(book, work, find_student(book, work, student))
            confirmed = confirm_marks(book, work, grade, [task] if task else None)
        except ValueError as error:
            raise UsageError(str(error)) from error
    words = f"Confirmed {', '.join(confirmed)}" if confirmed else "Nothing waits to be confirmed"
    click.echo(printable(f"{grade.student.id}: {words}."))
