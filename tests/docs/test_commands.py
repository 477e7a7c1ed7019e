"""The manual's commands and examples, run as they stand, each page in a new course."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, blocks
from tests.engine.answers import RIGHT, write_assignment
from tests.integrations.downloads import downloads
from tests.tasks.notebooks import old_course

# The tutorial has a test of its own, and the benchmarks take minutes.
_RUN_ELSEWHERE = ("docs/tutorial.md", "docs/benchmarks.md")
PEOPLE = [downloads.Person("Ann", "Sample", "007", "ann", 11)]
UPLOADS = [downloads.Upload(person, {"regression.py": RIGHT}) for person in PEOPLE]


def with_a_download(root, numgrade):
    downloads.write_zip(root / "submissions.zip", downloads.canvas(UPLOADS))
    (root / "roster.csv").write_text(blocks("docs/intake.md", "csv")[0])


def with_grades(root, numgrade):
    with_a_download(root, numgrade)
    (root / "gradebook.csv").write_text(downloads.canvas_gradebook(PEOPLE, "Regression (501)"))
    (root / "worksheet.csv").write_text(downloads.moodle_worksheet(PEOPLE, UPLOADS))
    numgrade("grade", "regression", "submissions.zip", "--roster", "roster.csv", cwd=root)


def with_a_typed_sheet(root, numgrade):
    numgrade("quiz", "build", "regression", "--format", "pdf", "--variants", 1, cwd=root)
    sheet = root / "exports/quizzes/regression-responses.csv"
    [row] = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    row.update({"id": "007", "5": "1.5"})
    sheet.write_text(downloads.as_csv([row.keys(), row.values()]))


PREPARATIONS = {
    "docs/importing.md": lambda root, numgrade: old_course(root),
    "docs/gradebook.md": with_grades,
    "docs/marks.md": with_grades,
    "docs/term.md": with_grades,
    "docs/copies.md": with_grades,
    "docs/scanning.md": with_a_download,
    "docs/exports.md": with_grades,
    "docs/grading.md": with_a_download,
    "docs/intake.md": with_a_download,
    "docs/quiz-marking.md": with_a_typed_sheet,
    "docs/reports.md": with_grades,
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console") and page not in _RUN_ELSEWHERE]
)
def test_commands_succeed_and_print_what_is_shown(page, course, numgrade):
    if prepare := PREPARATIONS.get(page):
        prepare(course.root, numgrade)
    here = course.root
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    session = "".join(blocks(page, "console"))
    assert session.startswith("$ ")
    for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        if line.startswith("cd "):
            here /= line.removeprefix("cd ")
            continue
        done = subprocess.run(
            line,
            shell=True,
            cwd=here,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        assert all(part in done.stdout for part in shown.split("...\n")), done.stdout


def test_the_examples_of_tasks_together_pass_the_audit(course, numgrade):
    write_assignment(course, "summaries", "\n\n".join(blocks("docs/tasks.md", "python")))
    assert "Audited 5: no problems" in numgrade("audit", "summaries", cwd=course.root).stdout
