"""Matching, ordering, gaps, words, arrays and picture files, in each format."""

import html
import re
import zipfile
from xml.etree import ElementTree

import pytest

from grader.errors import CourseError
from grader.gradebook import Gradebook
from grader.quiz.audit import audit_question
from grader.quiz.builds import QuizVariant
from grader.quiz.drawing import draw
from grader.quiz.formats import lms
from grader.quiz.marking import mark_quiz
from grader.quiz.marking.scoring import verdicts
from grader.quiz.pictures import PICTURE_BYTES
from grader.quiz.preview import preview
from grader.quiz.questions import Question
from grader.reports import write_reports
from tests.quiz.marking import files
from tests.quiz.marking.files import build, mark, scores, sheet_row, wrong
from tests.quiz.samples import KINDS, PNG, add_kinds, build_quiz, question, write_question
from tests.quiz.test_building import pages_of

ARRAY = "{{ array([[1.5, -2], [3, 4]]) }}"
STEPS = "{{ ordering() }}\n1. a\n2. b\n3. c"


@pytest.fixture
def kinds(sums):
    return add_kinds(sums)


def marked(course, body, response):
    write_question(course, question("", body))
    item = draw(Question(course, "q"), "1")
    typed = response(item.parts[0].key) if callable(response) else response
    return verdicts(QuizVariant("V", 0, 1, item), [typed])[0]


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_passes_the_audit_and_previews(kinds, name, tmp_path):
    assert audit_question(kinds, name, draws=60) == []
    assert "Key: " in preview(kinds, name, 1, "1", True, tmp_path)


@pytest.mark.parametrize(
    ("body", "response", "share"),
    [
        (ARRAY, "1.5; -2; 3; 4", 1),
        (ARRAY, "1,5 -2; 3 4", 1),
        (ARRAY, "[[3/2, −2], [3, 4]]", 1),
        (ARRAY, "(1.5,-2,3,4)", 1),
        (ARRAY, "1 1/2; -; 3; 5", 0.5),
        (ARRAY, "1,5,-2,3,4", None),
        (ARRAY, "1.5; x; 3; 4", None),
        (STEPS, lambda key: key, 1),
        (STEPS, lambda key: " -> ".join(key.lower()), 1),
        (STEPS, lambda key: "-".join(key), 1),
        (STEPS, lambda key: key[0] + "--", 1 / 3),
        (STEPS, lambda key: key[::-1], 1 / 3),
        (STEPS, lambda key: key[:2], None),
        (STEPS, "ABD", None),
        (STEPS, "? A?C", None),
        ("{{ short_text(['ridge', 'L2 penalty']) }}", " l2   Penalty", 1),
        ("{{ short_text('ridge') }}", "lasso", 0),
        ("{{ short_text('ridge') }}", "rigde", None),
        ("{{ short_text('ridge') }}", "the ridge method", None),
        ("{{ short_text('convex', 'concex') }}", "concex", 0),
        ("{{ short_text('blank') }}", "blank", 1),
    ],
)
def test_a_response_is_read_as_it_was_meant_or_is_asked_about(sums, body, response, share):
    assert marked(sums, body, response).share == share


@pytest.mark.parametrize(
    ("key", "decimals", "right", "not_right"),
    [(1.4, 1, ["1.4", "1.399"], ["1.5", "1.3"]), (1.45, 1, ["1.4", "1.5"], ["1.6"])],
)
def test_rounding_is_allowed_for_only_where_there_is_some(sums, key, decimals, right, not_right):
    body = f"{{{{ number({key}, decimals={decimals}) }}}}"
    assert {marked(sums, body, text).share for text in right} == {1}
    assert {marked(sums, body, text).share for text in not_right} == {0}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{{ matching() }}\n- a -> b\n- c d", "write a pair as"),
        ("{{ matching() }}\n- a -> b\n- a -> c", "begin alike"),
        ("{{ ordering() }}\n" + "".join(f"1. s{i}\n" for i in range(11)), "from 2 to 10 steps"),
        ("{{ gap('$x$', 'y') }}", "only plain text"),
        ("{{ gap('x', 'y') }} {{ number(1) }}", "under each"),
        ("$z = {{ gap('x', 'y') }}$", "inside a formula"),
        ("{{ short_text('a<b') }}", "cuts a text answer short"),
        ("{{ short_text(3) }}", "use number"),
        ("{{ short_text('x' * 61) }}", "at most 60"),
        ("{{ array(np.ones(17)) }}", "from 2 to 16 entries"),
        ("{{ array([1, 2], wrong([1, 2.001])) }}", "within the tolerance"),
        ("![](../../../outside.png) {{ number(1) }}", "no picture file"),
        ("![](q.md) {{ number(1) }}", "not a PNG, JPEG or SVG"),
        ("![](large.png) {{ number(1) }}", "larger than 1 MB"),
    ],
)
def test_a_fault_in_an_answer_or_a_picture_names_its_file_and_cause(sums, body, cause, tmp_path):
    path = write_question(sums, question("", body))
    (sums.root.parent / "outside.png").write_bytes(PNG)
    path.with_name("large.png").write_bytes(PNG.ljust(PICTURE_BYTES + 1))
    with pytest.raises(CourseError, match=f"^quizzes/questions/q.md:.*{cause}"):
        preview(sums, "q", 1, "1", True, tmp_path)


