"""A mark belongs to the answer that was read, wherever it was given."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from grader.errors import NumgradeError
from grader.gradebook import (
    Delivery,
    Gradebook,
    LineComment,
    Mark,
    MarkConflict,
    confirm_marks,
    decide,
    final_grade,
    give_mark,
    give_time,
    group_id,
    mark_id,
    remove_item,
    save_item,
    undo,
)
from grader.gradebook.roster import Student
from grader.judging.records import Record, TaskResult
from grader.loading.submissions import Submission
from tests.gradebook.books import grades, hand_in, opened

HEADER = "assignment,student,task,score,comment\n"
LATE = 'timezone = "UTC"\n[late]\npercent = 10\n[assignments.sums]\ndue = 2026-03-06\n'


def mark(course, student, *given, author="kim", **fields):
    with opened(course, author) as (book, work):
        return give_mark(book, work, final_grade(book, work, student), Mark(*given, **fields))


def confirm(course, student):
    with opened(course) as (book, work):
        return confirm_marks(book, work, final_grade(book, work, student))


def kinds(grade):
    return [(doubt.kind, doubt.task) for doubt in grade.doubts]


def scores(found):
    return {id: grade.score for id, grade in found.items()}


@pytest.mark.parametrize("read_between", [True, False])
def test_a_row_waits_when_its_answer_changes_and_stands_when_it_does_not(small, read_between):
    rows = HEADER + "sums,al,why,1,Brief.\nsums,bo,why,2,\nsums,cy,why,2,\n"
    for student in ("al", "bo", "cy"):
        hand_in(small, student, 4, "As it is.")
    (small.root / "adjustments.csv").write_text(rows)
    if read_between:
        assert scores(grades(small, "", rows)) == {"al": 5, "bo": 6, "cy": 6}
    hand_in(small, "al", 4, "A perfect answer.")
    hand_in(small, "bo", 8, "As it is.")
    hand_in(small, "cy", 4, "")

    found = grades(small, "", rows)
    assert scores(found) == {"al": None, "bo": 10, "cy": None}
    assert kinds(found["al"]) == kinds(found["cy"]) == [("confirm", "why")]
    assert "numgrade confirm sums al why" in found["al"].reasons[0]
    assert found["al"].adjustment.task_comments == {}

    assert grades(small, "", rows.replace("Brief", "Short"))["al"].score is None
    assert confirm(small, "cy") == ["2 for why"]
    assert scores(grades(small, "", rows.replace("why,1", "why,2"))) == {"al": 6, "bo": 10, "cy": 6}
    assert scores(grades(small, "", HEADER)) == {"al": None, "bo": None, "cy": 4}


def test_a_mark_on_code_waits_only_when_the_code_changes(small):
    hand_in(small, "al", 0, "One.")
    mark(small, "al", "code", 6)
    hand_in(small, "al", 0, "Two.")
    mark(small, "al", "why", 2)
    assert grades(small)["al"].score == 8
    hand_in(small, "al", 3, "Two.")
    assert kinds(grades(small)["al"]) == [("confirm", "code")]
    mark(small, "al", "code")
    assert grades(small)["al"].score == 5


SCRIPT = """
STEP = 2
def helper(x):
    return x * STEP
def code(x):
    w = helper(x)  # doubled
    return w
def other(x):
    return code(x) + 1
