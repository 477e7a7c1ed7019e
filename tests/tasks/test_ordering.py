"""The order of a table's rows counts where the solution sorts, and ties fall either way."""

import numpy as np
import pandas as pd
import pytest

from grader.judging.diagnosis import diagnose
from grader.judging.values import Flattener
from grader.tasks import Task
from grader.tasks.drawing import draw_suite, known_mistakes, run

RAIN = pd.DataFrame(
    {"town": ["Ely", "Bath", "York", "Hull", "Ayr"], "mm": [7.0, 20.0, 3.0, 7.0, 9.0]}
)
MM = RAIN.set_index("town")["mm"]


def accepts(solution, got, **settings):
    task = Task(solution, name="answer", variable=True, **settings)
    return not draw_suite(task, {}, "secret").failures([Flattener().plain(got)])


def towns(names):
    return MM[names.split()]


def rows(*numbers):
    return RAIN.iloc[list(numbers)]


def numbered(*numbers):
    return rows(*numbers).reset_index(drop=True)


def sorted_in_place():
    table = RAIN.copy()
    table.sort_values("mm", inplace=True)
    return table


CASES = {
    "sorted": (lambda: MM.sort_values(), towns("York Hull Ely Ayr Bath"), MM),
    "in place": (sorted_in_place, rows(2, 3, 0, 4, 1), rows(1, 4, 0, 3, 2)),
    "reversed": (lambda: MM.sort_values()[::-1], towns("Bath Ayr Ely Hull York"), MM),
    "two keys": (
        lambda: RAIN.sort_values(["mm", "town"]),
        rows(2, 0, 3, 4, 1),
        rows(2, 3, 0, 4, 1),
    ),
    "a key function": (
        lambda: RAIN.sort_values("town", key=lambda names: names.str.len()),
        rows(4, 0, 3, 2, 1),
        RAIN,
    ),
    "numbered again": (
        lambda: RAIN.sort_values("mm").reset_index(drop=True),
        numbered(2, 3, 0, 4, 1),
        RAIN,
    ),
    "key dropped": (
        lambda: RAIN.sort_values("mm")["town"].reset_index(drop=True),
        numbered(2, 3, 0, 4, 1)["town"],
        RAIN["town"],
    ),
    "tie for the last place": (
        lambda: MM.nlargest(3),
        towns("Bath Ayr Hull"),
        towns("Bath Ayr York"),
    ),
    "tie for the last place, numbered": (
        lambda: MM.sort_values(ascending=False).head(3).reset_index(),
        numbered(1, 4, 3),
        numbered(1, 0, 3),
    ),
    "tie at the start of a tail": (
        lambda: MM.sort_values(kind="stable").tail(3),
        towns("Ely Ayr Bath"),
        towns("York Ayr Bath"),
    ),
    "tie for the last place, reversed": (
        lambda: MM.sort_values(kind="stable")[::-1].head(3),
        towns("Bath Ayr Ely"),
        towns("Bath Ely Hull"),
    ),
    "tie for the last place, rescaled": (
        lambda: MM.nlargest(3) / 10,
        towns("Bath Ayr Hull") / 10,
        towns("Bath Ayr York") / 10,
    ),
    "filtered and numbered again": (
        lambda: RAIN.sort_values("mm").query("mm != 9").reset_index(drop=True),
        numbered(2, 3, 0, 1),
        numbered(0, 1, 2, 3),
    ),
    "two rows": (lambda: MM.nlargest(2), towns("Bath Ayr"), towns("Ayr Bath")),
    "by numpy": (lambda: MM.iloc[np.argsort(MM.to_numpy())], towns("York Hull Ely Ayr Bath"), MM),
}


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize(("solution", "right", "wrong"), CASES.values(), ids=CASES)
def test_order_counts_where_the_solution_sorts(solution, right, wrong):
    assert accepts(solution, solution())
    assert accepts(solution, right)
    assert not accepts(solution, wrong)


def test_a_result_that_is_in_order_by_chance_may_come_in_any_order():
    falling = towns("Bath Hull York")
    assert accepts(lambda: falling.groupby("town").sum(), falling[::-1])
    assert accepts(lambda: towns("Bath Ayr York"), towns("York Bath Ayr"))
    letters = pd.Series(list("bbbcca"))
    assert accepts(lambda: letters.value_counts(), letters.groupby(letters).size())


def test_a_sort_before_grouping_asks_for_no_order():
    def wettest():
        return RAIN.sort_values("mm").groupby("town", as_index=False).last()

    assert accepts(wettest, RAIN)


def test_the_commonest_values_may_tie_for_the_last_place():
    def commonest():
        return pd.Series(list("aaabbccd")).value_counts().head(2)

    assert accepts(commonest, {"c": 2, "a": 3})
    assert not accepts(commonest, {"b": 2, "c": 2})
    assert not accepts(commonest, {"a": 3, "d": 1})


def test_a_value_that_was_computed_beforehand_is_judged_by_its_looks():
    top, grouped = towns("Bath Ayr York"), towns("Bath Hull York")
    assert not accepts(lambda: top, top[::-1])
    assert accepts(lambda: grouped, grouped[::-1])


def test_the_task_has_the_last_word():
    assert accepts(lambda: MM.sort_values(), MM, ordered=False)
    assert not accepts(lambda: MM.sort_index(), MM, ordered=True)
    assert accepts(lambda: MM.sort_values(), towns("York Hull Ely Ayr Bath"), ordered=True)


def test_a_mistake_in_the_order_is_told_from_another_wrong_order():
    task = Task(lambda s: s.sort_values(), name="ranked")
    task.case(lambda rng: pd.Series(rng.permutation(9)))
    task.mistake(lambda s: s.sort_values()[::-1], name="falling", hint="Smallest first.")
    suite = draw_suite(task, {}, "secret")

    def named(answer):
        outcomes = run(task, answer, {}, suite.inputs)
        assert "wrong order" in suite.cases[0].expected.objection(outcomes[0])
        mistake, _ = diagnose(suite, known_mistakes(task, {}, suite), outcomes)
        return mistake and mistake.hint

    assert named(lambda s: s.sort_values(ascending=False)) == "Smallest first."
    assert named(lambda s: s) is None
