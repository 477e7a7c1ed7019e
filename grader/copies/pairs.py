"""Deciding which pairs of submissions are worth a look, and saying why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from ..gradebook.memory import without_collecting
from ..judging.records import Record
from ..loading.cells import Cell, Sources
from ..phrases import counted, some
from .matching import MOST_PARTNERS, SAME_PASSAGE, Overlap, overlaps
from .structure import WRITTEN, Line, Passage, code_passages, prose_passage

# Weights count the features that two submissions alone have. A usual line of code has about six.
_ENOUGH = 25.0
# A small class says little about what is common, so a match must weigh more there: most of all a
# partial one.
_SMALL_CLASS = 600.0
_CLUE = 10.0  # for each piece of further evidence, which never suffices by itself
_RARE = 3  # the most students who give a wrong output that counts as evidence
_IDENTICAL_LINES = 10  # so many lines of one's own are never the same to the letter by chance


@dataclass(frozen=True)
class Candidate:
    """One submission to compare. A team has one, under the id of one of its members."""

    id: str
    cells: tuple[Cell, ...]
    record: Record | None = None
    team: str = ""
    earlier: bool = False  # it is from an earlier term

    @cached_property
    def answers(self) -> dict[str, str]:
        """Its written answers. Those in code are among its cells."""
        tasks = self.record.tasks if self.record else ()
        prose = (task for task in tasks if all(cell.kind != "code" for cell in task.cells))
        return {task.name: task.answer for task in prose if task.answer}

    @cached_property
    def passages(self) -> list[Passage]:
        written = (prose_passage(name, text) for name, text in self.answers.items())
        return [*code_passages(self.cells), *written]


@dataclass(frozen=True)
class Pair:
    """Two submissions that are worth a look.

    `share` is how much of one's uncommon work the other has too, from 0 to 1. `passages` names the
    functions, cells and written answers that match, and `evidence` gives any further clues.
    """

    students: tuple[str, str]
    share: float
    weight: float
    passages: tuple[str, ...]
    evidence: tuple[str, ...]

    def __str__(self) -> str:
        alike = f"{self.share:.0%} alike, in {some(self.passages, 6)}."
        return " ".join([f"{' and '.join(self.students)}: {alike}", *self.evidence])


@dataclass(frozen=True)
class ClassComparison:
    """What a class's submissions have in common. The likeliest pairs come first."""

    candidates: dict[str, Candidate]
    pairs: list[Pair]
    given: frozenset[int] = field(repr=False)  # the features of the handout

    @cached_property
    def groups(self) -> list[list[str]]:
        """The sets of three or more submissions that pairs link, the largest first."""
        group_of: dict[str, set[str]] = {}
        for pair in self.pairs:
            one, other = (group_of.setdefault(id, {id}) for id in pair.students)
            if one is not other:
                one |= other
                group_of.update(dict.fromkeys(other, one))
        groups = {min(group): group for group in group_of.values() if len(group) > 2}
        return sorted(map(sorted, groups.values()), key=lambda group: (-len(group), group))

    def summary(self) -> Iterator[str]:
        """Yield the groups and the pairs, in sentences."""
        compared = counted(len(self.candidates), "submission")
        if not self.pairs:
            yield f"Compared {compared}. No two share more than chance explains."
            return
        yield from (f"A group of {len(group)}: {some(group, 30)}." for group in self.groups)
        yield from map(str, self.pairs)
        yield (
            f"Compared {compared}. Worth a look, and no proof: {counted(len(self.pairs), 'pair')}. "
            "`numgrade serve` shows each side by side."
        )

    def to_json(self) -> Iterator[dict[str, Any]]:
        """Yield each pair as plain data. The pairs of one group have its number, from 1."""
        numbers = {id: number for number, group in enumerate(self.groups, 1) for id in group}
        for pair in self.pairs:
            yield {
                "students": list(pair.students),
                "share": round(pair.share, 2),
                "passages": list(pair.passages),
                "evidence": list(pair.evidence),
                "group": numbers.get(pair.students[0]),
            }

    def matches(self, one: str, other: str) -> dict[Line, Line]:
        """Return the lines of `one` that mostly match, each with the line of `other` that does."""
        found: dict[Line, list[Line | None]] = defaultdict(list)
        for passage in self.candidates[one].passages:
            own = passage.features.keys() - self.given
            theirs: dict[int, Line] = {}
            others = self.candidates[other].passages
            for partner in sorted(others, key=lambda p: len(own & p.features.keys())):
                smaller = min(len(own), len(partner.features.keys() - self.given))
                if len(own & partner.features.keys()) >= SAME_PASSAGE * smaller:
                    theirs |= partner.features
            for feature in filter(own.__contains__, passage.features):
                found[passage.features[feature]].append(theirs.get(feature))
        return {
            line: next(filter(None, reversed(partners)))  # that of its outermost operation
            for line, partners in found.items()
            if 2 * partners.count(None) <= len(partners)
        }


