"""One class goes through nbgrader's own commands, from setup to export."""

import base64
import io
import json
import re
import shutil
import zipfile
from types import SimpleNamespace

import pytest

from benchmarks.classes import code_cell, notebook
from grader.tasks.drawing import draw_suite
from tests.engine.answers import RIGHT, SAMPLES
from tests.integrations.courses import (
    LARGEST,
    SECRET,
    SPREAD,
    answered,
    make_course,
    text,
    total,
    variants,
)
from tests.integrations.nbgrading import (
    changed,
    environment,
    exported,
    gradebook,
    hand_in,
    is_test,
    nbgrader,
    released,
    tagged_to_skip,
)

pytestmark = [
    pytest.mark.xdist_group("nbgrader_cycle"),
    pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning"),
]

OWN_CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "sample"
c.Exchange.root = {exchange!r}
c.LateSubmissionPlugin.penalty_method = "zero"
c.ClearSolutions.code_stub = {{"python": "pass  # the instructor's own stub"}}"""
WRITTEN = "It is **slow** when $a<b$. <script>document.title = 'ran'</script> ![](attachment:gone)"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


def definitions(source):
    return re.findall(r"(?ms)^def .*?(?=^\S|\Z)", source)


def forged(cell):
    outputs = [
        {"output_type": "execute_result", "execution_count": 1, "data": {"text/plain": "99"}},
        {"output_type": "display_data", "data": {"image/png": PIXEL, "text/html": WRITTEN}},
    ]
    flags = {"grade": True, "solution": False, "locked": False, "grade_id": "bonus", "points": 99}
    return [cell, {**code_cell("99", nbgrader=flags), "outputs": outputs}]


def mishandled(blank):
    """Return the files of each way to mishandle `regression`, and the score that they deserve."""
    right = answered(blank, *definitions(RIGHT))
    warning = "import sys, warnings\n    warnings.warn('mind')\n    print('mind', file=sys.stderr)"
    noisy = [re.sub(r":\n", f":\n    {warning}\n", d, count=1) for d in definitions(RIGHT)]
    notebooks = {
        "right": (right, 20),
        "blank": (blank, 0),
        "duplicated": (changed(right, lambda cell: [cell, cell]), 20),
        "deleted": (changed(right, lambda cell: [] if is_test(cell) else [cell]), 20),
        "reordered": ({**right, "cells": sorted(right["cells"], key=is_test_first)}, 20),
        "stripped": (changed(right, lambda cell: [{**cell, "metadata": {}}]), 20),
        "skipped": (changed(blank, tagged_to_skip), 0),
        "new_cells": ({**blank, "cells": [*blank["cells"], code_cell(RIGHT)]}, 20),
        "in_a_test": (changed(blank, lambda c: [{**c, "source": RIGHT} if is_test(c) else c]), 20),
        "warnings": (answered(blank, *noisy), 20),
        "forged": (changed(blank, forged), 0),
        "bom": ("\ufeff" + json.dumps(right), 20),
        "invalid": ({"cells": [{"cell_type": "code", "source": RIGHT, "metadata": None}]}, 20),
    }
    cases = {name: ({"regression.ipynb": nb}, score) for name, (nb, score) in notebooks.items()}
    cases["renamed"] = {"regression (1).ipynb": right}, 20
    cases["script"] = {"regression.py": RIGHT}, 20
    cases["helper"] = {"regression.ipynb": notebook(["from mine import *"]), "mine.py": RIGHT}, 20
    return cases


def is_test_first(cell):
    return not is_test(cell)


def ordinary(answer):
    flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    test = {**flags, "grade": True, "locked": True, "points": 2, "grade_id": "test"}
    solution = code_cell(answer, nbgrader={**flags, "solution": True, "grade_id": "answer"})
    return notebook([solution, code_cell("assert x > 0\nprint('a kernel ran')\nx", nbgrader=test)])


@pytest.fixture(scope="module")
def term(tmp_path_factory, numgrade):
    home = tmp_path_factory.mktemp("nbgrader")
    course, laptop = make_course(home / "course"), home / "laptop"
    root, own_config = course.root, OWN_CONFIG.format(exchange=str(home / "exchange"))
    for folder in (home / "exchange", laptop, root / "source/ps1"):
        folder.mkdir(parents=True)
    for folder in (root, laptop):
        (folder / "nbgrader_config.py").write_text(own_config)
    (root / "source/ps1/ps1.ipynb").write_text(ordinary("x = 2"))
    setup = {"cwd": root, "env": environment(home)}
    numgrade("nbgrader", "setup", "regression", **setup)
    numgrade("nbgrader", "setup", "sums", "--roster", "roster.csv", **setup)
    nbgrader("generate_assignment", "*", cwd=root)
    with gradebook(root) as book:
        book.update_or_create_assignment("regression", duedate="2030-01-02 12:00:00 UTC")

    # One student goes through the exchange.
    nbgrader("release_assignment", "sums", cwd=root)
    nbgrader("fetch_assignment", "sums", cwd=laptop)
    blank, drawn = json.loads((laptop / "sums/sums.ipynb").read_text()), variants(course)
    work = answered(blank, total(drawn["s0"]), LARGEST, student="s0", written=WRITTEN)
    (laptop / "sums/sums.ipynb").write_text(json.dumps(work))
    validated = nbgrader("validate", "sums/sums.ipynb", cwd=laptop).stdout
    nbgrader("submit", "sums", "--student", "s0", cwd=laptop)
    nbgrader("collect", "sums", cwd=root)

    other, copier = [s for s in drawn if drawn[s] != drawn["s0"]][:2]
    hand_in(root, copier, "sums", {"sums.ipynb": work})
    own = answered(blank, total(drawn[other]), SPREAD, student=other)
    hand_in(root, other, "sums", {"sums.ipynb": own})
    cases = mishandled(released(root, "regression"))
    for student, (files, _) in cases.items():
        hand_in(root, student, "regression", files)
    partly = (SAMPLES / "sample_subtly_wrong.py").read_text()
    hand_in(root, "partly", "regression", {"regression.ipynb": notebook([partly])})
    hand_in(root, "late", "regression", cases["right"][0], day=3)
    hand_in(root, "damaged", "regression", {"regression.ipynb": '{"cells": ['})
    hand_in(root, "nothing", "regression", {})
    hand_in(root, "s0", "ps1", {"ps1.ipynb": ordinary("x = 1.5")})
    log = nbgrader("autograde", "*", cwd=root, code=1).stderr
    with gradebook(root) as book:
        waiting = {s.student.id: s.needs_manual_grade for s in book.assignment_submissions("sums")}
        book.find_grade("why-20not", "sums", "sums", other).manual_score = 2.5
        book.db.commit()
    nbgrader("generate_feedback", "*", cwd=root)
    nbgrader("release_feedback", "sums", cwd=root)
    nbgrader("fetch_feedback", "sums", cwd=laptop)
    grades = exported(root)
    return SimpleNamespace(**locals())


def score(term, name, student):
    return float(term.grades[name, student]["score"])


def test_exported_scores_equal_those_of_numgrade_grade(term, numgrade):
    graded = ("grade", "regression", "submitted", "--json", "--dry-run")
    records = map(json.loads, numgrade(*graded, cwd=term.root, code=1).stdout.splitlines())
    ours = {r["student"]: r["score"] for r in records if r["status"] == "graded"}
    ours.pop("nothing", None)
    rows = {s: row for (name, s), row in term.grades.items() if name == "regression"}
    assert {student: float(row["raw_score"]) for student, row in rows.items()} == ours
    assert 0 < ours["partly"] < 20


def test_a_mishandled_notebook_gets_the_score_of_its_code(term):
    deserved = {student: points for student, (_, points) in term.cases.items()}
    assert {student: score(term, "regression", student) for student in deserved} == deserved


def test_each_student_is_held_to_their_own_variant(term):
    assert score(term, "sums", "s0") == 0.3
    assert f"No grade for {term.copier} in sums: The variant is in doubt" in term.log
    assert "0 by the record, and 0.3 by the stamp" in term.log


def test_what_cannot_be_graded_fails_by_name_and_has_no_grade(term):
    failed = set(re.findall(r"No grade for (\S+) in (\w+):", term.log))
    assert failed == {("damaged", "regression"), ("nothing", "regression"), (term.copier, "sums")}
    assert "Traceback" not in term.log
    for student, name in failed:
        assert (name, student) not in term.grades
        assert not (term.root / "autograded" / student / name).exists()


def test_late_penalties_and_marks_by_hand_count(term):
    late = term.grades["regression", "late"]
    assert (late["raw_score"], late["score"]) == ("20.0", "0.0")
    assert term.waiting == {"s0": True, term.other: True}
    assert score(term, "sums", term.other) == pytest.approx(0.3 + 2 + 2.5)


def test_validate_fails_just_the_wrong_answer(term):
    assert "FAILED ON 1 CELL" in term.validated and 'check_task("spread")' in term.validated
    assert "Subtract the smallest entry." in term.validated


def test_an_ordinary_assignment_and_the_configuration_are_as_before(term):
    assert (term.root / "nbgrader_config.py").read_text().startswith(term.own_config + "\n")
    assert text(released(term.root, "ps1")["cells"][0]) == "pass  # the instructor's own stub"
    graded = json.loads((term.root / "autograded/s0/ps1/ps1.ipynb").read_text())
    assert graded["cells"][1]["outputs"][0]["text"] == ["a kernel ran\n"]
    assert score(term, "ps1", "s0") == 1.5


def test_the_feedback_page_shows_code_and_hints_and_runs_nothing(term, browser):
    page = browser.new_page(offline=True)
    page.goto(next(term.laptop.glob("sums/feedback/*/sums.html")).as_uri())
    shown = page.inner_text("body")
    assert "Score: 0.3 / 5.3" in shown and "return max(x)" in shown
    assert "Hint: Subtract the smallest entry." in shown
    assert page.title() == "sums" and "document.title = 'ran'" in shown
    assert max(map(len, shown.split())) < 200  # the self-check's packed text is left out
    page.goto((term.root / "feedback/forged/regression/regression.html").as_uri())
    assert page.title() == "regression" and page.locator("img[src^='data:image/png']").count()
    assert "Score: 0.0 / 20.0" in page.inner_text("h4")
    for student in ("helper", "script", "renamed", "in_a_test", "invalid"):
        page.goto((term.root / "feedback" / student / "regression/regression.html").as_uri())
        assert definitions(RIGHT)[0].strip().splitlines()[-1].strip() in page.inner_text("body")
    page.close()


def unpacked(content):
    """Yield a file, and all that is packed inside it."""
    yield content
    packed = b"".join(re.findall(rb'\\"([A-Za-z0-9+/=]{200,})\\"', content))
    if zipfile.is_zipfile(archive := io.BytesIO(base64.b64decode(packed[: len(packed) // 4 * 4]))):
        yield from unpacked(archive.getvalue())
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        yield from map(archive.read, archive.namelist())


def test_students_receive_no_solution_no_hidden_case_and_no_secret(term):
    folders = [term.root / "release/sums", term.root / "feedback/s0/sums", term.home / "exchange"]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    received = b"".join(part for path in files for part in unpacked(path.read_bytes()))
    assert b"class SelfCheck" in received
    spread = term.course.assignment("sums").tasks[1]
    hidden = [float(x) for inputs in draw_suite(spread, {}, SECRET).inputs for x in inputs[0]]
    for telling in (
        SECRET,
        "minimum.reduce",
        "add.reduce(x **",
        *(repr(x)[:6] for x in hidden[:4]),
    ):
        assert not re.search(rb"(?<![\d.])" + re.escape(telling.encode()), received), telling


def test_without_our_configuration_nobody_earns_a_mark(term, tmp_path):
    root = tmp_path / "course"
    unwanted = shutil.ignore_patterns("submitted", "autograded", "feedback")
    shutil.copytree(term.root, root, ignore=unwanted)
    (root / "nbgrader_config.py").write_text(term.own_config)
    for student in ("right", "skipped"):
        hand_in(root, f"new_{student}", "regression", term.cases[student][0])
    log = nbgrader("autograde", "regression", cwd=root, code=1).stderr
    assert "numgrade nbgrader setup" in log
    with gradebook(root) as book:
        assert [book.find_student(f"new_{s}").score for s in ("right", "skipped")] == [0, 0]
    refused = nbgrader("generate_assignment", "sums", "--force", cwd=root, code=1).stderr
    assert "numgrade's lines in `nbgrader_config.py` were not loaded" in refused
