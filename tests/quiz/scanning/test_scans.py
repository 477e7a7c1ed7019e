"""Answer sheets are printed, filled in and degraded by program, and then read and marked."""

import json
from collections import Counter
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.sample_sheets import Hand, bubbles_for, captured, printed_sheets
from benchmarks.scans import trial
from grader.errors import NumgradeError
from grader.gradebook import Gradebook, final_grade
from grader.gradebook.roster import Roster, Student
from grader.quiz.building import build_quiz
from grader.quiz.builds import load_builds
from grader.quiz.marking import doubts, name_sheet, scanned_pictures, settle
from grader.quiz.scanning import pictures
from grader.quiz.scanning.layout import ID, sheet_pages
from grader.quiz.scanning.run import scan_quiz
from tests.quiz.marking.files import reasons, scores
from tests.quiz.samples import make_course

ROSTER = Roster(tuple(Student(f"s0{i}", f"Sample {i}") for i in range(3)))


def print_papers(course, readers, quiz="sums", **settings):
    built = build_quiz(course, quiz, "pdf", readers, answer_sheet=True, **settings)
    (build,) = load_builds(course, quiz)
    layouts, pages, rng = (
        sheet_pages(build),
        printed_sheets(built.files[0]),
        np.random.default_rng(1),
    )
    sheets = []
    for paper in build.papers:
        hands = [Hand(next(pages), rng) for _ in layouts[paper.code]]
        boxes = [(h, box) for h, own in zip(hands, layouts[paper.code], strict=True) for box in own]
        sheets.append(SimpleNamespace(build=build, paper=paper, hands=hands, boxes=boxes))
    return sheets


def places(sheet, column):
    return [(hand, box) for hand, box in sheet.boxes if box.column == column]


def fill(sheet, id="", **responses):
    """Give the right response in each box, but for those named, as in `q1="7"`."""
    for hand, box in places(sheet, ID):
        hand.answer(box, id)
    for code, columns in zip(sheet.paper.variants, sheet.build.columns(), strict=True):
        for column, part in zip(columns, sheet.build.variants[code].item.parts, strict=False):
            for (hand, box), field in zip(places(sheet, column), part.fields, strict=True):
                if field.kind == "text":
                    hand.write(box, box.design.groups[0].writing, field.key)
                else:
                    hand.answer(box, responses.get(f"q{column}", field.key))
    return [hand.page for hand in sheet.hands]


def copier(path, pages):
    rng = np.random.default_rng(2)
    first, *rest = (Image.fromarray(captured(page, rng, "150 dpi")) for page in pages)
    first.save(path, save_all=True, append_images=rest, resolution=150)
    return path


def photograph(path, page):
    cv2.imwrite(str(path), captured(page, np.random.default_rng(3), "phone"))
    return path


@pytest.fixture
def sums(tmp_path):
    return make_course(tmp_path / "sums")


def test_the_commands_mark_a_pdf_and_a_photograph_and_each_page_shows_its_sheet(numgrade, sums):
    (sums.root / "roster.csv").write_text("id\ns00\ns01\ns02\n")
    build = ("quiz", "build", "sums", "--format", "pdf", "--roster", "roster.csv")
    assert "quiz scan sums" in numgrade(*build, "--answer-sheet", cwd=sums.root).stdout
    first, second, _ = print_papers(sums, Roster(tuple(Student(s.id) for s in ROSTER)))
    (page,) = fill(first)
    copier(sums.root / "scan.pdf", [np.full_like(page, 255), page])
    photograph(sums.root / "photo.jpg", *fill(second, q1="-777.5", q5a=""))
    done = numgrade("quiz", "scan", "sums", "photo.jpg", "scan.pdf", "--json", cwd=sums.root)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["status"], r["score"]) for r in records] == [
        ("graded", 8),
        ("graded", 5),
        ("missing", None),
    ]
    assert records[1]["tasks"][0]["checks"][0]["response"] == "-777.5"
    numgrade("report", "sums", "--quiz", cwd=sums.root)
    pages = sums.root / "reports/quiz-sums/students"
    assert "data:image/jpeg" in (pages / "s01.html").read_text()
    assert "data:image/jpeg" not in (pages / "s02.html").read_text()


