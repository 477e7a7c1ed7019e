"""Running the real nbgrader, apart from this machine's own Jupyter settings."""

import csv
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace


def environment(home):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {**os.environ, "PATH": path, **{name: str(home / name.lower()) for name in places}}


def nbgrader(*arguments, cwd, code=0):
    """Run nbgrader's command in a new process. A fork server imports it once, which takes 2 s."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nbgrader.apps.nbgraderapp"])
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        call = list(map(str, arguments)), cwd, environment(cwd.parent), outputs
        process = context.Process(target=_run_nbgrader, args=call)
        process.start()
        process.join()
        done = SimpleNamespace(stdout=outputs[0].read_text(), stderr=outputs[1].read_text())
    assert process.exitcode == code, done.stdout + done.stderr
    return done


def _run_nbgrader(arguments, cwd, variables, outputs):
    from nbgrader.apps.nbgraderapp import main

    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = ["nbgrader", *arguments]
    main()


def gradebook(root):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def exported(root):
    """Return the rows of `nbgrader export` that stand for a submission."""
    nbgrader("export", cwd=root)
    with (root / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:  # nbgrader's zero for no submission must never stand for one of ours
        handed_in = root / "submitted" / row["student_id"] / row["assignment"]
        ours = (root / "assignments" / row["assignment"]).exists()
        assert row["timestamp"] or not (ours and handed_in.exists()), row
    rows = [row for row in rows if row["timestamp"]]
    return {(row["assignment"], row["student_id"]): row for row in rows}


def released(root, name):
    return json.loads((root / "release" / name / f"{name}.ipynb").read_text())


def hand_in(root, student, name, files, day=1):
    """Leave a submission as `nbgrader collect` does."""
    folder = root / "submitted" / student / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    own = {"timestamp.txt": f"2030-01-{day:02} 12:00:00 UTC", "submission_secret.txt": student}
    for file, content in (own | files).items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(content if isinstance(content, str) else json.dumps(content))


def is_test(cell):
    flags = cell["metadata"].get("nbgrader", {})
    return flags.get("grade") and not flags.get("solution")


def changed(notebook, change):
    """Return a notebook in which each cell is replaced by the list `change(cell)`."""
    return {**notebook, "cells": [new for cell in notebook["cells"] for new in change(cell)]}


def tagged_to_skip(cell):
    return [{**cell, "metadata": {**cell["metadata"], "tags": ["skip-execution"]}}]
