"""The typed sheet of printed papers."""

import json
import sqlite3

import pytest

from grader.errors import NumgradeError
from grader.gradebook import Gradebook, undo
from grader.gradebook.owners import whole_class
from grader.gradebook.roster import Roster, Student
from grader.quiz.marking import doubts, settle
from tests.quiz.marking.files import blank, build, mark, reasons, scores, sheet_row, write, wrong

CLASS = Roster((Student("007", "Ann Sample"), Student("b", "Bo Sample"), Student("c", "Cy Sample")))


def dump(course):
    database = sqlite3.connect(course.private / "gradebook.sqlite")
    try:
        return list(database.iterdump())
    finally:
        database.close()


def test_the_command_marks_reports_and_exports(sums, numgrade):
    built = build(sums, "pdf", CLASS)
    rows = [
        sheet_row(built, 0, "7"),
        sheet_row(built, 1, "b", wrong),
        sheet_row(built, 2, "c", blank),
    ]
    write(sums.root / "typed.csv", rows, delimiter=";")
    done = numgrade("quiz", "grade", "sums", "typed.csv", cwd=sums.root)
    assert "q1, not_divided: 1 (b)" in done.stdout
    before = dump(sums)
    done = numgrade("quiz", "grade", "sums", "typed.csv", "--json", cwd=sums.root)
    assert dump(sums) == before
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["student"], r["status"], r["score"], r["max_score"]) for r in records] == [
        ("007", "graded", 8, 8),
        ("b", "graded", 0, 8),
        ("c", "missing", None, 8),
    ]
    assert records[1]["tasks"][0]["mistake"] == "not_divided"
    numgrade("export", "sums", "--quiz", cwd=sums.root)
    assert (
        "007,Ann Sample,,,graded,8,8,1,2,1,1,3" in (sums.root / "exports/quiz-sums.csv").read_text()
    )
    write(sums.root / "typed.csv", [rows[0] | {"1": "1+1"}])
    assert (
        "row 2, q1" in numgrade("quiz", "grade", "sums", "typed.csv", cwd=sums.root, code=1).stdout
    )
    assert "'sums'" in numgrade("quiz", "grade", "sumz", "typed.csv", cwd=sums.root, code=2).stderr


def test_a_doubtful_row_has_no_score_and_names_its_fix(sums):
    built = build(sums, "pdf")
    code = built.papers[0].code
    rows = {
        "is not one number": {"1": "1+1"},
        "looks like a date": {"5a": "2-Jan"},
        "more than one choice": {"2": "AB"},
        f"Is it {code}?": {"paper": code[:-1] + "0"},
        "no paper code": {"paper": ""},
        "has no box 6": {"6": "3"},
    }
    typed = [sheet_row(built, 0, f"s{i}", q6="") | cells for i, cells in enumerate(rows.values())]
    typed += [sheet_row(built, 1, "twice"), sheet_row(built, 2, "Twice"), sheet_row(built, 3, "")]
    marked = mark(sums, [*typed, sheet_row(built, 0, "fine", paper=code[2:].lower())])
    for i, words in enumerate(rows):
        assert f"responses.csv, row {i + 2}" in reasons(marked, f"s{i}")
        assert words in reasons(marked, f"s{i}")
    assert "rows 8, 9" in reasons(marked, "twice")
    assert "whose it is" in reasons(marked, "responses.csv row 10")
    assert {id: s for id, s in scores(marked).items() if s != "needs_attention"} == {"fine": 8}

    (sums.root / "adjustments.csv").write_text("quiz,student,task,score\nsums,s0,q1,0.5\n")
    assert scores(mark(sums, typed))["s0"] == 7.5


def test_a_sheet_that_was_tidied_in_a_spreadsheet_gives_the_same_scores(sums):
    row = sheet_row(build(sums, "pdf"), 0, "a")
    header = ["ID", "Name", "Paper code", "1.0", "Q2", "3", "Question 4", "5 (a)", "5B", "Notes"]
    rows = [["Week 3"], [], header, [*row.values(), "neat"], ["Total", "", "", "12.5"]]
    assert scores(mark(sums, rows)) == {"a": 8}


def test_a_paper_printed_for_another_is_marked_only_when_confirmed(sums):
    built = build(sums, "pdf", CLASS)
    rows = [sheet_row(built, 0, "007"), sheet_row(built, 1, "c", name="")]
    assert "printed for b" in reasons(mark(sums, rows), "c")
    rows[1]["paper"] += "!"
    assert scores(mark(sums, rows)) == {"007": 8, "c": 8}


def test_a_corrected_sheet_replaces_even_where_the_best_attempt_counts(sums):
    with (sums.root / "course.toml").open("a") as file:
        file.write('\n[quizzes.sums]\nattempts = "best"\n')
    sums, built = type(sums)(sums.root), build(sums, "pdf")
    mark(sums, [sheet_row(built, i, id) for i, id in enumerate(["a", "b", "typo"])])
    rows = [sheet_row(built, 0, "a", q2="-"), sheet_row(built, 1, "b"), sheet_row(built, 2, "c")]
    marked = mark(sums, rows, "mended.csv")
    assert scores(marked) == {"a": 6, "b": 8, "c": 8, "typo": 8}
    assert "typo has the same paper and responses as c" in marked.notices[0]
    assert marked.notices[2:] == ["  a: 8 -> 6 (q2 2 -> 0)"]
    with Gradebook.open(sums) as book:
        for entry in reversed(book.log()):
            undo(book, entry.id)
    assert scores(mark(sums, rows)) == {"a": 6, "b": 8, "c": 8}


