"""Every change is an entry in the log, and can be taken back."""

import pytest

from grader.errors import NumgradeError
from grader.gradebook import Gradebook, undo
from grader.gradebook.roster import Student
from tests.gradebook.books import grades, hand_in, opened
from tests.gradebook.term.small_course import answer, rows
from tests.integrations.downloads.downloads import write_folder


def scores(course, adjustments=""):
    return {id: grade.score for id, grade in grades(course, "", adjustments).items()}


def download(course, **points):
    with Gradebook.open(course) as book, book.entry("download"):
        for student, code in points.items():
            hand_in(book, student, code, "")


def take_back(course, id=None):
    with Gradebook.open(course) as book:
        return undo(book, id).id


def test_the_commands_list_undo_and_restore(numgrade_here, small, tmp_path):
    def run(*arguments, code=0):
        return numgrade_here(*arguments, cwd=small.root, code=code)

    def exported():
        run("export", "sums")
        return {row["student"]: row["score"] for row in rows(small.root / "exports/sums.csv")}

    run("grade", "sums", write_folder(tmp_path / "first", {"al.py": answer()}))
    second = write_folder(tmp_path / "second", {"al.py": answer("0"), "bo.py": answer()})
    run("grade", "sums", second)
    run("grade", "sums", second)
    summaries = [line.split("  ")[-1] for line in run("log").stdout.splitlines()]
    assert summaries == ["grade sums first", "grade sums second"]
    said = run("undo").stdout
    assert "al: 6 -> 10" in said and "numgrade undo 3" in said
    assert exported() == {"al": "10"}
    assert "undone already" in run("undo", 2, code=1).stderr
    run("undo", 3)
    assert exported() == {"al": "6", "bo": "10"}
    assert "no entry 9" in run("undo", 9, code=2).stderr


def test_work_that_came_again_outlives_the_undoing_of_its_first_download(small):
    download(small, al=1, bo=2)
    download(small, al=1, cy=3)
    take_back(small, 1)
    assert scores(small) == {"al": 1, "cy": 3}


def test_repeated_undos_walk_back_to_an_empty_gradebook(small):
    for code in (1, 2, 1):
        download(small, al=code)
    assert (take_back(small), scores(small)) == (3, {"al": 2})
    assert (take_back(small), scores(small)) == (2, {"al": 1})
    take_back(small)
    with Gradebook.open(small) as book:
        assert book.works() == [] and book.everyone() == {}
    with pytest.raises(NumgradeError, match="nothing to undo"):
        take_back(small)


def test_an_undone_download_is_not_restored_over_newer_work(small):
    download(small, al=1)
    take_back(small)
    download(small, al=2)
    with pytest.raises(NumgradeError, match="Grade its files again"):
        take_back(small, 2)


def test_an_edit_of_the_file_is_an_entry_too(small):
    download(small, al=1)
    header = "assignment,student,score\n"
    assert scores(small, header + "sums,al,5") == {"al": 5}
    assert scores(small, header + "sums,al,6") == {"al": 6}
    take_back(small)
    assert scores(small, header + "sums,al,6") == {"al": 5}
    assert scores(small, header) == {"al": 1}


def test_small_facts_are_undone_with_their_entry(small):
    with opened(small) as (book, work):
        with book.entry("pull"):
            book.put(work, "pulled", "al", {"version": 1})
        with book.entry("push", undoable=False):
            book.put(work, "pushed", "al", 7)
        with book.entry("pull again"):
            book.put(work, "pulled", "al", {"version": 1})
        assert undo(book).summary == "pull"
        assert (book.facts(work, "pulled"), book.get(work, "pushed", "al")) == ({}, 7)


def test_a_failed_transaction_leaves_no_entry(small):
    with opened(small) as (book, work), book.entry("twice"):
        with pytest.raises(KeyError), book.transaction():
            book.put(work, "topic", "lost", 1)
            raise KeyError
        assert len(book.log()) == 1
        book.put(work, "topic", "kept", 2)
        assert (book.log()[-1].summary, book.facts(work, "topic")) == ("twice", {"kept": 2})


def test_sections_rosters_add_up_and_a_section_s_new_roster_replaces_its_old(small):
    with opened(small) as (book, work):
        for roster, enrolled in [("abc", "abc"), ("xyz", "abcxyz"), ("abd", "abdxyz")]:
            book.enrol(work, map(Student, roster))
            assert book.enrolled(work) == set(enrolled)
        book.enrol(work, map(Student, "xyza"))  # one student has changed sections
        assert book.enrolled(work) == set("abdxyz")
