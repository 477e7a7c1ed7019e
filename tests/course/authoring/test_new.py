"""`numgrade new`, its refusals, and files that leave something to decide."""

import json
from pathlib import Path

import numpy as np
import pytest

from grader.course.authoring.conversion import DATA_BYTES
from grader.course.authoring.creation import create_assignment
from grader.course.authoring.reading import STATEMENTS
from grader.errors import CourseError, UsageError
from grader.handouts import Handouts
from grader.tasks.drawing import draw_suite, run

SOLUTIONS = Path(__file__).parent / "solutions"
DOUBLE = "def double(x):\n    return 2 * x\ndouble(1.5)\n"


def files_in(course):
    return sorted(course.root.rglob("*"))


def shown(course):
    cells = Handouts(course, "lab").of().cells
    return "\n".join(cell.text for cell in cells if not cell.is_machinery)


def passes(course, answer):
    task = course.assignment("lab").tasks[0]
    suite = draw_suite(task, {}, course.secret)
    return not suite.failures(run(task, answer, {}, suite.inputs))


def test_the_examples_pass_the_audit_in_an_empty_course(numgrade, empty):
    numgrade("new", "assignment", "week-1", cwd=empty.root)
    numgrade("new", "question", "spread", cwd=empty.root)
    assert "Audited 3: no problems" in numgrade("audit", "--jobs", 1, cwd=empty.root).stdout
    assert "exists" in numgrade("new", "assignment", "Week-1", cwd=empty.root, code=2).stderr


def test_what_no_example_settles_is_named_and_is_never_a_score(numgrade, empty):
    file = SOLUTIONS / "undecided.py"
    printed = numgrade("new", "assignment", "lab", "--from", file, cwd=empty.root, code=1).stdout
    for part in ("never_called_own_case", "estimate_pi_own_judge", "main_axis_own_judge"):
        assert f"Write `{part}`" in printed
    assert "never calls it" in numgrade("release", "lab", cwd=empty.root, code=1).stderr
    graded = numgrade("grade", "lab", file, "--json", "--dry-run", cwd=empty.root, code=1)
    record = json.loads(graded.stdout)
    assert (record["status"], record["score"]) == ("needs_attention", None)
    assert [t["checks"][0]["outcome"] for t in record["tasks"]] == ["passed", *["error"] * 3]


@pytest.mark.parametrize(
    ("text", "because"),
    [
        ("def one(x):\n    return x / x\none(2.5)", "same on all"),
        ("def size(s):\n    return s.stop\nsize(slice(2))", "is a slice"),
        ("import numpy as np\nnoise = np.random.rand()  # SOLUTION", "differs from one run"),
        (
            "def halve(x, tol):\n    xs = [x]\n    while xs[-1] > tol:\n"
            "        xs.append(xs[-1] / 2)\n    return xs\nhalve(3.0, 1e-4)",
            "when it stops",
        ),
    ],
)
def test_a_task_that_could_misgrade_is_left_to_its_author(convert, empty, text, because):
    assert because in convert(text).plans[0].because
    with pytest.raises(CourseError, match=because):
        draw_suite(empty.assignment("lab").tasks[0], {}, "any seed")


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a.b", "2nd", "x" * 61, "random", "numpy"])
def test_a_bad_name_is_refused(empty, name):
    before = files_in(empty)
    with pytest.raises(UsageError, match="cannot name an assignment"):
        create_assignment(empty, name)
    assert files_in(empty) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x = 1\nprint(x)", "nothing for students to write"),
        ("x = 1\ndef f(:\n    pass", "lab.py:2: SyntaxError"),
        ("def f(x):\n    ### BEGIN SOLUTION\n    return x", "lab.py:2: .* has no END"),
        ("import absent\ndef g(x):\n    return absent.g(x)", "lab.py:1: .*Install that library"),
        ("n = len(open('gone.csv').read())  # SOLUTION", "lab.py:1: FileNotFoundError"),
        ("x = 1\n" * (STATEMENTS + 1), "over 2000 top-level statements"),
    ],
    ids=lambda value: value[:20],
)
def test_a_failure_names_its_cause_and_leaves_nothing(convert, empty, text, message):
    before = files_in(empty)
    with pytest.raises(CourseError, match=message):
        convert(text)
    assert files_in(empty) == before


def test_too_much_data_is_refused(convert, tmp_path):
    with (tmp_path / "big.bin").open("wb") as file:
        file.truncate(DATA_BYTES + 1)
    with pytest.raises(CourseError, match="over the limit of 64 MB"):
        convert("first = open('../big.bin', 'rb').read(1)[0]  # SOLUTION")


