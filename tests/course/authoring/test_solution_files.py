"""Solution files of several styles and subjects become assignments that grade rightly, unedited."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from grader.audit.auditing import plan
from grader.course.authoring.creation import create_assignment
from grader.engine.engine import Engine
from grader.handouts import Handouts
from grader.loading.submissions import Submission
from tests.course.authoring.answers import RIGHT, WRONG
from tests.course.authoring.conftest import empty_course

SOLUTIONS = Path(__file__).parent / "solutions"
# The points of each question, what the handout must keep, and what it must not hold.
EXPECTED = {
    "odes.py": (
        {"euler": 2, "rk4": 4, "energy": 1},
        [r"\frac{{T - t_0}}{{N}}", "{# this #}", "{{ this }}", r"\frac{1}{2} L^2", "G = 9.81"],
        ["0.366", "k1 = ", "too slow", "solve_ivp", "matplotlib"],
    ),
    "roots.py": (
        {"bisect": 1, "newton": 1, "horner": 1},
        [r"costs \$5", "$$x_{k+1} = x_k", "differ in sign"],
        ["0.739085", "1.4142", "def df"],
    ),
    "linear_systems.py": (
        {"cholesky": 1, "forward": 1, "evolve": 1, "median": 1, "Scaler": 1},
        ["def evolve(P, p, *, steps=3)", "Remember each column's mean"],
        ["_spread", "matrix_power"],
    ),
    "classification.py": (
        dict.fromkeys(["softmax", "log_loss", "accuracy", "entropy", "grad", "descend"], 1)
        | dict.fromkeys(["is_prime", "gcd", "gc_content", "power_method", "dist", "LogReg"], 1)
        | {"growth_rate": 1, "written_1": 1},
        ["def add_bias", "data = load_data()", "epochs: int = 500", "Explain why the fit"],
        ["polyfit", "logs =", "is exponential", "sklearn"],
    ),
    "logistic.ipynb": (
        {"sigmoid": 1, "loss": 2, "gradient": 2, "fit": 1, "predict": 1, "final_loss": 1},
        [r"w^{{\top}}", "rng = np.random.default_rng(0)", "Mean cross-entropy"],
        ["0.693", "X.T @", "TA note", "w = fit", "pip install"],
    ),
    "bikes.ipynb": (
        {"mean_rides": 1, "slope": 3, "station_means": 1, "written_1": 2},
        ["pd.read_csv('data/bikes.csv')", "Explain in two sentences"],
        ["8.71", "251.2", "dropna", "linregress", "confounds"],
    ),
}
FILES = [pytest.param(file, marks=pytest.mark.xdist_group(f"made_{file}")) for file in EXPECTED]


@pytest.fixture(scope="module", params=FILES)
def made(request, tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("made") / "course")
    conversion = create_assignment(course, "lab", SOLUTIONS / request.param)
    assert conversion.notes == []
    return request.param, course, Handouts(course, "lab").of()


def test_the_handout_keeps_the_prose_and_gives_nothing_away(made):
    file, course, handout = made
    points, kept, secret = EXPECTED[file]
    assignment = course.assignment("lab")
    assert {q.name: q.points for q in (*assignment.tasks, *assignment.written)} == points
    text = "\n".join(cell.text for cell in handout.cells if not cell.is_machinery)
    assert [words for words in kept if words not in text] == []
    assert [words for words in secret if words in text] == []


def test_the_audit_passes(made):
    file, course, _ = made
    problems = [problem for job in plan(course, "lab", 2) for problem in job().problems]
    # A search finds a lone root wherever it starts, so its start could be ignored.
    starts = r"ignores `(a|b|x0)`" if file == "roots.py" else "nothing"
    assert [problem for problem in problems if not re.search(starts, problem)] == []


def test_other_right_answers_earn_all_and_wrong_ones_nothing(made):
    file, course, handout = made
    script = handout.files()["lab.py"]
    with Engine(course, "lab", unconfined=True) as engine:
        right, wrong = (
            engine.grade(Submission("sample", {"lab.py": script + answers[file].encode()}))
            for answers in (RIGHT, WRONG)
        )
    assert (right.status, wrong.status) == ("graded", "graded")
    assert [task for task in right.tasks if task.score not in (task.max_score, None)] == []
    assert [task.name for task in wrong.tasks if task.score] == []


def test_the_untouched_handout_runs_to_its_end(made, tmp_path):
    _, _, handout = made
    for name in ("lab.py", "check.pyz"):
        (tmp_path / name).write_bytes(handout.files()[name])
    settings = {"cwd": tmp_path, "env": os.environ | {"MPLBACKEND": "Agg"}, "text": True}
    done = subprocess.run([sys.executable, "lab.py"], capture_output=True, **settings)
    assert done.returncode == 0, done.stderr