@pytest.mark.parametrize("how", ["faint", "doubled", "crossed", "ticked", "written", "covered"])
def test_an_unclear_mark_waits_with_its_picture_until_it_is_settled(sums, how):
    sheet = print_papers(sums, ROSTER)[0]
    (page,) = fill(sheet, q4="")
    ((hand, box),) = places(sheet, "4")
    one, other = box.design.bubbles
    if how in ("doubled", "crossed", "faint"):
        hand.fill(box, one, 0.3 if how == "faint" else 1)
    x, y = ((hand.origin + np.array([box.x + one.x, box.y + one.y])) * 8).astype(int)
    {
        "doubled": lambda: hand.fill(box, other),
        "crossed": lambda: hand.cross(box, one),
        "ticked": lambda: hand.tick(box, one),
        "written": lambda: hand.write(box, (22, 6), "T"),
        "covered": lambda: cv2.circle(page, (x, y), 20, 255, -1),
    }.get(how, lambda: None)()
    scan = [copier(sums.root / "scan.pdf", [page])]
    assert scores(scan_quiz(sums, "sums", scan))["s00"] == "needs_attention"
    with Gradebook.open(sums) as book:
        work = book.work("sums", quiz=True)
        (doubt,) = doubts(book, work)
        assert (doubt.task, doubt.place) == ("q4", "scan.pdf, page 1")
        assert list(scanned_pictures(book, final_grade(book, work, "s00").attempt)) == [
            "page 1",
            "q4",
        ]
    settle(sums, "sums", "s00", "q4", "", doubt.part.key)
    assert scores(scan_quiz(sums, "sums", scan))["s00"] == 8


@pytest.mark.parametrize("name", ["scan.pdf", "scan.tiff"])
def test_an_empty_box_is_not_believed_in_black_and_white(sums, name):
    (page,) = fill(print_papers(sums, ROSTER)[0], q4="")
    Image.fromarray(captured(page, np.random.default_rng(5), "copier") > 150).save(sums.root / name)
    (reason,) = scan_quiz(sums, "sums", [sums.root / name]).grades[0].reasons
    assert "q4" in reason and "black and white" in reason


def test_an_id_is_read_from_its_digits_or_named_once_by_a_person(sums):
    sheets = print_papers(sums, 3)
    pages = [page for s, id in zip(sheets, ["01", "", "99"], strict=True) for page in fill(s, id)]
    scan, code = [copier(sums.root / "scan.pdf", pages)], sheets[1].paper.code
    marked = scan_quiz(sums, "sums", scan, roster=ROSTER)
    assert scores(marked)["s01"] == 8 and "not filled in" in reasons(marked, code)
    assert "not on the roster" in reasons(marked, "99")
    assert scores(name_sheet(sums, "sums", code, "s00"))["s00"] == 8
    marked = scan_quiz(sums, "sums", scan, owners={sheets[2].paper.code: "s02"})
    assert scores(marked) == {"s00": 8, "s01": 8, "s02": 8}


def test_a_photocopy_or_a_wrong_id_never_replaces_another_students_sheet(sums):
    first, second = print_papers(sums, 2)
    (page,) = fill(first, "00", q1="")
    original, (copy,) = page.copy(), fill(first, "00")
    scans = {"original": original, "copy": copy, "other": fill(second, "00")[0]}
    scans = {name: [copier(sums.root / f"{name}.pdf", [page])] for name, page in scans.items()}
    scan_quiz(sums, "sums", scans["original"], roster=ROSTER)
    scan_quiz(sums, "sums", scans["copy"])
    marked = scan_quiz(sums, "sums", scans["other"])
    for sheet in (first, second):
        assert "s00 has another answer sheet" in reasons(marked, sheet.paper.code)
    name_sheet(sums, "sums", first.paper.code, "s01")
    marked = scan_quiz(sums, "sums", scans["other"], owners={second.paper.code: "s02"})
    assert scores(marked) == {"s00": 7, "s01": 8, "s02": 8}


