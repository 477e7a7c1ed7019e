"""Drawn inputs keep the properties of the example's values, and every argument varies."""

import numpy as np
import pytest

from grader.audit.auditing import plan
from grader.course.authoring.summary import summary
from grader.tasks.drawing import draw_suite
from tests.course.authoring.test_new import passes


def drawn(course):
    task = course.assignment("lab").tasks[0]
    return [inputs for seed in "abc" for inputs in draw_suite(task, {}, seed).inputs]


def problems(course):
    return [problem for job in plan(course, "lab", 0) for problem in job().problems]


@pytest.mark.parametrize(
    ("example", "holds"),
    [
        ("[0, 1, 2]", lambda x: type(x) is list and x[0] == 0 and x[2] == 2 * x[1] > 0),
        ("np.linspace(1, 2, 50)", lambda x: np.allclose(np.diff(x, 2), 0) and x[1] > x[0] > 0),
        ("np.array([9.0, 7.5, 3.0, 1.0, 0.5])", lambda x: (np.diff(x) < 0).all()),
        ("np.array([-3, -9, -1, -4, -6])", lambda x: x.max() < 0 and len(set(x)) == len(x)),
        ("np.full(5, 0.2)", lambda x: np.isclose(x.sum(), 1) and x.min() > 0),
        ("np.random.randn(64)", lambda x: len(x) in (8, 16)),
        ("np.array([[2, 1], [1, 3]])", lambda x: (x == x.T).all() and x.dtype.kind == "i"),
        ("np.array([[1.0, 2], [2, 4]])", lambda x: np.linalg.matrix_rank(x) == 1),
        ("np.float32([1.5, 0.2, 3.1, 2.0])", lambda x: x.dtype == np.float32),
        ("np.array([1j, 2, 3 - 1j, 0])", lambda x: x.dtype == complex),
        ("(0.5, 0.6)", lambda x: type(x) is tuple and x[0] < x[1]),
    ],
)
def test_a_property_of_the_example_holds_of_every_draw(convert, empty, example, holds):
    convert(f"import numpy as np\ndef f(q):\n    return np.cumsum(q) ** 2\nf({example})")
    values = [value for (value,) in drawn(empty)]
    assert all(map(holds, values))
    assert len(set(map(repr, values))) > 2


def test_arguments_keep_their_relations(convert, empty):
    convert("""
        import numpy as np
        def at(knots, heights, x, k):
            return np.interp(x, knots, heights) + np.sort(heights)[k]
        at(np.array([0.0, 1, 2.5, 3, 5]), np.array([4.0, -1, 2, 7, 1]), 4.9, 4)
    """)
    for knots, heights, x, k in drawn(empty):
        assert len(knots) == len(heights) > k and knots[0] <= x <= knots[-1]


def test_no_name_freezes_an_argument_and_the_summary_says_how_each_varies(convert, empty):
    made = convert("""
        def digits(n, base, limit=30.0):
            return min(limit, n % base + digits(n // base, base, limit)) if n else 0
        digits(1234, 10, 9.5)
    """)
    lines = "\n".join(summary(made))
    assert "base: an integer from 6 to 14" in lines and "limit: 6.65 to 12.3" in lines
    assert not passes(empty, lambda n, base, limit: min(limit, sum(map(int, str(n)))))


def test_a_tolerance_is_told_from_a_step_by_how_it_acts(convert):
    made = convert("""
        def root(x, h):
            guess = x
            while abs(guess * guess - x) > h:
                guess = (guess + x / guess) / 2
            return guess
        def slope(x, tol):
            return ((x + tol) ** 3 - x**3) / tol
        root(7.0, 1e-5), slope(2.3, 0.0007)
    """)
    root, slope = made.plans
    assert root.settings["may_ignore"][0] == ["h"] and root.settings["atol"][0] >= 4e-5
    assert slope.settings == {}


def test_the_audit_fails_a_task_that_could_ignore_an_argument(convert, empty):
    convert("""
        import numpy as np
        def centre(x, kind, weights=None):
            return np.average(x, weights=weights) if kind == "mean" else np.median(x)
        centre(np.array([1.0, 4.0, 2.5, 7.0, 3.0]), "mean")
    """)
    found = "\n".join(problems(empty))
    assert "ignores `kind`, and always uses 'mean'" in found
    assert "ignores `weights`, and always uses None" in found
    assert "`x`" not in found


def test_a_line_that_no_input_reaches_is_named(convert):
    made = convert("def size(x):\n    if x < 0:\n        return -x\n    return x\nsize(2.0)")
    assert "no drawn input of size reaches `return -x`" in made.notes[0]


def test_tensors_and_tables_are_drawn_as_they_came(convert, empty):
    made = convert("""
        import pandas as pd, torch
        def scale(x, w):
            return x * w
        def means(table, column):
            return table.groupby("town")[column].mean()
        scale(torch.rand(5), 2 * torch.ones(5, requires_grad=True))
        rain = pd.DataFrame({"town": list("abab"), "mm": [1.0, 9, 2, 5], "sun": [3.5, 1, 2, 8]})
        means(rain, "mm")
    """)
    assert {"torch", "pandas"} <= set(made.libraries)
    assert all(w.requires_grad and not x.requires_grad for x, w in drawn(empty))
    assert made.plans[1].varies["column"] == ["'mm' or 'sun'"]


def test_outputs_that_are_all_small_still_make_a_task(convert, empty):
    convert("def energy(metres):\n    return 6.626e-34 * 2.998e8 / metres\nenergy(5.5e-7)")
    assert passes(empty, lambda metres: 2.998e8 / metres * 6.626e-34)
    assert not passes(empty, lambda metres: 0.0)
