"""Deadlines, late policies, extensions, and which attempt counts."""

from datetime import datetime

import pytest

from grader.errors import CourseError
from tests.gradebook.books import add, grades

at = datetime.fromisoformat
DUE = "[assignments.sums]\ndue = 2026-03-06T23:59:00\n"
DAILY = f'timezone = "America/Chicago"\n[late]\npercent = 10\n{DUE}'
HEADER = "assignment,student,extension,submitted\n"


@pytest.mark.parametrize(
    ("late", "submitted", "score"),
    [
        ("percent = 10", "2026-03-06 23:59:59", 10),
        ("percent = 10", "2026-03-07 05:59:00+00:00", 10),
        ("percent = 10", "2026-03-07 00:00", 9),
        ("percent = 10", "2026-03-07 23:59", 9),
        ("percent = 10", "2026-03-08 00:00", 8),
        ("percent = 10", "2026-03-09 00:59", 8),  # 48 hours, as the clocks went forward
        ("percent = 10", "2026-05-01 12:00", 0),
        ("percent = 10\ngrace_minutes = 15", "2026-03-07 00:14", 10),
        ("percent = 10\ngrace_minutes = 15", "2026-03-07 00:15", 9),
        ("percent = 10\nmax_percent = 30", "2026-05-01 12:00", 7),
        ('percent = 2.5\nper = "hour"', "2026-03-07 02:30", 9.25),
        ('percent = 50\nper = "once"\nzero_after_days = 3', "2026-03-09 12:00", 5),
        ('percent = 50\nper = "once"\nzero_after_days = 3', "2026-03-10 12:00", 0),
        ("", "2026-05-01 12:00", 10),
    ],
)
def test_the_penalty_follows_the_policy(small, late, submitted, score):
    add(small, "al", 8, submitted=at(submitted))
    assert grades(small, DAILY.replace("percent = 10", late))["al"].score == score


@pytest.mark.parametrize(
    ("extension", "score"),
    [
        *[("", 7), ("2 days", 9), ("72h", 10), ("1 week", 10), ("unlimited", 10)],
        *[("2026-03-09", 10), ("2026-03-09 11:00", 9), ("9 March 2026", 10)],
        *[("3/13/2026 5:00 PM", 10), ("2026-03-09T16:00Z", 9)],
    ],
)
def test_an_extension_moves_one_students_deadline(small, extension, score):
    for student in ("al", "bo"):
        add(small, student, 8, submitted=at("2026-03-09 12:00"))
    found = grades(small, DAILY, f"{HEADER}sums,al,{extension},")
    assert (found["al"].score, found["bo"].score) == (score, 7)


def test_an_unknown_time_is_asked_for_only_where_it_matters(small):
    add(small, "flagged", 8, late=True)
    add(small, "unflagged", 8, late=False)
    add(small, "silent", 8)
    add(small, "nothing_to_lose", 0, why=0)

    def scores(*decisions):
        return [grade.score for grade in grades(small, *decisions).values()]

    assert scores(DAILY) == [None, 0, None, 10]
    assert "under `submitted`" in grades(small, DAILY)["flagged"].reasons[0]
    once = DAILY.replace("[late]", '[late]\nper = "once"')
    assert scores(once) == [9, 0, None, 10]
    assert scores(once, f"{HEADER}sums,flagged,1 day,") == [None, 0, None, 10]
    told = f"{HEADER}sums,flagged,,2026-03-08 10:00\nsums,silent,,2026-03-01"
    assert scores(DAILY, told) == [8, 0, 10, 10]
    assert scores(DAILY.replace("2026", "2999")) == [None, 0, 10, 10]  # graded before it is due
    assert scores(DAILY.replace("= 10", "= 0")) == [10, 0, 10, 10]


