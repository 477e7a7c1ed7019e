"""Settling each kind of doubt, and the rest of an instructor's week, by keyboard alone."""

import csv

from grader.cli.demo import TO_MARK
from grader.course import Course
from grader.course.variants import Release, Stamp
from grader.gradebook import Gradebook, Mark, final_grade, give_mark
from grader.integrations.downloads.grading import grade_paths
from grader.quiz.scanning.run import scan_quiz
from tests.engine.answers import write_assignment
from tests.integrations.downloads import downloads
from tests.quiz.marking import files
from tests.quiz.samples import make_course
from tests.quiz.scanning.test_scans import ROSTER, copier, fill, places, print_papers
from tests.web.driving import grades, hand_in, write_work

SCALED = """
import numpy as np
from grader.tasks import Assignment, Option, Task

FACTOR = Option("factor", two="Double it.", three="Triple it.")

def scaled(x, *, factor):
    return x * (2 if factor == "two" else 3)

task = Task(scaled, points=10, options=[FACTOR])

@task.case
def numbers(rng):
    "a few numbers"
    return rng.normal(size=3)

assignment = Assignment("Scaling", tasks=[task])
"""
RULES = """timezone = "UTC"
[late]
percent = 10
[assignments.scaling]
due = 2026-03-01T12:00:00
"""


def with_doubts(course):
    """Leave a late Canvas upload, a borrowed handout, a stranger's file and an old mark."""
    write_assignment(course, "scaling", SCALED)
    settings = course.root / "course.toml"
    settings.write_text(settings.read_text() + RULES)
    course = Course(course.root)
    release = Release.load(course, "scaling").with_students(["1", "2", "3"])
    release.save(course)

    def work(id, borrowed=False):
        factor = release.variant(id)["factor"]
        factor = {"two": "three", "three": "two"}[factor] if borrowed else factor
        stamp, number = Stamp.of("scaling", {"factor": factor}), 2 if factor == "two" else 3
        return {"work.py": f'HANDOUT = "{stamp}"\ndef scaled(x):\n    return {number} * x\n'}

    names = ("Ann", "Bob", "Cy")
    ann, bob, cy = (
        downloads.Person(n, "Sample", str(i), n, 10 + i) for i, n in enumerate(names, 1)
    )
    uploads = [
        downloads.Upload(ann, work("1"), late=True),
        downloads.Upload(bob, work("2", borrowed=True)),
        downloads.Upload(downloads.Person("Nick", "Name", "", "", 99), work("3")),
    ]
    roster, download = course.root / "roster.csv", course.root / "submissions.zip"
    roster.write_text(downloads.canvas_gradebook([ann, bob, cy]))
    downloads.write_zip(download, downloads.canvas(uploads))
    grade_paths(course, "scaling", [download], roster=roster, jobs=1)
    with Gradebook.open(course) as book:
        work = book.work(TO_MARK)
        give_mark(book, work, final_grade(book, work, "sample_ben"), Mark("why", 2))
    hand_in(course, "sample_ben", "Overfitting, that is.")
    return course


def with_quiz_doubts(root):
    """Leave a typed response that is unclear, a doubled bubble, and a sheet without an id."""
    course = make_course(root)
    first, second, _ = print_papers(course, 3)
    pages = [*fill(first, "00", q4=""), *fill(second)]
    ((hand, box),) = places(first, "4")
    for bubble in box.design.bubbles:
        hand.fill(box, bubble)
    scan_quiz(course, "sums", [copier(root / "scan.pdf", pages)], roster=ROSTER)
    files.mark(course, [files.sheet_row(first.build, 2, "s02", q1="about seven")])
    parts = {
        id: sheet.variants[index]
        for id, sheet, index in (("s00", first.paper, 3), ("s02", first.build.papers[2], 0))
    }
    return course, {id: first.build.variants[code].item.parts[0].key for id, code in parts.items()}


def choose(person, kind):
    """Go down the list to the first doubt of this kind."""
    doubts = person.page.locator(".doubt").count()
    person.press(*["ArrowUp"] * doubts)
    for _ in range(doubts):
        if person.page.locator(f".doubt[data-kind={kind}]:focus").count():
            return person
        person.press("ArrowDown")
    raise AssertionError(f"There is no doubt of the kind {kind}")


def test_an_assignments_doubts_are_settled(graded, serve, visit):
    course = with_doubts(graded)
    person = visit(serve(course).link).follow("Needs attention")
    choose(person, "confirm").press("1").sees("#notice", "Kept 2 for why")
    choose(person, "time").press("t").type("3/4/2026").press("Enter").sees(".refusal", "could be")
    person.press("Control+a").type("2026-03-03 09:00").press("Enter")
    choose(person, "variant").sees(".doubt:focus", "The stamp's variant: 10 / 10").press("2")
    choose(person, "owner").press("t").type("Cy Sample").press("Enter")
    person.sees("#clear", "Nothing needs attention")
    assert {id: g.score for id, g in grades(course, "scaling").items()} == {
        "1": 8,
        "2": 10,
        "3": 10,
    }
    assert grades(course)["sample_ben"].score == 4 + 2


def test_a_quizs_doubts_are_settled(tmp_path, serve, visit):
    course, keys = with_quiz_doubts(tmp_path / "sums")
    person = visit(serve(course).link).follow("Needs attention")
    choose(person, "response").sees(".doubt:focus", "q4")
    assert person.page.locator(".doubt:focus img").evaluate("img => img.naturalWidth") > 50
    person.press("1" if keys["s00"] == "True" else "2")
    choose(person, "response").sees(".doubt:focus", "about seven")
    person.press("t").type(keys["s02"]).press("Enter")
    choose(person, "owner").press("t").type("s01").press("Enter")
    person.sees("#clear", "Nothing needs attention")
    assert [grade.score for grade in grades(course, "sums", quiz=True).values()] == [8, 8, 8]


def test_work_is_dropped_a_regrade_answered_and_an_entry_undone(graded, serve, visit):
    person = visit(serve(graded).link).tab_to(".drop input[type=file]")
    with person.page.expect_file_chooser() as chooser:
        person.page.keyboard.press("Space")
    chooser.value.set_files(write_work(graded, "sample_cat", "A better answer."))
    person.sees("#job", "Done").sees("#job", "sample_cat").press("Enter")

    person.follow("Overfitting").follow("sample_cat")
    person.sees(".changes .removed", "np.linalg.solve").sees("#attempts", "+A better answer.")
    person.tab_to("[name=extension]").type("soon").press("Enter").sees(".refusal", "not a date")
    person.press("Control+a").type("unlimited").press("Tab").type("Ill").press("Enter")
    person.sees(".given", "Unlimited: Ill")
    person.tab_to("[name=score]").type("6,5").press("Tab").type("As agreed").press("Tab", "Enter")
    person.sees("#total", "6.5")
    person.tab_to("[aria-label='Reason for the excusal']").type("Away").press("Enter")
    assert grades(graded)["sample_cat"].standing == "excused"

    person.follow("Log").sees(".entry", "sample_cat excused (Away)").follow("Undo")
    person.sees("#notice", "Undid entry").follow("The term").follow("Every grade and total")
    with person.page.expect_download() as download:
        person.press("Enter")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["student"]: row["total"] for row in rows if row["total"]} == {"sample_cat": "6.5"}

    person.follow("Carry on").follow("Copies").sees("#pairs", "sample_kai and sample_lee")
    person.press("Enter", "ArrowDown")
    partners = person.page.locator(".partner").all_inner_texts()
    assert [line.strip() for line in partners] == ["gram = X.T @ X", "A = np.dot(data.T, data)"]
