"""What marking and the search for the faulty line add to the pages."""

import json

import pytest

from grader.gradebook import (
    Delivery,
    Gradebook,
    LineComment,
    Mark,
    decide,
    final_grade,
    give_mark,
    save_item,
)
from grader.gradebook.roster import Student
from grader.judging.records import AnswerCell, Check, Listing, Place, Record, TaskResult
from grader.loading.submissions import Submission
from grader.reports import write_reports
from tests.docs.pages import blocks
from tests.gradebook.term.small_course import make_course

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
CODE = "def total(x):\n    y = " + " + ".join(["x[0]"] * 20) + "\n    return y"
PLOT = "plt.plot(x)"
PROSE = (
    "So $x^2$ **grows**. <script>1</script> ![a](picture.png) [b](javascript:1) "
    r"$\text{<img src=x>}$ $\href{javascript:1}{c}$"
)
OUTPUTS = [
    {"data": {"image/png": PIXEL + "\n", "text/html": "<script>2</script>"}},
    {"data": {"image/svg+xml": "<svg onload='3'/>", "image/png": '"><script>4</script>'}},
]
NOTEBOOK = {
    "nbformat": 4,
    "cells": [
        {"cell_type": "code", "source": CODE},
        {"cell_type": "code", "source": [PLOT], "outputs": OUTPUTS},
    ],
}


def failed(name, **fields):
    check = Check(
        "correctness",
        "failed",
        "Wrong.",
        places=(Place("hw.ipynb", 1, 2, "y = x[0]"),),
        observations=("With a change to line 2 alone, this passes.",),
        listings=(Listing("hw.ipynb", 1, 1, CODE),),
    )
    return TaskResult(name, 0, 4, (check,), **fields)


RESULTS = {
    "ann": [failed("total", repair="use `SECRET`", fingerprint="1"), failed("b", cause="a hang")],
    "bob": [failed("total", repair="use `SECRET`", fingerprint="2"), failed("b", cause="a hang")],
    "cyd": [failed("total", mistake="convention:x=a"), failed("b", mistake="convention:y=b")],
    "dee": [failed("total", mistake="convention:x=b"), failed("b", cause="not attempted")],
    "eve": [failed("total", mistake="excused_anyway"), failed("b", cause="a syntax error")],
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("marked") / "course", written=True)
    staff_only = ("data:image/png;base64,HIDDEN",)
    cells = (AnswerCell("markdown", PROSE), AnswerCell("code", PLOT, "HIDDEN", staff_only))
    why = TaskResult("why", None, 2, (), answer=PROSE, cells=cells)
    with Gradebook.open(course, author="MARKER") as book:
        work = book.begin("assignment", "sums", "Sums", {"total": 4, "b": 4, "why": 2})
        for id, tasks in RESULTS.items():
            files = {"hw.ipynb": json.dumps(NOTEBOOK).encode()}
            attempt = book.receive(work, Student(id), Submission(id, files), Delivery())
            book.store(attempt, Record(id, "graded", 0, 10, tasks=(*tasks, why)), {})
        decide(book, work, "eve", "excused", True, reason="REASON")
        item = save_item(book, work, "why", -0.5, "No <i>units</i>")
        lines = (LineComment("hw.ipynb", 2, 1, "Label the <axes>."),)
        mark = Mark("why", items=(item.id,), lines=lines, full=True)
        give_mark(book, work, final_grade(book, work, "ann"), mark)
        return write_reports(book, work)


def test_the_student_sees_their_function_whole_with_the_line_to_look_at(pages, open_page):
    page = open_page(pages.students / "ann.html", width=320)
    assert page.locator("#task-1 .lines span").all_inner_texts() == CODE.split("\n")
    assert page.get_attribute("#task-1 .here", "data-line") == "2"
    assert page.eval_on_selector("#task-1 .lines", "e => e.scrollWidth <= e.clientWidth")
    assert "line 2 alone" in page.inner_text("#task-1")


def test_a_marked_answer_is_typeset_with_its_plot_items_and_comments(pages, open_page):
    page = open_page(pages.students / "ann.html")
    shown = page.locator("#task-3")
    assert shown.locator(".prompt").inner_text() == "Why?"
    assert shown.locator("strong").inner_text() == "grows" and shown.locator("msup").count() == 1
    assert shown.locator("[href], svg").count() == 0
    assert shown.locator("img").evaluate_all("all => all.map(e => e.naturalWidth)") == [1]
    assert shown.locator(".rubric").inner_text() == "No <i>units</i>\t−0.5"
    assert shown.locator(".here").inner_text() == PLOT
    assert "Label the <axes>." in shown.inner_text()


def test_nothing_that_is_for_staff_reaches_a_student(pages):
    for path in pages.students.iterdir():
        text = path.read_text("utf-8")
        assert [word for word in ("SECRET", "HIDDEN", "MARKER", "REASON") if word in text] == []


def test_the_class_report_groups_by_repair_cause_and_convention(pages, open_page):
    page = open_page(pages.overview)
    heads = [" ".join(text.split()) for text in page.locator(".item .head").all_inner_texts()]
    assert heads == [
        "Followed another convention 2 students",
        "total: Mended by one edit: use SECRET 2 students",
        "b: A hang 2 students",
        "b: Not attempted 1 student",
    ]
    assert page.inner_text("#unrecognised .here") == CODE.split("\n")[1]
    assert "variant" not in page.inner_text("main").lower()


def test_the_manual_s_rows_fit_under_the_header_that_the_report_offers(pages, open_page):
    page = open_page(pages.answers)
    offered = page.text_content("details pre").splitlines()
    assert offered[0] == blocks("docs/marks.md", "csv")[0].splitlines()[0]
    assert [row.split(",")[1] for row in offered[1:]] == ["bob", "cyd", "dee"]
