"""A search for wrong answers whose verdict, or named mistake, depends on the course's secret.

Run `python -m benchmarks.every_secret [SECRETS] [ASSIGNMENT[.TASK] ...]`. The answers are each
task's mistakes, and the mutants of its solution and of its alternatives, in the plain variant.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from grader.audit.mutants import functions_run_by, mutants_of
from grader.course import Course
from grader.judging.diagnosis import diagnose
from grader.judging.faults import Fault
from grader.judging.suites import KnownMistake, Suite
from grader.tasks import Task
from grader.tasks.drawing import PUBLIC, draw_suite, known_mistakes, run
from grader.timers import stop_after

SECRETS = 12
ROOT = Path(__file__).parent.parent
_SECONDS = 0.3  # an answer that takes longer is taken to hang

Answer = tuple[str, Callable[..., Any], Callable[[], AbstractContextManager[None]]]


def answers(task: Task) -> Iterator[Answer]:
    """Yield each answer's name, its function, and the context in which that is wrong."""
    variant, seen = task.own(), set()
    yield from ((m.name, m.function, nullcontext) for m in task.mistakes if m.applies(variant))
    if task.name.endswith("Forest"):  # `benchmarks.forests` measures these
        return
    inputs = draw_suite(task, variant, "secret").inputs
    for method in (task.solution, *(p.function for p in task.alternatives if p.applies(variant))):
        for function in functions_run_by(partial(run, task, method, variant, inputs), ROOT):
            for mutant in mutants_of(function) if function not in seen else ():
                where = f"{Path(mutant.code.co_filename).name}:{mutant.line}"
                yield f"{where} {mutant.after}"[:70], method, mutant.in_place
            seen.add(function)


def verdicts(task: Task, suites: list[tuple[Suite, list[KnownMistake]]], answer: Answer) -> Counter:
    """Count the verdicts under the secrets. The first of `suites` is the public one."""
    _, function, in_place = answer
    found = []
    for suite, mistakes in suites:
        with in_place():
            outcomes = run(
                task, function, {}, suite.inputs, suite.seed, lambda _: stop_after(_SECONDS)
            )
        if isinstance(outcomes[-1], Fault) and outcomes[-1].kind == "time":
            break
        named = next(filter(None, diagnose(suite, mistakes, outcomes)), None)
        found.append(named.name if named else "fails" if suite.failures(outcomes) else "passes")
    # As in grading, a failure is named on the public cases unless it passes those.
    return Counter(each if "passes" in (each, found[0]) else found[0] for each in found[1:])


def search(task: Task, secrets: int) -> int:
    """Print each answer whose verdicts differ, and return how many answers were tried."""
    seeds = [PUBLIC, *(f"secret {i}" for i in range(secrets))]
    drawn = (draw_suite(task, {}, seed) for seed in seeds)
    suites = [(suite, known_mistakes(task, {}, suite)) for suite in drawn]
    tried = list(answers(task))
    for answer in tried:
        if process := os.fork():  # a mutant may never come back from LAPACK
            os.waitpid(process, 0)
            continue
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # where LAPACK complains
        if len(found := verdicts(task, suites, answer)) > 1:
            print(task.name, answer[0], dict(found), sep=" | ", file=sys.stderr, flush=True)
        os._exit(0)
    return len(tried)


def main(secrets: int, only: list[str]) -> None:
    course, tried = Course(ROOT), 0
    for assignment in course.assignment_names:
        for task in course.assignment(assignment).tasks:
            if not only or assignment in only or f"{assignment}.{task.name}" in only:
                tried += search(task, secrets)
    print(f"{tried} answers, each under {secrets} secrets")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SECRETS, sys.argv[2:])
