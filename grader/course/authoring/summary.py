"""Telling an author what was made of their solution file, and what is left for them."""

from collections.abc import Iterator

from ...judging.text import points
from ...phrases import counted
from .cases import TaskPlan
from .conversion import Conversion
from .writing import missing_name


def summary(made: Conversion) -> Iterator[str]:
    """Yield a line for each question, and one for each other kind of thing."""
    plans = {plan.name: plan for plan in made.plans}
    width = max(map(len, made.layout.points))
    for name, worth in made.layout.points.items():
        plan = plans.get(name)
        unit = "point " if worth == 1 else "points"
        yield f"  {name:{width}}  {points(worth)} {unit}  {_checks(plan)}"
        if plan and not plan.lacks:
            yield from (f"      {path}: {'; or '.join(ways)}" for path, ways in plan.varies.items())
            if plan.relations:
                yield f"      always {' and '.join(plan.relations)}"
    if any(plan.varies for plan in made.plans):
        yield "Inputs are only as varied as your calls. For others, add calls or write cases."
    lists = {
        "Given to students": made.given,
        "Not asked for, and not shown": made.unused,
        "Data": made.data,
        "Answers may use": made.libraries,
    }
    yield from (f"{label}: {', '.join(names)}" for label, names in lists.items() if names)
    if made.layout.withheld:
        yield "Text that may give an answer away is in withheld.md, and not in the handout."


def _checks(plan: TaskPlan | None) -> str:
    if plan is None:
        return "written, marked by hand"
    if plan.lacks:
        return f"needs a {plan.lacks}"
    checks = "one value" if plan.is_variable else counted(len(plan.cases), "case")
    return f"{checks} and {counted(len(plan.tests), 'test')}" if plan.tests else checks


def left_to_write(made: Conversion) -> list[str]:
    """Return a sentence for each part without which the assignment cannot be graded."""
    return [
        f"Write `{missing_name(plan)}` in tasks.py: {plan.name} needs a {plan.lacks} of yours, "
        f"because {plan.because}."
        for plan in made.plans
        if plan.lacks
    ]
