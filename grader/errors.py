"""The foreseen failures. The command prints each as one message, never as a traceback."""

import difflib
from collections.abc import Iterable


class NumgradeError(Exception):
    """Something needs attention. The message names the cause and what to do next."""

    exit_code = 1


class UsageError(NumgradeError):
    """The command was called wrongly: an unknown name, or outside a course."""

    exit_code = 2


class CourseError(NumgradeError):
    """A fault in the course. The message names the author's file and line."""


class Unreadable(NumgradeError):
    """A submission that cannot be graded as it is, and so needs attention."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Return a sentence that refuses `name` and offers the nearest known one."""
    names = sorted(known)
    folded = {each.casefold(): each for each in names}
    if nearest := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"There is no {kind} called {name!r}. Did you mean {folded[nearest[0]]!r}?"
    return f"There is no {kind} called {name!r}. Known: {', '.join(names) or 'none'}."


def other_format(what: object, found: object, known: int) -> str:
    """Return the sentences that refuse something stored in the format `found`."""
    return (
        f"{what} has format {found!r}, and this numgrade reads format {known}. "
        "Upgrade numgrade; nothing was changed."
    )
