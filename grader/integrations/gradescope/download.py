"""Gradescope's export: a folder `submission_<id>` for each, and a file that says whose it is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...errors import Unreadable
from ...gradebook import Delivery
from ...gradebook.roster import Student
from ...gradebook.times import read_timestamp
from ...limits import MB
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile

METADATA = "submission_metadata.yml"
METADATA_BYTES = 128 * MB
METADATA_DEPTH = 100
NAME = re.compile(r"(?P<folder>submission_(?P<serial>\d{1,20}))/(?P<file>.*)", re.DOTALL)


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    own = [entry for entry in listing.entries if entry.path == METADATA or NAME.match(entry.path)]
    return own if any(entry.path == METADATA for entry in own) else []


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield one for each submission. Those who submitted it together are a group."""
    folders = defaultdict(list)
    for entry in listing.entries:
        if match := NAME.fullmatch(entry.path):
            folders[match["folder"]].append(entry.at(match["file"]))
    times, submitters = _read_metadata(next(e for e in listing.entries if e.path == METADATA))
    for folder in dict.fromkeys([*folders, *filter(lambda f: NAME.match(f + "/"), submitters)]):
        files, submitted = tuple(folders[folder]), read_timestamp(times.get(folder, ""))
        delivery = Delivery("gradescope", "", int(folder.partition("_")[2]), submitted)
        people = sorted(map(_person, submitters[folder].values()), key=lambda person: person.id)
        if not people:
            problem = f"{METADATA} does not say whose work {folder} is."
            yield Arrival(Student(folder), files, replace(delivery, account=folder), problem)
        elif len(people) == 1:
            yield Arrival(people[0], files, replace(delivery, account=people[0].id), is_alone=True)
        else:
            group = " + ".join(person.id for person in people)
            yield Arrival(Student(group), files, delivery, group=group, members=tuple(people))


def _person(fields: dict[str, str]) -> Student:
    name, number, email = (fields.get(key, "") for key in ("name", "sid", "email"))
    return Student(number or email or name or "unnamed", name, email, number=number)


def _read_metadata(
    entry: ListedFile,
) -> tuple[dict[str, str], dict[str, dict[int, dict[str, str]]]]:
    """Return each folder's time, and its submitters by position."""
    text = entry.read(METADATA_BYTES).decode("utf-8-sig", "replace")
    # Gradescope joins documents end to end, and leaves in the marks that YAML forbids there.
    text = re.sub(r"(?m)^(\.\.\.|---)[ \t]*\r?$", "", text)
    times: dict[str, str] = {}
    submitters: dict[str, dict[int, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for path, value in _scalars(text):
        match path:
            case [str(folder), "created_at"]:
                times[folder] = value
            case [str(folder), "submitters", int(index), str(key)] if value.strip():
                submitters[folder][index][key] = value.strip()
    return times, submitters


def _scalars(text: str) -> Iterator[tuple[list[Any], str]]:
    """Yield each value of a YAML file as text, with the keys and positions that lead to it.

    The file holds every autograder result of every attempt. Read as a stream, it takes little
    memory, and an id such as `007` is never taken for a number.
    """
    import yaml

    path: list[Any] = []  # a position in a list, a key in a mapping, or None before a key
    anchored: dict[str, str] = {}
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
                if len(path) > METADATA_DEPTH:
                    raise Unreadable(f"{METADATA} is nested more than {METADATA_DEPTH} deep.")
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                path.pop()
            elif isinstance(event, yaml.NodeEvent) and path:
                value = getattr(event, "value", anchored.get(event.anchor or "", ""))
                if event.anchor:
                    anchored[event.anchor] = value
                if path[-1] is None:
                    path[-1] = value.lstrip(":")  # Ruby's symbols
                    continue
                is_null = value in ("~", "null") and not getattr(event, "style", None)
                yield path, "" if is_null else value
            if path:
                path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
    except yaml.YAMLError as error:
        raise Unreadable(f"{METADATA} is damaged: {' '.join(str(error).split())}") from error