@without_collecting()
def compare(candidates: Sequence[Candidate], handout: Iterable[Sources] = ()) -> ClassComparison:
    """Return the pairs that are worth a look. What is in `handout` counts for nothing."""
    given = frozenset(f for part in handout for f in _features(part))
    found = overlaps([c.passages for c in candidates], given, _ENOUGH - _CLUE)
    identical = dict(_identical(candidates, given))
    outputs = Counter(key for candidate in candidates for key in _wrong_outputs(candidate))
    rare = {key for key, count in outputs.items() if count <= _RARE}

    pairs = []
    for i, j in sorted({(min(key), max(key)) for key in (*found, *identical)}):
        one, other = candidates[i], candidates[j]
        if (one.team and one.team == other.team) or (one.earlier and other.earlier):
            continue
        evidence = [*_same_wrong_outputs(one, other, rare), *_borrowed_variants(one, other)]
        sides = [(candidates[a], found[a, b]) for a, b in ((i, j), (j, i)) if (a, b) in found]
        if (i, j) in identical:
            evidence.insert(0, "Their code is the same to the letter.")
            sides = [(one, identical[i, j])]
        else:
            sides = [side for side in sides if _is_enough(side[1], len(evidence), len(candidates))]
        if sides:
            owner, overlap = max(sides, key=lambda side: side[1].share)
            names = tuple(dict.fromkeys(owner.passages[k].name for k in overlap.passages))
            weight = overlap.weight + _CLUE * len(evidence)
            pairs.append(Pair((one.id, other.id), overlap.share, weight, names, tuple(evidence)))
    pairs.sort(key=lambda pair: -round(pair.weight * pair.share))
    return ClassComparison({candidate.id: candidate for candidate in candidates}, pairs, given)


def _features(sources: Sources) -> Iterator[int]:
    prose = (prose_passage("", text) for _, text in sources.prose)
    return (f for passage in (*code_passages(sources.cells), *prose) for f in passage.features)


def _is_enough(overlap: Overlap, clues: int, class_size: int) -> bool:
    needed = _ENOUGH + (1.25 - overlap.share) * _SMALL_CLASS / (class_size + 3)
    return overlap.weight + _CLUE * clues >= needed


def _identical(
    candidates: Sequence[Candidate], given: frozenset[int]
) -> Iterator[tuple[tuple[int, int], Overlap]]:
    """Yield the pairs whose own lines are equal. These count even if their structure is common."""
    alike = defaultdict(list)
    for index, candidate in enumerate(candidates):
        own = [{at for f, at in p.features.items() if f not in given} for p in candidate.passages]
        lines = {line for part in own for line in part if line[1] != WRITTEN}
        if len(lines) >= _IDENTICAL_LINES:
            used = {line[:2] for line in lines}
            text = tuple(cell.text for cell in candidate.cells if (cell.file, cell.number) in used)
            passages = tuple(k for k, part in enumerate(own) if part & lines)
            alike[text].append((index, Overlap(6.0 * len(lines), 1.0, passages)))
    for members in alike.values():
        first, rest = members[:MOST_PARTNERS], members[MOST_PARTNERS:]
        for (i, overlap), (j, _) in (*combinations(first, 2), *((first[0], m) for m in rest)):
            yield (i, j), overlap


def _wrong_outputs(candidate: Candidate) -> set[tuple[str, str]]:
    """Return each task's wrong outputs, but for known mistakes, which students make unaided."""
    tasks = candidate.record.tasks if candidate.record else ()
    own = (task for task in tasks if not (task.mistake or task.likely_cause))
    return {(task.name, task.fingerprint) for task in own if task.fingerprint}


def _same_wrong_outputs(
    one: Candidate, other: Candidate, rare: set[tuple[str, str]]
) -> Iterator[str]:
    for task, _ in sorted(_wrong_outputs(one) & _wrong_outputs(other) & rare):
        yield f"Both give the same rare wrong outputs in {task}."


def _borrowed_variants(one: Candidate, other: Candidate) -> Iterator[str]:
    for follower, owner in ((one, other), (other, one)):
        if not (follower.record and owner.record):
            continue
        theirs = owner.record.variant.items()
        tasks = [
            task.name
            for task in follower.record.tasks
            if task.convention and task.convention.items() <= theirs
        ]
        if tasks:
            yield f"In {some(tasks, 3)}, {follower.id} answers the variant of {owner.id}."
