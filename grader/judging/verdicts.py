"""From outcomes to checks and marks. The grader and the self-check both end here.

Students read these messages. So whatever came from a hidden input is reduced to the kind of
fault and its line, and all else is said of a run on public inputs.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .calls import Run, Target
from .diagnosis import diagnose, fingerprint, typical_failure
from .digits import digits_kept
from .fault_messages import cause_of, describe, without_own_words
from .faults import Fault, Frame
from .records import Cause, Check, Example, Kind, Place, TaskResult
from .shapes import as_numbers, as_shape
from .suites import DrawnCase, HardSuite, KnownMistake, Suite, measured
from .wording import common_error, show

Locate = Callable[[Iterable[Frame]], tuple[Place, ...]]
_PLOTTED = 200  # numbers


@dataclass(frozen=True)
class Finding:
    """The correctness check, and what was recognised."""

    check: Check
    mistake: str | None = None
    convention: dict[str, str] | None = None
    fingerprint: str | None = None
    credit: float = 0.0  # the fraction of its points that a failed check earns all the same
    cause: Cause | None = None
    repair: str | None = None
    shown: tuple[int, Any] | None = None  # the public case that shows the failure, and its outcome


PASSED = Finding(Check("correctness", "passed", "Right on every case."))


def was_never_called(run: Run) -> bool:
    """Return whether the answer is missing, or is still the starter's stub."""
    first = run.outcomes[0]
    return isinstance(first, Fault) and first.kind in ("missing", "unfinished") and not first.frames


def is_worth_showing(suite: Suite, run: Run) -> bool:
    """Return whether a failed run should be repeated on public inputs, to show the failure."""
    if suite.target.variable and not isinstance(run.outcomes[0], Fault):
        return False  # showing the expected value would give the answer away
    return not run.fatal and not was_never_called(run)


def failed_correctness(
    suite: Suite,
    run: Run,
    mistakes: Callable[[Suite], Iterable[KnownMistake]],
    public: tuple[Suite, Run] | None,
    locate: Locate,
) -> Finding:
    """Return the verdict on a run that fails `suite`.

    `public` is the same answer's run on public inputs, in a process that has seen no others.
    """
    for outcome in run.outcomes:
        if isinstance(outcome, Fault) and outcome.kind == "unconverted":
            check = hidden_fault_check("correctness", outcome, suite.target, locate)
            return Finding(replace(check, outcome="error"))
    if doubt := suite.doubt(run.outcomes):
        message = "This differs from the solution by under 1e-9. Your instructor will decide on it."
        return Finding(Check("correctness", "error", message, detail=doubt))
    failures = suite.failures(run.outcomes)
    first = len(run.outcomes) - 1 if run.fatal else min(failures[0], len(run.outcomes) - 1)
    case, outcome = suite.cases[min(first, len(suite.cases) - 1)], run.outcomes[first]
    shown = None
    if public and public[0].failures(public[1].outcomes):
        index = typical_failure(public[0], public[1].outcomes)
        shown, check = (index, public[1].outcomes[index]), _shown_again(*public, index, locate)
    else:
        check = _unseen(suite, case, outcome, locate)
    mistake = convention = None
    if not run.fatal and not was_never_called(run):
        # On the public cases, the name is the same under every secret and in the self-check.
        named_on, its_run = public if public and shown and not public[1].fatal else (suite, run)
        mistake, convention = diagnose(named_on, mistakes(named_on), its_run.outcomes)
    hints = [each.hint for each in (mistake, convention) if each]
    detail = f"Fails {len(failures)} of {len(suite.cases)} hidden draws. On {case.name}, "
    credit = suite.credit(run.outcomes)
    check = replace(
        check,
        message=f"{check.message} {credit.sentence}".rstrip(),
        hint=" ".join(hints) or check.hint,
        detail=detail + objection(suite, case, outcome) + _inputs_text(suite, case),
    )
    named = mistake or convention
    has_values = not all(isinstance(outcome, Fault) for outcome in run.outcomes)
    return Finding(
        check,
        named.name if named else None,
        convention.convention if convention else None,
        fingerprint(run.outcomes) if has_values and not run.fatal else None,
        credit.fraction,
        cause_of(outcome) if run.fatal or not has_values else None,
        shown=shown,
    )


def fault_check(kind: Kind, fault: Fault, target: Target, locate: Locate, on: str = "") -> Check:
    """Return the failed check for a fault whose text may be shown."""
    happened, advice = describe(fault, target)
    places = locate(fault.frames)
    where = f" See {places[-1]}." if places else ""
    return Check(kind, "failed", f"{target.name}: {on}{happened}{where}", advice, places)


def hidden_fault_check(
    kind: Kind, fault: Fault, target: Target, locate: Locate, on: str = ""
) -> Check:
    """Return the failed check for a fault that came on a hidden input."""
    shown = fault if fault.kind == "crash" else without_own_words(fault)
    check = fault_check(kind, shown, target, locate, on)
    return replace(check, detail=describe(fault, target)[0])


