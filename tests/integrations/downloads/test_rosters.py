"""Rosters as LMSs and spreadsheets save them."""

from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook.roster import Student, file_name
from grader.gradebook.tabular import TableError
from grader.integrations.rosters import read_roster
from tests.integrations.downloads import downloads as lms

PEOPLE = [lms.Person("Ann", "Lee", "007", "ann", 41), lms.Person("雷", "李", "008", "lei", 42)]
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def roster(folder, text, encoding="utf-8"):
    (folder / "roster.csv").write_bytes(text.encode(encoding))
    return read_roster(folder / "roster.csv")


def test_each_lms_s_own_export_is_a_roster(tmp_path):
    email = "ann@example.edu"
    expected = {
        lms.canvas_gradebook: Student("007", "Lee, Ann", "", "A", "007", "ann", canvas_id="41"),
        lms.moodle_worksheet: Student(email, "Ann Lee", email, moodle_id="41"),
        lms.blackboard_gradebook: Student("ann", "Ann Lee", number="007", username="ann"),
        lms.gradescope_roster: Student("007", "Ann Lee", email, number="007"),
    }
    for export, ann in expected.items():
        first, second = roster(tmp_path, export(PEOPLE))
        assert first == ann
        assert "李" in second.name


def test_blackboard_s_default_export_has_tabs_and_is_utf_16(tmp_path):
    text = lms.blackboard_gradebook(PEOPLE).lstrip("\ufeff").replace(",", "\t")
    assert [student.id for student in roster(tmp_path, text, "utf-16")] == ["ann", "lei"]


def test_canvas_without_the_institution_s_ids(tmp_path):
    text = 'Student,ID,Section,HW (1)\n,,,Manual Posting\nPoints Possible,,,9\n"Lee, Ann",41,A,\n'
    assert list(roster(tmp_path, text)) == [Student("41", "Lee, Ann", "", "A", canvas_id="41")]


def test_a_translated_moodle_worksheet(tmp_path):
    text = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Zuletzt geändert\n"
        "Teilnehmer/in41;Ann Lee;a@example.edu;Abgegeben;;20,00;-\n"
    )
    (ann,) = roster(tmp_path, text)
    assert ann == Student("a@example.edu", "Ann Lee", "a@example.edu", moodle_id="41")


def test_what_people_and_programs_add_to_a_roster_makes_no_student(tmp_path):
    text = "```csv\nid,group,moodle id,mark\n7.0,Red,Participant 41,1\n8,red.,,2\nTotal,,,3\n```"
    expected = [Student("7", "", "", "Red", moodle_id="41", group="Red")]
    assert list(roster(tmp_path, text)) == [*expected, Student("8", section="red.", group="Red")]
    worksheet = roster(tmp_path, lms.moodle_worksheet(PEOPLE) + "Total,,,,40\n")
    assert list(worksheet.rows) == ["41", "42"]


def test_a_plain_roster_keeps_its_ids_whatever_else_it_holds(tmp_path):
    text = "id,name,email,section,SIS Login ID,canvas_id,weight\ns01,Ann,a@b.c,A,ann,41,1.00\n"
    assert list(roster(tmp_path, text)) == [Student("s01", "Ann", "a@b.c", "A", "", "ann", "41")]


ids = st.text("0123456789abé李._-", min_size=1, max_size=6).filter(lambda id: id != "-")
names = st.text("Aé李 ,;\"'=<", max_size=8).map(lambda name: " ".join(name.split()))


@seeded
@given(
    people=st.dictionaries(ids, names.filter(lambda n: n[:2] != '="'), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    above=st.sampled_from(["", "\ufeff", "sep=;\n", "Class list, autumn; 2026\n\n", ",,\n"]),
    header=st.sampled_from([["id", "name"], [" ID ", "Full Name"], ["Student_ID", "NAME", ""]]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_however_it_is_saved_a_roster_is_the_same(
    tmp_path_factory, people, delimiter, above, header, newline
):
    text = above + lms.as_csv([header, *people.items()], delimiter).replace("\n", newline)
    found = roster(tmp_path_factory.getbasetemp(), text)
    assert [(student.id, student.name) for student in found] == list(people.items())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nid,name\n007,A\n\n8,B\n007,C\n", "'007' is in rows 3, 6"),
        ("id\nann\nANN\n", "rows 2, 3"),
        ("id,name\n1,A\n,B\n", "row 3: this row has no id"),
        ("name,mark\nAnn,3\n", "no column headed 'id'"),
        ("id,name\n", "no students"),
        ("id\n1.23457E+11\n", "row 2: a spreadsheet has rounded"),
        ("id,name,ID\n1,A,2\n", "2 columns are headed 'id'"),
    ],
)
def test_a_bad_roster_is_refused_with_its_rows(tmp_path, text, message):
    with pytest.raises(TableError, match=message):
        roster(tmp_path, text)


def test_a_student_is_found_by_any_identifier_that_is_theirs_alone(tmp_path):
    found = roster(tmp_path, 'id,email,canvas_id\n="007",A@x.org,8\n8,b@x.org,5\n9,b@x.org,6\n')
    assert found.find(" a@X.org").id == "007"
    assert found.find("8").id == "8"
    assert found.find("7") is found.find("b@x.org") is found.find("") is None


def test_brightspace_s_export_and_canvas_s_group_set_are_rosters(tmp_path):
    text = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#ann,Lee,Ann,#"
    assert list(roster(tmp_path, text)) == [Student("007", "Ann Lee", number="007", username="ann")]
    text = 'name,canvas_user_id,user_id,login_id,sections,group_name\n"Lee, Ann",41,007,ann,A,Red'
    ann = Student("007", "Lee, Ann", "", "A", "007", "ann", "41", group="Red")
    assert list(roster(tmp_path, text)) == [ann]


@seeded
@given(st.lists(st.text("a./\\:_ ~\0é\u0301李", max_size=4) | st.text(max_size=200), unique=True))
def test_ids_become_safe_and_distinct_file_names(ids):
    names = [file_name(id) for id in ids]
    assert len(set(names)) == len(ids)
    for name in names:
        assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
        assert name[0] != "." and name.isprintable() and len(name.encode()) < 120


def test_ordinary_ids_are_their_own_file_names_and_reserved_ones_are_not():
    assert all(file_name(id) == id for id in ("007", "A123", "ann.lee@example.edu", "李雷"))
    assert all("~" in file_name(id) for id in ("everyone", "Index", "NUL", "con.txt", ".."))
