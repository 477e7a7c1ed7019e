"""Who a file or a row means. Evidence that conflicts chooses nobody."""

import pytest

from grader.gradebook.roster import Roster, Student

ROSTER = Roster(
    (
        Student("1", "Ann Lee", "ann@x.org", canvas_id="71", moodle_id="3", group="Team Red"),
        Student("2", "Ann Lee", "lee@x.org", canvas_id="72", moodle_id="4", group="Team Red"),
        Student("3", "José Núñez", "jose@x.org", moodle_id="14", group="team_2"),
        Student("4", "Robert Mary Smith", username="bob"),
        Student("5", "Ivy Wu"),
    )
)


def moodle(number, name):
    return Student(number, name, moodle_id=number)


def canvas(number, name):
    return Student(number, name, canvas_id=number)


@pytest.mark.parametrize(
    ("claim", "id"),
    [
        ("BOB", "4"),
        ("Nunez, Jose", "3"),
        (Student("4", "Bobby"), "4"),
        (Student("4", "Robert Smith"), "4"),
        (Student("x", "Ann Lee", "LEE@x.org"), "2"),
        (canvas("72", "leeann"), "2"),
        (canvas("5", "wuivy"), "5"),
        (moodle("4", "Ann Lee"), "2"),
        (moodle("14", ""), "3"),
        (moodle("99", "José Núñez"), "3"),
        (moodle("1", "Ivy Wu"), "5"),
    ],
)
def test_evidence_that_agrees_names_one_student(claim, id):
    assert ROSTER.resolve(claim).student.id == id


@pytest.mark.parametrize(
    ("claim", "words", "candidates"),
    [
        (Student("3", "Ivy Wu"), "the name Ivy Wu is that of 5", "53"),
        (moodle("14", "Ivy Wu"), "that of José Núñez (3)", "53"),
        (moodle("14", "Team Blue"), "is not theirs", "3"),
        (canvas("71", "team1"), "is not theirs", "1"),
        (canvas("4", "wuivy"), "is that of 5", "54"),
        (Student("bob", email="ann@x.org", username="bob"), "could be 4 or 1", "41"),
        (moodle("99", "Ann Lee"), "could be 1 or 2", "12"),
        (canvas("99", "leeann"), "not on the roster", ""),
        (Student("z@x.org", "José Núñez", "z@x.org"), "not on the roster", ""),
        (moodle("5", ""), "not on the roster", ""),
    ],
)
def test_evidence_that_conflicts_names_nobody(claim, words, candidates):
    match = ROSTER.resolve(claim)
    assert match.student is None and words in match.problem
    assert [student.id for student in match.candidates] == list(candidates)


def test_a_name_can_be_kept_from_deciding():
    assert ROSTER.resolve("Ivy Wu", by_name=False).student is None


def test_two_namesakes_in_one_file_do_not_become_one_student():
    claims = [moodle("98", "Ivy Wu"), moodle("99", "Ivy Wu"), moodle("97", "José Núñez")]
    found = [match.student and match.student.id for match in ROSTER.resolve_all(claims).values()]
    assert found == [None, None, "3"]


def test_a_group_is_found_as_a_file_s_name_spells_it():
    assert [student.id for student in ROSTER.members("teamred")] == ["1", "2"]
    assert [student.id for student in ROSTER.members("Team 2")] == ["3"]
    assert ROSTER.members("") == ROSTER.members("Team") == []