def accuracy_check(suite: HardSuite, run: Run, target: Target, locate: Locate) -> Check:
    """Return the verdict on the digits that a correct answer keeps on hard inputs."""
    if fault := next((o for o in run.outcomes if isinstance(o, Fault)), None):
        check = hidden_fault_check("accuracy", fault, target, locate, "on the hard inputs, ")
        return replace(check, hint=suite.hint, measured=0.0, limit=suite.digits)
    kept = math.floor(10 * digits_kept(suite, run.outcomes)) / 10
    message = f"kept {kept:.1f} correct digits on the hard inputs; {suite.digits:g} are needed."
    if kept >= suite.digits:
        return Check("accuracy", "passed", message.capitalize(), measured=kept, limit=suite.digits)
    message = f"{target.name}: {message}"
    return Check("accuracy", "failed", message, suite.hint, measured=kept, limit=suite.digits)


def timing_check(name: str, ratio: float, limit: float, hint: str) -> Check:
    """Return the verdict on a ratio of CPU times."""
    ratio = round(ratio, 1)
    message = f"took {ratio:g} times the reference's CPU time; the limit is {limit:g} times."
    if ratio <= limit:
        return Check("timing", "passed", "T" + message[1:], measured=ratio, limit=limit)
    return Check("timing", "failed", f"{name}: {message}", hint, measured=ratio, limit=limit)


def task_result(
    name: str, shares: Mapping[str, float], finding: Finding, extras: Iterable[Check] = ()
) -> TaskResult:
    """Return a task's marks. A check in `shares` that was not made is skipped."""
    made: dict[Any, Check] = {check.kind: check for check in (finding.check, *extras)}
    kinds: list[Any] = list(shares)
    checks = tuple(
        made.get(kind) or Check(kind, "skipped", "Checked once the answer is correct.")
        for kind in kinds
    )
    passed = sum(shares[c.kind] for c in checks if c.outcome == "passed")
    earned = round(float(passed + finding.credit * shares["correctness"]), 6)
    return TaskResult(
        name,
        None if any(check.outcome == "error" for check in checks) else earned,
        round(sum(shares.values()), 6),
        checks,
        finding.mistake,
        finding.convention,
        fingerprint=finding.fingerprint,
        repair=finding.repair,
        cause=finding.cause,
    )


def with_likely_causes(
    results: Sequence[TaskResult], uses: Mapping[str, Sequence[str]]
) -> list[TaskResult]:
    """Point each wrong answer that rests on another wrong one to the function to fix first."""
    wrong = {r.name for r in results if r.checks[0].outcome == "failed"}
    mistakes = {result.name: result.mistake for result in results}
    users: dict[str, list[str]] = {}
    for task, used in uses.items():
        for name in used:
            users.setdefault(name, []).append(task)

    def spoils_all(helper: str) -> bool:
        # Tasks with different known mistakes are each wrong in their own way.
        tasks = users[helper]
        alike = len(tasks) > 1 and len({mistakes.get(task) for task in tasks}) == 1
        return helper not in mistakes and alike and wrong.issuperset(tasks)

    def comes_first(used: str, user: str) -> bool:
        # Of two tasks that use each other, only the later one may blame the other.
        order = list(mistakes)
        return user not in uses.get(used, ()) or order.index(used) < order.index(user)

    def pointed(result: TaskResult) -> TaskResult:
        # A repair with no other code to list is one of the answer itself.
        is_own_fault = result.repair and len(result.checks[0].listings) == 1
        is_own_fault = is_own_fault and bool(result.checks[0].places)
        used = uses.get(result.name, ()) if result.name in wrong and not is_own_fault else ()
        if tasks := [name for name in used if name in wrong and comes_first(name, result.name)]:
            cause = min(tasks, key=lambda name: len(wrong.intersection(uses.get(name, ()))))
            advice = f"The likely cause is your {cause}, which this uses. Fix that first."
        elif helpers := list(filter(spoils_all, used)):
            cause = max(helpers, key=lambda name: len(users[name]))
            advice = f"Every task that uses your {cause} is wrong, so check that first."
        else:
            return result
        first = replace(result.checks[0], message=f"{result.checks[0].message} {advice}")
        return replace(result, checks=(first, *result.checks[1:]), likely_cause=cause)

    return [pointed(result) for result in results]


