"""What one test has earned, given how the same test went on the instructor's solution."""

import re

from .outcomes import Outcome
from .plan import Test

_NUMPY_SPELLING = re.compile(
    r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|str_)\(('[^']*'|[^()]*)\)"
)
_UNITTEST_FAILED = re.compile(r"(?m)^FAILED \(")
_ROUNDING = 1e-9  # 0.1 + 0.2 is full marks out of 0.3


def earned(test: Test, outcome: Outcome, solution: Outcome) -> float:
    """Return the points that `outcome` claims. They are more than the test's if it claims more."""
    if not ran_cleanly(test, outcome, solution):
        return 0.0
    if not _value_counts(test, solution):
        return test.points
    if outcome.value_kind in ("none", "other"):
        return test.points if solution.value_kind == "none" else 0.0
    if outcome.value_kind == "truth":
        return test.points * (outcome.value == 1)
    most = max(solution.value, test.full)  # older nbgraders gave full marks for anything more
    if test.full - _ROUNDING < outcome.value < most + _ROUNDING:
        return test.points
    return outcome.value * test.points / test.full if outcome.value > 0 else 0.0  # NaN too


def is_passed(test: Test, outcome: Outcome, solution: Outcome) -> bool:
    """Return whether the test ran cleanly, and earned exactly its points."""
    return ran_cleanly(test, outcome, solution) and earned(test, outcome, solution) == test.points


def ran_cleanly(test: Test, outcome: Outcome, solution: Outcome) -> bool:
    """Return whether the test ran to its end, printed what it must, and reported no failure."""
    if outcome.fault:
        return False
    if test.style == "output":
        wanted = _comparable(expected_output(test, solution))
        accepted = wanted, {"True": "1", "False": "0"}.get(wanted)  # as doctest does
        # A print that was left in for debugging costs nothing.
        outputs = outcome.output, outcome.tests_own_output
        return any(_comparable(output) in accepted for output in outputs)
    if test.style == "cell" and outcome.complaint.strip():
        return bool(solution.complaint.strip()) and not _UNITTEST_FAILED.search(outcome.complaint)
    return True


def expected_output(test: Test, solution: Outcome) -> str:
    """Return what the master notebook shows under a test, or else what the solution gives."""
    if test.expected is not None:
        return test.expected
    return "True" if _comparable(solution.output) == "False" else solution.output


def _value_counts(test: Test, solution: Outcome) -> bool:
    """Return whether the test's last value is its verdict, and not only there to be looked at."""
    if test.style != "cell" or not test.full:
        return False
    is_full = abs(solution.value - test.full) < _ROUNDING
    return {
        "none": True,
        "truth": solution.value == 1,
        "number": solution.value >= 0,
        "numpy": is_full,
    }.get(solution.value_kind, False)


def _comparable(output: str) -> str:
    """Return `output` without the names that numpy 2 prints around its numbers."""
    lines = "\n".join(line.expandtabs() for line in output.rstrip("\n").split("\n"))
    return _NUMPY_SPELLING.sub(lambda found: found[1] or found[2], lines)
