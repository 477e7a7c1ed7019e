"""Counts and lists, as messages and pages word them."""

from collections.abc import Mapping, Sequence


def counted(count: float, noun: str) -> str:
    """Return "1 student", "1,200 students" or "2.5 points"."""
    return f"{round(count, 4):,.12g} {noun}{'s' * (count != 1)}"


def some(names: Sequence[str], most: int = 10) -> str:
    """Return a list such as "ann, bo and 3 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def tally(standings: Mapping[str, int]) -> str:
    """Return a count such as "40 graded, 2 needing attention"."""
    counts = (f"{count:,} {standing}" for standing, count in sorted(standings.items()))
    return ", ".join(counts).replace("needs_", "needing ").replace("_", " ")
