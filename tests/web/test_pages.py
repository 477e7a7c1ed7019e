"""What the pages do, asked for without a browser."""

import html
import io
import re

import pytest

from grader.cli.demo import TO_MARK
from grader.course.creation import create_course
from grader.gradebook import Gradebook, rubric, undo
from grader.integrations.downloads.grading import grade_paths
from grader.web import notebooks, rubrics
from grader.web.access import LONGEST_MARKER
from grader.web.context import LONGEST_TEXT
from grader.web.ordering import by_likeness
from grader.web.pages.marking import MOST_LINE_COMMENTS
from tests.gradebook.term.conftest import small
from tests.gradebook.term.small_course import answer
from tests.integrations.live.conftest import only_moodle, week
from tests.quiz.marking import files
from tests.quiz.samples import make_course
from tests.tasks import notebooks as cells
from tests.web.driving import grades, hand_in, marks

__all__ = ["small", "week"]
WHY = "?task=why"


def add_item(site, points, text, start="full"):
    return site.post(f"work/1/rubric/add{WHY}", {"points": points, "text": text, "start": start})


def items(course):
    with Gradebook.open(course) as book:
        return [(i.points, i.text) for i in rubric(book, book.work(TO_MARK)).get("why", ())]


def test_every_link_leads_to_a_page(graded, caller):
    site = caller(graded)
    site.mark(site.open("sample_ada"), items=[add_item(site, "1", "Unclear").json["item"]])
    waiting, seen = [f"/{site.token}/"], set()
    while waiting:
        reply = site.client.get(address := waiting.pop(), follow_redirects=True)
        assert reply.status_code == 200, address
        for link in re.findall('(?:href|src)="(/[^"#]*)', reply.text):
            kind = re.sub("=[^&]*", "", html.unescape(link))  # one page of each kind is enough
            if kind not in seen:
                seen.add(kind)
                waiting.append(html.unescape(link))
    assert len(seen) > 30


def test_an_empty_course_and_a_broken_one_have_pages(tmp_path, graded, caller):
    site = caller(create_course(tmp_path / "empty", empty=True))
    assert "Nothing is graded yet" in site.get("").text
    assert "Nothing needs attention" in site.get("attention").text
    assert "Nothing is in the gradebook" in site.get("log").text
    assert "no longer in the gradebook" in site.get("work/1").text

    site = caller(graded)
    (graded.folder(TO_MARK) / "tasks.py").write_text("in mid-edit (")
    assert site.mark(site.open("sample_ada"), full=True).json["points"] == 3
    (graded.root / "adjustments.csv").write_text(f"assignment,student,score\n{TO_MARK},nobody,1\n")
    for path in ("", "attention", "work/1", f"work/1/mark{WHY}"):
        assert "adjustments.csv, row 2" in site.get(path).text


def test_like_answers_are_neighbours_after_the_groups():
    texts = [
        "noise fit curve",
        "bias variance",
        "curve noise",
        "blank",
        "variance bias trade",
        "blank",
    ]
    order = by_likeness([(text, text.split()) for text in texts])
    assert order[:3] == ["blank", "bias variance", "variance bias trade"]
    assert len(order) == 5


def test_a_teams_answer_is_marked_once(graded, caller):
    with Gradebook.open(graded) as book:
        work = book.work(TO_MARK)
        book.set_groups(work, {"sample_ada": "A", "mate": "A"})
    site = caller(graded)
    assert site.mark(site.open("sample_ada"), score=2).json["total"] == 11
    assert marks(graded) == {"ada": 2, "mate": 2}
    assert site.open("mate")["points"] == 2


def test_a_mark_stays_on_the_attempt_that_was_read_where_the_best_counts(graded, caller):
    settings = graded.root / "course.toml"
    settings.write_text('attempts = "best"\n' + settings.read_text())
    hand_in(type(graded)(graded.root), "sample_ada", "A worse answer.")
    site = caller(graded)
    second = site.open("sample_ada")
    assert site.mark(second, score=0).json["points"] == 0
    assert site.mark(second, score=1).json["points"] == 1
    first = site.open("sample_ada")
    assert first["batch"][0][2] != second["batch"][0][2]
    site.mark(first, score=0.5)
    assert grades(graded)["sample_ada"].score == 4 + 1


