"""The term's totals, against calculations by hand."""

import random
from datetime import datetime
from itertools import combinations

import pytest

from grader.course import Course
from grader.errors import CourseError
from grader.gradebook import Delivery, Gradebook, final_grade
from grader.gradebook.roster import Student
from grader.gradebook.term import term_grades, term_table
from grader.judging.records import Record, TaskResult
from grader.loading.submissions import Submission
from tests.docs.pages import blocks

LATE = """
timezone = "UTC"
late = { percent = 10 }
assignments.one = { due = 2026-03-01 }
assignments.two = { due = 2026-03-11 }
assignments.three = { due = 2026-03-21 }
"""
WEIGHTED = """
[term]
letters = { A = 90, "B+" = 85, B = 80, F = 0 }
categories.homework = { weight = 75, work = ["one", "two", "three"], drop_lowest = 1 }
categories.quizzes = { weight = 25, work = ["quiz-*"] }
"""


def enter(course, label, out_of, day=None, roster=(), **scores):
    """Store a score, or with None a problem, for each student. `day` is one in March."""
    kind, name = ("quiz", label[5:]) if label.startswith("quiz-") else ("assignment", label)
    with Gradebook.open(Course(course.root)) as book:
        work = book.begin(kind, name, name.title(), {"all": out_of})
        book.enrol(work, roster)
        for id, score in scores.items():
            record = Record(id, "needs_attention", None, out_of, ("Unreadable.",))
            if score is not None:
                tasks = (TaskResult("all", score, out_of, ()),)
                record = Record(id, "graded", score, out_of, tasks=tasks)
            time = day and datetime(2026, 3, day, 12)
            book.enter(work, Student(id), record, Delivery("lms", submitted=time))


def term(course, settings="", adjustments=""):
    (course.root / "course.toml").write_text(settings)
    (course.root / "adjustments.csv").write_text(adjustments)
    with Gradebook.open(Course(course.root)) as book:
        whole = term_grades(book)
        for row in whole.rows:
            (alone,) = term_grades(book, row.student.id).rows
            assert (alone.total, alone.open) == (row.total, row.open)
            for work in whole.works:
                grade = row.grades[work.label]
                if not grade.is_open:
                    assert final_grade(book, work, grade.student.id).score == grade.score
    return {row.student.id: row for row in whole.rows}, whole


def test_by_default_the_total_is_the_sum_of_the_points(small):
    enter(small, "one", 10, al=8, bo=5, cy=None, di=4, junk=None)
    enter(small, "quiz-one", 4, al=3, cy=4, di=1)
    rows = "assignment,student,score\none,di,excused\none,junk,excused"
    assert term_table(term(small, "", rows)[1]).decode("utf-8-sig").splitlines() == [
        "student,name,email,section,one,quiz-one,total,out_of,percent,notes",
        "al,,,,8,3,11,14,78.57,",
        'bo,,,,5,,5,14,35.71,"Missing, and counted as 0: quiz-one."',
        "cy,,,,,4,,,,No total until this is settled: one.",
        "di,,,,excused,1,1,4,25,",
    ]


def test_categories_have_weights_drops_and_letters(small):
    enter(small, "one", 10, al=10, bo=9)
    enter(small, "two", 10, al=2, bo=9)
    enter(small, "three", 20, al=17)
    (small.root / "quizzes/week.toml").write_text("")
    assert term(small, WEIGHTED)[0]["al"].total == 90  # no quiz counts yet
    enter(small, "quiz-week", 4, al=3, bo=4)
    found, _ = term(small, WEIGHTED)
    assert [(r.total, r.letter, r.dropped) for r in found.values()] == [
        (86.25, "B+", ("two",)),
        (92.5, "A", ("three",)),
    ]


def test_the_drops_are_those_that_help_most(small):
    rng, worth = random.Random(0), {"w1": 2, "w2": 10, "w3": 50, "w4": 100, "w5": 7}
    scores = {
        label: {f"s{n}": rng.randint(0, most) for n in range(25)} for label, most in worth.items()
    }
    for label, own in scores.items():
        enter(small, label, worth[label], **own)
    found, _ = term(small, 'term.categories.all = { weight = 100, work = ["w*"], drop_lowest = 2 }')
    for id, row in found.items():
        best = max(
            sum(scores[label][id] for label in kept) / sum(worth[label] for label in kept)
            for kept in combinations(worth, 3)
        )
        assert row.total == round(100 * best, 2)


@pytest.mark.parametrize(
    ("categories", "totals"),
    [
        ("", [(13, 10), (8, 10)]),
        ('all = { weight = 100, work = ["*"], drop_lowest = 1 }', [(130, 100), (80, 100)]),
        (
            'a = { weight = 100, work = ["one"] }\nb = { weight = 2, work = ["bonus"] }',
            [(81, 100), (80, 100)],
        ),
    ],
)
def test_extra_credit_only_adds(small, categories, totals):
    enter(small, "one", 10, al=8, bo=8)
    enter(small, "bonus", 10, al=5)
    found, _ = term(small, f'[term]\nextra_credit = ["bonus"]\n[term.categories]\n{categories}')
    assert [(row.total, row.out_of) for row in found.values()] == totals