def test_running_the_file_changes_none_of_the_authors_files(convert, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/results.txt").write_text("mine")
    convert(DOUBLE + "open('results.txt', 'w').write('new')\nimport os\nos.remove('lab.py')\n")
    assert (tmp_path / "own/results.txt").read_text() == "mine"
    assert (tmp_path / "own/lab.py").exists()


def test_a_demo_that_prompts_exits_or_fails_costs_only_a_note(convert):
    made = convert("import sys\nname = input()\nsys.exit(3)\n1 / 0\n" + DOUBLE)
    assert [note.split(":")[1] for note in made.notes] == ["2", "3", "4"]
    assert made.plans[0].lacks is None


def test_data_from_outside_travels_and_a_solution_may_read_it_when_called(convert, empty, tmp_path):
    (tmp_path / "rates.txt").write_text("3.5")
    convert("def cost(x):\n    return x * float(open('../rates.txt').read())\ncost(2.5)")
    assert empty.data("lab") == {"rates.txt": b"3.5"}
    assert passes(empty, lambda x: 3.5 * x)


def test_a_file_of_expected_values_does_not_travel(convert, empty, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/out.txt").write_text("3.0")
    convert(DOUBLE + "want = float(open('out.txt').read())\nassert double(1.5) == want")
    assert empty.data("lab") == {}


def test_a_marker_on_a_variable_does_not_give_the_functions_away(convert, empty):
    made = convert("def cube(x):\n    return x * x * x\nvolume = cube(2.5)  # SOLUTION")
    assert [plan.name for plan in made.plans] == ["cube", "volume"]
    assert "x * x * x" not in shown(empty)


def test_a_file_saved_on_windows_gives_the_same_assignment(empty, tmp_path):
    clean = (SOLUTIONS / "roots.py").read_bytes()
    (tmp_path / "roots.py").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))
    create_assignment(empty, "clean", SOLUTIONS / "roots.py")
    create_assignment(empty, "windows", tmp_path / "roots.py")
    for file in ("tasks.py", "handout.md", "solution.py"):
        first, second = (empty.folder(name) / file for name in ("clean", "windows"))
        assert first.read_bytes() == second.read_bytes()


def test_prose_stays_text_whatever_it_holds(convert, empty):
    words = "Sets {{ 7 * 7 }}, {% endraw %} and {% if x %}; quotes ''' and $\\nosuch{x}$."
    made = convert(
        f'# {words}\n\ndef double(x):\n    r"""{words}"""\n    return 2 * x\ndouble(1.5)'
    )
    assert shown(empty).count(words.partition("$")[0]) == 2
    assert "cannot be typeset" in made.notes[0]


def test_a_marked_script_keeps_its_checks_values_to_itself(convert, empty):
    convert("""
        SIDES = 6
        def area(r):
            ### BEGIN SOLUTION
            return SIDES * r * r * 3**0.5 / 4
            ### END SOLUTION
        exact = 10.3923
        print(area(2.0), "should be", exact)
        print("for a unit hexagon, expect 2.598:", area(1.0))
    """)
    text = shown(empty)
    assert "SIDES = 6" in text
    assert "10.39" not in text and "2.598" not in text


def test_a_function_that_ends_with_its_interval_is_drawn_inside_it(convert, empty):
    made = convert("""
        import numpy as np
        def left_sum(f, a, b, n):
            return (b - a) / n * sum(f(a + i * (b - a) / n) for i in range(n))
        left_sum(lambda x: np.sqrt(1 - x * x), -1, 1, 1000)
    """)
    assert made.plans[0].lacks is None
    assert passes(empty, lambda f, a, b, n: (b - a) * f(np.linspace(a, b, n, False)).mean())


def test_a_constant_example_is_drawn_with_entries_that_differ(convert, empty):
    convert("import numpy as np\ndef tail(x):\n    return x[1:].sum()\ntail(-np.ones(9))")
    assert not passes(empty, lambda x: x[:-1].sum())


def test_a_plain_notebook_is_read_by_its_markers(empty):
    create_assignment(empty, "lab", SOLUTIONS / "population.ipynb")
    assignment = empty.assignment("lab")
    variables = [task.name for task in assignment.tasks if task.variable]
    assert variables == ["params", "rmse", "r2", "largest"]
    assert [w.prompt for w in assignment.written] == ["Which model is better, and why?"]
    assert assignment.title == "Population" and r"| $\vert x\vert$ |" in shown(empty)
