"""The line at which one edit makes a wrong answer pass is the line that feedback points to."""

import json
from dataclasses import replace

import pytest

from grader.judging.records import Record
from grader.judging.text import task_text
from tests.engine.answers import notebook

# In each answer, the faulty line ends in "# here".
FAULTS = {
    "an operator": """
        def count_up(n):
            step = 1
            return n - step  # here
    """,
    "a missing factor": """
        def spread(x):
            total = 0
            for value in x:
                total += value - x.mean()  # here
            return total / (len(x) - 1)
    """,
    "a return inside the loop": """
        def spread(x):
            total = 0
            for value in x:
                total += (value - x.mean()) ** 2
                return total / (len(x) - 1)  # here
    """,
    "a total that is reset": """
        def spread(x):
            for value in x:
                total = 0  # here
                total += (value - x.mean()) ** 2
            return total / (len(x) - 1)
    """,
    "a missing return": """
        def count_up(n):
            step = 1
            result = n + step  # here
    """,
    "a bracket in the wrong place": """
        def spread(x):
            gaps = x - x.mean()
            return gaps.sum() ** 2 / (len(x) - 1)  # here
    """,
    "a helper": """
        def middle(x):
            return x.max()  # here

        def spread(x):
            return ((x - middle(x)) ** 2).sum() / (len(x) - 1)
    """,
    "a method": """
        class Tally:
            def __init__(self):
                self.__count = 0

            def add(self, n):
                self.__count = n  # here

            @property
            def count(self):
                return self.__count
    """,
    "a crash further down": """
        def fitted(X, w):
            rows = X.T  # here
            return [row @ w for row in rows]
    """,
    "a loop that never ends": """
        def count_up(n):
            i = 0
            while i < 1:
                n += 1  # here
            return n
    """,
    "an expression that only the solution has": """
        import numpy as np

        def mystery(values):
            wave = np.cos(values)
            rest = 5 * np.exp(values)  # here
            return wave + rest
    """,
}


def attempted(results):
    (result,) = (each for each in results.values() if each.cause != "not attempted")
    return result


@pytest.mark.parametrize("fault", FAULTS)
def test_the_faulty_line_is_the_last_place(grade, fault):
    result = attempted(grade(FAULTS[fault]))
    check = result.checks[0]
    assert check.places[-1].code.endswith("# here")
    assert check.observations[0].startswith("With ") and result.repair
    assert any(line.endswith("# here") and ">" in line for line in task_text(result).split("\n"))
    assert result.score == 0


def test_the_edit_itself_is_not_given(grade):
    result = grade(FAULTS["an operator"])["count_up"]
    assert result.checks[0].observations == ("With a change to line 3 alone, this passes.",)


def test_two_faults_claim_nothing_and_still_show_the_function(grade):
    code = "def spread(x):\n    gaps = x - x.max()\n    size = abs(gaps).sum()\n    return size / 7"
    result = grade(code)["spread"]
    check = result.checks[0]
    assert (check.places, check.observations, result.repair) == ((), (), None)
    assert [listing.text for listing in check.listings] == [code]


def test_the_solution_in_the_place_of_the_students_work_is_no_repair(grade):
    code = """
        def fitted(X, w):
            first = X.sum(axis=1) * 3 - 2
            second = first ** 3 / 11
            return second
    """
    assert grade(code)["fitted"].checks[0].places == ()


def test_lines_between_which_nothing_decides_are_all_named_and_none_is_blamed(grade):
    check = grade("def count_up(n):\n    step = -1\n    return n + step")["count_up"].checks[0]
    assert check.places == ()
    assert "line 2" in check.observations[0] and "line 3" in check.observations[0]


def test_one_kind_of_fault_has_one_key_whatever_the_names(grade):
    first = grade("def count_up(n):\n    return n - 1")["count_up"]
    second = grade("def count_up(count):\n    more = count - 1\n    return more")["count_up"]
    other = grade("def count_up(n):\n    return n + 2")["count_up"]
    assert first.repair == second.repair != other.repair


def test_a_regrade_agrees_and_the_record_survives_storing(grade):
    first, second = (grade(FAULTS["a helper"])["spread"] for _ in range(2))
    record = Record("sample", "graded", 0, 1, tasks=(first,))
    assert first == second
    assert Record.from_json(json.loads(json.dumps(record.to_json()))) == record


def test_a_notebook_s_line_comes_with_its_cell(grade):
    cells = notebook("x = 1", "def count_up(n):\n    return n - 1")
    check = grade({"work.ipynb": cells})["count_up"].checks[0]
    assert check.observations == ("With a change to line 2 of cell 2 alone, this passes.",)
    assert replace(check.listings[0], text="").cell == check.places[-1].cell == 2


def test_a_fault_in_an_imported_file_is_found_there(grade):
    main = b"from helpers import step\n\ndef count_up(n):\n    return step(n)\n"
    check = grade({"work.py": main, "helpers.py": b"def step(n):\n    return n * 1\n"})
    place = check["count_up"].checks[0].places[-1]
    assert (place.file, place.line) == ("helpers.py", 2)


@pytest.mark.parametrize(
    "harm",
    [
        "while True: pass",
        "sum(itertools.count())",
        "ctypes.string_at(0)",
        "os._exit(0)",
        "[bytearray(2**26) for _ in range(999)]",
    ],
)
def test_an_edit_that_hangs_crashes_or_exhausts_memory_costs_only_its_own_try(grade, harm):
    code = f"""
        import ctypes, itertools, os

        def count_up(n):
            if False:
                {harm}
            return n - 1

        def fitted(X, w):
            return X @ w
    """
    results = grade(code)
    assert results["count_up"].checks[0].places[-1].line == 6
    assert results["fitted"].checks[0].outcome == "passed"


def test_a_search_that_runs_out_of_budget_claims_nothing(grade):
    busy = (
        "def count_up(n):\n    for _ in range(30_000):\n        n = n + 0 * n\n    return n * 7 - 5"
    )
    assert grade(busy)["count_up"].checks[0].observations == ()


def test_a_task_s_own_fault_is_not_blamed_on_another_task(grade):
    code = """
        def count_up(n):
            return n + 1 if n > 0 else twice_up(n)

        def twice_up(n):
            return count_up(n) + 1
    """
    results = grade(code.replace("n + 1 if", "n * 7 - 5 if"))
    assert (results["count_up"].likely_cause, results["twice_up"].likely_cause) == (
        None,
        "count_up",
    )


def test_an_answer_that_uses_a_wrong_one_is_pointed_to_that_ones_line(grade):
    code = "def count_up(n):\n    return n - 1\ndef twice_up(n):\n    return count_up(count_up(n))"
    result = grade(code)["twice_up"]
    assert (result.checks[0].places[-1].line, result.likely_cause) == (2, "count_up")


def test_an_answer_that_is_right_is_not_blamed_for_one_that_uses_it(grade):
    """With `n + 2` in line 2, `twice_up` would pass, and `count_up` would fail."""
    code = "def count_up(n):\n    return n + 1\ndef twice_up(n):\n    return count_up(n)"
    assert grade(code)["twice_up"].checks[0].places[-1].line == 4


def test_a_loop_whose_condition_cannot_become_false_is_mended_there(grade):
    code = """
        def count_up(n):
            left = 1
            while left >= 0:  # here
                n, left = n + left, left // 2
            return n
    """
    assert grade(code)["count_up"].checks[0].places[-1].code.endswith("# here")
