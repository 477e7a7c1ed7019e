"""Saying why a test failed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...judging.calls import Target
from ...judging.fault_messages import cause_of, describe, without_own_words
from ...judging.faults import Fault
from ...judging.records import Cause, Check
from ...judging.text import points
from ..cells import Cell, places
from .outcomes import Outcome
from .plan import Plan, Test
from .running import Step, Transcript
from .scoring import earned, expected_output, ran_cleanly

_UNKNOWN_NAME = re.compile(r"name '(\w+)'")
_SHOWN_CHARACTERS = 1000


@dataclass(frozen=True)
class Failure:
    """A test that did not earn all its points, in the run that `transcript` records."""

    plan: Plan
    test: Test
    solution: Outcome
    transcript: Transcript

    @property
    def outcome(self) -> Outcome:
        return self.transcript.tests[self.test.key]


def explain(
    failure: Failure, cells: Sequence[Cell], public: Transcript | None
) -> tuple[Check, Cause | None]:
    """Return what a student is told of `failure`, and why it gave no result, if it gave none.

    `public` is a run that has seen nothing hidden. No words come from any other.
    """
    test, outcome = failure.test, failure.outcome
    is_shown = failure.transcript is public
    fault = outcome.fault
    answers = failure.transcript.answers_to(test)
    if answers and all(step.own and step.own.untouched for step, _ in answers):
        return Check("correctness", "failed", "not attempted yet."), "not attempted"
    if earlier := _earlier_failure(failure):
        name, fault = earlier
        retold = (o.fault for s, o in _all_steps(public) if s.name == name and o.fault)
        message, hint = _fault_sentence(next(retold, without_own_words(fault)))
        message = f"a cell before the test stopped: {message}"
    elif is_shown:
        message, hint = _shown_sentence(failure)
    elif fault and not _is_verdict(fault):
        message, hint = _fault_sentence(_without_words(fault))
        message = f"in a hidden test, {message}"
    else:
        message, hint = "a hidden test fails.", ""
    check = Check(
        "correctness",
        "failed",
        message,
        (is_shown and test.failure_message) or hint,
        places(cells, fault.frames if fault else ()),
        observations=tuple(_evidence(failure)) if is_shown and not earlier else (),
    )
    return check, None if fault is None or _is_verdict(fault) else cause_of(fault)


def in_full(failure: Failure) -> str:
    """Return all that is known of `failure`, for the instructor."""
    return " ".join([f"{failure.test.where}: {_shown_sentence(failure)[0]}", *_evidence(failure)])


def _earlier_failure(failure: Failure) -> tuple[object, Fault] | None:
    """Return the earlier cell whose error explains the failure, and that error, if there is one."""
    fault, answers = failure.outcome.fault, failure.transcript.answers_to(failure.test)
    unknown = _UNKNOWN_NAME.search(fault.text) if fault and fault.name == "NameError" else None
    if unknown:
        naming = [
            (step, outcome)
            for step, outcome in _steps_before(failure.transcript, failure.test)
            if outcome.fault and not step.test
            if re.search(rf"\b{unknown[1]}\b", step.arguments[0])
        ]
        naming.sort(key=lambda each: each[0].own is None)  # a locked cell may only illustrate it
        steps = [*naming, *answers]
    elif fault and (fault.frames or fault.kind != "raised"):  # the failure is in the student's code
        return None
    else:
        steps = [(s, o) for s, o in answers if s.own and s.own.cell.number]  # not a script's
    return next(((s.name, o.fault) for s, o in steps if o.fault), None)


def _steps_before(transcript: Transcript, test: Test) -> list[tuple[Step, Outcome]]:
    for steps in transcript.notebooks.values():
        if places := [i for i, (step, _) in enumerate(steps) if step.name == test.key]:
            return steps[: places[-1]]
    return []


def _all_steps(transcript: Transcript | None) -> list[tuple[Step, Outcome]]:
    return [step for steps in transcript.notebooks.values() for step in steps] if transcript else []


def _shown_sentence(failure: Failure) -> tuple[str, str]:
    test, outcome = failure.test, failure.outcome
    if outcome.fault and not _is_verdict(outcome.fault):
        return _fault_sentence(outcome.fault)
    if not ran_cleanly(test, outcome, failure.solution):
        return "a test fails.", ""
    score = earned(test, outcome, failure.solution)
    return f"the test gives {points(score)} of its {points(test.points)} points.", ""


def _evidence(failure: Failure) -> list[str]:
    """Return sentences on the test's own line, and on what it found there."""
    test, outcome = failure.test, failure.outcome
    code = test.code
    if test.style == "pytest":
        code = failure.plan.files.get(code.partition("::")[0], b"").decode(errors="replace")
    lines = code.split("\n")
    if 0 < outcome.line <= len(lines):
        sentences = [f"The test stopped at: {lines[outcome.line - 1].strip()[:300]}"]
    elif test.style == "output" or outcome.value_kind != "none":
        sentences = [f"The test is: {_cut(code)}"]
    else:
        sentences = []
    if outcome.fault and _is_verdict(outcome.fault) and outcome.fault.text.strip():
        sentences.append(f"It says: {outcome.fault.text.strip()}")
    if len(outcome.sides) == 2:
        sentences.append("The left side is {}, and the right side is {}.".format(*outcome.sides))
    if outcome.fault is None and test.style == "output":
        wanted = expected_output(test, failure.solution)
        sentences += [f"It should give: {_cut(wanted)}", f"It gives: {_cut(outcome.output)}"]
    elif outcome.fault is None and outcome.complaint.strip():
        sentences.append(f"It says: {_cut(outcome.complaint)}")
    return sentences


def _is_verdict(fault: Fault) -> bool:
    """Return whether it is the test itself that says no."""
    return fault.name in ("AssertionError", "Failed") and not fault.frames


def _without_words(fault: Fault) -> Fault:
    # The reasons for a refusal come from the student's process too.
    plain = without_own_words(fault)
    refusal = "it replaces what the tests rely on, or gives an object that equals everything"
    return replace(plain, text={"refused": refusal, "crash": fault.text}.get(fault.kind, ""))


def _fault_sentence(fault: Fault) -> tuple[str, str]:
    error = ": ".join(filter(None, (fault.name, fault.text.strip()))).rstrip(".") or "an exception"
    sentences = {
        "raised": (f"it raised {error}.", ""),
        "broken": (f"it has a syntax error: {fault.text or 'see the line'}.", ""),
        "time": ("it ran past its time limit.", "Look for a loop that never ends."),
        "asleep": ("it waited past its time limit.", "Remove calls such as time.sleep."),
        "memory": ("it ran out of memory.", "Look for an array far larger than the inputs."),
    }
    return sentences.get(fault.kind) or describe(fault, Target(""))


def _cut(text: str) -> str:
    text = text.strip("\n")
    return text[:_SHOWN_CHARACTERS] + "..." if len(text) > _SHOWN_CHARACTERS else text or "nothing"
