"""A week by `pull` and `push`, against each system's small server."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from grader.course.creation import create_course
from grader.errors import NumgradeError
from grader.gradebook import Gradebook, undo
from grader.gradebook.term import term_grades
from grader.integrations.downloads.grading import grade_paths
from grader.integrations.live import plan_push, push
from tests.docs.pages import blocks
from tests.engine import answers
from tests.gradebook.books import add
from tests.gradebook.term.small_course import answer, correct_the_test, scores
from tests.integrations.downloads import downloads
from tests.integrations.downloads.downloads import Person, Upload, write_zip
from tests.integrations.live.conftest import only_canvas, only_moodle
from tests.integrations.live.sites import ASSIGNMENT, COURSE, DUE, HOUR, QUIZ

RIGHT, WRONG = answer(), answer(total="0")


def log(week):
    with Gradebook.open(week.course) as book:
        return [entry.summary for entry in book.log()]


def test_the_commands_fetch_ask_and_send_and_do_nothing_twice(week, numgrade_here):
    room = week.room
    room.hand_in(1, {"sums.py": RIGHT, ".DS_Store": "", "data.csv": "1"})
    room.hand_in(2, WRONG, DUE + HOUR)
    room.hand_in(3, RIGHT, DUE + HOUR)
    room.users[3].due = DUE + 2 * HOUR
    pulled = numgrade_here("pull", "sums", "--json", "--jobs", 1, cwd=week.root)
    assert scores(pulled) == {"s1": 10, "s2": 5.4, "s3": 10, "s4": "missing"}
    assert "Fetched 3 new submissions of HW 1: Sums" in pulled.stderr

    declined = numgrade_here("push", "sums", cwd=week.root, input="n\n", code=1).stdout
    assert "s2: no grade -> 54" in declined and "Students will see them at once" in declined
    assert room.scores() == [None] * 4
    assert "Sent 3 grades" in numgrade_here("push", "sums", cwd=week.root, input="y\n").stdout
    assert (room.scores(), room.pages()) == ([100, 54, 100, None], [1, 1, 1, 0])
    (page,) = room.users[2].feedback.values()
    assert b"Sample 2" in page and b"Sample 1" not in page

    room.calls.clear()
    week.pull()
    assert "nothing to change" in numgrade_here("push", "sums", "--yes", cwd=week.root).stdout
    assert not {"file", "upload", "save_grades"} & room.calls.keys()
    assert log(week) == ["pull sums", "push sums"]


def test_only_final_grades_of_the_current_work_are_sent(week):
    room = week.room
    for user in room.users:
        room.hand_in(user, WRONG if user < 4 else {"sums.zip": "no zip"})
    assert week.pull() == [6, 6, 6, "needs_attention"]
    plan = plan_push(week.course, "sums")
    room.hand_in(1, RIGHT, DUE)
    with pytest.raises(NumgradeError, match="changed since the preview"):
        week.push(version=plan.version)
    room.save(room.users[2], ASSIGNMENT, 75.0)
    said = week.push()
    assert room.scores() == [None, 75, 60, None] and not week.done.complete
    assert "`numgrade pull sums`: 1 (s1)" in said and "--overwrite replaces it: 1 (s2)" in said

    room.calls.clear()
    assert week.pull()[0] == 10 and room.calls["file"] == 1
    week.adjust("s3,7", "s4,1")
    week.push()
    assert room.scores() == [100, 75, 70, 10]
    week.push(overwrite=True)
    assert room.scores() == [100, 60, 70, 10]
    correct_the_test(week.course)
    assert "the course was edited since" in week.push()


def test_a_group_s_work_is_fetched_once(week):
    room = week.room
    room.is_by_group = True
    for user in room.users.values():
        user.group = (user.id + 1) // 2
    room.hand_in(1, RIGHT)
    room.hand_in(4, WRONG, DUE + HOUR)
    room.users[4].due = DUE + HOUR
    assert week.pull() == [10, 10, 5.4, 6] and room.calls["file"] == 2
    assert week.run.grades[0].group == "Team & 1"
    if week.system == "canvas":
        assert "grade each student individually: 2 (s3, s4)" in week.push()
        assert (room.scores(), room.pages()) == ([100, 100, None, None], [1, 1, 0, 0])
        room.settings["grade_group_students_individually"] = True
    week.push()
    assert (room.scores(), room.pages()) == ([100, 100, 54, 60], [1] * 4)
    room.users[1].group = room.users[2].group = 5  # as when a group is renamed
    assert week.pull() == [10, 10, 5.4, 6] and len(week.run.grades[0].attempts) == 1
    room.users[1].group = room.users[2].group = 2
    room.hand_in(3, RIGHT, DUE)
    assert week.pull() == [10] * 4


@pytest.mark.parametrize("zip_first", [True, False])
def test_a_zip_and_a_pull_make_one_student_with_one_attempt(week, tmp_path, zip_first):
    week.room.hand_in(1, RIGHT, DUE + HOUR)
    if week.system == "moodle":
        files = downloads.moodle([Upload(Person("Sample", "1", "", "", 501), {"sums.py": RIGHT})])
    else:
        files = {f"1sample_LATE_1_{week.room.users[1].work.id}_sums.py": RIGHT}
    for step in ["zip", "pull"] if zip_first else ["pull", "zip"]:
        if step == "zip":
            grade_paths(week.course, "sums", [write_zip(tmp_path / "all.zip", files)], jobs=1)
        else:
            week.pull()
    assert week.pull() == [9, "missing", "missing", "missing"]
    assert len(week.run.grades[0].attempts) == 1


def test_an_earlier_roster_s_ids_stay_and_a_pull_can_be_undone(week, tmp_path):
    (tmp_path / "roster.csv").write_text("id,number\nann,s1\nbo,s2\ncy,s3\ndi,s4")
    (tmp_path / "none").mkdir()
    grade_paths(week.course, "sums", [tmp_path / "none"], roster=tmp_path / "roster.csv")
    week.room.hand_in(2, RIGHT)
    assert week.pull() == ["missing", 10, "missing", "missing"]
    assert week.run.grades[1].student.id == "bo"
    with Gradebook.open(week.course) as book:
        assert undo(book).summary == "pull sums" and not book.attempts(book.work("sums"))
    week.pull()
    week.push()
    assert week.room.scores() == [None, 100, None, None]


def test_a_quiz_s_marks_are_sent_without_its_key(week):
    add(week.course, "s2", 3, kind="quiz")
    add(week.course, "visitor", 3, kind="quiz")
    done = push(week.course, "sums", quiz=True)
    assert week.room.scores(QUIZ) == [None, 50, None, None] and not any(week.room.pages())
    assert "not in this assignment" in " ".join(done.lines)


def test_an_assignment_of_another_name_is_chosen_in_the_course(week):
    week.room.title = "Week 1"
    with pytest.raises(NumgradeError, match=r"(?s)No assignment in .* #31  Week 1"):
        week.pull()
    week.set('names = { sums = "#31" }')
    assert week.pull() == ["missing"] * 4


def test_the_course_s_own_deadline_counts_and_is_not_cut_short(week):
    week.set("[assignments.sums]\ndue = 2026-03-04T12:00:00")
    week.room.hand_in(1, RIGHT, DUE + 5 * HOUR)
    week.room.users[1].due = DUE + HOUR
    assert week.pull()[0] == 10
    assert "deadline is 2026-03-02 23:59, but that in course.toml" in week.run.notices[1]


@only_moodle
def test_a_draft_waits_and_a_teacher_s_feedback_stays(week):
    room, ann = week.room, week.room.users[1]
    room.hand_in(1, RIGHT, is_draft=True)
    ann.comment, ann.feedback, ann.saves = '<a href="x">See</a>', {"notes.txt": b"mine"}, 1
    assert week.pull()[0] == "needs_attention"
    ann.work.is_draft, ann.work.time = False, DUE + HOUR
    assert week.pull()[0] == 9 and room.calls["file"] == 1
    week.push()
    week.adjust("s1,8")
    week.push()
    assert ann.scores == {ASSIGNMENT: 80} and room.pages()[0] == 1
    assert (ann.comment, ann.feedback["notes.txt"]) == ('<a href="x">See</a>', b"mine")


@only_moodle
def test_an_erased_grade_is_a_teacher_s_change_unless_a_new_attempt_has_come(week):
    room = week.room
    room.hand_in(1, WRONG)
    week.pull()
    week.push()
    room.users[1].scores.clear()
    assert "somebody has changed the grade" in week.push()
    room.hand_in(1, RIGHT, DUE)
    week.pull()
    week.push()
    assert room.scores()[0] == 100


@only_moodle
def test_anonymous_work_stays_so_until_it_is_revealed(week):
    week.room.settings["blindmarking"] = 1
    week.room.hand_in(2, RIGHT)
    week.pull()
    assert [grade.student.id for grade in week.run.grades] == ["501", "502", "503", "504"]
    assert "once you reveal identities" in week.push() and week.room.scores()[1] == 100
    add(week.course, "s2", 3, kind="quiz")
    with Gradebook.open(week.course) as book:
        assert [(row.student.id, row.open) for row in term_grades(book).rows] == [("s2", ("sums",))]
    week.room.settings["revealidentities"] = 1
    assert week.pull() == ["missing", 10, "missing", "missing"]
    assert week.run.grades[1].student.id == "s2" and week.room.calls["file"] == 1


@only_moodle
def test_feedback_that_a_workflow_hides_is_not_erased(week):
    room = week.room
    room.settings["markingworkflow"] = 1
    room.hand_in(1, RIGHT)
    room.hand_in(2, RIGHT)
    room.users[2].comment, room.users[2].saves = "Not yet released", 1
    week.pull()
    assert "would erase it: 1 (s2)" in week.push(overwrite=True)
    week.adjust("s1,8")
    week.push()
    assert room.scores()[:2] == [80, None] and room.users[2].comment == "Not yet released"


@only_canvas
def test_canvas_s_late_policy_excusals_and_posting(week):
    room = week.room
    room.late_percent, room.settings["post_manually"] = 5, True
    room.hand_in(1, RIGHT)
    room.hand_in(2, RIGHT, DUE + HOUR)
    room.users[3].is_excused = True
    assert week.pull() == [10, 9, "excused", "missing"]
    week.adjust("s4,excused")
    said = week.push()
    assert "late policy too, and would take points off again; turn one off: 1 (s2)" in said
    assert "once you post the grades" in said
    assert room.scores()[:2] == [100, None] and room.users[4].is_excused


@only_moodle
def test_the_manual_s_commands_and_settings_work(week, tmp_path):
    course = create_course(tmp_path / "bundled")
    page, room = "docs/pull-and-push.md", week.room
    settings = "".join(blocks(page, "toml")).replace("https://moodle.example.edu", room.url)
    (course.root / "course.toml").write_text(settings.replace("42", str(COURSE)))
    room.title = "Week 4"
    room.hand_in(1, {"regression.py": answers.RIGHT})
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "set -e\n" + "".join(blocks(page, "shell"))
    subprocess.run(script, shell=True, cwd=course.root, env=env, input=b"y\n", check=True)
    assert room.scores()[0] == 100 and room.users[1].saves == 1
