"""A statement whose truth never changes is either practised or graded, for good."""

import json
import random
import re

import pytest

from grader.errors import CourseError
from grader.quiz import drawing
from grader.quiz.audit import audit_question
from grader.quiz.builds import load_builds
from grader.quiz.preview import preview
from tests.quiz.samples import build_quiz, question, write_question

NAMES = [
    "ant",
    "bee",
    "cat",
    "dog",
    "eel",
    "fox",
    "gnu",
    "hen",
    "ibis",
    "jay",
    "kiwi",
    "lark",
    "mole",
    "newt",
    "owl",
    "pig",
]
MORE = ["quail", "rook", "seal", "toad", "urchin", "vole", "wasp", "yak"]
CLAIM = re.compile(r"[Tt]he (\w+) \w+ \d+")
ASKS = ["multiple()", "single(show=3)", "true_false()"]


def listing(names, ask="multiple()", stem="Which hold?", verb="eats"):
    truths = {name: "x" if (NAMES + MORE).index(name) % 2 else " " for name in names}
    lines = [f"- [{truths[name]}] The {name} {verb} {{{{ n }}}} {name}s." for name in names]
    return question("n = integers(2, 99)", f"{stem}\n\n{{{{ {ask} }}}}\n" + "\n".join(lines))


def practised(course, name="q"):
    return set(CLAIM.findall(build_quiz(course, name, "html", 40).files[0].read_text("utf-8")))


def graded(course, name="q"):
    return set(CLAIM.findall(build_quiz(course, name, "moodle", 40).files[0].read_text("utf-8")))


@pytest.mark.parametrize("ask", ASKS)
def test_no_edit_moves_a_statement_to_the_other_side(sums, ask):
    write_question(sums, listing(NAMES, ask))
    shown, asked = practised(sums), graded(sums)
    assert len(shown) == len(asked) == 8 and not shown & asked
    shuffled = random.Random(0).sample(NAMES + MORE, 24)
    fewer = [name for name in shuffled if name not in (min(shown), min(asked))]
    for edited in (
        listing(shuffled, ask, "Another stem, with {{ n }} in it."),
        listing(fewer, ask, verb="ate"),
        listing(NAMES, ask, verb="has"),
    ):
        write_question(sums, edited)
        asked |= graded(sums)
        shown |= practised(sums)
        assert not shown & asked
    assert len(shown) >= 11 and len(asked) >= 11


def test_a_statement_keeps_its_side_in_a_renamed_question(sums):
    path = write_question(sums, listing(NAMES))
    shown = practised(sums)
    path.unlink()
    write_question(sums, listing(NAMES[::-1], verb="ate"), "renamed")
    assert graded(sums, "renamed") == set(NAMES) - shown


@pytest.mark.parametrize(
    "body",
    [
        "The {{ name }} eats 3. {{ true_false(len(name) == 3) }}",
        "The {{ name }} eats 3. {{ single(name[0], pick(list('qrstuv'), 3)) }}",
        "The {{ name }} eats 3. {{ short_text(name[::-1]) }}",
        "{{ matching() }}\n{% for a in names %}\n- The {{ a }} eats 3 -> {{ a[0] }}\n{%endfor%}",
        "{{ multiple() }}\n{% for a in names %}\n- [{{ a < 'i' }}] The {{ a }} eats 3\n{%endfor%}",
    ],
)
def test_fixed_facts_are_divided_however_they_are_written(sums, body):
    setup = f"names = {NAMES}\nname = pick(names)"
    write_question(sums, question(setup, "Well?\n\n" + body))
    shown = practised(sums)
    write_question(sums, question(setup, "So what?\n\n" + body))
    asked = graded(sums)
    assert len(shown) >= 5 and len(asked) >= 5 and not shown & asked


def test_statements_that_differ_only_in_a_number_are_still_divided(sums):
    lines = "".join(f"- [{'x' if n % 2 else ' '}] {n} is odd\n" for n in range(10, 22))
    write_question(sums, question("", "{{ multiple() }}\n" + lines))
    page, xml = (build_quiz(sums, "q", medium).files[0] for medium in ("html", "moodle"))
    shown, asked = (set(re.findall(r"(\d+) is odd", p.read_text("utf-8"))) for p in (page, xml))
    assert len(shown) == len(asked) == 6 and not shown & asked


def test_too_few_statements_are_all_kept_for_marks_and_the_preview_says_so(sums, tmp_path):
    write_question(sums, listing(NAMES[:4]))
    assert "Practice pages will leave q out" in preview(sums, "q", 1, "1", True, tmp_path)
    assert graded(sums) == set(NAMES[:4])
    write_question(sums, listing(NAMES))
    assert "leave q out" not in preview(sums, "q", 1, "1", True, tmp_path)
    assert not practised(sums) & set(NAMES[:4])


def test_marks_never_fall_back_on_statements_that_were_practised(sums):
    write_question(sums, listing(NAMES))
    write_question(sums, listing(sorted(practised(sums))))
    with pytest.raises(CourseError, match="too few are left for marks"):
        graded(sums)
    assert not load_builds(sums, "q")


def test_the_audit_finds_a_statement_that_is_dealt_on_both_sides(sums, monkeypatch):
    write_question(sums, listing(NAMES))
    assert audit_question(sums, "q", draws=100) == []
    monkeypatch.setattr(drawing.Division, "allows", lambda self, side: lambda fact: True)
    problems = audit_question(sums, "q", draws=100)
    assert len(problems) > 8 and all("both for practice and for marks" in p for p in problems)


def old_page(path, names):
    """Write a page as the first release did, with only what is read of one."""
    texts = ["", *(f"The {name} eats 12 {name}s." for name in names)]
    part = {"kind": "multiple", "prompt": 0, "answers": [[i + 1] for i in range(len(names))]}
    data = json.dumps({"slots": [{"items": [{"stem": 0, "parts": [part]}]}], "texts": texts})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<script id="quiz" type="application/json">{data}</script>')


def test_a_course_is_told_what_its_old_page_showed_until_it_has_new_statements(sums):
    write_question(sums, listing(NAMES))
    old_page(sums.root / "handouts/quizzes/q-practice.html", NAMES)
    asked = graded(sums)
    shown = practised(sums)  # which replaces the old page
    assert shown == set(NAMES) - asked
    notes = "\n".join(build_quiz(sums, "q", "canvas").notes)
    assert "has shown 8 statements" in notes
    assert set(CLAIM.findall(notes)) == set(NAMES) - shown
    assert len(audit_question(sums, "q", draws=100)) == 8
    write_question(sums, listing(NAMES + MORE))
    assert graded(sums) == set(MORE)
    assert "has shown" not in "".join(build_quiz(sums, "q", "canvas").notes)


def test_an_old_page_that_lies_elsewhere_can_be_named(sums, numgrade):
    write_question(sums, listing(NAMES))
    old_page(sums.root / "site/week3.html", NAMES[:6])
    listed = numgrade("quiz", "shown", "site/week3.html", cwd=sums.root).stdout
    assert set(CLAIM.findall(listed)) == set(NAMES[:6]) and "still graded" not in listed
    assert not graded(sums) & set(NAMES[:6])
    refused = numgrade("quiz", "shown", "course.toml", cwd=sums.root, code=2)
    assert "not a practice page" in refused.stderr
