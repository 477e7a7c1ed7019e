"""Reading an instructor's own files: what is refused, what is kept back, and what is added."""

import base64
import json
import re
import subprocess
import sys
import zipfile
import zlib

import pytest

from grader import limits
from grader.engine.trial import try_solution
from grader.errors import CourseError
from grader.handouts.releasing import release_assignment
from grader.judging.text import task_text
from grader.tasks import read_source

from .notebooks import (
    answer,
    block,
    by_hand,
    cell,
    code,
    filled,
    graded,
    grading,
    imported,
    marked,
    prose,
    question,
    scores,
    shown,
    task,
    write,
)

CUBE = question(
    "name: q1\npoints: 4", "def cube(x):\n    return x ** 3 # SOLUTION", code("cube(2.0)")
)
TEST = graded("t", 1, "assert x == 1")


def handout(course, folder, file="hw.ipynb"):
    release_assignment(course, "hw", None, folder)
    return json.loads((folder / file).read_text())["cells"]


@pytest.mark.parametrize(
    "cells, message",
    [
        ([answer("a", "### BEGIN SOLUTION\nx = 1"), TEST], "cell 1: BEGIN SOLUTION has no END"),
        ([answer("a", "x = 1"), graded("t", 1, "# BEGIN HIDEN TESTS\nassert x")], "cell 2: `# BEGIN HIDEN TESTS` is no marker"),
        ([answer("a", "x = 1"), TEST, TEST], "cell 3: hw.ipynb, cell 2 has the id 't' too"),
        ([answer("a", "x = 1"), graded("t", -1, "assert x")], "cell 2: points must be a number"),
        ([answer("a", "x = 1"), graded("t", 1, "assert x ==")], "cell 2, line 1: SyntaxError"),
        ([answer("a", "x = 1"), graded("t", 1, "### AUTOTEST x")], "there is no autotests.yml"),
        ([answer("a", "x = 1")], "has nothing to grade"),
        ([*CUBE, *block("QUESTION", prose("# BEGIN ANSWER NO PROMPT\nIt is odd.\n# END ANSWER"), settings="name: q2")], "cell 11: `# BEGIN ANSWER NO PROMPT` is no marker"),
        (CUBE[:-1], "cell 1: this question has no END QUESTION"),
        ([*CUBE, *CUBE], "cell 10: hw.ipynb, cell 1 is called 'q1' too"),
        ([*CUBE, prose("# BEGIN QUESTION\nname: q2")], "cell 10: `# BEGIN QUESTION` must be the first line of a raw cell"),
        (question("name: q1\npoint: 4", "x = 1 # SOLUTION", code("x")), "cell 1: a question has no 'point'"),
        ([cell("raw", "# ASSIGNMENT CONFIG\nplugins: [late]"), *CUBE], "sets plugins"),
        ([cell("raw", "# ASSIGNMENT CONFIG\nfiles: [gone.csv]"), *CUBE], "lists the file gone.csv"),
        ([prose("```\nBEGIN QUESTION\nname: q1\n```")], "cell 1: this is the format of Otter 3"),
    ],
)  # fmt: skip
def test_what_cannot_be_honoured_is_refused_at_its_cell(tmp_path, cells, message):
    with pytest.raises(CourseError, match=message):
        imported(tmp_path, {"hw.ipynb": cells}, "hw.ipynb")
    assert not (tmp_path / "course/assignments/hw").exists()


def test_points_are_the_instructors_and_no_solution_is_handed_out(tmp_path):
    course = imported(tmp_path, {"hw.ipynb": [*CUBE, code("aside = 1789 # SOLUTION")]}, "hw.ipynb")
    assert course.assignment("hw").points_by_name == {"q1": 4}
    assert "1789" not in json.dumps(handout(course, tmp_path / "out"))
    with grading(course) as grade:  # the test had not been run, so the solution says what it shows
        assert [grade({"a.py": f"cube = lambda x: x ** {n}"}).score for n in (3, 2)] == [4, 0]


