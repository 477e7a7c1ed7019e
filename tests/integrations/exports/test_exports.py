"""The files that go back to a spreadsheet, to Canvas and to Moodle."""

import zipfile
from datetime import datetime, timedelta

import pytest

from grader.errors import NumgradeError
from grader.gradebook.roster import Student
from grader.integrations.exports import export_grades, export_term
from tests.gradebook.books import add
from tests.gradebook.term.small_course import configure, rows
from tests.integrations.downloads.downloads import (
    Person,
    Upload,
    as_csv,
    canvas_gradebook,
    moodle,
    moodle_worksheet,
)

PEOPLE = [Person("Ann", "Lee", f"s{i}", f"lee{i}", 40 + i) for i in range(1, 5)]


@pytest.fixture
def export(small, tmp_path):
    """Fill in an LMS's file, and return its rows and what was said."""

    def run(system, text, **settings):
        path = tmp_path / "given.csv"
        path.write_text(text, "utf-8")
        done = export_grades(small, "sums", files={system: path}, **settings)
        label = "quiz-sums" if settings.get("quiz") else "sums"
        return rows(small.root / f"exports/{label}-{system}.csv"), " ".join(done.lines)

    return run


def test_the_plain_table_keeps_text_as_text_and_gives_no_zero(small, numgrade_here):
    add(small, Student("s1", "=1+1"), 0, why=0)
    add(small, Student("s2", "李雷"), "error")
    add(small, Student("s3", "Zoë"), 8, why=None)
    said = numgrade_here("export", "sums", cwd=small.root, code=1).stdout
    table = rows(small.root / "exports/sums.csv")
    assert [(row["name"], row["status"], row["score"]) for row in table] == [
        ("'=1+1", "graded", "0"),
        ("李雷", "needs_attention", ""),
        ("Zoë", "awaiting_marks", ""),
    ]
    assert "needs attention: 1 (s2)" in said and "awaited: 1 (s3)" in said


def test_canvas_gets_only_this_column_and_only_final_grades(small, export):
    add(small, "s1", 6)
    add(small, "lee2", None)
    add(small, "43", 1)
    add(small, "visitor", 8)
    add(small, "s4", 8)
    (small.root / "adjustments.csv").write_text("assignment,student,score\nsums,s4,excused")
    table, said = export("canvas", canvas_gradebook(PEOPLE, "HW 1: Sums (501)", points=100))
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert list(table[0]) == [*identity, "HW 1: Sums (501)"]
    assert [(row["ID"], row["HW 1: Sums (501)"]) for row in table] == [
        ("", "100.00"),
        ("41", "80"),
        ("43", "30"),
        ("44", "EX"),
    ]
    assert "scaled to that column's 100" in said and "no row in given.csv: 1 (visitor)" in said


def test_the_row_of_points_possible_is_found_under_any_name(small, export):
    add(small, "s1", 6)
    text = canvas_gradebook(PEOPLE, "Sums (1)").replace("Points Possible", "Mögliche Punkte")
    table, _ = export("canvas", text)
    assert [(row["Student"], row["Sums (1)"]) for row in table] == [
        ("Points Possible", "20.00"),
        ("Lee, Ann", "16"),
    ]


def test_a_grade_never_lands_in_a_row_that_may_be_anothers(small, export):
    add(small, Student("s1", canvas_id="42"), 1)
    add(small, Student("s3", canvas_id="99"), 2)
    add(small, "s4", 3)
    add(small, "lee4", 4)
    table, said = export("canvas", canvas_gradebook(PEOPLE, "Sums (501)", points=10))
    assert [(row["ID"], row["Sums (501)"]) for row in table[1:]] == [("42", "3")]
    assert "3 (lee4, s3, s4)" in said


def test_canvass_column_is_never_guessed(small, export):
    add(small, "s1", 6)
    add(small, "s1", 1, kind="quiz")
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Section", "Notes"]
    header += ["Sums exam (1)", "Sums Quiz (2)", "Week 1 (3)", "Current Score"]
    possible = ["Points Possible", *[""] * 6, 10, 10, 10, ""]
    text = as_csv([header, possible, ["Lee, Ann", 41, "s1", "lee1", "x", "A", "", 1, 2, 3, 4]], ";")
    with pytest.raises(NumgradeError, match="say with --column"):
        export("canvas", text)
    (_, row), _ = export("canvas", text, column="week 1")
    assert list(row.values()) == ["Lee, Ann", "41", "s1", "lee1", "x", "A", "8"]
    assert export("canvas", text, quiz=True)[0][1]["Sums Quiz (2)"] == "3"