w = other(3)
"""


@pytest.mark.parametrize(
    ("old", "new", "outputs", "stands"),
    [
        ("code(x) + 1", "code(x) + 2", "same", True),
        ("code(x) + 1", "code(x) +", "same", True),
        ("w = other(3)", "def more(): ...\nprint(code(4))", "same", True),
        ("code(x) + 1", "code(x) + 2", "different", False),
        ("doubled", "trebled", "same", False),
        ("x * STEP", "STEP * x", "same", False),
        ("STEP = 2", "STEP = 3", "same", False),
        ("def code", "@cache\ndef code", "same", False),
        ("w = other(3)", "code = other", "same", False),
    ],
)
def test_a_mark_on_a_function_belongs_to_it_and_its_helpers(small, old, new, outputs, stands):
    def hand_in_script(text, fingerprint):
        tasks = (TaskResult("code", 0, 8, (), fingerprint=fingerprint), TaskResult("why", 0, 2, ()))
        with opened(small) as (book, work):
            submission = Submission("al", {"sums.py": text.encode()})
            attempt = book.receive(work, Student("al"), submission, Delivery())
            book.store(attempt, Record("al", "graded", 0, 10, tasks=tasks), {})

    hand_in_script(SCRIPT, "same")
    mark(small, "al", "code", 6)
    hand_in_script(SCRIPT.replace(old, new), outputs)
    assert grades(small)["al"].score == (6 if stands else None)


def test_partial_credit_does_not_hold_down_a_score_that_a_regrade_raised(small):
    hand_in(small, "al", 0, "")
    mark(small, "al", "code", 6)
    hand_in(small, "al", 0, "", regraded_to=8)
    assert "automatic score rose to 8" in grades(small)["al"].reasons[0]


def test_an_override_waits_when_work_comes_after_it(small):
    with opened(small) as (book, work):
        book.enrol(work, [Student("al"), Student("bo")])
    hand_in(small, "bo", 2, "")
    rows = HEADER + "sums,al,,0,\nsums,bo,,5,\n"
    assert scores(grades(small, "", rows)) == {"al": 0, "bo": 5}
    hand_in(small, "al", 8, "")
    hand_in(small, "bo", 8, "")
    found = grades(small, "", rows)
    assert kinds(found["al"]) == kinds(found["bo"]) == [("confirm", "")]
    confirm(small, "bo")
    assert scores(grades(small, "", HEADER + "sums,bo,,5,\n")) == {"al": 8, "bo": 5}


def test_the_best_attempt_keeps_its_own_mark(small):
    hand_in(small, "al", 8, "Good.")
    mark(small, "al", "why", 1)
    hand_in(small, "al", 2, "Cannot be the best.")
    assert grades(small, 'attempts = "best"')["al"].score == 9
    hand_in(small, "al", 8, "May be the best.")
    assert kinds(grades(small, 'attempts = "best"')["al"]) == [("confirm", "why")]
    mark(small, "al", "why", 0)
    assert grades(small, 'attempts = "best"')["al"].score == 9


def test_nobody_replaces_a_mark_that_they_have_not_seen(small):
    hand_in(small, "al", 8, "So.")
    with opened(small, "lee") as (book, work):
        drawn = final_grade(book, work, "al")
        kims = mark(small, "al", "why", 1)
        with pytest.raises(MarkConflict, match="kim"):
            give_mark(book, work, drawn, Mark("why", 2), mark_id(drawn, "why"))
        assert give_mark(book, work, drawn, Mark("why", 2), kims.id).author == "lee"
    rows = HEADER + "sums,al,why,0,\n"
    assert "the 2 that lee had given" in grades(small, "", rows)["al"].reasons[0]
    assert grades(small, "", HEADER)["al"].score == 10
    grades(small, "", rows)
    confirm(small, "al")
    assert grades(small, "", rows)["al"].score == 8


def test_a_change_to_a_rubric_item_reaches_every_answer_that_has_it(small):
    for student in ("al", "bo", "cy"):
        hand_in(small, student, 8, f"By {student}.")
    with opened(small) as (book, work):
        vague = save_item(book, work, "why", -0.5, "Vague").id
        wrong = save_item(book, work, "why", -2, "Wrong").id
        mark(small, "al", "why", items=(vague,), full=True, lines=(LineComment("f", 1, 2, "Hm"),))
        mark(small, "bo", "why", items=(vague, wrong), full=True)
        mark(small, "cy", "why", 1)
        assert scores(grades(small)) == {"al": 9.5, "bo": 8, "cy": 9}
        save_item(book, work, "why", -1, "Too vague", vague)
        found = grades(small)["al"]
        assert (found.score, found.rubric["why"][0].text) == (9, "Too vague")
        assert found.marks["why"].lines == (LineComment("f", 1, 2, "Hm"),)
        remove_item(book, work, vague)
        assert scores(grades(small)) == {"al": None, "bo": 8, "cy": 9}
        undo(book)
        assert grades(small)["al"].score == 9


@pytest.mark.parametrize("score", [-1, 2.5, float("nan")])
def test_an_impossible_mark_is_refused(small, score):
    hand_in(small, "al", 8, "So.")
    with pytest.raises(ValueError, match="from 0 to 2"):
        mark(small, "al", "why", score)


@pytest.mark.parametrize("owner", ["al", group_id("Owls")])
def test_a_group_is_marked_once_and_one_member_can_be_adjusted(small, owner):
    hand_in(small, owner, 4, "Ours.")
    with opened(small) as (book, work):
        book.set_groups(work, dict.fromkeys(["al", "bo", "cy"], "Owls"))
    mark(small, "bo", "why", 2)
    assert scores(grades(small)) == {"al": 6, "bo": 6, "cy": 6}
    mark(small, "cy", "why", 0, alone=True)
    hand_in(small, "bo", 8, "Ours.")
    assert scores(grades(small)) == {"al": 10, "bo": 10, "cy": 8}
    assert scores(grades(small, "", HEADER + "sums,al,,3,")) == {"al": 3, "bo": 10, "cy": 8}
    rows = HEADER + "sums,al,code,7,"
    assert scores(grades(small, "", rows)) == {"al": 9, "bo": 9, "cy": 7}
    rows = HEADER + "sums,owls,code,7,\nsums,bo,code,1,"
    assert scores(grades(small, "", rows)) == {"al": 9, "bo": 3, "cy": 7}


def test_members_who_hand_in_different_work_at_once_need_attention(small):
    with opened(small) as (book, work), book.entry("both"):
        book.set_groups(work, {"al": "Owls", "bo": "Owls"})
        hand_in(book, "al", 8, "")
        hand_in(book, "bo", 2, "")
    assert kinds(grades(small)["al"]) == [("group", "")]
    confirm(small, "al")
    assert scores(grades(small)) == {"al": 8, "bo": 8}


def test_work_of_a_group_without_members_needs_attention(small):
    hand_in(small, group_id("Owls"), 8, "")
    assert kinds(grades(small)[group_id("Owls")]) == [("group", "")]


def test_the_instructor_s_extension_counts_before_the_lms_s(small):
    hand_in(small, "al", 8, "", Delivery("lms", submitted=datetime(2026, 3, 9, 12)))
    assert grades(small, LATE)["al"].score == 5.6
    with opened(small) as (book, work):
        decide(book, None, "al", "extension", "1 day")
        assert grades(small, LATE)["al"].score == 6.4
        decide(book, work, "al", "extension", datetime(2026, 3, 10, tzinfo=timezone.utc), "lms")
        assert grades(small, LATE)["al"].score == 8
        decide(book, work, "al", "extension", "2 days", reason="Was ill.")
        decide(book, work, "al", "extension", datetime(2026, 3, 11, tzinfo=timezone.utc), "lms")
    found = grades(small, LATE)["al"]
    assert (found.score, found.adjustment.comments) == (7.2, ())
    assert found.decided["extension"].reason == "Was ill."


def test_a_time_by_hand_belongs_to_its_attempt(small):
    rows = "assignment,student,submitted\nsums,al,2026-03-07 09:00\n"
    hand_in(small, "al", 4, "")
    assert grades(small, LATE, rows)["al"].score == 3.6
    hand_in(small, "al", 8, "")
    assert kinds(grades(small, LATE, rows)["al"]) == [("time", "")]
    confirm(small, "al")
    assert grades(small, LATE, rows)["al"].score == 7.2


def test_a_draft_needs_attention_until_it_is_given_a_time(small):
    attempt = hand_in(small, "al", 8, "", Delivery("lms", doubt="It is a draft."))
    with opened(small) as (book, work):
        assert grades(small)["al"].reasons == ("It is a draft.",)
        give_time(book, work, attempt, datetime(2026, 3, 1, tzinfo=timezone.utc))
    assert grades(small)["al"].score == 8


def test_marks_follow_work_that_turns_out_to_be_somebody_else_s(small):
    attempt = hand_in(small, "stranger", 8, "So.")
    mark(small, "stranger", "why", 1)
    with opened(small) as (book, work):
        book.reassign(work, attempt, Student("al"))
    hand_in(small, "al", 8, "So.")
    assert scores(grades(small)) == {"al": 9}


def test_markers_in_several_threads_lose_no_mark(small):
    students = [f"s{number:02}" for number in range(24)]
    for student in students:
        hand_in(small, student, 8, "So.")
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda student: mark(small, student, "why", 1), students))
    assert scores(grades(small)) == dict.fromkeys(students, 9)


@pytest.mark.parametrize("name", ["Adjustments.csv", "adjustments.csv.csv", "adjustments.CSV.txt"])
def test_the_file_is_read_under_the_names_that_people_give_it(small, name):
    hand_in(small, "al", 8, "So.")
    (small.root / name).write_text(HEADER + "sums,al,why,1,\n")
    with opened(small) as (book, work):
        assert final_grade(book, work, "al").score == 9


@pytest.mark.parametrize(
    "names",
    [["adjustment.csv"], ["adjustments (1).csv"], ["adjustments.csv", "adjustments.csv.csv"]],
)
def test_a_file_that_would_be_passed_over_is_named(small, names):
    hand_in(small, "al", 8, "So.")
    for name in names:
        (small.root / name).write_text(HEADER)
    with Gradebook.open(small) as book, pytest.raises(NumgradeError) as caught:
        final_grade(book, book.work("sums"), "al")
    assert names[-1] in str(caught.value)


def test_a_mark_for_a_picture_waits_although_the_answer_s_text_is_the_same(small):
    hand_in(small, "al", 4, "![](attachment:image.png)")
    mark(small, "al", "why", 2)
    hand_in(small, "al", 8, "![](attachment:image.png)")
    assert kinds(grades(small)["al"]) == [("confirm", "why")]