def test_missing_work_does_not_count_before_its_deadline(small):
    enter(small, "one", 10, al=8, bo=8)
    enter(small, "two", 10, al=8)
    found, _ = term(small, 'timezone = "UTC"\nassignments.two.due = 2999-01-01')
    assert (found["bo"].percent, found["bo"].not_due) == (80, ("two",))


def test_slip_days_are_spent_in_order_of_deadline(small):
    enter(small, "three", 10, day=23, al=10, bo=10, cy=10)
    enter(small, "two", 10, day=12, al=10, bo=10, cy=10)
    enter(small, "one", 10, day=2, al=10, bo=10)
    rows = "assignment,student,extension\none,bo,1 day\n*,cy,24 hours"
    found, _ = term(small, LATE + "term.slip_days = 3", rows)
    spent = {id: [g.lateness.slip_days for g in row.grades.values()] for id, row in found.items()}
    assert spent == {"al": [1, 1, 1], "bo": [0, 1, 2], "cy": [0, 0, 1]}
    assert [row.total for row in found.values()] == [29, 30, 20]


def test_slip_days_are_not_spent_where_they_save_nothing_or_are_not_allowed(small):
    enter(small, "one", 10, day=9, al=10)
    enter(small, "two", 10, day=12, al=10)
    enter(small, "three", 10, day=23, al=10)
    settings = LATE.replace("= 10", '= 50, per = "once"').replace("11 }", "11, slip_days = false }")
    found, _ = term(small, settings + "term.slip_days = 2")
    assert [grade.score for grade in found["al"].grades.values()] == [5, 5, 10]


def test_an_unknown_time_holds_up_later_work_that_needs_slip_days(small):
    enter(small, "one", 10, al=10)
    enter(small, "two", 10, day=12, al=10)
    enter(small, "three", 10, day=20, al=10)
    found, _ = term(small, LATE + "term.slip_days = 3")
    assert found["al"].open == ("one", "two")
    assert "left after one" in found["al"].grades["two"].reasons[0]


def test_work_that_was_graded_without_the_roster_joins_its_student(small):
    enter(small, "one", 10, aj=7)
    enter(small, "two", 10, roster=[Student("s1", "Al Jay", username="aj")], s1=9)
    assert {id: row.total for id, row in term(small)[0].items()} == {"s1": 16}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (WEIGHTED.replace("75", "0.75"), "add up to 25.75"),
        (WEIGHTED.replace('"two"', '"tow"'), "Did you mean 'two'"),
        (WEIGHTED.replace('"two", ', ""), "two is in none"),
        (WEIGHTED.replace("quiz-*", "*"), "in both homework and quizzes"),
        (WEIGHTED.replace("drop_lowest", "drop_lowst"), "Did you mean 'drop_lowest'"),
        (WEIGHTED.replace("= 1 }", "= 1.5 }"), "whole number"),
        (WEIGHTED.replace(", F = 0", ""), "must begin at 0"),
        (WEIGHTED.replace("[term]", ""), r"belongs under \[term\]"),
        ("assignments.one.slip_days = 2", "true or false"),
    ],
)
def test_a_rule_that_is_unclear_is_refused(small, settings, message):
    for label in ("one", "two", "three", "quiz-week"):
        enter(small, label, 10, al=1)
    with pytest.raises(CourseError, match=f"course.toml.*{message}"):
        term(small, settings)


def test_the_manual_s_rules_give_a_total(course):
    enter(course, "regression", 20, al=15)
    enter(course, "factorization", 20, al=2)
    enter(course, "quiz-trees", 10, al=10)
    row = term(course, blocks("docs/term.md", "toml")[0])[0]["al"]
    assert (row.total, row.letter) == (89.5, "B+")


def test_nobody_gets_a_zero_while_work_that_may_be_theirs_is_nobody_s(small):
    roster = [Student("s1", "Sam Lee"), Student("s2", "Sam Lee"), Student("s3", "Al Jay")]
    enter(small, "one", 10, roster=roster)
    with Gradebook.open(small) as book:
        unplaced = Submission("x", {"a.py": b""}, "Sam Lee could be s1 or s2.")
        attempt = book.receive(book.works()[0], Student("x", "Sam Lee"), unplaced, Delivery())
        book.store(attempt, Record("x", "needs_attention", None, 10, (unplaced.problem,)), {})
    totals = {id: row.total for id, row in term(small)[0].items()}
    assert totals == {"s1": None, "s2": None, "s3": 0, "x": None}