def test_a_time_given_by_hand_does_not_excuse_a_later_attempt(small):
    add(small, "al", 3)
    add(small, "al", 8, submitted=at("2026-03-07 12:00"))
    add(small, "bo", 8, submitted=at("2026-03-07 12:00"))
    found = grades(small, DAILY, f"{HEADER}sums,al,,2026-03-01\nsums,bo,,2026-03-01")
    assert (found["al"].score, found["bo"].score) == (9, 10)


@pytest.mark.parametrize(
    ("attempts", "latest", "best"),
    [
        ([(8, 1), (3, 2)], 5, 10),
        ([(7, 1), (8, 8)], 8, 9),  # the best is chosen after penalties
        ([(None, 1), (3, 2)], 5, 5),
        ([(3, 1), (None, 2)], None, None),
        ([(8, 1), (None, 2)], None, 10),
        ([("error", 1), (3, 2)], 5, None),
        ([(8, None), (3, 2)], 5, 10),  # what came before an attempt in time was in time
        ([(8, None), (3, 8)], 4, None),
    ],
)
def test_the_latest_attempt_counts_unless_the_course_chooses_the_best(
    small, attempts, latest, best
):
    for code, day in attempts:
        add(small, "al", code, submitted=day and datetime(2026, 3, day, 12))
    assert grades(small, DAILY)["al"].score == latest
    assert grades(small, DAILY + 'attempts = "best"')["al"].score == best


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (DUE, "has no time zone"),
        (DAILY.replace("Chicago", "Chicgo"), 'like "America/Chicago"'),
        (DAILY.replace("America/Chicago", "PST"), "America/Los_Angeles"),
        (DAILY.replace("America/Chicago", "EST"), "America/New_York"),
        (DAILY.replace("America/Chicago", "berlin"), "Europe/Berlin"),
        (DAILY.replace("timezone", "time_zone"), "Did you mean 'timezone'"),
        (DAILY.replace("assignments.", "assignment."), "Did you mean 'assignments'"),
        (DAILY.replace(".sums", ".sum"), "Did you mean 'sums'"),
        (DAILY.replace("assignments.", ""), r"under \[assignments.NAME\]"),
        (DAILY.replace("due", "deadline"), "no setting called 'deadline'"),
        (DAILY.replace("= 10", '= "10%"'), "must be a number"),
        (DAILY.replace("= 10", "= 110"), "at most 100"),
        (DAILY.replace("2026-03-06T23:59:00", '"06/03/2026"'), "6 March 2026 or 3 June 2026"),
        (DAILY.replace("03-06T23:59", "11-01T01:30"), "the clocks change"),
        (DAILY + 'attempts = "first"', '"latest" or "best"'),
        (DUE + 'timezone = "UTC"', "above the first"),
    ],
)
def test_a_rule_that_is_unclear_is_refused(small, settings, message):
    add(small, "al", 8)
    with pytest.raises(CourseError, match=f"course.toml.*{message}"):
        grades(small, settings)


@pytest.mark.parametrize("offset", ["", "-06:00"])
@pytest.mark.parametrize(
    ("extension", "deadline"),
    [("48 hours", "2026-03-09 00:59"), ("2 days", "2026-03-08 23:59")],
)
def test_across_a_clock_change_hours_are_real_and_days_keep_the_time(
    small, offset, extension, deadline
):
    add(small, "al", 8, submitted=at("2026-03-09 00:30"))
    settings = DAILY.replace("23:59:00", "23:59:00" + offset)
    grade = grades(small, settings, f"{HEADER}sums,al,{extension},")["al"]
    assert f"{grade.lateness.due:%Y-%m-%d %H:%M}" == deadline
    assert grade.score == (10 if "hours" in extension else 9)


def test_a_standing_extension_is_not_passed_over_for_want_of_a_deadline(small):
    add(small, "al", 8, late=True)
    once = '[late]\npercent = 50\nper = "once"'
    assert grades(small, once)["al"].score == 5
    grade = grades(small, once, f"{HEADER}*,al,2 days,")["al"]
    assert grade.score is None and "standing extension" in grade.reasons[0]
