"""What an audit says of one task, assignment or question, and the variants that it tries."""

import functools
from dataclasses import dataclass, field

from ..judging.suites import Suite
from ..tasks import Task, Variant
from ..tasks.drawing import draw_suite
from ..tasks.options import variants_of


@dataclass
class Report:
    """What the audit found out about one `subject`: a task, an assignment or a question.

    `proved` holds short facts. Each of `problems` says where it is, and what to do.

    `notes` are worth a look and fail nothing. `suggestion` is code for the author to paste.
    """

    subject: str
    proved: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    suggestion: str = ""


def suite_of(task: Task, variant: Variant, seed: str) -> Suite:
    """Return what `draw_suite` does. The steps of an audit share it, as some are slow to draw."""
    return _drawn(task, tuple(task.own(variant).items()), seed)


@functools.lru_cache(maxsize=64)
def _drawn(task: Task, variant: tuple[tuple[str, str], ...], seed: str) -> Suite:
    return draw_suite(task, dict(variant), seed)


def under(task: Task, variant: Variant) -> str:
    """Return " under penalty=mean" for a variant that is not the plain one, or else ""."""
    differing = [f"{o.name}={variant[o.name]}" for o in task.options if variant[o.name] != o.plain]
    return f" under {', '.join(differing)}" if differing else ""


def covering_variants(task: Task) -> list[dict[str, str]]:
    """Return a few variants, the plain one first, in which every option takes every value."""
    count = max((len(option.values) for option in task.options), default=1)
    return [
        {option.name: list(option.values)[i % len(option.values)] for option in task.options}
        for i in range(count)
    ]


def trials(task: Task, seeds: int, always: tuple[str, ...]) -> list[tuple[dict[str, str], str]]:
    """Return every variant with each seed in `always`, and `seeds` more dealt among them."""
    variants = variants_of(task.options)
    dealt = [(variants[i % len(variants)], f"audit {i}") for i in range(seeds)]
    return [(variant, seed) for variant in variants for seed in always] + dealt
