"""Groups from every source, anonymous downloads, and rosters that come one after another."""

from dataclasses import replace

import pytest

from grader.errors import NumgradeError
from grader.gradebook import Gradebook
from grader.gradebook.owners import assign, candidates
from grader.gradebook.roster import Roster, Student
from grader.gradebook.term import term_grades
from grader.integrations.downloads.receiving import MOST_MEMBERS
from tests.gradebook.term.small_course import answer, scores
from tests.integrations.downloads import downloads as lms
from tests.integrations.downloads.downloads import Person, Upload, write_folder

NAMES = ["Ann Lee", "Bo Kim", "Cy Wu", "Di Roe", "Ed Fox"]
CLASS = [Person(*name.split(), f"s{i}", f"u{i}", i) for i, name in enumerate(NAMES, 1)]
TEAMS = dict(zip(CLASS, ["Team Red", "Team Red", "team_2", "team_2"], strict=False))
ROSTER = lms.as_csv(
    [
        ["id", "name", "email", "canvas_id", "group"],
        *([p.number, p.name, p.email, 70 + p.lms_id, TEAMS.get(p, "")] for p in CLASS),
    ]
)
BY_TEAM = [4, 4, 7, 7, "missing"]
MOODLE = {
    "Team Red_3_assignsubmission_file/a.py": "4",
    "team 2_1_assignsubmission_file/a.py": "7",
}


@pytest.mark.parametrize(
    "download",
    [
        {"Team Red.py": "4", "team_2/a.py": "7"},
        {"s2.py": "4", "s3.py": "7", "s4.py": "7"},
        {"teamred_71_901_a.py": "4", "team_2_73_903_a.py": "7"},
        MOODLE,
        {
            "9-5 - Team Red - Bo Kim - Mar 2, 2026 905 PM/a.py": "4",
            "8-5 - team_2 - Cy Wu - Mar 2, 2026 905 PM/a.py": "7",
        },
        {
            "HW_1_Team Red_attempt_2026-03-02-21-05-00_a.py": "4",
            "HW_1_Team Red_attempt_2026-03-02-21-05-00.txt": "Name: Team Red\nAssignment: HW_1\n",
            "HW_1_team_2_attempt_2026-03-01-09-00-00_a.py": "1",
            "HW_1_team_2_attempt_2026-03-02-21-05-00_a.py": "7",
            "HW_1_team_2_attempt_2026-03-02-21-05-00.txt": "Name: Cy Wu (u3)\nAssignment: HW_1\n",
        },
    ],
    ids=["named for groups", "by members", "canvas", "moodle", "brightspace", "blackboard"],
)
def test_each_member_of_the_roster_s_groups_has_their_group_s_grade(intake, download):
    assert list(intake(download, ROSTER).values()) == BY_TEAM
    assert set(intake.received.attempts) >= {"s1", "s2", "s3", "s4"}
    assert list(intake({"s1.py": "9", "s5.py": "1"}).values()) == [9, 9, 7, 7, 1]


def test_a_moodle_team_s_id_is_not_taken_for_a_participant_s(intake):
    found = intake(MOODLE, lms.moodle_worksheet(CLASS))
    assert "the name Team Red is not theirs" in found["3"] and 4 not in found.values()
    download = MOODLE | {"Default group_assignsubmission_file/a.py": "2"}
    found = intake(download, lms.moodle_worksheet(CLASS, groups=TEAMS))
    assert list(found.values()) == [4, 4, 7, 7, 2]
    assert sum(map(len, intake.attempts.values())) == 3


def test_a_moodle_team_s_name_may_hold_an_ampersand(intake):
    worksheet = lms.moodle_worksheet(CLASS[:1], groups={CLASS[0]: "Red & Co"})
    assert intake({"Red amp; Co_9_assignsubmission_file/a.py": "4"}, worksheet) == {
        CLASS[0].email: 4
    }


def test_moodle_s_list_of_participants_gives_the_teams(intake):
    rows = [[p.first, p.last, p.email, f"Tuesday, {TEAMS.get(p)}"] for p in CLASS]
    roster = lms.as_csv([["First name", "Last name", "Email address", "Groups"], *rows])
    assert list(intake(MOODLE, roster).values()) == BY_TEAM


def test_a_canvas_group_without_its_members_says_what_is_needed(intake):
    roster = lms.canvas_gradebook([replace(p, lms_id=70 + p.lms_id) for p in CLASS])
    download = {"teamred_71_901_a.py": "4", "team_2_73_903_a.py": "7"}
    assert "a column headed group" in intake(download, roster)["73"]
    assert list(intake(download, ROSTER).values()) == BY_TEAM


