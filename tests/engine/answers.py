"""Right answers to `regression`, and ways to vary and to save them."""

import json
from pathlib import Path
from textwrap import dedent

from grader.loading.submissions import Submission

SAMPLES = Path(__file__).parents[2] / "assignments/regression/samples"
RIGHT = (SAMPLES / "sample_right.py").read_text()


def with_(*definitions):
    """Return the right answers, followed by `definitions`, which replace some."""
    return "\n\n".join([RIGHT, *map(dedent, definitions)])


def script(text, student="sample"):
    return Submission(student, {f"{student}.py": text.encode()})


def notebook(*cells):
    cells = [{"cell_type": "code", "metadata": {}, "source": dedent(cell)} for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 4}).encode()


def task(record, name):
    return next(result for result in record.tasks if result.name == name)


def lost(record):
    """Return the failed checks, as "task kind"."""
    assert record.status == "graded", record.notes
    return {f"{t.name} {c.kind}" for t in record.tasks for c in t.checks if c.outcome == "failed"}


def write_assignment(course, name, source, **files):
    folder = course.root / "assignments" / name
    folder.mkdir()
    (folder / "tasks.py").write_text(dedent(source).lstrip())
    for file, text in files.items():
        (folder / file.replace("_", ".")).write_text(text)