def test_moodles_worksheet_is_filled_in_any_language(small, export):
    add(small, Student("s1", moodle_id="7"), 6, source="moodle", account="42")
    header = ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"]
    header += ["Bewertung kann geändert werden", "Zuletzt geändert (Bewertung)", "Feedback"]
    people = [[f"Teilnehmer/in{p.lms_id}", p.name, p.email, "Abgegeben"] for p in PEOPLE]
    text = as_csv([header, *([*p, "20,00", "20,00", "Ja", "-", "<p>Gut</p>"] for p in people)])
    (row,), _ = export("moodle", text)
    assert list(row.values()) == [*people[1], "16", "20,00", "-"]


def test_feedback_is_zipped_under_the_names_that_moodle_reads(small, export):
    add(small, Student("s1", "Zoë de_Vries/2"), 6, source="moodle", account="41")
    add(small, Student("s2", "Ann Lee"), None, source="moodle", account="42")
    add(small, Student("s3", "李雷", PEOPLE[2].email), 3)  # this came by email
    path = small.root / "exports/sums-moodle-feedback.zip"
    first = "Zoë de Vries 2_41_assignsubmission_file_/feedback.html"

    assert "no participant id for their page: 1 (s3)" in " ".join(
        export_grades(small, "sums", feedback=["moodle"]).lines
    )
    assert zipfile.ZipFile(path).namelist() == [first]
    zoe = Person("Zoë", "de_Vries/2", "s1", "zoe", 41)
    export("moodle", moodle_worksheet([zoe, *PEOPLE[1:]]), feedback=["moodle"])
    archive = zipfile.ZipFile(path)
    assert archive.namelist() == [first, "李雷_43_assignsubmission_file_/feedback.html"]
    page = archive.read(first).decode()
    assert "Zoë" in page and "李雷" not in page


@pytest.mark.parametrize(
    ("system", "text", "message"),
    [
        ("canvas", moodle_worksheet(PEOPLE), "not Canvas's gradebook"),
        ("moodle", canvas_gradebook(PEOPLE), "not Moodle's grading worksheet"),
        ("moodle", moodle_worksheet(PEOPLE[1:]), "another assignment's worksheet"),
        ("moodle", moodle_worksheet(PEOPLE).replace("20.00", "Poor"), "grade type to Point"),
        ("canvas", canvas_gradebook(PEOPLE[1:], "Sums (1)"), "none of the students"),
    ],
    ids=range(5),
)
def test_the_wrong_file_is_refused(small, export, system, text, message):
    add(small, "s1", 6, source="moodle", account="41")
    with pytest.raises(NumgradeError, match=message):
        export(system, text)
    assert not (small.root / "exports").exists()


def test_moodles_comments_are_not_sent_back(small, export):
    add(small, "41", 6, source="moodle", account="41")
    text = moodle_worksheet(PEOPLE).replace(",-,\n", ",-,- see page 2\n")
    (row,), _ = export("moodle", text)
    assert row["Grade"] == "16" and "Last modified (grade)" in row
    assert "Feedback comments" not in row


@pytest.mark.parametrize("hours_ahead", [0, 8])
def test_no_grade_goes_back_for_a_draft_or_for_newer_work(small, export, hours_ahead):
    people = [*PEOPLE, Person("Bo", "Kim", "s5", "bo", 45)]
    noon = datetime(2026, 3, 2, 12)
    for p in people:
        student = Student(p.number, p.name, p.email)
        add(small, student, 6, source="moodle", account=str(p.lms_id), submitted=noon)
    shown = noon + timedelta(hours=hours_ahead)
    uploads = [Upload(p, time=shown + timedelta(minutes=p == people[0])) for p in people]
    text = moodle_worksheet(people, uploads, statuses={people[1]: "Draft (not submitted)"})
    table, said = export("moodle", text, feedback=["moodle"])
    assert [row["Identifier"][-2:] for row in table] == ["43", "44", "45"]
    assert "newer work than was graded: 2 (s1, s2)" in said
    assert len(zipfile.ZipFile(small.root / "exports/sums-moodle-feedback.zip").namelist()) == 3


