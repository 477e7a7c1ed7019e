"""A library that the assignment allows is real inside the sandbox."""

import pytest

from grader.course.creation import create_course
from grader.engine.engine import Engine
from tests.engine.answers import script, task, write_assignment

TASKS = """
    from grader.tasks import Assignment, Task

    def double(x):
        return 2 * x

    task = Task(double, rtol=1e-3)
    task.case(lambda rng: rng.uniform(1, 2), draws=1)
    assignment = Assignment("Doubling", [task], {})
"""
LIBRARIES = (
    'libraries=["scipy", "pandas", "sklearn", "sympy", "statsmodels", "matplotlib", "torch"]'
)
WITH = {
    "pandas": """
        import pandas as pd
        pd.DataFrame({"a": [x, x], "k": "k"}).to_csv("t.csv")
        pd.read_csv("t.csv").plot()
        return pd.read_csv("t.csv").groupby("k").a.sum().iloc[0]
    """,
    "matplotlib": """
        import matplotlib.pyplot as plt
        from matplotlib.path import Path
        assert Path([(0, 0), (1, 0), (0, 1)]).contains_point((0.1, 0.1))
        [line] = plt.plot([2 * x])
        plt.title("$x^2$"), plt.savefig("a.png"), plt.show()
        return line.get_ydata()[0]
    """,
    "sklearn": """
        from sklearn.cluster import KMeans
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.model_selection import cross_val_score
        forest = RandomForestRegressor(2, n_jobs=-1)
        cross_val_score(forest, [[0], [1], [2], [3]], [1, 2, 3, 4], cv=2, n_jobs=2, error_score="raise")
        return KMeans(1).fit([[x], [3 * x]]).cluster_centers_[0, 0]
    """,
    "sympy": """
        import sympy
        t = sympy.Symbol("t")
        return sympy.lambdify(t, sympy.diff(t**2))(x)
    """,
    "statsmodels": """
        import statsmodels.formula.api as smf
        fit = smf.ols("y ~ a", {"y": [0, 2 * x, 4 * x], "a": [0, 1, 2]}).fit()
        str(fit.summary())
        return fit.params["a"]
    """,
    "torch": """
        import torch
        from torch.utils.data import DataLoader
        net = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 3), torch.nn.Flatten(), torch.nn.Linear(8, 1))
        adam = torch.optim.Adam(net.parameters())
        for batch in DataLoader(torch.rand(40, 1, 4, 4), 20, shuffle=True):
            net(batch).sum().backward(), adam.step()
        t = torch.tensor(x, requires_grad=True)
        (t**2).backward()
        return t.grad
    """,
}


def engine_with(folder, settings):
    course = create_course(folder / "course", empty=True)
    write_assignment(course, "doubling", TASKS.format(settings))
    return Engine(course, "doubling")


@pytest.fixture(scope="module")
def doubling(tmp_path_factory):
    with engine_with(tmp_path_factory.mktemp("libraries"), LIBRARIES) as engine:
        yield engine


@pytest.mark.parametrize("library", WITH)
def test_an_allowed_library_works_and_is_imported_beforehand(doubling, library):
    ready = f"\n        assert {library!r} in __import__('sys').modules"
    result = task(doubling.grade(script(f"def double(x):{ready}{WITH[library]}\n")), "double")
    assert result.score == 1, result.checks[0].detail


def test_torch_draws_the_same_numbers_on_a_regrade(doubling):
    work = script("import torch\ndef double(x): return torch.rand(1).item()\n")
    assert doubling.grade(work) == doubling.grade(work)


def test_the_assignment_sets_the_memory(tmp_path):
    work = "def double(x): return 2 * x + bytes({} << 20)[0]\n"
    with engine_with(tmp_path, "memory_mb=1000") as engine:
        assert engine.grade(script(work.format(800))).score == 1
        check = task(engine.grade(script(work.format(1200))), "double").checks[0]
    assert "the limit is 1000 MB" in check.message


def test_data_too_large_to_copy_can_be_read(tmp_path):
    course = create_course(tmp_path / "course", empty=True)
    write_assignment(course, "doubling", TASKS.format("data=['big.txt']"), big_txt="2" * (40 << 20))
    with Engine(course, "doubling") as engine:
        work = script("def double(x): return x * int(open('/content/big.txt').read()[-1])\n")
        assert engine.grade(work).score == 1