def _shown_again(suite: Suite, run: Run, index: int, locate: Locate) -> Check:
    failures = [i for i in suite.failures(run.outcomes) if i < len(run.outcomes)]
    case, outcome, target = suite.cases[index], run.outcomes[index], suite.target
    if case.is_test:
        return _failed_test(case, outcome, target, locate, is_shown=True)
    if isinstance(outcome, Fault):
        check = fault_check("correctness", outcome, target, locate)
        if outcome.kind not in ("raised", "recursion", "opaque"):
            return check  # The input played no part.
    else:
        check = Check("correctness", "failed", f"{target.name}: {objection(suite, case, outcome)}")
    message = check.message
    if error := _common_error(suite, run):
        message += f" On every case, each value is {error}."
    elif len(failures) < len(suite.cases) and case.about:
        failing = dict.fromkeys(suite.cases[i].about for i in failures)
        passing = {p.about for p in suite.cases} - set(failing)
        if len(failing) <= min(3, len(passing)):
            message += f" Fails on {'; '.join(map(_as_phrase, failing))}."
    crashes = [i for i in failures if isinstance(run.outcomes[i], Fault)]
    if crashes and not isinstance(outcome, Fault):
        crash, about = run.outcomes[crashes[0]], _as_phrase(suite.cases[crashes[0]].about)
        where = "".join(f", at {place}," for place in locate(crash.frames)[-1:])
        message += f" On {about}{where} it also fails: {describe(crash, target)[0]}"
    if run.load_error and (places := locate(run.load_error.frames)):
        message += f" Before that, at {places[-1]}, {describe(run.load_error, target)[0]}"
    example = None if target.variable else _example(suite, case, outcome)
    return replace(check, message=message, example=example)


def _common_error(suite: Suite, run: Run) -> str | None:
    got, expected = [], []
    for case, outcome in zip(suite.cases, run.outcomes, strict=False):
        wanted = as_numbers(case.output)
        given = None if wanted is None else as_shape(outcome, wanted.shape)
        if wanted is None or given is None:
            return None
        got.append(given.ravel())
        expected.append(wanted.ravel())
    return common_error(np.concatenate(got), np.concatenate(expected))


def _unseen(suite: Suite, case: DrawnCase, outcome: Any, locate: Locate) -> Check:
    target = suite.target
    if case.is_test:
        return _failed_test(case, outcome, target, locate, is_shown=False)
    if isinstance(outcome, Fault):
        return hidden_fault_check("correctness", outcome, target, locate)
    if target.variable:
        clue = "" if suite.measure else case.expected.clue(outcome)
        message = f"{target.name}: {clue or 'this is not the expected value.'}"
        return Check("correctness", "failed", message)
    message = (
        f"{target.name}: fails on {_as_phrase(case.about)}. It is right on the public inputs of "
        "that kind, so try more of your own."
    )
    return Check("correctness", "failed", message)


def _failed_test(
    case: DrawnCase, outcome: Any, target: Target, locate: Locate, is_shown: bool
) -> Check:
    """Return the check for one of the author's tests, whose docstring says what it asks."""
    asked = f'in the test "{case.about.rstrip(".")}", '
    if isinstance(outcome, Fault) and (outcome.name != "AssertionError" or outcome.frames):
        on = "" if outcome.kind in ("missing", "unfinished", "broken") else asked
        described = fault_check if is_shown else hidden_fault_check
        return described("correctness", outcome, target, locate, on)
    said = outcome.text.strip() if is_shown and isinstance(outcome, Fault) else ""
    message = f"{target.name}: fails the test: {case.about.rstrip('.')}. {said}"
    return Check("correctness", "failed", message.rstrip())


def objection(suite: Suite, case: DrawnCase, outcome: Any) -> str:
    """Return what is wrong with an outcome. This shows values, so mind whose the case is."""
    if isinstance(outcome, Fault):
        return describe(outcome, suite.target)[0]
    value = measured(suite.measure, outcome, case.inputs)
    if isinstance(value, Fault):
        return f"expected something like {_one_line(case.output)}, got {_one_line(outcome)}."
    if case.expected.accepts(value):
        return "the run was cut short."
    about = f"for {_as_phrase(suite.measure_about)}, " if suite.measure else ""
    return about + case.expected.objection(value)


def _example(suite: Suite, case: DrawnCase, outcome: Any) -> Example:
    inputs = dict(zip(suite.parameters, map(show, case.inputs), strict=False))
    if isinstance(outcome, Fault):
        return Example(inputs, show(case.output), outcome.name or "no value")
    example = Example(inputs, show(case.output), show(outcome))
    expected = as_numbers(case.output)
    got = None if expected is None else as_shape(outcome, expected.shape)
    if (
        expected is None
        or got is None
        or expected.size > _PLOTTED
        or not np.isfinite([expected, got]).all()
    ):
        return example
    return replace(
        example, expected_numbers=expected.ravel().tolist(), got_numbers=got.ravel().tolist()
    )


def _inputs_text(suite: Suite, case: DrawnCase) -> str:
    pairs = zip(suite.parameters, () if case.is_test else case.inputs, strict=False)
    return "".join(f"\n{name} = {show(value)}" for name, value in pairs)


def _one_line(value: Any) -> str:
    text = " ".join(show(value).split())
    return text if len(text) <= 80 else text[:80] + " ..."


def _as_phrase(sentence: str) -> str:
    """Return a docstring as part of a sentence. A capital that begins a symbol stays."""
    sentence = sentence.rstrip(".")
    is_word = sentence[1:2].islower() or sentence.startswith("A ")
    return sentence[:1].lower() + sentence[1:] if is_word else sentence
