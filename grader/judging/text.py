"""A task's result as plain text, for terminals, notebooks and other graders' pages."""

import textwrap
from collections.abc import Iterator

from .records import Check, Place, TaskResult


def points(value: float | None) -> str:
    """Return a score as people write it, or "-" where there is none."""
    return "-" if value is None else f"{round(value, 4):g}"


def printable(line: str) -> str:
    """Return a line without the characters that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def mistake_title(name: str) -> str:
    """Return the stored name of a mistake as a heading."""
    if name.startswith("convention:"):
        return "Followed another convention"
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def task_text(result: TaskResult) -> str:
    """Return the score, and each check with its feedback. Nothing in it is hidden from students."""
    lines = [f"{result.label}: {points(result.score)} / {points(result.max_score)}"]
    for check in result.checks:
        message = check.message.removeprefix(f"{result.label}: ")
        lines.append(f"  {check.kind} {check.outcome}: {message}")
        lines += (textwrap.indent(line, "    ") for line in feedback_lines(check))
    return "\n".join(lines)


def feedback_lines(check: Check) -> Iterator[str]:
    """Yield what follows a check's message: the student's code, the hint and the example."""
    yield from check.observations
    listed = {_key(place) for listing in check.listings for place in listing.numbered()}
    for place in check.places:
        if _key(place) not in listed:
            yield f"{place}:  {place.code}"
    marked = [_key(place) for place in check.places[-1:]]
    for listing in check.listings:
        yield f"{listing.file}, cell {listing.cell}:" if listing.cell else f"{listing.file}:"
        for place in listing.numbered():
            yield f"{'>' if _key(place) in marked else ' '}{place.line:4} | {place.code}".rstrip()
    if check.hint:
        yield f"Hint: {check.hint}"
    if example := check.example:
        yield "For example, with"
        for name, value in example.inputs.items():
            yield _hanging(f"  {name} = ", value)
        yield _hanging("expected  ", example.expected)
        yield _hanging("got       ", example.got)


def _key(place: Place) -> tuple[str, int | None, int]:
    return place.file, place.cell, place.line


def _hanging(label: str, value: str) -> str:
    return label + value.replace("\n", "\n" + " " * len(label))
