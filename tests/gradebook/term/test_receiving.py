"""Several downloads and rosters make one class, in which the right attempt is the latest."""

from datetime import datetime, timezone

import pytest

from grader.gradebook import Gradebook
from grader.integrations.downloads.grading import taking_in
from grader.integrations.rosters import read_roster
from tests.gradebook.term.small_course import answer, scores
from tests.integrations.downloads import downloads
from tests.integrations.downloads.downloads import Person, Upload, write_folder, write_zip

ANN = Person("Ann", "Lee", "s1", "alee", 41)
NAMESAKE = Person("Ann", "Lee", "s2", "alee2", 42)
BUILDERS = {
    "canvas": lambda uploads, day: downloads.canvas(uploads, 5000 + 100 * day),
    "moodle": lambda uploads, day: downloads.moodle(uploads),
    "blackboard": lambda uploads, day: downloads.blackboard(uploads),
    "gradescope": lambda uploads, day: downloads.gradescope(uploads, 9000 + 100 * day),
    "brightspace": lambda uploads, day: downloads.brightspace(uploads),
    "nbgrader": lambda uploads, day: downloads.nbgrader(uploads, "sums"),
}


@pytest.fixture
def take(small, tmp_path):
    """Store a download, and return each student's attempts as the text of their files."""
    numbers = iter(range(100))

    def run(files, roster=None):
        folder = write_folder(tmp_path / f"download{next(numbers)}", files)
        if roster:
            (tmp_path / "roster.csv").write_text(roster, "utf-8")
            roster = read_roster(tmp_path / "roster.csv")
        with Gradebook.open(small) as book:
            take_in = taking_in(book, "sums", small.assignment("sums"), [folder], roster)
            take_in(work := book.begin("assignment", "sums", "Sums", {"total": 4}))
            return {
                id: [b"".join(book.files(a).values()).decode() + "?" * bool(a.problem) for a in own]
                for id, own in book.attempts(work).items()
            }

    return run


def upload(text, day, person=ANN):
    return Upload(person, {"sums.py": text}, datetime(2026, 3, day, 12, tzinfo=timezone.utc))


def download(system, text, day, person=ANN):
    return BUILDERS[system]([upload(text, day, person)], day)


@pytest.mark.parametrize("system", sorted(BUILDERS.keys() - {"moodle"}))
def test_an_older_download_graded_again_displaces_nothing(take, system):
    take(download(system, "a", 1))
    take(download(system, "b", 2))
    assert list(take(download(system, "a", 1)).values()) == [["a", "b"]]


@pytest.mark.parametrize("system", sorted(BUILDERS.keys() - {"moodle"}))
def test_the_lms_orders_attempts_whenever_they_come(take, system):
    take(download(system, "b", 2))
    take(download(system, "a", 3))
    assert list(take(download(system, "a", 1)).values()) == [["a", "b", "a"]]


def test_an_old_moodle_zip_beside_a_new_worksheet_is_no_new_attempt(take):
    def worksheet(day):
        return downloads.moodle_worksheet([ANN], [upload("", day)])

    take(download("moodle", "a", 1), worksheet(1))
    take(download("moodle", "b", 2), worksheet(2))
    assert take(download("moodle", "a", 1), worksheet(2)) == {ANN.email: ["a", "b"]}
    assert take(download("moodle", "a", 3), worksheet(3)) == {ANN.email: ["a", "b", "a"]}


def test_a_mended_copy_outlasts_the_download_that_it_came_from(take):
    roster = downloads.canvas_gradebook([ANN])
    take(download("canvas", "broken", 1), roster)
    take({"S1.py": "mended"})
    assert take(download("canvas", "broken", 1), roster) == {"s1": ["broken", "mended"]}
    assert take(download("canvas", "new", 2)) == {"s1": ["broken", "mended", "new"]}
    assert take({"S1.py": "mended"}) == {"s1": ["broken", "mended", "new"]}


@pytest.mark.parametrize("system", BUILDERS)
def test_a_roster_that_comes_late_or_only_once_splits_nobody(take, system):
    roster = f"id,name,username,number,canvas id,moodle id\nann,Ann Lee,alee,s1,{ANN.lms_id},41\n"
    take(download(system, "a", 1))
    assert take(download(system, "b", 2), roster) == {"ann": ["a", "b"]}
    assert take(download(system, "c", 3)) == {"ann": ["a", "b", "c"]}


def test_a_stranger_is_gone_once_the_roster_or_the_file_is_corrected(take):
    assert take({"al.py": "a", "hw.py": "b"}, "id\ns1\ns2\n") == {"al": ["a?"], "hw": ["b?"]}
    assert take({"s2.py": "b"}, "id,username\ns1,al\ns2,\n") == {"s1": ["a"], "s2": ["b"]}


def test_a_namesake_in_a_later_download_takes_nobodys_place(take):
    take(download("moodle", "a", 1), "id,name\ns1,Ann Lee\n")
    found = take(download("moodle", "b", 2, NAMESAKE))
    assert found.pop("s1") == ["a"] and len(found) == 1


def test_a_second_download_adds_to_the_first(grade, tmp_path):
    absent = Person("Cy", "Ray", "s3", "cray", 43)
    roster = tmp_path / "roster.csv"
    roster.write_text(downloads.canvas_gradebook([ANN, NAMESAKE, absent]))
    first = write_zip(tmp_path / "1.zip", download("canvas", answer(), 1))
    second = write_zip(tmp_path / "2.zip", download("canvas", answer("0"), 2, NAMESAKE))
    assert scores(grade(first, "--roster", roster)) == {"s1": 10, "s2": "missing", "s3": "missing"}
    assert scores(grade(second, "--roster", roster)) == {"s2": 6, "s3": "missing"}
    assert scores(grade()) == {"s1": 10, "s2": 6, "s3": "missing"}
