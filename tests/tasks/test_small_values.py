"""With no `atol`, a small value that is real must be matched, and rounding error need not be."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from grader.judging.diagnosis import diagnose
from grader.tasks import Close, Task
from grader.tasks.drawing import draw_suite, known_mistakes, run


def verdicts(solution, cases, answers, **settings):
    """Return, for each answer, the set of its verdicts under a few secrets."""
    task = Task(solution, name="answer", **settings)
    for case in cases:
        task.case(case)
    suites = [draw_suite(task, {}, str(secret)) for secret in range(6)]

    def verdict(suite, answer):
        outcomes = run(task, answer, {}, suite.inputs)
        return "unsure" if suite.doubt(outcomes) else "fails" if suite.failures(outcomes) else "ok"

    return [" or ".join(sorted({verdict(suite, each) for suite in suites})) for each in answers]


def system(rng):
    return rng.normal(size=(4, 4)) + 4 * np.eye(4), rng.normal(size=4)


def singular(rng):
    A = rng.integers(1, 30, (3, 3))
    A[2] = A[0] + 2 * A[1]
    return A


def exact_determinant(A):
    return int(np.dot(A[0], np.cross(A[1], A[2])))


def descend(steps):
    return lambda x, goal: goal + (x - goal) * 0.8**steps


def masses(rng):
    return pd.DataFrame({"kg": rng.uniform(1, 9, 4) * 1e-27, "speed": rng.uniform(1, 9, 4)})


EXAMPLES = {
    "the energy of a photon": (
        lambda metres: 6.62607015e-34 * 299792458 / metres,
        [lambda rng: rng.uniform(4e-7, 7e-7)],
        {
            lambda metres: 6.62607015e-34 * (299792458 / metres): "ok",
            lambda metres: 0.0: "fails",
            lambda metres: 6.62607015e-34 / metres: "fails",
            lambda metres: 6.6e-34 * 299792458 / metres: "fails",
        },
    ),
    "a force, which one case makes 0": (
        lambda q, r: 8.9875e9 * q * q / r**2,
        [lambda rng: (rng.uniform(1, 9) * 1e-12, rng.uniform(1, 2)), lambda rng: (0.0, 1.5)],
        {lambda q, r: 8.9875e9 * (q / r) ** 2: "ok", lambda q, r: 8.9875e9 * q * q / r: "fails"},
    ),
    "a far tail": (
        stats.norm.sf,
        [lambda rng: rng.uniform(7, 7.3)],
        {lambda z: 1 - stats.norm.cdf(z): "ok", lambda z: 0.0: "fails", stats.norm.pdf: "fails"},
    ),
    "a statistic beside its p-value": (
        lambda z: (2 * z, math.erfc(z)),
        [lambda rng: rng.uniform(5, 6)],
        {lambda z: [z + z, math.erfc(z)]: "ok", lambda z: (2 * z, math.erfc(z) / 2): "fails"},
    ),
    "a count as a float": (
        stats.poisson.pmf,
        [lambda rng: (float(rng.integers(20, 25)), rng.uniform(1, 2))],
        {lambda k, m: m**k / math.gamma(k + 1) / math.exp(m): "ok", lambda k, m: 0: "fails"},
    ),
    "a small column": (
        lambda t: t.assign(momentum=t.kg * t.speed),
        [masses],
        {
            lambda t: t.assign(momentum=t.speed * t.kg): "ok",
            lambda t: t.assign(momentum=t.kg): "fails",
        },
    ),
    "a residual": (
        lambda A, b: np.linalg.norm(A @ np.linalg.solve(A, b) - b),
        [system],
        {
            lambda A, b: np.linalg.norm(A @ np.linalg.inv(A.T @ A) @ A.T @ b - b): "ok",
            lambda A, b: np.linalg.norm(A @ np.linalg.solve(A.T, b) - b): "fails",
        },
    ),
    "shares less one": (
        lambda x: np.sum(x / x.sum()) - 1,
        [lambda rng: rng.random(5)],
        {lambda x: math.fsum(x / math.fsum(x)) - 1: "ok", lambda x: 0.0: "ok"},
    ),
    "the determinant of whole numbers": (
        np.linalg.det,
        [lambda rng: rng.integers(1, 9, (3, 3)), singular],
        {exact_determinant: "ok"},
    ),
    "centred millions": (
        lambda x: np.sum(x - x.mean()),
        [lambda rng: rng.uniform(1e7, 9e7, 20)],
        {lambda x: x.sum() - len(x) * x.mean(): "ok", lambda x: np.sum(x - x[0]): "fails"},
    ),
    "centred float32": (
        lambda x: (x - x.mean()).mean().item(),
        [lambda rng: torch.tensor(rng.normal(size=9), dtype=torch.float32)],
        {lambda x: (x / 9 - x.mean() / 9).sum(): "ok", lambda x: x.mean(): "fails"},
    ),
    "a sum in float32, as a Python float": (
        lambda x: (x * x).sum().item(),
        [lambda rng: rng.normal(size=4000).astype(np.float32)],
        {lambda x: sum(x * x): "ok", lambda x: (x * x).sum() * 1.001: "fails"},
    ),
    "what an iteration leaves of 0": (
        descend(200),
        [lambda rng: (rng.random(), rng.random())] * 2 + [lambda rng: (rng.random(), 0.0)],
        {descend(200): "ok", descend(150): "unsure", descend(10): "fails"},
    ),
    "a chance that rests on a count alone": (
        lambda n: 0.5**n,
        [lambda rng: int(rng.integers(40, 50))],
        {lambda n: 1 / 2**n: "ok", lambda n: 0.0: "unsure", lambda n: 0.5: "fails"},
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_valid_answers_pass_and_wrong_ones_earn_nothing(name):
    solution, cases, wanted = EXAMPLES[name]
    assert verdicts(solution, cases, wanted) == list(wanted.values())


@pytest.mark.parametrize(("atol", "verdict"), [(None, "unsure"), (0, "fails"), (1e-9, "ok")])
def test_the_author_settles_what_a_small_variable_stands_for(atol, verdict):
    assert verdicts(lambda: 3e-13, [], [lambda: 0.0], variable=True, atol=atol) == [verdict]


def test_a_judge_and_the_mistakes_follow_the_rule():
    task = Task(lambda x: 1e-20 * x, name="scaled")
    task.case(lambda rng: rng.uniform(1, 2))
    task.judge(lambda x: Close(1e-20 * x, rtol=0.1))
    task.mistake(lambda x: 2e-20 * x, name="doubled")
    task.mistake(lambda x: -1e-20 * x, name="negated")
    suite = draw_suite(task, {}, "secret")
    known = known_mistakes(task, {}, suite)

    assert not suite.failures([1.05e-20 * x for (x,) in suite.inputs])
    assert diagnose(suite, known, [2e-20 * x for (x,) in suite.inputs])[0].name == "doubled"


def test_a_solution_that_hangs_on_a_nudged_count_still_gives_its_cases(monkeypatch):
    def halved(n):
        value = 1.0
        while n != 0:
            n, value = n - 1, value / 2
        return value

    monkeypatch.setattr("grader.tasks.rounding._SECONDS", 0.02)
    assert verdicts(halved, [lambda rng: 50.0], [lambda n: 0.5**n]) == ["ok"]
