"""`numgrade report` after a real `numgrade grade`, read in a real browser."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gradebook.term.small_course import answer, configure, edit, make_course
from tests.integrations.downloads.downloads import as_csv, write_folder

MARKUP = '<img src=x onerror="alert(1)"><script>alert(1)</script>'
CUT = """[...document.querySelectorAll("html, pre, .wide, .formula")]
    .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"""
MORE_TASKS = '''
def doubled(x):
    return 2 * x


third = Task(doubled, points=2)


@third.case
def four(rng):
    return (rng.uniform(1, 2, size=4),)


@second.mistake
def smallest(x):
    """You took `min`, and $x^2$ is not a*b*c."""
    return x.min()


assignment = Assignment("Sums", tasks=[first, second, third], written=assignment.written)
'''
RIGHT = answer() + "\n\ndef doubled(x):\n    return 2 * x\n"
CRASH = f"def doubled(x):\n    note = '{MARKUP}'\n    raise ValueError(note + str(x[0]))\n"
WORK = {
    "s_ann": RIGHT + f"\n# <!-- answer: why -->\n# Because {MARKUP}\n",
    "s_bob": RIGHT.replace("x.max()", "x.min()"),
    "s_cy": RIGHT.replace("x.max()", "x.min()").replace("2 * x", "x ** 3"),
    "s_dee": RIGHT.replace("2 * x", "x * x * x"),
    "s_eve": answer() + CRASH,
    "s_fay": "",
}
NAMES = {"s_ann": "Zoë 李", "s_bob": "Sam Twin", "s_cy": "Sam Twin", "s_dee": "Dee Roe"}
NAMES |= {"s_eve": MARKUP, "s_fay": "Fay Poe", "s_gus": "Gus Away"}
ADJUSTMENTS = """student;assignment;task;score;submitted;comment
s_ann;sums;why;1.5;2026-03-02 09:00;Nearly: <b>say why</b>
s_bob;sums;why;0;2026-03-03 09:00;
s_cy;sums;;9;;Agreed in person
s_dee;sums;;;2026-03-02 09:00;
s_eve;sums;;;2026-03-02 09:00;
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory, numgrade):
    course = make_course(tmp_path_factory.mktemp("reports") / "course", written=True)
    tasks = course.root / "assignments/sums/tasks.py"
    tasks.write_text(tasks.read_text() + MORE_TASKS)
    late = '[late]\npercent = 10\n[assignments.sums]\ndue = "2026-03-02 12:00"\n'
    configure(course, 'timezone = "UTC"\n' + late)
    files = {f"in/{student}.py": code for student, code in WORK.items()}
    files["roster.csv"] = as_csv([["id", "name"], *NAMES.items()])
    write_folder(course.root, files | {"adjustments.csv": ADJUSTMENTS})
    numgrade("grade", "sums", "in", "--roster", "roster.csv", "--jobs", 1, cwd=course.root, code=1)
    done = numgrade("report", "sums", cwd=course.root, code=1)
    assert "2 awaiting marks, 3 graded, 1 missing, 1 needing attention" in done.stdout
    return course


@pytest.fixture
def pages(course):
    return course.root / "reports/sums"


def test_a_page_explains_the_score(pages, open_page):
    bob = open_page(pages / "students/s_bob.html")
    assert bob.inner_text("#score") == "5.4 / 14"
    assert "Penalty of 10%: 21 h late\t−0.6" in bob.inner_text("#summary")
    assert bob.inner_text("#task-2 .hint code") == "min"
    assert bob.locator("#task-2 .hint math").count() == 1
    assert "a*b*c" in bob.inner_text("#task-2 .hint")

    cy = open_page(pages / "students/s_cy.html")
    assert "Score set by your instructor\t9 / 14" in cy.inner_text("#summary")
    assert "Agreed in person" in cy.inner_text("#summary")
    assert cy.locator("#task-3 svg .got").get_attribute("d").count("M") == 4


def test_a_crash_is_shown_at_the_student_s_own_line_and_as_text(pages, open_page):
    eve = open_page(pages / "students/s_eve.html")
    assert eve.inner_text(".here") == "    raise ValueError(note + str(x[0]))"
    assert f"note = '{MARKUP}'" in eve.inner_text(".lines")
    assert f"raised ValueError: {MARKUP}" in eve.inner_text("#task-3")
    assert eve.title() == f"Sums: {MARKUP} (s_eve)"


def test_work_without_a_grade_shows_no_score(pages, open_page):
    for student, words in {"s_dee": "to mark", "s_fay": "not a zero", "s_gus": "No work"}.items():
        page = open_page(pages / f"students/{student}.html")
        assert words in page.inner_text("#standing")
        assert page.locator("#score").count() == 0


def test_a_page_holds_nothing_hidden_and_nobody_else(course, pages, numgrade):
    done = numgrade("grade", "sums", "--json", cwd=course.root, code=1)
    hidden = 0
    for record in map(json.loads, done.stdout.splitlines()):
        page = (pages / f"students/{record['student']}.html").read_text("utf-8")
        details = [c["detail"] for task in record["tasks"] for c in task["checks"] if c["detail"]]
        numbers = [detail.rpartition(" = [")[2].partition(",")[0] for detail in details]
        hidden += len(numbers)
        others = [*NAMES.keys() - {record["student"]}, "index.html", "hidden draws", "is empty"]
        assert not [text for text in numbers + others if text in page]
    assert hidden == 5