def test_a_blackboard_group_without_its_members_is_nobody_s_grade(intake):
    download = {"HW_1_team_2_attempt_2026-03-02-21-05-00_a.py": "7"}
    found = intake(download, lms.blackboard_gradebook(CLASS))
    assert 7 not in found.values() and "a column headed group" in " ".join(found.values())
    found = intake(download, ROSTER)
    assert [id for id, score in found.items() if score != "missing"] == ["s3", "s4"]


def test_members_who_hand_in_different_work_need_attention(intake):
    found = intake({"s1.py": "4", "s2.py": "5", "s3.py": "7"}, ROSTER)
    assert "different work for one group" in found["s1"] and found["s4"] == 7


def test_groups_in_which_everybody_hands_in_their_own_are_sections(intake):
    roster = ROSTER + "s6,Fay Orr,,,team_2\n"
    intake({"s1.py": "1", "s2.py": "2", "s3.py": "3", "s4.py": "4"}, roster)
    found = intake({"s3.py": "9", "s5.py": "5"}, roster)
    assert list(found.values()) == [1, 2, 9, 4, 5, "missing"]


def test_a_large_group_is_a_section(intake):
    roster = "id,group\n" + "".join(f"s{i},Tuesday\n" for i in range(MOST_MEMBERS + 1))
    assert list(intake({"s0.py": "4"}, roster).values()) == [4] + ["missing"] * MOST_MEMBERS


def gradescope(number, score, *people):
    submitters = "".join(f"  - :name: {p.name}\n    :sid: {p.number}\n" for p in people)
    metadata = f"submission_{number}:\n  :submitters:\n{submitters}"
    return {f"submission_{number}/a.py": str(score), "submission_metadata.yml": metadata}


def test_a_gradescope_group_is_stored_once_and_a_member_may_leave_it(intake):
    together = gradescope(5, 4, *CLASS[:2])
    assert intake(together) == {"s1": 4, "s2": 4} and len(intake.attempts) == 1
    assert intake(gradescope(9, 8, CLASS[0])) == intake(together) == {"s1": 8, "s2": 4}


def test_an_anonymous_moodle_download_gets_its_names_from_a_later_worksheet(intake):
    download = {f"Participant_{id}_assignsubmission_file/a.py": str(id) for id in (1, 2, 9)}
    by_chance = intake(download, "id,name,moodle_id\ns1,Ann Lee,2\n")
    assert by_chance.pop("s1") == "missing" and all("anonymous" in r for r in by_chance.values())
    hidden = "Identifier,Status,Grade\n" + "".join(f"Participant {id},,\n" for id in (1, 2, 9))
    assert intake(download, hidden).items() >= {"1": 1, "2": 2, "9": 9}.items()
    found = intake(None, lms.moodle_worksheet([*CLASS[:2], replace(CLASS[2], lms_id=9)]))
    assert [found[person.email] for person in CLASS[:3]] == [1, 2, 9] and "1" not in found


def test_an_anonymous_canvas_download_is_replaced_by_the_one_with_names(intake):
    assert intake({"anon_aB3x9_901_a.py": "4"}) == {"anon_aB3x9": 4}
    assert intake({"leeann_71_901_a.py": "4"}) == {"71": 4}


def test_a_second_section_s_roster_keeps_the_first_s_missing_students(intake):
    intake({"a1.py": "1", "a2.py": "2"}, "id,name\na1,Al\na2,Bo\na3,Cy")
    found = intake({"b1.py": "3", "b2.py": "4"}, "id,name\nb1,Di\nb2,Ed")
    assert found == {"a1": 1, "a2": 2, "a3": "missing", "b1": 3, "b2": 4}
    with pytest.raises(NumgradeError, match="a1 was Al, and is Fay here"):
        intake({"a1.py": "9", "a2.py": "9"}, "id,name\na1,Fay\na2,Gus")
    assert intake() == found


def test_the_same_class_under_other_ids_is_not_listed_twice(intake):
    download = lms.moodle([Upload(person, {"a.py": "3"}) for person in CLASS[:2]])
    intake(download, lms.as_csv([["id", "name"], *([p.number, p.name] for p in CLASS)]))
    found = intake(download, lms.moodle_worksheet(CLASS))
    assert found == {p.email: 3 if p in CLASS[:2] else "missing" for p in CLASS}