def test_papers_are_printed_marked_and_shown_to_their_students(kinds):
    built = build(kinds, "pdf", 2, "kinds")
    text = "".join(pages_of(kinds.root / "exports/quizzes/kinds-papers.pdf"))
    assert "⟦" not in text and "a<b, so }~#" in text and "5a.4" in text
    assert b"/Image" in (kinds.root / "exports/quizzes/kinds-papers.pdf").read_bytes()
    (kinds.root / "quizzes/questions/pictures/red.png").unlink()  # the record holds its own copy
    rows = [sheet_row(built, 0, "a"), sheet_row(built, 1, "b", wrong)]
    assert scores(mark(kinds, rows, quiz="kinds")) == {"a": 15, "b": 0}
    with Gradebook.open(kinds) as book:
        page = write_reports(book, book.work("kinds", quiz=True)).students / "b.html"
    own = page.read_text("utf-8")
    for words in ("to itself", "That is transposed", "Halve it", "data:image/png", "a&lt;b, so"):
        assert words in own
    assert "⟦" not in own


def test_a_key_of_each_kind_can_be_corrected(kinds):
    built = build(kinds, "pdf", 1, "kinds")
    mark(kinds, [sheet_row(built, 0, "a")], quiz="kinds")
    for name, old, new in [
        ("rising", "for value in values", "for value in values[::-1]"),
        (
            "sentence",
            "gap(signs[int(a > b)], signs[int(a < b)])",
            "gap(*signs[::1 - 2 * (a > b)][::-1])",
        ),
        ("word", "short_text(kinds[a % 2],", "short_text('whole',"),
        ("thirds", "array(A / 3,", "array(A / 3 + np.eye(2),"),
        ("doubles", "{{ 2 * value }}", "{{ 7 }}"),
    ]:
        write_question(kinds, KINDS[name].replace(old, new), name)
    (grade,) = mark_quiz(kinds, "kinds", correct=list(KINDS)).grades
    assert [task.score for task in grade.record.tasks] == [0, 0, 1.5, 0, 2]


def test_moodle_gets_an_embedded_answer_for_each_blank_and_its_export_is_read(kinds):
    built = build(kinds, "moodle", 2, "kinds")
    root = ElementTree.parse(kinds.root / "exports/quizzes/kinds-moodle.xml").getroot()
    gaps = [re.findall(r"\{(\d+):([A-Z]+):", q.findtext("questiontext/text")) for q in root[1::3]]
    assert gaps[-1] == [("2", "NUMERICAL")] * 4 + [("4", "NUMERICAL")]
    assert [len(own) for own in gaps] == [3, 4, 2, 1, 5]
    assert "a&amp;lt; b" in root[7].findtext("questiontext/text")
    assert root.find("*/questiontext/file").get("name").endswith(".png")

    def row(id, entry):
        cells = {"Last name": id, "First name": "A", "Email address": f"{id}@example.org"}
        for number, variant in enumerate(files.draw(built, 0), 1):
            fields = [(part, field) for part in variant.item.parts for field in part.fields]
            each = [f"part {i}: {entry(i, *pair)}" for i, pair in enumerate(fields, 1)]
            cells |= {f"Question {number}": f"Variant {variant.code}."}
            cells |= {f"Response {number}": "; ".join(each)}
        return cells

    def right(_, part, field):
        is_list = field.kind == "single"
        return lms.options(part, field)["ABCD".index(field.key)] if is_list else field.key

    rows = [row("a", right), row("b", lambda i, *pair: right(i, *pair) if i > 1 else "")]
    rows = [{key.replace("e 1", "e １"): cell for key, cell in own.items()} for own in rows]
    expected = {"a@example.org": 15, "b@example.org": 2 + 2.25 + 1.5 + 0 + 2.5}
    assert scores(mark(kinds, rows, quiz="kinds")) == expected


def test_canvas_gets_lists_and_one_entry_of_an_array_and_its_export_is_read(kinds):
    made = build_quiz(kinds, "kinds", "canvas", 4)
    assert "one entry of the array in: thirds" in made.notes[-1]
    (built,) = files.load_builds(kinds, "kinds")
    with zipfile.ZipFile(made.files[0]) as package:
        assert [package.read(n) for n in package.namelist() if n.endswith(".png")] == [PNG]
        root = ElementTree.fromstring(package.read(package.namelist()[1]))
    items = {item.get("title").split()[1]: item for item in root.iterfind(".//{*}item")}

    def chosen(variant):
        """Return what Canvas would export of the answers that the package calls right."""
        item, part = items[variant.code], variant.item.parts[0]
        if not part.blanks:
            return f"{float(part.key):,.10g}" if part.kind == "number" else part.key
        scoring = [
            c for c in item.iterfind(".//{*}respcondition") if c.find("{*}setvar") is not None
        ]
        labels = (
            f".//{{*}}response_label[@ident='{c.findtext('.//{*}varequal')}']" for c in scoring
        )
        texts = [item.find(label).findtext(".//{*}mattext") for label in labels]
        prompt = html.unescape(item.findtext(".//{*}mattext"))
        assert re.findall(r"\[blank(\d)\]", prompt) == [text[0] for text in texts]
        return [text.replace(",", "\\,") for text in texts]

    header, full, short = ["name", "id"], ["A", 1], ["B", 2]
    for number, variant in enumerate(files.draw(built, 1), 900):
        header += [f"{number}: Variant {variant.code}.", variant.points]
        answer, count = chosen(variant), len(variant.item.parts[0].blanks)
        full += [",".join(answer) if count else answer, variant.points]
        short += [",".join(answer[1:]), variant.points * (1 - 1 / count)] if count else ["", 0]
    assert "," in full[-2]
    assert scores(mark(kinds, [header, full, short], quiz="kinds")) == {"1": 15, "2": 5.75}
