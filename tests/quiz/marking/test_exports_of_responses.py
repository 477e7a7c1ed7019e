"""Moodle's responses and Canvas's Student Analysis."""

import pytest

from grader.errors import NumgradeError
from grader.gradebook import Gradebook
from tests.quiz.marking.files import (
    blank,
    build,
    canvas_rows,
    draw,
    mark,
    moodle_row,
    reasons,
    right,
    scores,
    sheet_row,
    write,
    wrong,
)
from tests.quiz.samples import question, write_question

AWKWARD = """Which?
{{ multiple(show=4) }}
- [x] One; (B) is not, (C) neither; (D) too
- [x] $f(a; b),(A) <b$
- [ ] part 2: (A); (C)
- [ ] Plain
"""
A, B = "a@example.org", "b@example.org"


def test_moodle_rows_of_every_kind(sums):
    built = build(sums, "moodle")
    rows = [moodle_row(draw(built, i), "abc"[i], f) for i, f in enumerate([right, wrong, blank])]
    nothing = dict.fromkeys(rows[0], "-")
    unfinished = {"State": "In progress", "Grade/8.00": "-", "Completed": "-"}
    rows += [moodle_row(draw(built, 3), id, blank) | unfinished for id in "ad"]
    rows.append(nothing | {"Last name": "E", "First name": "E", "Email address": "e@example.org"})
    rows.append(dict.fromkeys(nothing, "") | {"Last name": "Overall average", "Grade/8.00": "2.67"})
    assert mark(sums, rows[4:5]).grades[0].max_score == 8
    marked = mark(sums, rows)
    assert list(scores(marked).values()) == [8, 0, 0, "needs_attention", "missing"]
    assert "row 6: the attempt was not submitted" in reasons(marked, "d@example.org")
    assert f"passed over for finished ones: {A}" in marked.notices[0]
    assert f"differ for {B}, c@example.org." in marked.notices[1]

    rows[4] = moodle_row(draw(built, 3), "d")
    marked = mark(sums, rows)
    assert [(g.score, len(g.attempts)) for g in marked.grades][3] == (8, 1)


def test_moodle_parts_codes_and_order(sums):
    built = build(sums, "moodle")
    variants = draw(built, 0)
    rows = [moodle_row(variants, id) for id in "abcd"] + [moodle_row(variants[::-1], "e")]
    key = variants[4].item.parts[0].key
    rows[0]["Response 5"] = f"partie 1 : {key.replace('.', ',')}0; partie 2 :"
    rows[1]["Response 5"] = "part 1: 1; part 2: (A); part 2: (B) b"
    rows[2]["Question 1"] = f"Variant {variants[0].code[:-1]}0. What is..."
    rows[3]["Response 2"] = "an edited choice"
    marked = mark(sums, rows)
    assert list(scores(marked).values()) == [7, *["needs_attention"] * 3, 8]
    assert "does not divide into 2 parts" in reasons(marked, B)
    assert f"Is it {variants[0].code}?" in reasons(marked, "c@example.org")


def test_the_right_answers_are_never_taken_for_the_responses(sums):
    row = moodle_row(draw(build(sums, "moodle"), 0), "a", wrong)
    words = {"Question": "Frage", "Response": "Antwort", "Right answer": "Richtige Antwort"}
    header = ["Nachname", "Vorname", "E-Mail-Adresse", "Status", "Begonnen", "Beendet", "Zeit"]
    header += ["Bewertung/8,00", *(f"{words[h[:-2]]}{h[-2:]}" for h in list(row)[8:])]
    translated = dict(zip(header, row.values(), strict=True))
    assert scores(mark(sums, [translated])) == {A: 0}
    for cells, dropped in [(row, "Response"), (translated, "Antwort"), (row, "Question")]:
        with pytest.raises(NumgradeError, match="show the question text, the response"):
            mark(sums, [{h: cell for h, cell in cells.items() if not h.startswith(dropped)}])


def test_moodle_attempts_go_by_their_time_and_outlast_a_partial_export(sums):
    built = build(sums, "moodle")
    first = moodle_row(draw(built, 0), "a", right, "9 January 2027  9:00 AM")
    second = moodle_row(draw(built, 1), "a", wrong, "10 January 2027  1:00 PM")
    for rows in ([second, first], [first], [first, second, second]):
        (grade,) = mark(sums, rows).grades
        assert (grade.score, len(grade.attempts)) == (0, 2)
    with (sums.root / "course.toml").open("a") as file:
        file.write('\n[quizzes.sums]\nattempts = "best"\n')
    sums = type(sums)(sums.root)
    assert scores(mark(sums, [second])) == {A: 8}
    assert scores(mark(sums, [first | {"Response 2": "?"}, second])) == {A: "needs_attention"}


