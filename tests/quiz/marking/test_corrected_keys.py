"""An edit changes no mark, until the instructor asks for a key to be corrected."""

import shutil

import pytest

from grader.errors import NumgradeError
from grader.quiz.marking import load_keys, mark_quiz
from tests.quiz.marking.files import (
    build,
    canvas_rows,
    draw,
    mark,
    reasons,
    right,
    scores,
    sheet_row,
)
from tests.quiz.samples import question, write_question

STATEMENTS = "\n- [x] Sun\n- [ ] Moon\n- [ ] Mars\n- [ ] Vega\n- [ ] Deneb\n- [x] Rigel\n- [ ] Io\n"
STARS = ("Sun", "Vega", "Deneb", "Rigel")


def edit(course, name, old, new):
    path = course.root / f"quizzes/questions/{name}.md"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_number_is_corrected_on_request_for_every_file_and_for_good(sums, numgrade):
    edit(sums, "parts", "number(a / 8,", "number(a / 4,")
    papers, pools = build(sums, "pdf"), build(sums, "canvas")

    def truly(part):
        return str(float(part.key) / 2) if part.label == "a" else part.key

    rows = [sheet_row(papers, 0, "fooled"), sheet_row(papers, 1, "wise", truly)]
    mark(sums, canvas_rows(pools, [(1, 1, draw(pools, 0), truly)]))
    edit(sums, "parts", "number(a / 4,", "number(a / 8,")
    assert scores(mark(sums, rows)) == {"fooled": 8, "s1": 6, "wise": 6}

    said = numgrade("quiz", "grade", "sums", "--correct-key", "parts", cwd=sums.root).stderr
    assert "fooled: 8 -> 6 (q5 3 -> 1)" in said
    assert "s1: 6 -> 8" in said
    shutil.rmtree(sums.root / "quizzes")
    marked = mark(sums, [*rows, sheet_row(papers, 2, "late", truly)])
    assert scores(marked) == {"fooled": 6, "s1": 8, "wise": 8, "late": 8}


@pytest.mark.parametrize("ask", ["multiple(show=4)", "single(show=3)", "true_false()"])
def test_a_statement_is_corrected_among_the_choices_that_were_shown(sums, ask):
    write_question(
        sums,
        question(
            "n = integers(10, 99)", f"Stars on night {{{{ n }}}}?\n\n{{{{ {ask} }}}}{STATEMENTS}"
        ),
    )
    built = build(sums, "pdf", 16, "q")

    def truly(part):
        if part.kind == "true_false":
            return str(part.prompt.endswith(STARS))
        letters = "".join("ABCD"[i] for i, a in enumerate(part.answers) if a.text in STARS)
        stray = [letter for letter in letters if letter not in part.key]
        return letters if part.kind == "multiple" else (stray or letters)[0]

    rows = [sheet_row(built, i, f"s{i}", truly) for i in range(16)]
    assert min(scores(mark(sums, rows, quiz="q")).values()) < 1
    edit(sums, "q", "[ ] Vega\n- [ ] Deneb", "[x] Vega\n- [x] Deneb")
    assert set(scores(mark_quiz(sums, "q", correct=["q"])).values()) == {1}


def test_a_key_that_was_a_distractor_becomes_right_and_one_never_offered_needs_attention(sums):
    body = "Add {{ a }} and 1.\n{{ single(a + 2, a + 1, a + 3, a + 4, show=3, decimals=0) }}"
    write_question(sums, question("a = integers(10, 99)", body))
    built = build(sums, "pdf", 12, "q")

    def lowest(part):
        return "ABC"[min(range(3), key=lambda i: part.answers[i].value)]

    mark(sums, [sheet_row(built, i, f"s{i}", lowest) for i in range(12)], quiz="q")
    edit(sums, "q", "single(a + 2, a + 1,", "single(a + 1, a + 2,")
    marked = mark_quiz(sums, "q", correct=["q"])
    assert set(scores(marked).values()) == {1, "needs_attention"}
    id = next(id for id, score in scores(marked).items() if score != 1)
    assert "the corrected key is none of the choices" in reasons(marked, id)


def test_a_variant_that_would_now_read_otherwise_keeps_its_key(sums):
    write_question(sums, question("a = integers(10, 99)", "Double {{ a }}.\n{{ number(a) }}"))
    built = build(sums, "pdf", 8, "q")
    mark(sums, [sheet_row(built, i, f"s{i}", right) for i in range(8)], quiz="q")
    edit(sums, "q", "Double {{ a }}.\n{{ number(a) }}", "Twice {{ a }}.\n{{ number(2 * a) }}")
    with pytest.raises(NumgradeError, match="No key of q can be corrected"):
        mark_quiz(sums, "q", correct=["q"])
    assert not load_keys(sums, "q").corrections

    edit(sums, "q", "Twice", "{{ 'Twice' if a % 2 else 'Double' }}")
    marked = mark_quiz(sums, "q", correct=["q"])
    keys = [built.variants[paper.variants[0]].item.parts[0].key for paper in built.papers]
    assert list(scores(marked).values()) == [float(key) % 2 for key in keys]
    assert marked.needs_attention
    assert "Check by hand" in marked.notices[1]


def test_corrections_in_a_newer_format_are_refused(sums):
    row = sheet_row(build(sums, "pdf"), 0, "a")
    mark(sums, [row], correct=["mean"])
    (path,) = sums.private.glob("quizzes/sums/corrections/*")
    path.write_text('{"format": 2}')
    with pytest.raises(NumgradeError, match="Upgrade numgrade"):
        mark(sums, [row], correct=["mean"])
    assert path.read_text() == '{"format": 2}'
