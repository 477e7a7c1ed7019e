"""Every bundled assignment: its handouts in a real kernel, in the self-check and in the grader."""

import io
import re
import zipfile
import zlib
from itertools import pairwise
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest

from grader.course import Course
from grader.course.creation import bundled_course, create_course
from grader.course.variants import Release
from grader.engine.engine import Engine
from grader.handouts import Handouts
from grader.handouts.leaks import leaks_in
from grader.handouts.selfcheck.bundle import Bundle
from grader.handouts.selfcheck.checking import check_tasks, passed
from grader.handouts.selfcheck.work import StudentCode
from grader.judging.calls import call_all, separate
from grader.loading.submissions import Submission
from grader.tasks.options import bind
from tests.handouts import notebooks
from tests.handouts.inlining import answer, stated_variant
from tests.handouts.notebooks import cells_of, filled, printed

STUDENTS = ["007", "s1", "s2"]


ASSIGNMENTS = [
    pytest.param(name, marks=pytest.mark.xdist_group(f"handout_{name}"))
    for name in Course(bundled_course()).assignment_names
]


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def released(request, tmp_path_factory):
    name, folder = request.param, tmp_path_factory.mktemp("released")
    course = create_course(folder / "course")
    course.secret_file.write_text("a secret that only the tests use\n")
    course = Course(course.root)
    release = Release.load(course, name).with_students(STUDENTS)
    release.save(course)
    handouts = Handouts(course, name)
    everyone = handouts.for_everyone(release.stamp, STUDENTS)
    (folder / "check.pyz").write_bytes(everyone.archive)
    with Engine(course, name, find_lines=False) as engine:

        def grade(student, notebook):
            files = {"work.ipynb": nbformat.writes(notebook).encode()}
            return engine.grade(Submission(student, files))

        def notebook(student=None):
            handout = handouts.of(release.variant(student)) if student else everyone
            return notebooks.read(handout.files()[f"{name}.ipynb"])

        yield SimpleNamespace(**locals(), assignment=handouts.assignment)


def answers_from(released, notebook):
    """Return answers that follow what `notebook` says, in its prose and in its outputs."""
    tasks, answers = {task.name: task for task in released.assignment.tasks}, []
    for before, cell in pairwise(notebook.cells):
        if cell.id.startswith("answer"):
            task = tasks[re.match(r"\w+ (\w+)", cell.source)[1]]
            answers.append(answer(task, stated_variant(task, printed([before]) or before.source)))
    return answers


def lost(record):
    """Return the failed checks. Speed is left out, as no test is timed."""
    assert record.status == "graded", record.notes
    checks = [(task.name, check) for task in record.tasks for check in task.checks]
    return [(n, c.message) for n, c in checks if c.outcome != "passed" and c.kind != "timing"]


def test_the_notebook_for_everyone_scores_nothing_until_it_is_filled_in(released, jupyter):
    count = len(released.assignment.tasks)
    assert released.everyone.stands_alone
    untouched = jupyter(filled(released.notebook(), student="007"))
    assert printed(untouched.cells).count("not attempted yet") == count
    assert "This demo is skipped" in printed(cells_of(untouched, "demo"))
    assert released.grade("007", untouched).score == 0

    done = jupyter(filled(released.notebook(), answers_from(released, untouched), "007"))
    assert printed(done.cells).count(": passed") == count, printed(cells_of(done, "check"))
    for demo in cells_of(done, "demo"):
        assert any("image/png" in output.get("data", ()) for output in demo.outputs)
    assert lost(released.grade("007", done)) == []


def test_a_personal_handout_earns_marks_for_its_own_conventions_only(released):
    own = released.notebook("s1")
    answers = answers_from(released, own)
    assert lost(released.grade("s1", filled(own, answers))) == []
    copied = released.grade("s2", filled(released.notebook("s2"), answers))
    assert copied.score < copied.max_score
    assert any(task.convention for task in copied.tasks)


def test_the_self_check_catches_every_listed_mistake(released):
    bundle = Bundle(str(released.folder / "check.pyz"))
    variant, missed = bundle.variant("007"), []
    assert variant == released.release.variant("007")
    for task in released.assignment.tasks:
        for mistake in (m for m in task.mistakes if m.applies(variant)):
            function = bind(mistake.function, task.own(variant))
            work = StudentCode((), bundle.index.rules, objects={task.name: function})
            [result] = check_tasks(bundle, variant, work, [task.name], find_lines=False)
            if not passed(result):
                # Where two mistakes give the same outputs, neither is named.
                assert result.mistake in (mistake.name, None) or result.convention
                continue
            # Under some variants a mistake is the solution, and then the grader passes it too.
            hidden = released.engine.key(task, variant).suite
            if hidden.failures(
                call_all(function, hidden.target, separate(hidden.inputs), hidden.seed)
            ):
                missed.append(mistake.name)
    assert missed == []


def test_a_handout_holds_no_solution_mistake_hidden_case_or_secret(released):
    assert leaks_in(released.course, released.handouts) == []
    with zipfile.ZipFile(io.BytesIO(released.everyone.archive)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    packed = [zlib.decompress(entries[name]) for name in entries if name.startswith("keys/")]
    everything = b"".join([*entries.values(), *packed, *released.everyone.files().values()])
    assert released.course.secret.encode() not in everything
    variant = released.release.variant("007")
    for task in released.assignment.tasks:
        for mistake in task.mistakes:
            assert f"def {mistake.name}(".encode() not in everything
        for inputs in released.engine.key(task, variant).suite.inputs:
            arrays = (part for part in inputs if isinstance(part, np.ndarray) and part.size > 3)
            drawn = (array for array in arrays if np.any(np.abs(array * 1e6 % 1 - 0.5) < 0.4))
            assert all(array.tobytes() not in everything for array in drawn), task.name
