"""Writing source notebooks and students' notebooks, and grading them."""

import copy
import json
import textwrap
from contextlib import contextmanager

from grader.course.authoring.creation import create_assignment
from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.loading.submissions import Submission

METADATA = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def cell(kind, text, **metadata):
    ran = {"outputs": [], "execution_count": None} if kind == "code" else {}
    source = textwrap.dedent(text).strip("\n")
    return {"cell_type": kind, "source": source, "metadata": metadata, **ran}


def code(text):
    return cell("code", text)


def prose(text):
    return cell("markdown", text)


def marked(kind, label, text, **marks):
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    return cell(kind, text, nbgrader={"schema_version": 3, "grade_id": label, **flags, **marks})


def answer(label, text):
    return marked("code", label, text, solution=True)


def locked(label, text):
    return marked("code", label, text, locked=True)


def graded(label, points, text):
    return marked("code", label, text, grade=True, locked=True, points=points)


def by_hand(label, points, text, kind="markdown"):
    return marked(kind, label, text, grade=True, solution=True, points=points)


def shown(text, output):
    """Return one of Otter's tests, saved with its output."""
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    outputs = [{**result, "data": {"text/plain": output}}] if output else []
    return {**code(text), "execution_count": 1, "outputs": outputs}


def block(name, *cells, settings=""):
    return [cell("raw", f"# BEGIN {name}\n{settings}"), *cells, cell("raw", f"# END {name}")]


def question(settings, solution, *tests):
    """Return the cells of an Otter question."""
    solution = code(solution) if isinstance(solution, str) else solution
    asked = prose(f"Answer {settings.split()[1]}.")
    inner = [asked, *block("SOLUTION", solution), *(block("TESTS", *tests) if tests else [])]
    return block("QUESTION", *inner, settings=settings)


def notebook(cells):
    return json.dumps({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = notebook(content) if isinstance(content, list) else textwrap.dedent(content)
        (folder / name).write_text(text)
    return folder


def filled(handout, answers):
    """Return the cells of `handout`, with each that has a label or a text in `answers` replaced.

    A replacement is the cell's new text, or a function from the cell to a list of cells.
    """
    cells, unused = [], set(answers)
    for old in copy.deepcopy(handout):
        label, text = old["metadata"].get("nbgrader", {}).get("grade_id"), "".join(old["source"])
        key = next((key for key in answers if key == label or (not label and key in text)), None)
        unused.discard(key)
        new = answers.get(key, text)
        cells += new(old) if callable(new) else [{**old, "source": textwrap.dedent(new)}]
    assert not unused
    return cells


def imported(root, files, path=""):
    """Return a new course whose assignment `hw` was made from `files`, or from one of them."""
    course = create_course(root / "course", empty=True)
    create_assignment(course, "hw", write(root / "theirs", files) / path)
    return course


@contextmanager
def grading(course):
    """Yield a function from a student's cells, or files, to their record."""
    with Engine(course, "hw") as engine:

        def grade(work):
            files = work if isinstance(work, dict) else {"hw.ipynb": work}
            texts = {n: notebook(c) if isinstance(c, list) else c for n, c in files.items()}
            return engine.grade(Submission("ann", {n: t.encode() for n, t in texts.items()}))

        yield grade


def scores(record):
    assert record.status == "graded", record.notes
    return {task.name: task.score for task in record.tasks}


def task(record, name):
    return next(task for task in record.tasks if task.name == name)


def old_course(root):
    """Write the nbgrader course that the manual imports."""
    hidden = "### BEGIN HIDDEN TESTS\nassert squares(10)[-1] == 100\n### END HIDDEN TESTS"
    cells = [
        answer("squares", "def squares(n):\n    return [k * k for k in range(1, n + 1)]"),
        graded("small", 1, "assert squares(2) == [1, 4]"),
        graded("large", 2, hidden),
    ]
    files = {"source/ps1/ps1.ipynb": cells, "submitted/ann/ps1/ps1.ipynb": cells}
    return write(root / "old-course", files)
