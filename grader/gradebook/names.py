"""Comparing people's names, as different systems write them."""

import re
import unicodedata
from collections.abc import Iterator

_LONGEST = 200  # characters of a name that are compared
_ACCENTS = re.compile("[\u0300-\u036f]")


def letters(name: str) -> str:
    """Return a name without its case, spaces and punctuation: `Sean O'Brien` is `seanobrien`."""
    decomposed = unicodedata.normalize("NFKD", name[:_LONGEST].casefold())
    return "".join(c for c in decomposed if unicodedata.category(c)[0] in "LMN")


def unaccented(name: str) -> str:
    return _ACCENTS.sub("", letters(name))


def rotations(name: str) -> Iterator[str]:
    """Yield the name from each of its words on, so that `Ann Lee` also gives `Lee Ann`."""
    words = re.split(r"[\s,]+", name[:_LONGEST])
    for start in range(len(words)):
        yield " ".join(words[start:] + words[:start])


def words(name: str) -> set[str]:
    return set(map(unaccented, re.split(r"[\s,_-]+", name[:_LONGEST]))) - {""}


def resemble(one: str, other: str) -> bool:
    """Could these be one person's names? They could if either is blank, or if they share a word.

    Some systems join the words, so a word of three letters or more may be inside the other name.
    """
    if not (letters(one) and letters(other)) or words(one) & words(other):
        return True
    pairs = ((words(one), unaccented(other)), (words(other), unaccented(one)))
    return any(len(word) >= 3 and word in whole for parts, whole in pairs for word in parts)
