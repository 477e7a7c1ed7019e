"""What the LMSs' exports of responses have in common: codes, lettered choices and times."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone

from ...gradebook.times import read_time, read_timestamp
from ..builds import QuizVariant
from ..items import Part
from .entries import Answered, Entry, UnmarkableRow, quoted
from .keys import CodeIndex, Keys

CODE = re.compile(r"Variant\s+(V-\w{1,20})", re.IGNORECASE)


class Pools:
    """The variants that were built for one LMS."""

    def __init__(self, keys: Keys, medium: str) -> None:
        self._keys, self._medium, self.tasks = keys, medium, keys.tasks(medium)

    @functools.cached_property
    def _codes(self) -> CodeIndex:
        return CodeIndex(self.tasks)

    def variant(self, code: str) -> QuizVariant:
        """Return a variant as it was handed out, or raise `UnmarkableRow`."""
        if code not in self.tasks:
            advice = self._codes.suggestion(code) or (
                " Is it another quiz's, or was it built in another copy of the course?"
            )
            quiz, lms = self._keys.quiz, self._medium.capitalize()
            raise UnmarkableRow(f"no variant of {quiz} for {lms} has the code {code}.{advice}")
        return self._keys.handed_out[code]

    def ordered(self, answers: Iterable[Answered]) -> tuple[Answered, ...]:
        """Return answers in the quiz's order, which an LMS need not keep."""
        return tuple(sorted(answers, key=lambda answered: self.variant(answered.code).slot))

    def completed(self, entries: list[Entry]) -> list[Entry]:
        """Give a problem to each attempt that has other questions than most of them have."""

        def asked(entry: Entry) -> tuple[str, ...]:
            return tuple(answered.task for answered in entry.answers)

        counts = Counter(asked(entry) for entry in entries if not entry.problem)
        usual = max(counts, key=lambda tasks: (counts[tasks], len(tasks)), default=())

        def checked(entry: Entry) -> Entry:
            if entry.problem or (usual and asked(entry) == usual):
                return entry
            problem = (
                f"this attempt has {', '.join(asked(entry)) or 'no question of ours'}, and others "
                f"have {', '.join(usual) or 'none'}. Export it again; or, if it was another "
                "version of the quiz, mark it from a file of its own."
            )
            return replace(entry, problem=problem)

        return list(map(checked, entries))


def code_in(text: str) -> str:
    """Return the variant's code with which a question's text begins, or nothing."""
    found = CODE.search(text)
    return found[1].upper() if found else ""


def response_to(part: Part, cell: str, separator: str) -> str:
    """Return an LMS's account of a response as it would be typed: choices become their letters.

    `separator` is a pattern for what stands between choices. Their own text is not relied on,
    as both systems garble formulas.
    """
    if part.kind not in ("single", "multiple") or not cell:
        return cell
    marker = re.compile(rf"{separator}\s*\(([A-J])\)", re.IGNORECASE)
    first = re.match(r"\(([A-J])\)", cell, re.IGNORECASE)
    found = iter([first[1], *marker.findall(cell)] if first else "?")
    letters = ""
    for letter in map(str.upper, found):
        position = ord(letter) - ord("A")
        if position not in range(len(part.answers)) or letter in letters:
            raise UnmarkableRow(
                f"the response {quoted(cell)} names no choice that was handed out. "
                "Put the letter of the choice before it, as in (B)."
            )
        letters += letter
        if part.kind == "single":
            break
        # A choice may say "no; (B) is right". Canvas escapes its commas, and Moodle nothing.
        for _ in marker.findall(part.answers[position].text.replace(",", "\\,")):
            next(found, None)
    return "".join(sorted(letters))


@functools.lru_cache(maxsize=4096)
def moment(text: str) -> datetime | None:
    """Return a time, as if in UTC where it names no zone; or None, if it is not plain."""
    with suppress(ValueError):
        if ":" in text[:60]:
            return read_timestamp(text) or read_time(text[:60], timezone.utc)
    return None


def figure(text: str) -> float | None:
    """Return a number that an LMS wrote, in any language."""
    is_number = re.fullmatch(r"\d{1,9}([.,]\d+)?([eE][-+]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None