def test_an_id_that_nbgrader_made_up_is_shown_as_the_heading_above_it(tmp_path):
    ids = [f"cell-{digit * 16}" for digit in "0abc"]
    cells = [
        answer("a", "x = 1"),
        graded(ids[0], 1, "assert x"),
        prose("# Sums\n## The **mean** (2 points)\n```python\n# a comment\n```"),
        graded(ids[1], 1, "assert x == 1"),
        graded("named", 1, "assert x > 0"),
        graded(ids[2], 1, "assert x < 2"),
        prose("**Exercise 2.** Why?"),
        by_hand(ids[3], 1, "# It is odd"),
    ]
    with grading(imported(tmp_path, {"hw.ipynb": cells})) as grade:
        tasks = grade(filled(cells, {"a": "x = 2"})).tasks
    assert {each.name: each.label for each in tasks} == {
        ids[0]: "Question 1",
        ids[1]: "The mean, part 1",
        "named": "named",
        ids[2]: "The mean, part 2",
        ids[3]: "Exercise 2",
    }
    assert task_text(tasks[1]).startswith("The mean, part 1: 0 / 1\n  correctness failed: a test")


def test_a_print_that_was_left_in_costs_nothing_under_otter(tmp_path):
    helper = code("class Check:\n    def even(x):\n        if x % 2: print('odd')")
    tests = shown("twice(2)", "4"), shown("Check.even(twice(3))", ""), shown("greet()", "Hi")
    solution = (
        "def twice(x):\n    return 2 * x # SOLUTION\ndef greet():\n    print('Hi') # SOLUTION"
    )
    course = imported(tmp_path, {"hw.ipynb": [helper, *question("name: q1\npoints: 3", solution, *tests)]}, "hw.ipynb")  # fmt: skip
    cells = handout(course, tmp_path / "out")
    work = "def twice(x):\n    print('x is', x)\n    return {}\ndef greet(): print({!r})"
    with grading(course) as grade:
        assert grade(filled(cells, {"def twice": work.format("x + x", "Hi")})).score == 3
        assert grade(filled(cells, {"def twice": work.format("x * x", "Ho")})).score == 1


def test_a_notebook_in_another_form_is_not_handed_out_from_any_folder(tmp_path):
    paired = "# ---\n# jupyter:\n#   jupytext:\n# ---\nx = 1"
    others = {"python/hw.py": paired, "site/hw.html": "x = 1", "data/hw.csv": "1"}
    cells = [answer("a", "x = 1"), TEST]
    course = imported(tmp_path, {"hw.ipynb": cells, "hw.ipynb.bak": cells, **others})
    assert course.assignment("hw").source.handed_out == ["hw.ipynb", "data/hw.csv"]


@pytest.mark.parametrize("duplicate", ["hw-Copy1", "hw (1)", "hw - Copy (2)", "hw copy 2"])
def test_a_duplicate_of_a_notebook_does_not_double_the_points(tmp_path, duplicate):
    cells = [answer("a", "x = 1789"), graded("t", 1, "assert x\n# BEGIN HIDDEN TESTS\nassert x > 1788\n# END HIDDEN TESTS")]  # fmt: skip
    files = {"hw.ipynb": cells, f"{duplicate}.ipynb": cells, "hw2.ipynb": [graded("u", 2, "abs(1)")]}  # fmt: skip
    assignment = imported(tmp_path, files).assignment("hw")
    assert assignment.points_by_name == {"t": 1, "u": 2}
    assert assignment.source.handed_out == ["hw.ipynb", "hw2.ipynb"]


def test_otters_shared_settings_and_data_may_lie_above_the_notebook(tmp_path):
    config = "# ASSIGNMENT CONFIG\nconfig_file: ../../shared.yml\nfiles: [../data]"
    thirds = [question(f"name: q{n}", f"x{n} = {n} # SOLUTION", code(f"x{n}")) for n in (1, 2, 3)]
    files = {
        "shared.yml": "generate: {points_possible: 100, seed: 42}\nautograder_files: [../key]",
        "labs/data/rain.csv": "1",
        "labs/key/answers.csv": "2",
        "labs/one/hw.ipynb": [cell("raw", config), *thirds[0], *thirds[1], *thirds[2]],
    }
    course = imported(tmp_path, files, "labs/one/hw.ipynb")
    assert course.assignment("hw").source.handed_out == ["hw.ipynb", "data/rain.csv"]
    with grading(course) as grade:
        assert grade({"a.py": "x1, x2, x3 = 1, 2, 3"}).score == 100
        assert grade({"a.py": "x1, x2, x3 = 1, 2, 4"}).score == pytest.approx(200 / 3)