@pytest.mark.parametrize(("counts", "expected"), [("latest", 0), ("best", 8)])
def test_a_resit_is_a_further_attempt_for_its_own_students_only(sums, counts, expected):
    with (sums.root / "course.toml").open("a") as file:
        file.write(f'\n[quizzes.sums]\nattempts = "{counts}"\n')
    sums = type(sums)(sums.root)
    first, resit = build(sums, "pdf", CLASS), build(sums, "pdf", CLASS, seed="resit")
    rows = [sheet_row(first, 0, "007", wrong), sheet_row(first, 1, "b"), sheet_row(first, 2, "c")]
    mark(sums, rows)
    again = [sheet_row(resit, 0, "007"), sheet_row(resit, 1, "b", wrong)]
    unmarkable = [again[0] | {"paper": "P-22222222"}, again[1]]
    assert scores(mark(sums, unmarkable))["007"] == "needs_attention"
    after = {"007": 8, "b": expected, "c": 8}
    assert scores(mark(sums, [*again, sheet_row(resit, 2, "c", blank)])) == after
    marked = mark(sums, rows)  # the first sheet, marked again, is still the earlier attempt
    assert scores(marked) == after
    assert [len(grade.attempts) for grade in marked.grades] == [2, 2, 1]


def test_a_doubt_is_settled_for_good_and_can_be_undone(sums):
    built = build(sums, "pdf")
    key = sheet_row(built, 0, "a")["2"]
    rows = [sheet_row(built, 0, "a", q2="AB"), sheet_row(built, 1, "b")]
    mark(sums, rows)

    def listed():
        with Gradebook.open(sums) as book:
            return doubts(book, book.work("sums", quiz=True))

    (doubt,) = listed()
    assert (doubt.student, doubt.task, doubt.response) == ("a", "q2", "AB")
    assert (doubt.choices, doubt.place) == ([*"ABCD-"], "responses.csv, row 2")
    with pytest.raises(NumgradeError, match="is not a choice"):
        settle(sums, "sums", "a", "q2", "", "Z")
    with pytest.raises(NumgradeError, match="not in doubt"):
        settle(sums, "sums", "b", "q2", "", "A")
    settle(sums, "sums", "a", "q2", "", key)
    assert listed() == []
    assert scores(mark(sums, rows)) == {"a": 8, "b": 8}
    with Gradebook.open(sums) as book:
        undo(book)
    assert listed() == [doubt]


def test_a_header_in_full_width_digits_is_read(sums):
    row = sheet_row(build(sums, "pdf"), 0, "a")
    header = ["id", "name", "paper", "１", "２", "Ｑ３", "4", "５ａ", "5b"]
    assert scores(mark(sums, [header, list(row.values())])) == {"a": 8}


def test_another_section_or_a_few_rows_take_nothing_away(sums):
    built = build(sums, "pdf", 1)  # one paper, photocopied
    mark(sums, [sheet_row(built, 0, id) for id in "abc"])
    mark(sums, [sheet_row(built, 0, id) for id in "de"] + [sheet_row(built, 0, "a", blank)])
    marked = mark(sums, [sheet_row(built, 0, "b", wrong)], "one.csv")
    assert scores(marked) == {"a": 8, "b": 0, "c": 8, "d": 8, "e": 8}


def test_a_roster_finds_strangers_and_the_missing_and_is_remembered(sums):
    built = build(sums, "pdf")
    roster = write(sums.root / "roster.csv", [["id", "name"], *([s.id, s.name] for s in CLASS)])
    rows = [sheet_row(built, 0, "B"), sheet_row(built, 1, "", name="Ann Sample")]
    rows.append(sheet_row(built, 2, "x"))
    expected = {"007": 8, "b": 8, "c": "missing", "x": "needs_attention"}
    assert scores(mark(sums, rows, roster=roster)) == scores(mark(sums, rows)) == expected
    rows[2] |= {"id": "c", "name": "Bo Sample"}
    assert "the name Bo Sample is that of b" in reasons(mark(sums, rows), "c")
    rows[2]["name"] = ""
    assert scores(mark(sums, rows)) == {"007": 8, "b": 8, "c": 8}


def test_the_rosters_of_other_work_catch_a_mistyped_id(sums):
    with Gradebook.open(sums) as book:
        book.enrol(book.begin("assignment", "homework", "Homework", {"task": 1}), CLASS)
    built = build(sums, "pdf")
    rows = [sheet_row(built, i, id) for i, id in enumerate(["007", "b", "cc"])]
    for _ in range(2):
        marked = mark(sums, rows)
        assert scores(marked) == {"007": 8, "b": 8, "cc": "needs_attention"}
    assert "give --roster" in reasons(marked, "cc")
    rows[2]["id"] = "c"
    assert scores(mark(sums, rows)) == {"007": 8, "b": 8, "c": 8}


def test_a_sheet_that_lists_the_absent_enrols_those_who_came_too(sums):
    built = build(sums, "pdf", CLASS)
    mark(sums, [sheet_row(built, 0, "007"), sheet_row(built, 1, "b", blank)])
    with Gradebook.open(sums) as book:
        assert {student.id for student in whole_class(book)} == {"007", "b"}


def test_a_file_that_cannot_be_marked_changes_nothing(sums):
    built = build(sums, "pdf")
    row = sheet_row(built, 0, "a")
    mark(sums, [row])
    before = dump(sums)
    for rows, words in [
        ([{box: cell for box, cell in row.items() if box != "5b"}], "no column headed '5b'"),
        ([row | {"paper": "P-22222222"}], "no row can be marked"),
        ([sheet_row(built, 0, "a", blank)], "no responses yet"),
        ([{"id": "a", "score": "3"}], "none of the files"),
        ([{"Question 1": "Variant V-22222222.", "Response 1": "3"}], "never built"),
    ]:
        with pytest.raises(NumgradeError, match=words):
            mark(sums, rows)
    assert dump(sums) == before
