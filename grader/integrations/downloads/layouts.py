"""Telling which system wrote a download."""

from dataclasses import replace

from ..systems import parts
from . import plain
from .arrivals import Expected, FileListing, FoundWork
from .entries import unwrap

_WRAPPERS = 4  # folders around a download, as unpacking and zipping again leaves them


def from_an_lms(listing: FileListing, expected: Expected) -> FoundWork | None:
    """Return what a download holds, or None if no LMS wrote it.

    Files that were put beside the LMS's own, such as work that came by email, are read as plain.
    """
    for _ in range(_WRAPPERS):
        if found := _at_this_level(listing, expected):
            return found
        if not (inner := unwrap(listing.entries)):
            break
        listing = replace(listing, folder=inner[0], entries=inner[1])
    return None


def _at_this_level(listing: FileListing, expected: Expected) -> FoundWork | None:
    # Students choose the ends of the names, so one name proves nothing: the majority decides.
    # On a tie, a system whose pattern is loose yields to the others.
    claimed = {system: system.own_files(listing, expected) for system in parts("download").values()}
    system = max(claimed, key=lambda s: (len(claimed[s]), not getattr(s, "IS_LOOSE", False)))
    if not claimed[system]:
        return None
    own = {entry.path for entry in claimed[system]}
    others = [entry for entry in listing.entries if entry.path not in own]
    arrivals = list(system.arrivals(replace(listing, entries=claimed[system]), expected))
    return FoundWork(arrivals) + plain.gathered(others, expected.roster)