def test_a_broken_answer_is_blamed_before_a_broken_example(tmp_path):
    cells = [marked("code", "e", "x() => 1", locked=True), answer("a", "x = 1"), TEST]
    with grading(imported(tmp_path, {"hw.ipynb": cells})) as grade:
        [check] = task(grade(filled(cells, {"a": "x = 1 / 0"})), "t").checks
    assert "ZeroDivisionError" in check.message


def test_nbgraders_own_settings_and_stray_copies_are_heeded(tmp_path):
    files = {
        "nbgrader_config.py": "c.ClearSolutions.begin_solution_delimeter = 'START'\nc.ClearSolutions.end_solution_delimeter = 'STOP'\n"
        "c.ClearSolutions.code_stub = {'python': 'pass'}\nc.Execute.timeout = 90\nc.IncludeHeaderFooter.header = 'source/top.ipynb'",
        "source/top.ipynb": [code("NAME = 0")],
        "source/a/hw.ipynb": [answer("a", "y = 2\n# START\nx = 1\n# STOP"), TEST],
        "source/a/hw.html": "x = 1",
        "source/a/solutions/all.txt": "x = 1",
        "source/a/figure.png": "picture",
    }  # fmt: skip
    course = imported(tmp_path, files, "source/a")
    assert [c["source"] for c in handout(course, tmp_path / "out")[:2]] == [
        ["NAME = 0"],
        ["y = 2\n", "pass"],
    ]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "check.pyz",
        "figure.png",
        "hw.ipynb",
    }
    assert course.assignment("hw").source.seconds == 90