def test_a_batch_is_marked_whole_or_not_at_all_and_is_one_entry(graded, caller):
    site = caller(graded)
    batch = site.open("sample_ben")
    site.mark(site.open("sample_dev", alone=1), score=1)
    assert site.mark(batch, score=2).status_code == 409
    assert marks(graded) == {"dev": 1}
    assert site.mark(site.open("sample_ben"), score=2).status_code == 200
    with Gradebook.open(graded) as book:
        undo(book)
    assert marks(graded) == {"dev": 1}
    assert site.open("sample_ben")["points"] is None


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"score": 3.5}, "from 0 to 3"),
        ({"score": "nan"}, "from 0 to 3"),
        ({"items": [999]}, "removed that rubric item"),
        ({"items": None}, "not a mark"),
        ({"comment": "x" * (LONGEST_TEXT + 1)}, "2,000 characters"),
        (
            {
                "lines": [{"file": "a", "cell": 1, "line": 1, "text": "x"}]
                * (MOST_LINE_COMMENTS + 1)
            },
            "at most 200 lines",
        ),
    ],
)
def test_a_bad_mark_is_refused(graded, caller, fields, words):
    site = caller(graded)
    assert words in site.mark(site.open("sample_ada"), **fields).json["error"]
    assert not grades(graded)["sample_ada"].marks


def test_a_rubric_can_count_up_but_not_turn_round_under_its_marks(graded, caller):
    site = caller(graded)
    given = [add_item(site, n, f"Point {n}", "zero").json["item"] for n in ("2", "1.5", "-1")]
    state = site.open("sample_ada")
    assert site.mark(state, items=given[:1]).json["points"] == 2
    assert site.mark(state, items=given[:2]).json["points"] == 3  # never more than it is worth
    assert site.mark(state, items=given[1:]).json["points"] == 0.5
    assert "their start must stay" in add_item(site, "1", "Off").json["error"]
    assert "at most 3" in add_item(site, "4", "Too much", "zero").json["error"]
    assert "must be a number" in add_item(site, "one", "Words", "zero").json["error"]


def test_an_edit_of_a_rubric_never_undoes_anothers(graded, caller):
    site = caller(graded)
    id = add_item(site, "1", "Old").json["item"]
    site.mark(site.open("sample_ada"), items=[id])
    form = {"item": id, "start": "full", f"old-points-{id}": "-1", f"points-{id}": "-1"}
    form |= {f"old-text-{id}": "Old", f"text-{id}": "Old"}
    edit = f"work/1/rubric/edit{WHY}"
    assert site.post(edit, form | {f"text-{id}": "New"}).status_code == 200
    assert site.post(edit, form).status_code == 200
    assert "just changed" in site.post(edit, form | {f"points-{id}": "2"}).json["error"]
    assert items(graded) == [(-1, "New")]
    site.post(edit, form | {f"old-text-{id}": "New", f"remove-{id}": "on"})
    assert (items(graded), marks(graded)) == ([], {})


def test_rubrics_are_used_again_from_a_file(graded, caller):
    site = caller(graded)
    add_item(site, "0.5", '=1+1, "quoted"')
    table = site.get("work/1/rubrics.csv").data
    assert b"'=1+1" in table
    with Gradebook.open(graded) as book:
        undo(book)

    def reuse(content):
        return site.post("work/1/rubrics.csv", {"files": (io.BytesIO(content), "old.csv")}).json

    assert reuse(table + b"wy,full,-1,Other\r\n")["error"].startswith("old.csv, row 3: There is no")
    assert items(graded) == []
    assert [reuse(table)["message"] for _ in "12"] == [
        "Added 1 rubric item.",
        "Added 0 rubric items.",
    ]
    assert items(graded) == [(-0.5, '=1+1, "quoted"')]
    many = b"".join(b"why,full,-1,Item %d\r\n" % n for n in range(rubrics.MOST_ITEMS))
    assert "at most 100 items" in reuse(table + many)["error"]


