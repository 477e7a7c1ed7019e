"""Marking a class in Chromium, by keyboard alone."""

import csv

from grader.cli.demo import TO_MARK
from tests.web.driving import grades, hand_in, marks

# What each remaining answer is given, by a phrase in it. Items 1 and 2 each take a point.
KEYS = {
    "Every polynomial": "f",  # ada
    "A higher degree": "f",  # eva
    "The bias falls": "1",  # fay
    "Leaving a point out": "0",  # ida
    "With more coefficients": "2",  # kai
    "More coefficients bring": "2",  # lee
}


def exported(person):
    person.follow("The term").follow("Overfitting").follow("Grades, as CSV")
    with person.page.expect_download() as download:
        person.press("Enter")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    return {row["student"].removeprefix("sample_"): float(row["score"]) for row in rows}


def test_a_class_is_marked_and_exported(graded, serve, visit):
    person = visit(serve(graded).link).follow("Mark why")
    person.sees("#brief", "includes every polynomial").sees("#equal", "3 equal answers")
    assert "sample_" not in person.page.url + person.text("body")
    person.add_item("1", "Training error not explained").add_item("1", "Noise not explained")
    person.press("c").type("Say more: for 1 of 3 points, f and x.").press("Enter").has_saved("1")
    person.press("Enter").sees("#equal", "2 students left this blank").press("0", "Enter")
    for _ in KEYS:  # two keystrokes each
        [key] = (key for phrase, key in KEYS.items() if phrase in person.text("#answer"))
        person.press(key, "Enter")
    person.sees("#outcome", "Every answer is marked")

    # The second item comes to cost a half, for all five who have it.
    person.follow("Answer 1").press("e", "Tab", "Tab", "Tab").type("0,5").press("Tab")
    person.type("The noise is not explained").press("Enter").sees("#points", "1.5")

    # The commonest wrong code gets partial credit in one action, and one line gets a comment.
    person.follow("The term").follow("Overfitting").follow("Give partial credit")
    person.sees("#equal", "3 answers give the same wrong outputs").add_item("1.5", "Fits all rows")
    person.press("l", "ArrowDown", "Enter").type("Leave a row out here.").press("Enter", "Enter")
    person.sees("#equal", "2 answers").press("s").type("5").press("Enter")
    assert person.page.locator("#score:invalid").count() == 1
    person.press("Backspace").type("3.5").press("Enter").has_saved("3.5")

    assert exported(person) == {
        "ada": 4 + 3,
        "ben": 4 + 1.5,
        "cat": 1.5 + 1.5,
        "dev": 1.5 + 1.5,
        "eva": 3.5 + 3,
        "fay": 3.5 + 2,
        "gus": 1.5 + 0,
        "hal": 0 + 0,
        "ida": 4 + 0,
        "kai": 4 + 2.5,
        "lee": 4 + 2.5,
    }
    commented = [id for id, g in grades(graded).items() for m in g.marks.values() if m.lines]
    assert commented == ["sample_cat"]
    person.follow("Carry on").follow("sample_cat").tab_to("iframe")
    feedback = person.page.frame_locator("iframe").locator("main").inner_text()
    for words in ("The noise is not explained", "Fits all rows", "Leave a row out", "Say more"):
        assert words in feedback


def test_marks_outlast_reload_back_and_a_killed_server(graded, serve, visit):
    server = serve(graded)
    person = visit(server.link).follow("Mark why").press("f").has_saved("3")
    person.page.reload()
    person.sees("#equal", "3 equal").sees("#points", "3")
    person.press("Enter").sees("#equal", "blank").page.go_back()
    person.sees("#equal", "3 equal").sees("#points", "3").wait()

    # One of the three is taken out of their group.
    person.press("m", "o", "s").type("2").press("Enter").has_saved("2")
    assert marks(graded) == {"ben": 3, "cat": 2, "dev": 3}

    person.press("Enter", "c").type("Half typed").page.reload()
    person.sees("#saved", "Saved")
    assert person.page.input_value("#comment") == "Half typed"

    server.kill()
    person.press("0", "c", "End").type(", and the rest").press("Enter", "Enter")
    assert person.page.is_visible("#gone")
    person.sees("#saved", "Not saved").sees("#equal", "blank")
    assert "gus" not in marks(graded)
    server.start()
    person.has_saved("0")
    assert not person.page.is_visible("#gone")
    assert grades(graded)["sample_gus"].marks["why"].comment == "Half typed, and the rest"

    # An earlier comment is offered again.
    person.press("Enter", "c").type("rest").press("ArrowDown", "Enter").sees("#saved", "Saved")
    assert person.page.input_value("#comment") == "Half typed, and the rest"


def test_two_markers_get_different_answers_and_never_overwrite_unawares(graded, serve, visit):
    ann = visit(serve(graded).link).follow("Markers").type("Kim").press("Enter")
    kim = visit(ann.text(".link")).follow("Mark why").sees("#equal", "3 equal")
    ann.follow("The term").follow("Mark why").sees("#equal", "blank")
    kim.press("Enter").sees("#answer h2", "Answer 3")
    ann.press("ArrowRight").sees(".callout", "Kim has this answer open too")

    kim.press("f").has_saved("3")
    ann.press("0").sees("#conflict", "Kim gave this answer 3")
    ann.press("Enter").sees("#saved", "Marked by Kim")  # a hasty Enter keeps theirs
    [student] = marks(graded)
    assert marks(graded) == {student: 3}

    kim.press("s").type("2").press("Enter").has_saved("2")
    ann.press("0").sees("#conflict", "Kim gave this answer 2").follow("Replace").has_saved("0")
    assert marks(graded) == {student: 0}
    assert grades(graded)[f"sample_{student}"].marks["why"].author != "Kim"


def test_a_resubmission_is_never_given_the_old_answers_mark(graded, serve, visit, numgrade):
    person = visit(serve(graded).link).follow("Mark why").press("Enter").sees("#equal", "blank")
    hand_in(graded, "sample_gus", "Now I have an answer.")
    person.press("0").sees("#notice", "handed in or graded again").sees("#answer", "Now I have")
    assert marks(graded) == {}

    person.wait()
    person.press("f").has_saved("3")
    hand_in(graded, "sample_gus", "And now another.")
    person.page.reload()
    person.sees("#waiting", "An earlier mark waits").sees("#answer", "And now another")
    assert marks(graded) == {}
    person.press("k").has_saved("3")

    # The commands and the pages see each other's changes.
    assert "mark why for sample_gus" in numgrade("log", cwd=graded.root).stdout
    rows = f"assignment,student,task,score\n{TO_MARK},sample_hal,why,0.5\n"
    (graded.root / "adjustments.csv").write_text(rows)
    person.press("v").sees("#answers tr:has-text('blank')", "0.5 / 3")
