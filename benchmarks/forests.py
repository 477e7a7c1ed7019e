"""How often valid forests fail their checks, and how often wrong ones are caught.

Run `python -m benchmarks.forests [GRADINGS]`. Each grading has a seed and a variant of its own.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from assignments.trees.forest_trials import FOR_CLASSIFIERS, FOR_REGRESSORS
from assignments.trees.forests import classification_forest, regression_forest
from grader.judging.diagnosis import diagnose
from grader.tasks import Task
from grader.tasks.drawing import draw_suite, known_mistakes, run
from grader.tasks.options import variants_of

from .measuring import print_table

GRADINGS = 50
FORESTS = ((classification_forest, FOR_CLASSIFIERS), (regression_forest, FOR_REGRESSORS))


def with_fixed_seed(make: Callable[..., Any], seed: int) -> Callable[..., Any]:
    """Return a forest that draws the same numbers in every fit."""

    def forest(*sizes: int, threshold: str, depth: str) -> Any:
        made = make(*sizes, threshold=threshold, depth=depth)
        made.rng = np.random.default_rng(seed)
        return made

    return forest


def rows(task: Task, gradings: int) -> Iterator[tuple[object, ...]]:
    failed, named = Counter[str](), Counter[str]()
    variants = variants_of(task.options)
    for i in range(gradings):
        variant = variants[i % len(variants)]
        suite = draw_suite(task, variant, f"benchmark {i}")
        mistakes = known_mistakes(task, variant, suite)
        forests = {
            "valid: the reference": task.solution,
            "valid: the reference with a fixed seed": with_fixed_seed(task.solution, i),
            "valid: lists, opposite ties, drawing again": task.alternatives[0].function,
            **{mistake.name: mistake.function for mistake in task.mistakes},
        }
        for name, forest in forests.items():
            outcomes = run(task, forest, variant, suite.inputs, suite.seed)
            mistake, _ = diagnose(suite, mistakes, outcomes)
            failed[name] += bool(suite.failures(outcomes))
            named[name] += bool(mistake and mistake.name == name)
    for name, count in failed.items():
        yield name, f"{count} of {gradings}", "" if name.startswith("valid") else named[name]


def main(gradings: int = GRADINGS) -> None:
    bounds = ((task.name, f"{sum(t.risk() for t in trials):.1e}") for task, trials in FORESTS)
    print_table(["Task", "A valid forest fails with a chance of at most"], bounds)
    for task, _ in FORESTS:
        print_table([task.name, "Failed", "Named rightly"], rows(task, gradings))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