def test_a_repeated_or_foreign_page_is_named(sums, tmp_path):
    first, second, unused = print_papers(sums, ROSTER)
    foreign = print_papers(make_course(tmp_path / "other"), 1, seed="2")[0]
    (right,), (earlier,) = fill(first), fill(second, q1="")
    earlier, (later,) = earlier.copy(), fill(second)
    torn, text = (
        right.copy(),
        cv2.putText(np.full_like(right, 255), "Notes", (300, 600), 0, 9, 0, 9),
    )
    torn[len(torn) // 2 :] = 255
    pages = [right, right, earlier, later, *fill(foreign), torn, text, unused.hands[0].page]
    marked = scan_quiz(sums, "sums", [copier(sums.root / "scan.pdf", pages)])
    assert scores(marked) == {"s00": 8, "s01": "needs_attention", "s02": "missing"}
    said = "\n".join(marked.notices)
    for words in [
        "more than once: scan.pdf, page 1; scan.pdf, page 2",
        "not from a paper of sums: scan.pdf page 5",
        "cut off or blurred: scan.pdf page 6",
        "could be seen: scan.pdf page 7",
        "count as absent: s02",
    ]:
        assert words in said


def test_a_sheet_of_several_pages_is_read_in_any_order_and_a_missing_one_is_named(course):
    names = sorted(path.stem for path in course.root.glob("quizzes/questions/*.md"))
    (course.root / "quizzes/all.toml").write_text(f"questions = {json.dumps(names)}")
    (sheet,) = print_papers(course, Roster((Student("s00"),)), "all", paper_size="letter")
    first, *rest = fill(sheet)
    marked = scan_quiz(course, "all", [copier(course.root / "most.pdf", rest[::-1])])
    assert "page 1 of the answer sheet" in reasons(marked, "s00")
    scan_quiz(course, "all", [course.root / "most.pdf", copier(course.root / "one.pdf", [first])])
    with Gradebook.open(course) as book:
        waiting = doubts(book, book.work("all", quiz=True))
    assert {doubt.part.kind for doubt in waiting} <= {"text"}
    for doubt in waiting:
        settle(course, "all", "s00", doubt.task, doubt.label, doubt.part.key)
    with Gradebook.open(course) as book:
        assert final_grade(book, book.work("all", quiz=True), "s00").score == len(names)


def test_no_untidy_mark_is_misread(sums):
    (sheet,), rng, counts = print_papers(sums, 1), np.random.default_rng(4), Counter()
    for _ in range(12):
        counts.update(trial(sheet.hands[0].page, [box for _, box in sheet.boxes], rng, clean=False))
    assert counts["marks"] > 200
    assert not [what for what in +counts if what.startswith(("misread", "pages not found"))]


def test_the_bubbles_of_printed_sheets_stay_where_they_are(sums):
    (sheet,) = print_papers(sums, 1)
    found = [
        (box.label, round(box.x + bubble.x, 1), round(box.y + bubble.y, 1))
        for _, box in sheet.boxes
        for bubble in bubbles_for(box, {"3": "B", "4": "False", "5b": "B"}.get(box.label, "7"))
    ]
    assert found == [
        ("Digits of your id", 7.0, 71.0),
        ("1", 62.4, 75.8),
        ("5a", 98.6, 75.8),
        ("3", 46.4, 101.2),
        ("4", 96.8, 101.2),
        ("5b", 128.2, 101.2),
    ]


@pytest.mark.parametrize("name", ["notes.jpg", "notes.pdf"])
def test_a_file_that_is_no_picture_is_refused(sums, name):
    print_papers(sums, 1)
    (sums.root / name).write_text("Not a picture.")
    with pytest.raises(NumgradeError, match="cannot be opened as a PDF or a picture"):
        scan_quiz(sums, "sums", [sums.root / name])


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about the damage
@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG", "WEBP", "BMP"])
def test_a_picture_that_was_cut_short_is_read_or_refused(tmp_path, format):
    path, page = tmp_path / "scan", Image.radial_gradient("L").resize((24, 32))
    second_page = {"save_all": True, "append_images": [page]} if format == "TIFF" else {}
    page.save(path, format, **second_page)
    whole, refused = path.read_bytes(), 0
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        try:
            assert pictures.page_count(path) == len(list(pictures.pages(path)))
        except NumgradeError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 1


def test_a_scan_past_a_limit_is_refused(tmp_path):
    with (tmp_path / "large.pdf").open("wb") as file:
        file.truncate(pictures.FILE_BYTES + 1)
    with pytest.raises(NumgradeError, match="several parts"):
        pictures.page_count(tmp_path / "large.pdf")
    for name in ("wide.png", "wide.pdf"):
        Image.new("1", (12_000, pictures.PIXELS // 12_000 + 1)).save(tmp_path / name)
        with pytest.raises(NumgradeError, match="pixels"):
            next(pictures.pages(tmp_path / name))
    long = pictures.pypdfium2.PdfDocument.new()
    for _ in range(pictures.PAGES + 1):
        long.new_page(10, 10).close()
    long.save(tmp_path / "long.pdf")
    with pytest.raises(NumgradeError, match="pages"):
        pictures.page_count(tmp_path / "long.pdf")
