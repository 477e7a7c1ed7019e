"""Overrides, marks by hand, and what is wrong with a row."""

from datetime import datetime

import pytest

from grader.errors import NumgradeError, UsageError
from grader.gradebook import Gradebook
from grader.gradebook.roster import Student
from tests.gradebook.books import POINTS, add, grades, result

HEADER = "assignment,student,task,score,extension,comment\n"
LATE = 'timezone = "UTC"\n[late]\npercent = 10\n[assignments.sums]\ndue = 2026-03-06\n'


def test_marks_are_penalised_with_the_rest_and_an_override_is_final(small):
    for student in ("al", "bo", "cy", "di"):
        add(small, student, 4, why=None, submitted=datetime(2026, 3, 7, 12))
    rows = "sums,al,why,1,,Too brief.\nsums,bo,why,2,,\nsums,bo,code,8,,\nsums,cy,,7.5,,Oral exam."
    found = grades(small, LATE, HEADER + rows)
    assert [grade.score for grade in found.values()] == [4.5, 9, 7.5, None]
    assert found["al"].adjustment.task_comments == {"why": "Too brief."}
    assert found["cy"].to_json()["comments"] == ["Oral exam."]
    assert (found["di"].standing, found["di"].awaiting) == ("awaiting_marks", ("why",))


def test_the_instructor_can_settle_what_needs_attention(small):
    add(small, "empty", None)
    add(small, "fault", "error")
    add(small, "stray", None)
    add(small, "absent", 8, kind="quiz")
    marks = grades(small, "", HEADER + "sums,empty,code,5,,\nsums,fault,code,5,,")
    assert [grade.score for grade in marks.values()] == [None, 7, None]
    final = grades(small, "", HEADER + "sums,empty,,3,,\nsums,stray,,excused,,\nsums,absent,,0,,")
    assert {id: (grade.standing, grade.score) for id, grade in final.items()} == {
        "absent": ("graded", 0),
        "empty": ("graded", 3),
        "fault": ("needs_attention", None),
        "stray": ("excused", None),
    }


def test_the_file_may_be_saved_as_a_spreadsheet_saves_it(small):
    add(small, Student("s1", email="al@example.edu"), 4, why=None)
    text = (
        "\ufeffMarks;;;\r\n\r\nScore;TASK;Student;Assignment\r\n1,5;Why;AL@example.edu;Sums\r\n;;;"
    )
    assert grades(small, "", text)["s1"].score == 5.5


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("sums,alise,,5,,", "no student called 'alise'. Did you mean 'alice'"),
        ("sum,alice,,5,,", "no assignment called 'sum'"),
        (",alice,,5,,", "either an assignment or a quiz"),
        ("sums,alice,wy,1,,", "no task called 'wy'"),
        ("sums,alice,why,3,,", "more than why is worth"),
        ("sums,alice,,+2,,", "not a number from 0 to 10"),
        ("sums,alice,,nan,,", "not a number"),
        ("sums,alice,code,7,,", "row 2 gives this student another 'score'"),
        ("sums,alice,,,03/04/2026,", "could be 4 March 2026 or 3 April 2026"),
        ("sums,alice,,,March 9,", "needs a day, a month and a year"),
        ("sums,alice,,,2026-03-09 10:00 CST,", "not a date"),
        ("sums,alice,,,2026-03-09 10:00 UTC+2,", "not a date"),
        ("sums,alice,,,2025-03-09,", "ends before everyone's deadline"),
        ("sums,alice,,,2,", "needs a unit"),
    ],
)
def test_a_wrong_row_is_named(small, row, message):
    add(small, "alice", 8)
    with pytest.raises(NumgradeError, match=f"adjustments.csv, row 3: .*{message}"):
        grades(small, LATE, f"{HEADER}sums,alice,code,6,,\n{row}")


def test_an_unknown_column_is_refused(small):
    add(small, "alice", 8)
    with pytest.raises(NumgradeError, match="Did you mean 'extension'"):
        grades(small, "", "assignment,student,extention\nsums,alice,2 days")


def test_a_quiz_and_an_assignment_of_one_name_are_kept_apart(small):
    add(small, "al", 8)
    with Gradebook.open(small) as book:
        quiz = book.begin("quiz", "sums", "Sums", POINTS)
        book.enter(quiz, Student("al"), result("al", 5))
        book.enter(quiz, Student("al"), result("al", 3))  # marked again, with a corrected key
        book.begin("quiz", "recap", "Recap", POINTS)
        assert book.work("recap").kind == "quiz"
        with pytest.raises(UsageError, match="Did you mean 'recap'"):
            book.work("recp")
    rows = "assignment,quiz,student,task,score\n,sums,al,why,1"
    assert grades(small, 'attempts = "best"', rows, quiz=True)["al"].score == 4
    assert grades(small, "", rows)["al"].score == 10
