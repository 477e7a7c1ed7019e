"""The small assignment's notebook, alone in a real kernel, and then in the grader."""

import nbformat
import pytest
from nbconvert import PythonExporter

from grader.course.variants import Release
from grader.engine.engine import Engine
from grader.handouts import Handouts
from grader.loading.submissions import Submission
from tests.handouts.notebooks import cells_of, filled, printed, read
from tests.handouts.small import ENERGY, MEANS, energy_for


@pytest.fixture
def plain(small):
    return read(Handouts(small, "energy").of().files()["energy.ipynb"])


def test_the_notebook_brings_its_data_and_its_demos_wait(plain, jupyter):
    text = printed(jupyter(plain).cells)
    assert text.count("not attempted yet") == text.count("This demo is skipped") == 2
    text = printed(jupyter(filled(plain, [ENERGY, MEANS])).cells)
    assert "energy: passed" in text
    assert "Only grading checks its value" in text
    assert "energy 3.0 total\nplotted 345 1.8125" in text


def test_each_check_sees_the_function_as_it_was_last_run(plain, jupyter):
    versions = [
        ("def energy(x):\n    return x.sum() ** 2", "Hint: Square first"),
        ("def energy(x):\n    return x[9]", "2 |     return x[9]"),
        ("import pandas\ndef energy(x):\n    return pandas.Series(x) @ x", "pandas is neither"),
        ("import math\ndef energy(x):\n    return math.hypot(*x) ** 2", "not allowed"),
        ("def energy(x):\n    while True:\n        pass", "did not finish"),
        (ENERGY, "energy: passed"),
        ("def energy(x):\n    raise NotImplementedError", "not attempted"),
    ]
    start = len(plain.cells)
    for code, _ in versions:
        plain.cells += map(nbformat.v4.new_code_cell, [code, "self_check(energy)"])
    checks = jupyter(plain).cells[start + 1 :: 2]
    for (_, words), cell in zip(versions, checks, strict=True):
        assert words in printed([cell])


@pytest.mark.parametrize(("typed", "words"), [(None, "Type it"), ("s02", "not on the class list")])
def test_without_a_known_id_no_conventions_are_shown(small, jupyter, typed, words):
    release = Release.load(small, "energy").with_students(["s002"])
    handout = Handouts(small, "energy").for_everyone(release.stamp, release.students)
    notebook = jupyter(filled(read(handout.files()["energy.ipynb"]), [ENERGY], typed))
    assert words in printed(cells_of(notebook, "identity"))
    assert "Your conventions:" not in printed(notebook.cells)
    assert "passed" not in printed(notebook.cells)


def test_the_stamp_survives_stripped_metadata_and_conversion(small):
    variant = {"scale": "mean", "sign": "minus"}
    files = Handouts(small, "energy").of(variant).files()
    notebook = filled(read(files["energy.ipynb"]), [energy_for(variant), MEANS])
    cells_of(notebook, "written")[0].source += " They are smooth."
    for part in (notebook, *notebook.cells):
        part.metadata.clear()
    script = files["energy.py"].decode().replace("Your answer here.", "They are smooth.")
    forms = {
        "a.ipynb": nbformat.writes(notebook),
        "b.py": PythonExporter().from_notebook_node(notebook)[0],
        "c.py": script + energy_for(variant) + MEANS,
    }
    with Engine(small, "energy") as engine:
        for name, text in forms.items():
            record = engine.grade(Submission("ann", {name: text.encode()}))
            assert (record.variant, record.score) == (variant, 6), name
            assert record.tasks[-1].answer == "They are smooth."
