"""The item analysis, and the pages of a marked quiz."""

import random

import numpy as np
import pytest

from grader.gradebook import Gradebook
from grader.quiz.marking import analyse
from grader.reports import write_reports
from tests.quiz.marking.files import build, mark, right, sheet_row, wrong


def sat(sums, built, count, chance):
    """Mark a class in which student `i` answers each part rightly with `chance(i, part)`."""
    rng = random.Random(1)
    rows = [
        sheet_row(
            built,
            i % len(built.papers),
            f"s{i:03}",
            lambda part, i=i: (right if rng.random() < chance(i, part) else wrong)(part),
        )
        for i in range(count)
    ]
    marked = mark(sums, rows)
    return marked, analyse(marked.grades, marked.keys)


def test_the_figures_are_those_of_the_scores(sums):
    marked, analysis = sat(sums, build(sums, "pdf"), 60, lambda i, part: i / 60)
    points = np.array([[task.score for task in grade.record.tasks] for grade in marked.grades])
    first = analysis.items[0]
    assert [item.name for item in analysis.items] == ["q1", "q2", "q3", "q4", "q5a", "q5b"]
    assert first.difficulty == pytest.approx(points[:, 0].mean())
    expected = np.corrcoef(points[:, 0], points[:, 1:].sum(axis=1))[0, 1]
    assert first.discrimination == pytest.approx(expected)
    assert first.commonest[0].students == [f"s{i:03}" for i in np.flatnonzero(points[:, 0] == 0)]
    assert analysis.harder() == []


def test_a_harder_variant_is_named_only_on_enough_evidence(sums):
    built = build(sums, "pdf")
    planted = built.variants[built.papers[0].variants[0]]

    def chance(i, part):
        return 0.1 if part in planted.item.parts else 0.8

    few = sat(sums, built, 8, chance)[1]
    assert (few.harder(), few.items[0].discrimination) == ([], None)
    assert [h.name for h in sat(sums, built, 80, chance)[1].harder()] == [f"variant {planted.code}"]


def test_a_page_teaches_its_student_and_tells_of_nobody_else(sums, browser):
    built = build(sums, "pdf")
    markup = "<img src=x onerror=alert(1)>"
    rows = [sheet_row(built, 0, "erring", wrong), sheet_row(built, 1, "doubted", q1="1+1")]
    mark(sums, [*rows, sheet_row(built, 2, "settled", q1=markup, name=markup)])
    (sums.root / "adjustments.csv").write_text("quiz,student,task,score\nsums,settled,q1,0\n")
    with Gradebook.open(sums) as book:
        reports = write_reports(book, book.work("sums", quiz=True))
    page = browser.new_page(viewport={"width": 380, "height": 800})

    def text(path):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page.inner_text("body")

    own, part = text(reports.students / "erring.html"), built.pool(0)[0].item.parts[0]
    assert page.locator("img").count() == 1
    for words in ("What is the mean", f"You wrote {wrong(part)}", "Divide by the count", "Halve"):
        assert words in own
    for words in ("the sign", "doubted", "settled", built.papers[1].variants[0]):
        assert words not in own
    assert "Solution" not in text(reports.students / "doubted.html")
    assert f"You wrote {markup}" in text(reports.students / "settled.html")
    overview = text(reports.overview)
    assert "row 3, q1" in overview
    assert "erring" in page.locator("#mistakes .item", has_text="not_divided").inner_text()
    page.close()


def test_a_key_that_nobody_matches_is_flagged_with_the_commonest_responses(sums):
    built = build(sums, "pdf", 1)
    key = sheet_row(built, 0, "a")["1"]
    rows = [sheet_row(built, 0, f"s{i}", q1="77" if i else "78") for i in range(5)]
    few = mark(sums, rows[:4])
    assert analyse(few.grades, few.keys).unmatched == []
    marked = mark(sums, rows)
    lines = "\n".join(analyse(marked.grades, marked.keys).lines())
    assert f'it is {key}; given: "77" (4), "78" (1)' in lines
    with Gradebook.open(sums) as book:
        page = write_reports(book, book.work("sums", quiz=True)).overview.read_text("utf-8")
    section = page.partition('id="keys"')[2].partition("</section>")[0]
    assert (
        "What is the mean" in section and f"<b>{key}</b>" in section and "77</code> (4)" in section
    )
    assert "q2" not in section
