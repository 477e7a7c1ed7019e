"""The stamp that a handout carries, and the hash that turns an id into a variant.

A stamp is a string in the handout's code, so it survives the loss of a notebook's metadata and
conversion to a script. This module needs only the standard library: it ships in the self-check.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

FORMAT = 1
Pool = Mapping[str, Sequence[str]]  # for each option, the values that may be drawn

_STAMP = re.compile(r"""["']numgrade:(\d{1,9}):([^\s"':]+):([^\s"']*)["']""")
_TYPED_ID = re.compile(r"""^STUDENT_ID[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\d+))""", re.M)


@dataclass(frozen=True)
class Stamp:
    """The assignment and the variant from which a handout was made.

    In the handout for `everyone`, an option lists several values, and the student's id picks one.
    """

    assignment: str
    pool: Pool
    format: int = FORMAT

    def __str__(self) -> str:
        options = (f"{quote(n)}={'|'.join(map(quote, vs))}" for n, vs in self.pool.items())
        return f"numgrade:{self.format}:{quote(self.assignment)}:{','.join(options)}"

    @classmethod
    def of(cls, assignment: str, variant: Mapping[str, str]) -> "Stamp":
        """Return the stamp of a handout that states one variant."""
        return cls(assignment, {name: [value] for name, value in variant.items()})

    @property
    def needs_id(self) -> bool:
        return any(len(values) > 1 for values in self.pool.values())

    def variant(self, student: str = "") -> dict[str, str]:
        """Return the variant that this handout shows to `student`.

        Each value is ranked by a hash of its own, so that withdrawing a value changes nothing for
        those who did not have it. No secret takes part: a lost record can be made again.
        """

        def rank(name: str, value: str) -> bytes:
            words = (self.assignment, name, value, folded(student))
            return hashlib.sha256("\0".join(words).encode("utf-8", "replace")).digest()

        return {n: max((rank(n, v), v) for v in values)[1] for n, values in self.pool.items()}


def folded(student: str) -> str:
    """Return an id without the differences that typing it brings: letter case and outer spaces."""
    return unicodedata.normalize("NFC", student).strip().casefold()


def stamps_in(texts: Iterable[str]) -> list[Stamp]:
    """Return the different stamps in some code."""
    found = dict.fromkeys(match for text in texts for match in _STAMP.findall(text))
    return [Stamp(unquote(name), _pool(options), int(number)) for number, name, options in found]


def typed_ids(texts: Iterable[str]) -> list[str]:
    """Return the different ids that were typed into the handout for `everyone`."""
    typed = ("".join(match) for text in texts for match in _TYPED_ID.findall(text))
    return [student for student in dict.fromkeys(map(folded, typed)) if student]


def _pool(options: str) -> Pool:
    pairs = (option.partition("=") for option in options.split(",") if option)
    return {unquote(name): [unquote(v) for v in values.split("|")] for name, _, values in pairs}
