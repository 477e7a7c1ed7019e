import csv
import json
import os
import re
import shutil
import subprocess

import pytest

from grader.errors import NumgradeError, UsageError
from grader.gradebook.roster import Roster, Student
from grader.quiz.building import MOST_VARIANTS
from grader.quiz.builds import load_builds, variants_by_code
from tests.quiz.samples import QUESTIONS, build_quiz, question, write_question

NAME = '=Zoë "#panic()" ] $x$ \\'


def pages_of(pdf):
    if not shutil.which("pdftotext"):
        assert not os.environ.get("CI"), "CI must install poppler-utils"
        pytest.skip("pdftotext is not installed")
    text = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, check=True)
    return text.stdout.decode().split("\f")[:-1]


@pytest.mark.parametrize("medium", ["html", "pdf", "moodle", "canvas"])
def test_the_same_seed_gives_the_same_files_in_another_process(sums, numgrade, medium, tmp_path):
    def files(seed):
        built = build_quiz(sums, "sums", medium, 2, tmp_path / seed, seed)
        return {path.name: path.read_bytes() for path in built.files}

    options = ["--format", medium, "--variants", 2, "--seed", 7, "--out", tmp_path / "again"]
    numgrade("quiz", "build", "sums", *options, cwd=sums.root)
    again = {path.name: path.read_bytes() for path in (tmp_path / "again").iterdir()}
    assert files("7") == again != files("8")


def test_papers_key_sheet_and_record_agree(sums):
    roster = Roster((Student("s1", NAME), Student("s2", "Bo")))
    papers, key, sheet = build_quiz(sums, "sums", "pdf", roster).files
    (build,) = load_builds(sums, "sums")
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert header == ["id", "name", "paper", "1", "2", "3", "4", "5a", "5b"]
    assert rows[0] == ["s1", "'" + NAME, build.papers[0].code, *[""] * 6]
    pages, (keys,) = pages_of(papers), pages_of(key)
    assert NAME in pages[0] and NAME in keys
    for paper in build.papers:
        own = [number for number, page in enumerate(pages) if paper.code in page]
        assert own[0] % 2 == 0  # a new sheet, when printed on both sides
        text = "".join(pages[number] for number in own)
        assert re.findall(r"V-\w+", text) == list(paper.variants)
        assert "<script>alert(1)</script>" in text and "Divide" not in text
        answers = [part.key for code in paper.variants for part in build.variants[code].item.parts]
        listed = zip(header[3:], answers, strict=True)
        assert re.search(".*".join([paper.code, *(f"{c} +{a}" for c, a in listed)]), keys, re.S)


def test_in_a_large_class_every_paper_begins_a_sheet(sums):
    pages = pages_of(build_quiz(sums, "less", "pdf", 62).files[0])
    (build,) = load_builds(sums, "less")
    assert [re.search(r"P-\w+", page)[0] for page in pages[::2]] == [p.code for p in build.papers]
    assert not "".join(pages[1::2]).strip()


def test_a_question_taller_than_a_page_keeps_its_answer_box(sums):
    write_question(sums, question("", "Line.\n\n" * 60 + "{{ number(1) }}"))
    pages = pages_of(build_quiz(sums, "q", "pdf", 1, paper_size="letter").files[0])
    assert "".join(pages).count("Line.") == 60 and "Round to 2 decimals" in pages[-1]


def test_a_students_paper_does_not_depend_on_the_rest_of_the_class(sums):
    for ids in (["a", "b"], ["new", "b"]):
        build_quiz(sums, "sums", "pdf", Roster(tuple(map(Student, ids))))
    first, second = load_builds(sums, "sums")
    assert first.papers[1] == second.papers[1] and first.papers[0].code != second.papers[0].code


def test_pools_vary_between_papers_and_never_repeat_a_question(sums):
    pool = '{ pool = ["total", "even", "less", "parts"], pick = 2 }'
    (sums.root / "quizzes/z.toml").write_text(f"questions = [{pool}]")
    build_quiz(sums, "z", "pdf", 16)
    (build,) = load_builds(sums, "z")
    asked = [{build.variants[code].item.question for code in p.variants} for p in build.papers]
    assert {len(names) for names in asked} == {2} and len(set.union(*asked)) == 4
    assert build.columns() == [["1"], ["2a", "2b"]]


def test_an_edit_and_a_new_build_leave_what_was_handed_out_as_it_was(sums):
    build_quiz(sums, "total", "moodle", 5)
    before = variants_by_code(load_builds(sums, "total"))
    write_question(sums, QUESTIONS["total"].replace("single(a + b,", "single(a * b,"), "total")
    build_quiz(sums, "total", "moodle", 5)
    after = variants_by_code(load_builds(sums, "total"))
    assert len(after) == 10 and all(after[code] == variant for code, variant in before.items())


def test_typed_responses_are_never_overwritten(sums):
    *_, sheet = build_quiz(sums, "less", "pdf", 1).files
    build_quiz(sums, "less", "pdf", 2)
    typed = sheet.read_bytes().replace(b",\r\n", b",True\r\n")
    sheet.write_bytes(typed)
    with pytest.raises(NumgradeError, match="may hold responses"):
        build_quiz(sums, "less", "pdf", 3)
    assert sheet.read_bytes() == typed and len(load_builds(sums, "less")) == 2


@pytest.mark.parametrize(("edit", "cause"), [({"format": 3}, "Upgrade"), ({"slots": 1}, "backup")])
def test_a_newer_or_damaged_record_is_refused_untouched(sums, edit, cause):
    build_quiz(sums, "less", "moodle", 1)
    path = load_builds(sums, "less")[0].path
    path.write_text(text := json.dumps(json.loads(path.read_text()) | edit))
    with pytest.raises(NumgradeError, match=cause):
        build_quiz(sums, "less", "moodle", 1)
    assert path.read_text() == text


def test_a_question_with_one_variant_is_kept_for_marks(sums):
    write_question(sums, question("", "Unvarying. {{ number(1) }}"))
    (sums.root / "quizzes/z.toml").write_text('questions = ["q", "less"]')
    practice = build_quiz(sums, "z", "html")
    assert "Left out q" in practice.notes[0] and "Unvarying" not in practice.files[0].read_text(
        "utf-8"
    )
    assert build_quiz(sums, "z", "moodle").files[0].read_text().count("Unvarying") == 1


def test_a_broken_formula_stops_a_build_before_anything_is_written(sums):
    write_question(sums, QUESTIONS["less"].replace("Look.", r"$\nosuch$"), "less")
    with pytest.raises(NumgradeError, match=r"less.md:9: broken formula"):
        build_quiz(sums, "sums", "canvas")
    assert not (sums.root / "exports").exists() and not load_builds(sums, "sums")


@pytest.mark.parametrize("count", [0, MOST_VARIANTS + 1])
def test_the_number_of_variants_is_limited(sums, count):
    with pytest.raises(UsageError, match="from 1 to"):
        build_quiz(sums, "sums", "html", count)


def test_wrong_calls_exit_with_2(sums, numgrade):
    (sums.root / "r.csv").write_text("id\ns1\n")
    build = ["quiz", "build", "--format", "html"]
    assert "Did you mean 'sums'" in numgrade(*build, "sum", cwd=sums.root, code=2).stderr
    numgrade(*build, "sums", "--variants", 2, "--roster", "r.csv", cwd=sums.root, code=2)
