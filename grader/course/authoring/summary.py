"""Telling an author what was made of their solution file, and what is left for them."""

from collections.abc import Iterator

from ...judging.text import points
from ...phrases import counted
from .conversion import Conversion
from .writing import missing_name


def summary(made: Conversion) -> Iterator[str]:
    """Yield a line for each question, and one for each other kind of thing."""
    rows = []
    for entry in made.entries:
        plan, count = entry.plan, len(entry.plan.cases)
        about = "a variable" if entry.is_variable else counted(count, "case")
        about = f"needs a {plan.lacks}" if plan.lacks else about
        rows.append((plan.name, round(made.layout.points.get(plan.name, 1), 4), about))
    rows += [(w.name, w.points, "written, marked by hand") for w in made.layout.written]
    width = max(len(name) for name, _, _ in rows)
    for name, worth, about in rows:
        yield f"  {name:{width}}  {points(worth)} point{'s' if worth != 1 else ' '}  {about}"
    lists = {
        "Given to students": made.given,
        "Not asked for, and not shown": made.unused,
        "Data": made.data,
        "Answers may use": made.libraries,
    }
    yield from (f"{label}: {', '.join(names)}" for label, names in lists.items() if names)
    if made.layout.withheld:
        yield "Text that may give an answer away is in withheld.md, and not in the handout."


def left_to_write(made: Conversion) -> list[str]:
    """Return a sentence for each part without which the assignment cannot be graded."""
    return [
        f"Write `{missing_name(plan)}` in tasks.py: {plan.name} needs a {plan.lacks} of yours, "
        f"because {plan.because}."
        for plan in (entry.plan for entry in made.entries)
        if plan.lacks
    ]