def test_without_a_roster_an_lms_s_work_is_matched_against_other_work_s(intake, small):
    with Gradebook.open(small) as book:
        quiz = book.begin("quiz", "sums", "Sums", {})
        book.enrol(quiz, [Student(person.number, person.name) for person in CLASS[:2]])
    download = lms.moodle([Upload(person, {"a.py": "3"}) for person in CLASS[1:3]])
    found = intake(download)
    assert found == intake(download) and found["s2"] == 3
    assert "Cy Wu (3) is not on the roster" in found["3"]


def test_a_file_that_was_given_to_a_student_stays_theirs(intake, small):
    download, roster = {"Ann Lee.py": "4", "s3.py": "1"}, "id,name\ns1,Ann Lee\ns2,Ann Lee\ns3,"
    assert "could be s1 or s2" in intake(download, roster)["Ann Lee"]
    with Gradebook.open(small) as book:
        work = book.work("sums")
        assert [student.id for student in candidates(book, work, "Ann Lee")] == ["s1", "s2"]
        assign(book, work, "Ann Lee", "s2")
    assert intake(download, roster) == {"s1": "missing", "s2": 4, "s3": 1}
    assert "could be" in intake({"Ann Lee.py": "5", "s3.py": "1"}, roster)["Ann Lee"]


def test_another_assignment_s_download_is_refused_before_it_is_stored(grade, small, tmp_path):
    (small.root / "assignments/trees").mkdir()
    tasks = (small.root / "assignments/sums/tasks.py").read_text().replace("total", "entropy")
    (small.root / "assignments/trees/tasks.py").write_text(tasks.replace("first, second", "first"))

    def download(name, code):
        return write_folder(tmp_path / name, {f"s{i}.py": code for i in range(3)})

    before = scores(grade(download("right", answer())))
    stamped = '"numgrade:1:trees:"\n' + answer("0")
    for name, code in {"by name": "def entropy(x): ...", "by stamp": stamped}.items():
        assert "looks like the work for trees" in grade(download(name, code), code=1).stderr
    unheard_of = download("unheard of", "def kmeans(x): ...")
    assert "does not look like the work for sums" in grade(unheard_of, code=1).stderr
    assert scores(grade()) == before


def test_a_file_that_no_earlier_roster_knows_does_not_add_a_student(intake):
    intake({"s1.py": "1", "s5.py": "2"}, lms.canvas_gradebook(CLASS))
    found = intake({"s1.py": "1", "s5 (1).py": "9"})
    assert "s5 (1) is not on the roster" in found["s5 (1)"]
    found = intake({"s1.py": "1", "s5.py": "9"})
    assert found["s5"] == 9 and found.keys() == {p.number for p in CLASS}


def test_without_a_roster_plain_files_are_matched_against_other_work_s(intake):
    with Gradebook.open(intake.course) as book, book.entry("grade other"):
        listed = Roster(tuple(Student(p.number, p.name) for p in CLASS))
        book.enrol(book.begin("quiz", "other", "Other", {"total": 1}), listed)
    assert intake({"hw_2_s1.py": "1", "hw_2_s2.py": "2"}) == {"s1": 1, "s2": 2}
    assert intake({"s1.py": "1", "Cy Wu.py": "3"}) == {"s1": 1, "s2": 2, "s3": 3}
    assert "s4 (1) is not on the roster" in intake({"s1.py": "1", "s4 (1).py": "4"})["s4 (1)"]


def test_namesakes_on_another_work_s_roster_have_no_total_while_one_may_have_handed_in(intake):
    with Gradebook.open(intake.course) as book:
        quiz = book.begin("quiz", "sums", "Sums", {})
        book.enrol(quiz, [Student("s1", "Ann Lee"), Student("s2", "Ann Lee"), Student("s3", "Bo")])
    intake({"Ann Lee.py": "1", "s3.py": "2"})
    with Gradebook.open(intake.course) as book:
        totals = {row.student.id: row.total for row in term_grades(book).rows}
    assert totals == {"Ann Lee": None, "s1": None, "s2": None, "s3": 2}


def test_other_work_s_roster_does_not_hold_up_people_who_are_all_new(intake, small):
    with Gradebook.open(small) as book:
        book.enrol(book.begin("quiz", "sums", "Sums", {}), [Student("s1"), Student("s2")])
    assert intake({"visitor.py": "1", "guest.py": "2"}) == {"guest": 2, "visitor": 1}