def test_what_nbgrader_ignores_and_a_solution_that_hidden_tests_import_are_kept_back(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nimport solution\nassert x == solution.x\n### END HIDDEN TESTS"
    files = {
        "nbgrader_config.py": "c.CourseDirectory.ignore = ['.ipynb_checkpoints', 'key*']",
        "source/a/hw.ipynb": [answer("a", "x = 1"), graded("t", 1, hidden)],
        "source/a/solution.py": "x = 1",
        "source/a/data/key.csv": "1",
        "source/a/data/rain.csv": "2",
    }
    source = imported(tmp_path, files, "source/a").assignment("hw").source
    assert source.handed_out == ["hw.ipynb", "data/rain.csv"]


def test_a_single_notebook_brings_the_files_that_it_mentions(tmp_path):
    hidden = graded(
        "t",
        1,
        "### BEGIN HIDDEN TESTS\nassert x == int(open('data/key.txt').read())\n### END HIDDEN TESTS",
    )
    cells = [
        prose("![](a%20map.png)"),
        code("import tools"),
        answer("a", "x = tools.given()"),
        hidden,
    ]
    tools = "def given():\n    return int(open('data/given.txt').read())"
    files = {
        "a map.png": "",
        "tools.py": tools,
        "data/given.txt": "1",
        "data/key.txt": "1",
        "grades.csv": "",
    }
    course = imported(tmp_path, {"hw.ipynb": cells, **files}, "hw.ipynb")
    source = course.assignment("hw").source
    assert source.plan.files.keys() == files.keys() - {"grades.csv"}
    assert source.public.files.keys() == files.keys() - {"grades.csv", "data/key.txt"}
    assert try_solution(course, "hw").problems == []


def test_a_test_that_the_solution_fails_is_never_a_students_zero(tmp_path, numgrade):
    cells = [answer("a", "open('gone.csv')\nx = 1"), TEST]
    numgrade("init", "course", "--empty", cwd=write(tmp_path, {"hw.ipynb": cells}))
    done = numgrade(
        "new", "assignment", "hw", "--from", "../hw.ipynb", cwd=tmp_path / "course", code=1
    )
    assert "hw.ipynb, cell 2: the solution fails t" in done.stderr and "gone.csv" in done.stderr
    write(tmp_path, {"work/ann.py": "x = 1", "work/bo.py": "x = 2"})
    lines = numgrade(
        "grade", "hw", "../work", "--json", "--jobs", 1, cwd=tmp_path / "course", code=1
    ).stdout
    assert [json.loads(line)["score"] for line in lines.splitlines()] == [1, None]


def test_plots_are_real_and_are_kept_with_the_answer(tmp_path):
    draw = "fig, ax = plt.subplots()\nax.plot([1, 2])\nax.set_title('Rain')\nplt.show()\nprint('drawn')"
    scheme = "Sketch it.\n=== BEGIN MARK SCHEME ===\nAxes: 1\n=== END MARK SCHEME ==="
    cells = [
        code("import matplotlib.pyplot as plt"),
        answer("titles", draw),
        graded("titled", 1, "assert ax.get_title() == 'Rain' and len(ax.lines) == 1"),
        prose("Plot it on a log axis."),
        answer("curve", "plt.semilogy([1, 2])"),
        graded("by_eye", 4, "assert True  # it is marked by eye"),
        by_hand("code", 2, "total = 3", kind="code"),
        marked("markdown", "sketch", scheme, task=True, locked=True, points=3),
    ]
    course = imported(tmp_path, {"hw.ipynb": cells})
    written = {question.name: question for question in course.assignment("hw").written}
    assert (written["by_eye"].prompt, written["sketch"].scheme) == (
        "Plot it on a log axis.",
        "Axes: 1",
    )
    starter = handout(course, tmp_path / "out")
    assert "Axes" not in json.dumps(starter)
    with grading(course) as grade:
        answers = {"titles": draw, "curve": "plt.plot([3, 1]);", "code": "print(1)\n1 / 0"}
        record, blank = grade([*filled(starter, answers), prose("My sketch.")]), grade(starter)
    assert scores(record) == {"titled": 1, "by_eye": None, "code": None, "sketch": None}
    for name in ("titled", "by_eye"):
        [picture] = task(record, name).cells[0].pictures
        assert base64.b64decode(picture.partition(",")[2]).startswith(b"\x89PNG")
    assert task(record, "code").cells[0].output == "1\nZeroDivisionError: division by zero\n"
    assert task(record, "sketch").answer == "My sketch."
    assert [result.answer for result in blank.tasks] == [None, "", "", ""]


def test_limits_follow_what_the_solution_needs(tmp_path):
    def heavy(megabytes, seconds):
        spin = f"start = time.process_time()\nwhile time.process_time() < start + {seconds}: pass"
        return f"import time, numpy as np\nbig = np.empty({megabytes} << 20, 'u1')\n{spin}\nx = 1"

    course = imported(tmp_path, {"hw.ipynb": [answer("a", heavy(600, 0.1)), TEST]})
    tasks = course.root / "assignments/hw/tasks.py"
    tasks.write_text(tasks.read_text().replace('"source"', '"source", seconds=0.01'))
    with grading(course) as grade:
        works = [[answer("a", heavy(*needs)), TEST] for needs in ((900, 0.1), (9000, 0), (1, 100))]
        causes = [task(grade(work), "t").cause for work in works]
    assert causes == [None, "a limit exceeded", "a hang"]


def test_a_solution_past_its_limits_is_the_courses_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SOLUTION_SECONDS", 0.2)
    greedy = graded("memory", 1, f"bytearray({limits.SOLUTION_BYTES})")
    course = imported(
        tmp_path, {"hw.ipynb": [answer("a", "x = 1"), graded("time", 1, "while x: pass"), greedy]}
    )
    slow, large = try_solution(course, "hw").problems
    assert "ran past its time limit" in slow and "ran out of memory" in large


@pytest.mark.parametrize("limit", ["SOURCE_BYTES", "SOURCE_FILES"])
def test_too_large_a_source_is_refused(tmp_path, monkeypatch, limit):
    folder = write(tmp_path, {"hw.ipynb": [answer("a", "x = 1"), TEST], "a.txt": "1", "b.txt": "2"})
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(CourseError, match="the limit"):
        read_source(folder)


def test_only_so_much_of_what_a_cell_makes_is_kept(tmp_path):
    cells = [code("import matplotlib.pyplot as plt"), by_hand("much", 1, "x = 1", kind="code")]
    much = """
        print('x' * 2_000_000)
        for size in [90] + [0.1] * 45:
            plt.figure(figsize=(size, 1)).add_axes((0, 0, 1, 1)).axis('off')
    """
    with grading(imported(tmp_path, {"hw.ipynb": cells})) as grade:
        [kept] = task(grade(filled(cells, {"much": much})), "much").cells
    assert len(kept.output) < limits.ANSWER_CHARACTERS + 100 and "goes on" in kept.output
    assert len(kept.pictures) == limits.PICTURES
    width = int.from_bytes(base64.b64decode(kept.pictures[0].partition(",")[2])[16:20], "big")
    assert width < 1.01 * limits.PICTURE_PIXELS


def test_a_random_input_cannot_be_learnt_from_feedback_and_nose_is_there(tmp_path):
    test = "from nose.tools import assert_equal\nn = random.getrandbits(40)\nassert_equal(twice(n), 2 * n)"
    cells = [
        code("import random"),
        answer("twice", "twice = lambda n: 2 * n"),
        graded("t", 1, test),
    ]
    with grading(imported(tmp_path, {"hw.ipynb": cells})) as grade:
        first, again = (grade(filled(cells, {"twice": "twice = lambda n: 0"})) for _ in range(2))
        [shown] = re.findall(r"0 != (\d+)", " ".join(task(first, "t").checks[0].observations))
        assert first == again and grade(cells).score == 1
        assert grade(filled(cells, {"twice": f"twice = lambda n: {shown}"})).score == 0


def test_points_can_be_changed_and_a_wrong_name_is_refused(tmp_path):
    folder = write(
        tmp_path / "source", {"hw.ipynb": [answer("a", "x = 1"), TEST, by_hand("w", 1, "So.")]}
    )
    assert read_source(folder, points={"t": 5, "w": 2}).points_by_name == {"t": 5, "w": 2}
    with pytest.raises(CourseError, match="no question called 'tt'"):
        read_source(folder, points={"tt": 5})


ADDED = '''
from grader.tasks import Task

cube = Task(source.solution("cube"), points=2)


@cube.case
def any_number(rng):
    return rng.normal()


@cube.mistake
def unsigned(x):
    """A cube keeps its sign."""
    return abs(x) ** 3 + 1


assignment = Assignment("Cubes", [cube], source=source)
'''


def test_tasks_py_adds_cases_and_the_handout_checks_both(tmp_path):
    hidden = shown("# HIDDEN\ncube(31337)", str(31337**3))
    cells = [
        code("from powers import THREE"),
        *question(
            "name: q1",
            "def cube(x):\n    return x ** THREE # SOLUTION",
            shown("cube(2)", "8"),
            hidden,
        ),
    ]
    course = imported(tmp_path, {"hw.ipynb": cells, "powers.py": "THREE = 3"}, "hw.ipynb")
    with (course.root / "assignments/hw/tasks.py").open("a") as tasks:
        tasks.write(ADDED)
    out = tmp_path / "out"
    starter = handout(course, out)
    right = filled(starter, {"def cube": "def cube(x):\n    return x ** THREE"})
    wrong = filled(starter, {"def cube": "def cube(x):\n    return abs(x) ** 3 + 1"})
    with grading(course) as grade:
        assert scores(grade(right)) == {"q1": 1, "cube": 2}
        assert task(grade(wrong), "cube").mistake == "unsigned"
    with zipfile.ZipFile(out / "check.pyz") as archive:
        carried = zlib.decompress(archive.read("tests"))
    assert b"cube(2)" in carried and b"31337" not in carried and b"** THREE" not in carried

    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=out, capture_output=True, text=True)

    write(out, {"hw.ipynb": wrong})
    done = run("check.pyz")
    assert (
        done.returncode == 1
        and "q1: FAILED" in done.stdout
        and "A cube keeps its sign" in done.stdout
    )
    (out / "live.py").write_text("\n".join(c["source"] for c in right if c["cell_type"] == "code"))
    said = run("live.py")
    assert "q1: passed" in said.stdout and "cube: passed" in said.stdout, said.stderr


def test_the_self_check_has_all_the_assignments_data_whatever_else_is_beside_it(tmp_path):
    size = limits.FILE_BYTES + 1
    test = graded("size", 1, f"assert n == {size}")
    cells = [answer("a", "n = len(open('big.bin', 'rb').read())"), test]
    with write(tmp_path / "theirs", {"hw.ipynb": cells}).joinpath("big.bin").open("wb") as file:
        file.truncate(size)
    out = tmp_path / "out"
    handout(imported(tmp_path, {}, "hw.ipynb"), out)
    write(out, {"hw.ipynb": cells}).joinpath("link").symlink_to("gone")
    done = subprocess.run([sys.executable, "check.pyz"], cwd=out, capture_output=True, text=True)
    assert "1 of 1" in done.stdout, done.stdout + done.stderr