def test_a_decision_about_work_that_has_changed_is_refused(graded, caller):
    site = caller(graded)
    form = {"student": "sample_ada", "latest": "1", "score": "7"}
    hand_in(graded, "sample_ada", "New.")
    assert "has changed" in site.post("work/1/override", form).json["error"]


def test_a_marker_needs_a_short_name_of_their_own(graded, caller):
    site = caller(graded)
    names = ["Kim", "Kim", "", "x" * (LONGEST_MARKER + 1)]
    replies = [site.post("markers/add", {"name": name}).status_code for name in names]
    assert replies == [200, 400, 400, 400]


def test_an_imported_plot_is_shown_with_its_code_and_solution(tmp_path, caller):
    solution = (
        "import matplotlib.pyplot as plt\n### BEGIN SOLUTION\nplt.plot([1, 4])\n### END SOLUTION"
    )
    given = "".join(f"x{n} = [abs({n} * k) for k in range({n})]\n" for n in range(20))
    source = [
        cells.code(given),
        cells.prose("Plot the squares."),
        cells.by_hand("a plot/1", 2, solution, "code"),
    ]
    course = cells.imported(tmp_path, {"hw.ipynb": source})
    answer = "import matplotlib.pyplot as plt\nprint('drawn')\nplt.plot([1, 5])"
    work = cells.filled(source, {"a plot/1": answer})
    cells.write(tmp_path / "class", {"ann.ipynb": work, "bob.ipynb": work})
    grade_paths(course, "hw", [tmp_path / "class"], jobs=1)
    site = caller(course)
    page = site.get("work/1/mark?task=a plot/1").text
    for part in ("Plot the squares", "[1, 4]", 'data-cell="3"', "drawn\n", "data:image/png"):
        assert part in page
    assert site.mark(site.open("ann", "a plot/1"), full=True).json["points"] == 2
    assert "No two submissions" in site.get("work/1/copies").text  # they share what was given


def test_only_markers_see_all_of_a_hidden_test_and_times_are_the_courses(tmp_path, caller):
    test = "### BEGIN HIDDEN TESTS\nassert half * 31337 == 15668.5\n### END HIDDEN TESTS"
    source = [cells.answer("a", "half = 0.5"), cells.graded("halves", 1, test)]
    course = cells.imported(tmp_path, {"hw.ipynb": source})
    with open(course.root / "course.toml", "a") as settings:
        settings.write('timezone = "America/Chicago"\n')
    work = {"hw.ipynb": cells.filled(source, {"a": "half = 2"})}
    cells.write(tmp_path / "submitted/ann/hw", work | {"timestamp.txt": "2026-01-05 18:00:00 UTC"})
    grade_paths(course, "hw", [tmp_path / "submitted"], jobs=1)
    site = caller(course)
    assert "31337" in site.get("work/1/mark?task=halves").text
    assert "31337" not in site.get("work/1/student?student=ann&feedback=1").text
    assert "12:00 CST" in site.get("work/1/student?student=ann").text


def test_answers_in_pictures_are_shown_and_never_taken_for_equal(graded, caller):
    def work(student, why, **attachments):
        bundles = {name: {"image/png": data} for name, data in attachments.items()}
        cell = {**cells.prose(f"<!-- answer: why -->\n{why}"), "attachments": bundles}
        return cells.write(
            graded.root.parent / "new" / student,
            {"work.ipynb": [cells.code("def leave_one_out(X, y): ..."), cell]},
        )

    work("pasted1", "![](attachment:photo)", photo="AAAA")
    work("pasted2", "![](attachment:photo)", photo="BBBB")
    work("inline", f"![](data:image/png;base64,{'CCCC' * 20_000}) The end.")
    (work("beside", '<img width="300" src="./my plot.png">') / "my plot.png").write_bytes(b"plot")
    (work("on_paper", "") / "on_paper.pdf").write_bytes(b"%PDF")
    grade_paths(graded, TO_MARK, [graded.root.parent / "new"], jobs=1)
    site = caller(graded)
    shown = {
        "pasted1": 'base64,AAAA"',
        "pasted2": 'base64,BBBB"',
        "inline": 'CCCC" alt=""> The end.',
        "beside": 'base64,cGxvdA=="',
        "on_paper": "A .pdf file",
    }
    for student, part in shown.items():
        state = site.open(student)
        page = site.client.get(state["here"]).text
        assert len(state["batch"]) == 1 and part in page
    file = site.client.get(html.unescape(re.search('href="([^"]*)" download', page)[1]))
    assert (file.data, file.headers["Content-Disposition"]) == (
        b"%PDF",
        "attachment; filename=answer.pdf",
    )


