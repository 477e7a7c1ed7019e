"""One assignment through each LMS, from its release to the grades going back."""

import json
from datetime import datetime, timezone

import pytest

from tests.gradebook.term.small_course import answer, configure, correct_the_test, rows, scores
from tests.integrations.downloads import downloads
from tests.integrations.downloads.downloads import Person, Upload, write_zip

NAMES = {
    "right": ("Zoë", "Müller"),
    "renamed": ("雷", "李"),
    "doubled": ("Ann", "Lee"),
    "lucky": ("Ann", "Lee"),
    "late": ("Ravi", "Rao"),
    "extended": ("Sam", "O'Neil"),
    "broken": ("Eve", "Diaz"),
    "empty": ("Omar", "Aziz"),
    "absent": ("Kim", "Park"),
}
PEOPLE = {
    role: Person(*name, f"s{i}", f"user{i}", 700 + i)
    for i, (role, name) in enumerate(NAMES.items())
}
SETTINGS = """timezone = "UTC"
[late]
percent = 10
[assignments.sums]
due = 2026-03-02T17:00:00
"""
# Of 10: `largest` is worth 6, and two days cost 20%.
FINAL = {"right": 10, "renamed": 10, "doubled": 10, "lucky": 4, "late": 8, "extended": 10}
FINAL |= {"broken": 7.5}


def notebook(code):
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": []}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def worked(handouts, student, largest="x.max()"):
    """Return a student's own starter, with answers that follow the convention that it states."""
    starter = (handouts / student / "sums.py").read_text("utf-8")
    total = "x.mean()" if "Take their mean." in starter else "x.sum()"
    return f"{starter}\n\n{answer(total, largest)}"


def uploads(handouts, ids):
    def upload(role, files, day=1):
        return Upload(PEOPLE[role], files, datetime(2026, 3, day, 12, tzinfo=timezone.utc), day > 2)

    code = {role: worked(handouts, id) for role, id in ids.items()}
    untouched = (handouts / ids["doubled"] / "sums.ipynb").read_text("utf-8")
    first = [
        upload("right", {"sums.py": worked(handouts, ids["right"], largest="0")}),
        upload("renamed", {"Copy of 作业 (2).ipynb": notebook(code["renamed"])}),
        upload("doubled", {"sums.ipynb": untouched, "sums.py": code["doubled"]}),
        upload("lucky", {"sums.py": worked(handouts, ids["lucky"], largest="abs(x).max()")}),
        upload("broken", {"sums.ipynb": notebook(code["broken"])[:200]}),
        upload("empty", {"sums.py": ""}),
    ]
    second = [
        upload("right", {"sums.py": code["right"]}, day=2),
        upload("late", {"sums.py": code["late"]}, day=4),
        upload("extended", {"work.zip": downloads.zipped({"a/hw.py": code["extended"]})}, day=4),
    ]
    return first, second


def roster_of(system, uploaded=()):
    people = list(PEOPLE.values())
    return {
        "canvas": downloads.canvas_gradebook(people, "Sums (501)", points=10),
        "moodle": downloads.moodle_worksheet(people, uploaded, points=10),
        "blackboard": downloads.blackboard_gradebook(people),
        "gradescope": downloads.gradescope_roster(people),
        "nbgrader": downloads.as_csv([["id"], *([person.username] for person in people)]),
    }[system]


def download_of(system, uploaded, number):
    extra = {"canvas": [number], "gradescope": [number], "nbgrader": ["sums"]}.get(system, [])
    return getattr(downloads, system)(uploaded, *extra)


@pytest.mark.parametrize(
    ("system", "known_by"),
    [
        ("canvas", "number"),
        ("moodle", "email"),
        ("blackboard", "username"),
        ("gradescope", "number"),
        ("nbgrader", "username"),
    ],
)
def test_every_final_grade_is_the_one_worked_out_by_hand(
    system, known_by, small, grade, numgrade_here, tmp_path
):
    ids = {role: getattr(person, known_by) for role, person in PEOPLE.items()}
    roster, adjustments = tmp_path / "roster.csv", small.root / "adjustments.csv"
    roster.write_text(roster_of(system), "utf-8")
    configure(small, SETTINGS)
    numgrade_here("release", "sums", "--roster", roster, "--out", tmp_path / "out", cwd=small.root)
    assert len({"x.mean()" in worked(tmp_path / "out", id) for id in ids.values()}) == 2
    first, second = uploads(tmp_path / "out", ids)

    roster.write_text(roster_of(system, first), "utf-8")
    early = write_zip(tmp_path / "early.zip", download_of(system, first, 5000))
    assert scores(grade(early, "--roster", roster, code=1)) == {
        **{ids[role]: 10 for role in ("renamed", "doubled", "lucky")},
        **{ids[role]: "needs_attention" for role in ("broken", "empty")},
        **{ids[role]: "missing" for role in ("late", "extended", "absent")},
        ids["right"]: 4,
    }

    decided = [["assignment", "student", "score", "extension", "submitted", "comment"]]
    decided += [["sums", ids["extended"], "", "2 days", "", "Was ill."]]
    if system == "canvas":  # its download says that work is late, but not by how much
        decided += [["sums", ids[r], "", "", "2026-03-04 12:00", ""] for r in ("late", "extended")]
    adjustments.write_text(downloads.as_csv(decided))
    roster.write_text(roster_of(system, [*first, *second]), "utf-8")
    later = write_zip(tmp_path / "later.zip", download_of(system, second, 6000))
    done = grade(later, "--roster", roster)
    assert f"{ids['right']}: 4 -> 10, as the submission changed" in done.stderr

    correct_the_test(small)
    done = grade(early, "--roster", roster, code=1)
    assert f"moved: 1\n  {ids['lucky']}: 10 -> 4, as the assignment changed" in done.stderr

    decided += [["sums", ids["broken"], "7.5", "", "", "Shown in person."]]
    adjustments.write_text(downloads.as_csv(decided))
    options, file, key, column = {
        "canvas": (["--canvas", roster], "sums-canvas.csv", "SIS User ID", "Sums (501)"),
        "moodle": (["--moodle", roster], "sums-moodle.csv", "Email address", "Grade"),
    }.get(system, ([], "sums.csv", "student", "score"))
    said = numgrade_here("export", "sums", *options, cwd=small.root, code=1).stdout
    table = rows(small.root / "exports" / file)
    assert {row[key]: float(row[column]) for row in table if row[key] and row[column]} == {
        ids[role]: score for role, score in FINAL.items()
    }
    assert f"needs attention: 1 ({ids['empty']})" in said
    assert f"nothing was submitted: 1 ({ids['absent']})" in said