# For each system: the headers of who a student is, their cells, and the headers of three columns.
GRADEBOOKS = {
    "canvas": (
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
        lambda p: ["Lee, Ann", p.lms_id, p.number, p.username, "A"],
        ["HW 1: Sums (1)", "Sums quiz (2)", "Exam (3)"],
    ),
    "moodle": (
        ["First name", "Last name", "ID number", "Email address"],
        lambda p: [p.first, p.last, p.number, p.email],
        ["Assignment: HW 1: Sums (Real)", "Quiz: sums (Real)", "Course total (Real)"],
    ),
    "blackboard": (
        ["Last Name", "First Name", "Username", "Student ID"],
        lambda p: [p.last, p.first, p.username, p.number],
        [f"{t} [Total Pts: 10 Score] |{i}" for i, t in enumerate(["Sums", "Quiz 1: Sums", "Exam"])],
    ),
    "brightspace": (
        ["OrgDefinedId", "Username", "End-of-Line Indicator"],
        lambda p: [f"#{p.number}", f"#{p.username}", "#"],
        [f"{t} Points Grade <Numeric MaxPoints:10>" for t in ["Sums", "Sums Quiz", "Exam"]],
    ),
}


def gradebook_of(system, path):
    header, cells, columns = GRADEBOOKS[system]
    path.write_text(as_csv([header + columns, *([*cells(p), "1.5", "2.5", "3.5"] for p in PEOPLE)]))
    return path


@pytest.mark.parametrize("system", GRADEBOOKS)
def test_one_gradebook_holds_the_term_and_erases_nothing(small, numgrade_here, tmp_path, system):
    add(small, "s1", 6)
    add(small, "s2", None)
    add(small, "s2", 3, kind="quiz")
    configure(small, f"[{system}.out_of]\nsums = 10\nquiz-sums = 10")
    path = gradebook_of(system, tmp_path / "given.csv")
    said = numgrade_here("export", f"--{system}", path, cwd=small.root, code=1).stdout
    header, cells, (assignment, quiz, _) = GRADEBOOKS[system]
    assert rows(small.root / f"exports/term-{system}.csv") == [
        dict(zip([*header, assignment, quiz], [*map(str, cells(person)), *scores], strict=True))
        for person, scores in zip(PEOPLE, [("8", "2.5"), ("1.5", "5")], strict=False)
    ]
    assert "has no grade or total: 1 (s2)" in said


def test_a_quiz_goes_into_moodles_gradebook_once_its_maximum_is_known(small, export, tmp_path):
    add(small, "s2", 3, kind="quiz")
    text = gradebook_of("moodle", tmp_path / "gradebook.csv").read_text()
    with pytest.raises(NumgradeError, match=r"\[moodle.out_of\].*quiz-sums = 100"):
        export("moodle", text, quiz=True)
    assert not (small.root / "exports").exists()
    (row,), _ = export("moodle", text.replace("2.5", "10.00", 1), quiz=True)
    assert list(row.items())[2:] == [
        ("ID number", "s2"),
        ("Email address", "lee2@example.edu"),
        ("Quiz: sums (Real)", "5"),
    ]
    configure(small, "[moodle.out_of]\nquiz-sums = 100")
    del small.__dict__["settings"]
    assert export("moodle", text, quiz=True)[0][0]["Quiz: sums (Real)"] == "50"


def test_moodles_gradebook_is_scaled_by_the_worksheet_that_was_graded(small, intake, tmp_path):
    intake(moodle([Upload(PEOPLE[0], {"a.py": "8"})]), moodle_worksheet(PEOPLE, points=50))
    add(small, PEOPLE[0].email, 3, kind="quiz")
    done = export_term(small, {"moodle": gradebook_of("moodle", tmp_path / "given.csv")})
    (row,) = rows(small.root / "exports/term-moodle.csv")
    assert row["Assignment: HW 1: Sums (Real)"] == "40" and "Quiz: sums (Real)" not in row
    assert not done.complete and "gives no maximum: 1 (quiz-sums)" in done.lines[0]
    path = tmp_path / "given.csv"
    path.write_text(path.read_text().replace("1.5", "51", 1))  # so the maximum has been raised
    with pytest.raises(NumgradeError, match="gives no maximum for sums, quiz-sums"):
        export_term(small, {"moodle": path})


def test_the_course_can_say_what_the_lms_calls_its_work(small, tmp_path):
    add(small, "s1", 6)
    add(small, "s1", 3, kind="quiz")
    path = gradebook_of("blackboard", tmp_path / "given.csv")
    path.write_text(path.read_text().replace("Quiz 1: Sums", "Week 1"))
    done = export_term(small, {"blackboard": path})
    assert "no column of its own in given.csv: 1 (quiz-sums)" in done.lines[0]
    configure(small, '[blackboard.names]\nquiz-sums = "Week 1"')
    export_term(type(small)(small.root), {"blackboard": path})
    (row,) = rows(small.root / "exports/term-blackboard.csv")
    assert list(row.values())[-2:] == ["8", "5"]