def test_the_class_report_says_what_to_do_first_and_who_did_what(pages, open_page):
    page = open_page(pages / "index.html")
    headings = ["Needs attention", "Scores", "Tasks", "Commonest mistakes"]
    assert page.locator("h2").all_inner_texts()[:4] == headings
    for words in ("s_fay", "the file is empty", "Gus Away"):
        assert words in page.inner_text("#attention")
    assert page.locator("#scores dd").all_inner_texts() == ["5", "9.6", "10", "5.4", "13.5", "14"]
    assert "largest\t75%" in page.inner_text("#tasks")
    assert "largest: Smallest\n1 student" in page.inner_text("#mistakes")
    assert page.inner_text("#mistakes div.who") == "Sam Twin s_bob"  # Cy has an override
    assert "Dee Roe s_dee" in page.inner_text("#unrecognised")
    assert MARKUP in page.inner_text("#students")
    page.click("#students >> text=Zoë 李")
    assert page.inner_text("#score") == "13.5 / 14"


def test_written_answers_are_listed_by_question_with_rows_to_paste(pages, open_page):
    page = open_page(pages / "answers.html")
    assert "2 to mark, 2 marked" in page.inner_text("#question-1")
    assert page.inner_text(".quote") == f"Because {MARKUP}"
    assert page.inner_text(".hint") == "Nearly: <b>say why</b>"
    rows = page.text_content("pre").splitlines()
    assert rows[:2] == [ADJUSTMENTS.splitlines()[0], "s_dee;sums;why;;;"]


@pytest.mark.parametrize("name", ["index.html", "answers.html", "students/s_eve.html"])
def test_pages_fit_a_phone_and_a_sheet_of_paper(pages, open_page, name):
    page = open_page(pages / name, width=320)
    assert page.evaluate(CUT) == []
    page.emulate_media(media="print", color_scheme="dark")
    clipped = "[...document.querySelectorAll('pre')].filter(e => e.scrollWidth > e.clientWidth)"
    assert page.evaluate(clipped + ".length") == 0
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(29, 36, 48)"


def test_only_our_own_pages_are_ever_replaced(course, pages, numgrade, tmp_path):
    stale = (pages / "students/s_ann.html").read_bytes()
    write_folder(tmp_path, {"students/left.html": stale, "students/mine.html": "mine"})
    numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)
    assert {path.stem for path in tmp_path.glob("students/*")} == {*NAMES, "mine"}

    (tmp_path / "index.html").write_text("my site")
    done = numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)
    assert "is not a report" in done.stderr
    assert (tmp_path / "index.html").read_text() == "my site"


def test_another_file_under_a_students_name_is_not_replaced(course, numgrade, tmp_path):
    write_folder(tmp_path, {"students/s_ann.html": "my notes on Ann"})
    done = numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)
    assert "s_ann.html is not a report" in done.stderr
    assert (tmp_path / "students/s_ann.html").read_text() == "my notes on Ann"

    (tmp_path / "students/s_ann.html").write_text("")  # as a full disk leaves it
    numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)
    assert {path.stem for path in tmp_path.glob("students/*")} == {*NAMES}


def test_two_runs_at_once_both_finish_with_every_page(course, numgrade, tmp_path):
    def run(_):
        return numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)

    with ThreadPoolExecutor(2) as threads:
        assert ["Error" in done.stderr for done in threads.map(run, range(2))] == [False, False]
    assert {path.stem for path in tmp_path.glob("students/*")} == {*NAMES}


def test_the_term_has_a_page_for_the_class_and_one_for_each_student(course, numgrade, open_page):
    assert "4 complete, 3 needing attention" in numgrade("report", cwd=course.root, code=1).stdout
    page = open_page(course.root / "reports/term/index.html", width=320)
    assert page.evaluate(CUT) == []
    assert "the file is empty" in page.inner_text("#attention")
    page.click("#students >> text=Zoë 李")
    assert page.inner_text("#score") == "13.5 / 14" and page.evaluate(CUT) == []
    fay = (course.root / "reports/term/students/s_fay.html").read_text("utf-8")
    assert "No total yet" in fay and "empty" not in fay and "s_ann" not in fay
    gus = open_page(course.root / "reports/term/students/s_gus.html")
    assert gus.inner_text("#score") == "0 / 14" and "Not received" in gus.inner_text("main")


def test_an_edited_course_is_pointed_out(course, numgrade, tmp_path):
    tasks = course.root / "assignments/sums/tasks.py"
    edit(tasks, "size=4", "size=3")
    done = numgrade("report", "sums", "--out", tmp_path, cwd=course.root, code=1)
    edit(tasks, "size=3", "size=4")
    assert "numgrade grade sums" in done.stdout
    assert "numgrade grade sums" in (tmp_path / "index.html").read_text("utf-8")


def test_there_is_no_report_before_grading(numgrade, tmp_path):
    done = numgrade("report", "sums", cwd=make_course(tmp_path / "new").root, code=2)
    assert "Nothing is graded" in done.stderr