def test_a_quizs_responses_are_dropped_and_a_question_marked_again(tmp_path, caller):
    course = make_course(tmp_path / "sums")
    row = files.sheet_row(files.build(course, "pdf", 1), 0, "ann", q1="123")
    sheet = io.BytesIO(files.write(tmp_path / "sheet.csv", [row]).read_bytes())
    site = caller(course)
    assert "quiz-sums" in site.get("").text
    assert "1 graded" in site.run("responses", {"name": "sums", "files": (sheet, "sheet.csv")})
    state = site.open("ann", "q1")
    assert "What is the mean" in site.client.get(state["here"]).text
    site.mark(state, score=0.5)
    assert grades(course, "sums", quiz=True)["ann"].score == 7.5


def test_a_notebook_that_the_grader_can_read_is_shown_with_its_prose():
    stored = cells.notebook([cells.prose("a\tb"), cells.code("x = 1")]).replace("\\t", "\t")
    blocks = notebooks.whole_work({"a.ipynb": stored.encode()})
    assert [block.kind for block in blocks] == ["file", "prose", "code"]


def test_a_long_or_odd_notebook_is_shown_in_part():
    long = [cells.prose("x")] * notebooks.MOST_BLOCKS
    assert (
        notebooks.whole_work({"a.ipynb": cells.notebook(long).encode()})[-1].text == "It goes on."
    )
    odd = [{**cells.code("x = 1"), "outputs": [{"data": {"image/png": "?A"}}, 3]}]
    blocks = notebooks.whole_work({"a.ipynb": cells.notebook(odd).encode(), "b.ipynb": b"{"})
    assert [block.kind for block in blocks] == ["file", "code", "note", "file", "note"]


def test_a_table_keeps_its_columns_under_spanning_cells():
    table = "<tr><th rowspan=2>a</th><th>x</th><td>1</td><tr><th>y</th><td><b>2</b></td></tr>"
    outputs = [{"data": {"text/html": f"<style>td {{}}</style><table>{table}</table>"}}]
    notebook = cells.notebook([{**cells.code("frame"), "outputs": outputs}])
    shown = notebooks.whole_work({"a.ipynb": notebook.encode()})[-1]
    assert shown.rows == [["a", "x", "1"], ["", "y", "2"]]


@only_moodle
def test_work_is_pulled_and_grades_are_pushed_after_a_preview(week, caller):
    week.room.hand_in(1, answer())
    site = caller(week.course)
    assert "Pull from Moodle" in site.get("").text
    assert "1 graded" in site.run("pull", {"name": "sums"})
    preview = site.run("work/1/preview")
    assert week.room.scores() == [None] * 4
    assert "changed" in site.run("work/1/push", {"version": "another"})
    assert week.room.scores() == [None] * 4
    site.run("work/1/push", {"version": re.search('name="version" value="(.*?)"', preview)[1]})
    assert week.room.scores()[0] and week.room.pages()[0] == 1


def test_the_tables_fit_a_phone(graded, caller, browser):
    site = caller(graded)
    site.mark(site.open("sample_ada"), score=2, comment="See the notes on nested models.")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    style = f"<style>{site.get('static/serve.css').text}</style>"
    for path in ("work/1", f"work/1/answers{WHY}", "work/1/student?student=sample_ada"):
        page.set_content(re.sub("<(script|link|iframe) .*", "", site.get(path).text) + style)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        assert max(page.locator("tr").evaluate_all("rows => rows.map(r => r.offsetHeight)")) < 150
    page.close()