def test_without_times_only_moodles_own_order_says_which_attempt_is_the_latest(sums):
    built, time = build(sums, "moodle"), "9. Mai 2027, 9 Uhr"
    first = moodle_row(draw(built, 0), "a", right, time)
    second = moodle_row(draw(built, 1), "a", wrong, time)
    other = moodle_row(draw(built, 2), "b", right, time)
    with pytest.raises(NumgradeError, match="it was sorted"):
        mark(sums, [second, other, first])
    assert scores(mark(sums, [first, second, other])) == {A: 0, B: 8}


def test_the_maximum_in_moodle_is_kept_for_the_export_of_grades(sums):
    row = moodle_row(draw(build(sums, "moodle"), 0), "a", grade="10.00")
    mark(sums, [{header.replace("/8.00", "/10.00"): cell for header, cell in row.items()}])
    with Gradebook.open(sums) as book:
        assert book.get(book.work("sums", quiz=True), "maximum", "moodle") == 10


def test_a_roster_given_later_moves_the_attempts_to_its_ids(sums):
    built = build(sums, "moodle")
    rows = [moodle_row(draw(built, 0), "a"), moodle_row(draw(built, 1), "b", wrong)]
    mark(sums, rows)
    roster = write(sums.root / "roster.csv", [["id", "email"], ["s1", A.upper()], ["s2", B]])
    marked = mark(sums, rows, roster=roster)
    assert [(g.student.id, g.score, len(g.attempts)) for g in marked.grades] == [
        ("s1", 8, 1),
        ("s2", 0, 1),
    ]


def test_namesakes_without_an_address_are_not_one_student(sums):
    built = build(sums, "moodle")
    rows = [moodle_row(draw(built, i), "a") | {"Email address": ""} for i in range(2)]
    assert scores(mark(sums, rows)) == {"A Sample": "needs_attention"}


def test_canvas_rows_of_every_kind_stand_beside_papers(sums):
    built = build(sums, "canvas")
    attempts = [(1, 2, draw(built, 0), right), (1, 1, draw(built, 1), wrong)]
    attempts += [(2, 1, draw(built, 2), wrong), (3, 1, draw(built, 3), blank)]
    attempts += [(4, 1, draw(built, 3)[1:], right)]
    rows = canvas_rows(built, attempts)
    rows[0][8] = rows[0][8].replace(" ", "\u00a0")
    marked = mark(sums, rows)
    assert scores(marked) == {"s1": 8, "s2": 0, "s3": 0, "s4": "needs_attention"}
    assert not any("differ" in notice for notice in marked.notices)
    marked = mark(sums, [sheet_row(build(sums, "pdf"), 0, "s3")])
    assert [[task.name for task in g.record.tasks] for g in marked.grades[1:3]] == [
        ["q1", "q2", "q3", "q4", "q5"]
    ] * 2
    assert scores(marked)["s3"] == 8


def test_a_canvas_number_is_not_taken_for_somebody_elses_id(sums):
    built = build(sums, "canvas")
    rows = canvas_rows(built, [(student, 1, draw(built, 0), right) for student in (1, 2)])
    rows[2][2] = ""
    roster = write(sums.root / "roster.csv", [["id", "name"], ["s1", "Al"], ["102", "Other"]])
    marked = mark(sums, rows, roster=roster)
    assert scores(marked) == {"s1": 8, "102": "missing", "canvas-102": "needs_attention"}


def test_choices_that_hold_separators_and_letters_are_told_apart(sums):
    write_question(sums, question("", AWKWARD))
    built = build(sums, "moodle", quiz="q")
    rows = [moodle_row(draw(built, 0), id, f) for id, f in [("a", right), ("b", wrong)]]
    marked = mark(sums, rows, quiz="q")
    part = draw(built, 0)[0].item.parts[0]
    assert [g.record.tasks[0].checks[0].response for g in marked.grades] == [part.key, wrong(part)]

    built = build(sums, "canvas", quiz="q")
    rows = canvas_rows(built, [(student, 1, draw(built, 0), right) for student in (1, 2)])
    part = draw(built, 0)[0].item.parts[0]
    letter = next("ABCD"[i] for i, answer in enumerate(part.answers) if "<b" in answer.text)
    rows[2][8] = f"({letter}) \\(f(a; b)\\,(A)"  # Canvas took the rest for a tag
    marked = mark(sums, rows, quiz="q")
    assert scores(marked)["s1"] == 1
    assert "cut the response" in reasons(marked, "s2")
