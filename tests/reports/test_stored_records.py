"""Reports of records that are put straight into the gradebook: extreme, numerous or a quiz's."""

import re

import pytest

from grader.course.creation import create_course
from grader.gradebook import Gradebook
from grader.gradebook.roster import Student
from grader.judging.records import Check, Example, Place, Record, TaskResult
from grader.reports import write_reports
from grader.reports.plots import comparison, histogram


def report(tmp_path, records):
    with Gradebook.open(create_course(tmp_path / "course", empty=True)) as book:
        points = {task.name: task.max_score for task in records[0].tasks}
        work = book.begin("quiz", "week", "Week 1", points)
        with book.transaction():
            for record in records:
                book.enter(work, Student(record.student), record)
        return write_reports(book, work)


def scored(student, score, **fields):
    check = Check("correctness", "passed" if score else "failed", "Verdict.")
    task = TaskResult("q", score, 4.0, (check,), mistake=None if score else "mistake")
    return Record(student, "graded", score, 4.0, tasks=(task,), **fields)


def test_what_is_for_the_instructor_is_in_the_class_report_alone(tmp_path):
    check = Check("correctness", "failed", "Wrong.", detail="PRIVATE detail")
    tasks = (TaskResult("q", 0.0, 4.0, (check,), fingerprint="PRIVATE"),)
    doubt = {"notes": ("PRIVATE note",), "scores_by_variant": {"PRIVATE stamp": 3.25}}
    records = [Record(student, "graded", 0.0, 4.0, tasks=tasks) for student in "ab"]
    reports = report(tmp_path, [*records, Record("c", "needs_attention", None, 4.0, **doubt)])
    pages = [path.read_text("utf-8") for path in reports.students.iterdir()]
    assert [bool(re.search(r"PRIVATE|3\.25", page)) for page in pages] == [False] * 3
    for words in ("PRIVATE detail", "PRIVATE note", "PRIVATE stamp: 3.25"):
        assert words in reports.overview.read_text("utf-8")


def test_every_id_gets_a_page_of_its_own_that_its_link_opens(tmp_path, open_page):
    ids = ["../up", "Ann", "a#b?%41", "ann", "index", "javascript:alert(1)", "李"]
    reports = report(tmp_path, [scored(id, 4.0) for id in ids])
    assert len({path.name.casefold() for path in reports.students.iterdir()}) == len(ids)
    page = open_page(reports.overview)
    for link in page.eval_on_selector_all("#students a", "links => links.map(a => a.href)"):
        page.goto(link)
        assert page.inner_text(".subject") == ids.pop(0)
    assert not ids


def test_a_large_class_stays_short_on_screen_and_whole_in_print(tmp_path, open_page):
    records = [
        scored(f"s{n:03}", 4.0 * (n % 2), variant={"loss": "sum" if n % 2 else "mean", "x": "y"})
        for n in range(600)
    ]
    page = open_page(report(tmp_path, records).overview)
    assert page.locator("#variants td").all_inner_texts() == [
        *("loss", "mean", "300", "", "0.0 ± 0.0"),
        *("sum", "300", "", "4.0 ± 0.0"),
    ]
    assert page.inner_text("#mistakes .who").endswith("s018\nand 290 more")
    assert "s599" not in page.inner_text("#students")
    page.emulate_media(media="print")
    assert "s599" in page.inner_text("#students")


def test_a_page_stays_small_whatever_the_student_s_code_produced(tmp_path):
    numbers = [float(n) for n in range(200)]
    example = Example({"X": "1" * 1200, "y": "1" * 1200}, "1" * 1200, "<" * 1200, numbers, numbers)
    places = tuple(Place("hw.py", None, line, "<" * 200) for line in range(1, 500))
    check = Check("correctness", "failed", "x" * 10**6, "Hint.", places, example)
    tasks = tuple(TaskResult(f"t{n}", 0.0, 1.0, (check,)) for n in range(7))
    reports = report(tmp_path, [Record("a", "graded", 0.0, 7.0, tasks=tasks)])
    assert (reports.students / "a.html").stat().st_size < 150_000


@pytest.mark.parametrize("scale", [1e-320, 1.0, 1.7e308])
def test_a_plot_puts_greater_values_higher_at_any_scale(scale):
    plot = comparison([-scale, scale], [0.0, scale])
    heights = [re.findall(r" (\d+)h0", path) for path in plot.split("<path")[-2:]]
    assert heights == [["132", "12"], ["72", "12"]]


@pytest.mark.parametrize("maximum", [0.3, 1, 7, 20, 23.5, 100])
def test_the_histogram_counts_everybody_and_sets_full_marks_apart(maximum):
    plot = histogram([0, 0, maximum * 0.999, maximum, maximum, maximum * 1.1], maximum)
    bars = re.findall(r'<rect class="(\w+)"[^>]*><text[^>]*>(\d+)', plot)
    assert bars == [("part", "2"), ("part", "1"), ("full", "3")]


def test_one_reason_for_attention_is_given_once(tmp_path, open_page):
    stuck = [Record(id, "needs_attention", None, 4.0, ("One cause.",)) for id in "bc"]
    page = open_page(report(tmp_path, [scored("a", 4.0), *stuck]).overview)
    assert page.inner_text("#attention .item") == "2 students\n\nOne cause.\n\nb · c"
