"""The cases accept every valid method, and reject and recognise every mistake."""

import pickle
from collections import defaultdict
from typing import Any

from ..judging.diagnosis import matching
from ..judging.suites import Suite, about_unsure
from ..judging.verdicts import objection
from ..tasks import Task, Variant
from ..tasks.blame import place_of
from ..tasks.drawing import PUBLIC, known_mistake, run
from ..tasks.options import variants_of
from ..tasks.task import Function, TaskPart
from ..timers import interrupt_after
from .report import Report, suite_of, trials, under


def audit_cases(task: Task, secret: str, seeds: int, report: Report) -> None:
    """Try the task on the course's own hidden cases, on the public ones, and on `seeds` more."""
    problems: dict[Any, str] = {}  # one for each part of the task, however often it shows
    rejections: dict[TaskPart, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    valid = [*task.alternatives, *task.unstable_methods, *task.slow_methods]
    unsure, named_seeds = None, {secret: " on your secret", PUBLIC: " on the public cases"}
    tried = trials(task, seeds, always=(secret, PUBLIC))
    for variant, seed in tried:
        suite = suite_of(task, variant, seed)
        where = under(task, variant) + named_seeds.get(seed, "")
        if seed == secret and suite.unsure_cases:
            unsure = about_unsure(suite.target, suite.unsure_cases[0])
        for part in (TaskPart(task.solution), *valid):
            if part.applies(variant) and (why := _rejection(task, part, variant, suite)):
                problems.setdefault(
                    part.function, f"{_named(part)} is valid, but fails{where}: {why}"
                )
        mistakes = [mistake for mistake in task.mistakes if mistake.applies(variant)]
        outcomes = {m: _run(task, m.function, variant, suite) for m in mistakes}
        known = [known_mistake(task, variant, suite, m, outcomes[m]) for m in mistakes]
        for mistake in mistakes:
            rejected = bool(suite.failures(outcomes[mistake]))
            if seed != PUBLIC or all(test.public for test in task.tests):
                rejections[mistake][under(task, variant)].append(rejected)
            names = [match.name for match in matching(suite, known, outcomes[mistake])]
            if rejected and names != [mistake.name]:
                problems.setdefault(mistake, _unrecognised(mistake, names, where))
    for mistake, by_variant in rejections.items():
        if problem := _let_through(mistake, by_variant):
            problems[mistake] = problem
    report.problems += problems.values()
    report.problems += [*_idle_options(task, secret), *_fixed_cases(task, secret)]
    if unsure:
        report.notes.append(
            f"{place_of(task.solution)}: {unsure} Until then, an answer that differs only there "
            "needs attention."
        )
    report.proved.append(
        f"{len(task.mistakes)} mistakes and {len(valid)} valid methods on {len(tried)} draws"
    )


def _run(task: Task, function: Function, variant: Variant, suite: Suite) -> list[Any]:
    return run(task, function, variant, suite.inputs, suite.seed, interrupt_after)


def _named(part: TaskPart) -> str:
    return f"{place_of(part.function)}: {part.name}"


def _rejection(task: Task, part: TaskPart, variant: Variant, suite: Suite) -> str | None:
    outcomes = _run(task, part.function, variant, suite)
    if not (failures := suite.failures(outcomes)):
        return None
    first = min(failures[0], len(outcomes) - 1)
    case = suite.cases[first]
    return (
        f"on the case {case.name}, {objection(suite, case, outcomes[first])} "
        "Make that case better conditioned, or have a judge accept the tie."
    )


def _unrecognised(mistake: TaskPart, names: list[str], where: str) -> str:
    if others := [name for name in names if name != mistake.name]:
        return (
            f"{_named(mistake)} cannot be told from {' and '.join(others)}{where}. Add a case on "
            "which they differ, or merge them."
        )
    return (
        f"{_named(mistake)} is rejected but not recognised{where}. A mistake must finish, and "
        "give the same outputs each time or have a `like=` judge that accepts them. One that is "
        "wrong only by giving NaN must say NaN in its hint."
    )


def _let_through(mistake: TaskPart, by_variant: dict[str, list[bool]]) -> str | None:
    if not any(map(any, by_variant.values())):
        return (
            f"{_named(mistake)} is a mistake, but passes every case. Add a case on which it "
            "differs from the solution."
        )
    # Under a variant in which it is never rejected, the mistake is that variant's solution.
    for variant, rejected in by_variant.items():
        if any(rejected) and not all(rejected):
            return (
                f"{_named(mistake)} is a mistake, but passes on {rejected.count(False)} of "
                f"{len(rejected)} seeds{variant}. Add a case that exposes it on every draw."
            )
    return None


def _idle_options(task: Task, secret: str) -> list[str]:
    """Return a problem for each variant under which another one's solution passes."""
    variants = variants_of(task.options)
    for variant in variants if len(variants) > 1 else ():
        suite = suite_of(task, variant, secret)
        for other in variants:
            if other != variant and not _fails_early(task, other, suite):
                theirs, ours = (under(task, v) or " of the plain variant" for v in (other, variant))
                return [
                    f"{place_of(task.solution)}: the solution{theirs} passes the cases{ours}. "
                    "Add a case on which these conventions differ."
                ]
    return []


def _fails_early(task: Task, other: Variant, suite: Suite) -> bool:
    return any(
        not suite.accepts(case, run(task, task.solution, other, [case.inputs], suite.seed)[0])
        for case in suite.cases
    )


def _fixed_cases(task: Task, secret: str) -> list[str]:
    """Return a problem if the hidden inputs are the public ones, which could be hard-coded."""
    if task.variable or not task.cases:
        return []
    seeds = secret, "audit 0", "audit 1"
    drawn = (pickle.dumps(suite_of(task, {}, seed).inputs) for seed in seeds)
    first = next(drawn)
    if any(other != first for other in drawn):
        return []
    return [
        f"{place_of(task.cases[0].function)}: no case uses its random generator, so students see "
        "the hidden inputs in their self-check. Draw the inputs from `rng`."
    ]
