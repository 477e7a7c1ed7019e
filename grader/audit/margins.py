"""The accuracy and timing limits lie well clear of the methods on both sides."""

import math

from ..engine.engine import Engine
from ..engine.timing import LONG_SECONDS
from ..judging.digits import digits_kept
from ..tasks import Task, Variant
from ..tasks.blame import place_of
from ..tasks.drawing import PUBLIC, draw_hard_suite, run
from ..tasks.task import TaskPart
from ..timers import interrupt_after
from .report import Report, covering_variants, trials, under

DIGIT_MARGIN = 1.0  # for other builds of BLAS
TIMING_GAP = 4.0
_REPETITIONS = 3
_ROUNDS = 4  # a busy machine only ever adds time, so a doubtful result is measured again


def audit_accuracy(task: Task, secret: str, seeds: int, report: Report) -> None:
    check = task.accuracy_check
    assert check is not None
    stable: list[tuple[float, str]] = []
    unstable: list[tuple[float, str]] = []
    for variant, seed in trials(task, seeds, always=(secret, PUBLIC)):
        suite = draw_hard_suite(task, variant, seed)
        for part in (TaskPart(task.solution), *task.alternatives, *task.unstable_methods):
            if part.applies(variant):
                outcomes = run(task, part.function, variant, suite.inputs, timer=interrupt_after)
                side = unstable if part in task.unstable_methods else stable
                side.append((digits_kept(suite, outcomes), part.name + under(task, variant)))
    place, limit = place_of(check.case.function), f"the limit of {check.digits:g}"
    if (worst := min(stable))[0] < check.digits + DIGIT_MARGIN:
        report.problems.append(
            f"{place}: {worst[1]} keeps as few as {worst[0]:.1f} digits, which is not a digit "
            f"above {limit}. Lower the limit, or make the inputs easier."
        )
    if not unstable:
        report.problems.append(
            f"{place}: nothing shows that the accuracy check can fail. Add an `unstable` method."
        )
    elif (best := max(unstable))[0] > check.digits - DIGIT_MARGIN:
        report.problems.append(
            f"{place}: {best[1]} keeps as many as {best[0]:.1f} digits, which is not a digit below "
            f"{limit}. Raise the limit, or make the inputs harder."
        )
    else:
        report.proved.append(f"digits {best[0]:.1f} < {check.digits:g} < {worst[0]:.1f}")


def audit_timing(engine: Engine, task: Task, report: Report) -> None:
    check = task.timing_check
    assert check is not None
    place = place_of(check.case.function)
    if not task.slow_methods:
        report.problems.append(
            f"{place}: nothing shows that the timing check can fail. Add a `slow` method."
        )
        return
    gaps = []
    for variant in covering_variants(task):
        fast = [TaskPart(check.baseline), *(p for p in task.alternatives if p.applies(variant))]
        suite = engine.key(task, variant).large(0)
        for part in fast:
            if suite.failures(run(task, part.function, variant, suite.inputs)):
                report.problems.append(
                    f"{place}: {part.name} is valid, but its result on the timing input is "
                    f"rejected{under(task, variant)}. Make that input better conditioned."
                )
        (slowest, valid), (fastest, slow) = _gap(engine, task, variant, fast)
        gaps.append((slowest, fastest))
        if not _is_sound(slowest, check.limit, fastest):
            advice = (
                f"Set it near {math.sqrt(slowest * fastest):.3g}."
                if fastest >= TIMING_GAP * slowest
                else f"They must be {TIMING_GAP:g} times apart: enlarge or reshape the input."
            )
            report.problems.append(
                f"{place}: {valid} must pass at {slowest:.1f} times the reference's time, and "
                f"{slow} must fail at {fastest:.1f}{under(task, variant)}; the limit is "
                f"{check.limit:g}. {advice}"
            )
            return
    slowest, fastest = max(gap[0] for gap in gaps), min(gap[1] for gap in gaps)
    report.proved.append(f"time {slowest:.1f} < {check.limit:g} < {fastest:.1f}")


def _is_sound(slowest: float, limit: float, fastest: float) -> bool:
    return slowest < limit < fastest and fastest >= TIMING_GAP * slowest


def _gap(
    engine: Engine, task: Task, variant: Variant, fast: list[TaskPart]
) -> tuple[tuple[float, str], tuple[float, str]]:
    """Return the ratio and name of the slowest that must pass, and the fastest that must fail."""
    assert task.timing_check is not None
    key, limit = engine.key(task, variant), task.timing_check.limit
    least = dict.fromkeys([*fast, *task.slow_methods], math.inf)

    def is_settled(part: TaskPart, repetition: int, doubtful: bool) -> bool:
        best, allowed = least[part], limit * least[fast[0]]
        if part in task.slow_methods:
            # The first repetition may pay for an import. After two, a very slow method is settled.
            return (repetition > 0 and best >= LONG_SECONDS) or (
                repetition > 1 and best >= 10 * allowed
            )
        # More could only lower a valid method's time, so long ones wait for a doubt.
        return repetition > 0 and not doubtful and part != fast[0] and best >= LONG_SECONDS / 10

    for attempt in range(_ROUNDS):
        for repetition in range(_REPETITIONS):
            for part, best in least.items():
                if not is_settled(part, repetition, doubtful=attempt > 0):
                    least[part] = min(
                        best, engine.baselines.seconds(key, repetition, part.function)
                    )
        ratios = {part: (seconds / least[fast[0]], part.name) for part, seconds in least.items()}
        slowest = max(ratios[part] for part in fast)
        fastest = min(ratios[part] for part in task.slow_methods)
        if _is_sound(slowest[0], limit, fastest[0]):
            break
    return slowest, fastest
