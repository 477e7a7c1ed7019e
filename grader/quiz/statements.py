"""Giving each fixed statement to practice or to marks, for good.

A fact is fixed if its verdict is the same in every draw, whatever numbers it mentions. Whoever has
seen it once knows its answer, so only one side may use it. The course's ledger remembers each one
that was handed out, and a statement that is reworded keeps the side of its earlier wording.
"""

import difflib
import functools
import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from ..course import Course, stored_json, write_atomically
from ..errors import CourseError
from ..tasks.drawing import stable_number
from .drafts import NUMBER, Draft
from .earlier_pages import comparable, shown_on
from .facts import Allowed, KeyFact
from .questions import question_names

FORMAT = 1
FILE_NAME = "statements.json"
PRACTICE, MARKS = "practice", "marks"

_ENOUGH_SIGHTINGS = 10  # with one verdict, to call a statement fixed beside others that are not
_LEAST_LIKENESS = 0.6  # of a new statement to one that has gone, from which it is that one reworded
_SHORTEST_SHARED = 20  # characters; a shorter statement may mean something else in another question
_FEWEST_USABLE = 0.2  # the share of draws that a side must be able to use


@dataclass
class StatementLedger:
    """What a course has handed out.

    sides: for each question, the side of each fixed statement that a build has used.
    shown: the texts on practice pages from before statements had sides, made `comparable`.
    """

    sides: dict[str, dict[str, str]] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    questions: Sequence[str] = ()  # those that the course has now

    @classmethod
    def read(cls, course: Course, pages: Iterable[Path] = ()) -> "StatementLedger":
        """Return the stored ledger, with what old pages show: the usual ones, and `pages`."""
        ledger = cls._stored(course)
        ledger.shown |= shown_on({*course.root.glob("handouts/quizzes/*-practice.html"), *pages})
        ledger.questions = question_names(course)
        return ledger

    @classmethod
    def _stored(cls, course: Course) -> "StatementLedger":
        if not (course.private / FILE_NAME).exists():
            return cls()
        with stored_json(course.private / FILE_NAME, FORMAT) as data:
            return cls({name: dict(own) for name, own in data["sides"].items()}, set(data["shown"]))

    def save(self, course: Course) -> None:
        """Add this to the stored ledger, which another build may have added to meanwhile."""
        stored = self._stored(course)
        names = sorted({*stored.sides, *self.sides})
        sides = {name: stored.sides.get(name, {}) | self.sides.get(name, {}) for name in names}
        if (sides, stored.shown | self.shown) != (stored.sides, stored.shown):
            data = {"format": FORMAT, "sides": sides, "shown": sorted(stored.shown | self.shown)}
            write_atomically(course.private / FILE_NAME, json.dumps(data, indent=1).encode())

    def earlier(self, question: str, names: Collection[str]) -> dict[str, tuple[str, str]]:
        """Return, for each of a question's statements that was handed out, its wording and side."""
        own, found = self.sides.get(question, {}), {}
        for sides in (*self.sides.values(), own):
            for name in sides.keys() & names:
                if sides is own or len(name) >= _SHORTEST_SHARED:
                    found[name] = name, sides[name]
        renamed = (sides for other, sides in self.sides.items() if other not in self.questions)
        gone = {old: side for sides in (*renamed, own) for old, side in sides.items()}
        pairs = itertools.product(set(names) - found.keys(), gone.keys() - names)
        alike = [(difflib.SequenceMatcher(None, a, b, False).ratio(), a, b) for a, b in pairs]
        for likeness, name, old in sorted(alike, reverse=True):  # each has one successor
            if likeness >= _LEAST_LIKENESS and name not in found and old in gone:
                found[name] = old, gone.pop(old)
        return found


class Survey:
    """What some draws of a question show of its facts. `fixed` holds an example of each, by name.

    A fact's name is its text with every number made 0. Only where two facts differ in nothing but
    their numbers and their verdicts is it the text itself. Beside facts that vary, one counts as
    fixed only after so many `sightings` with the same verdict.
    """

    def __init__(self, drafts: Sequence[Draft], sightings: int = _ENOUGH_SIGHTINGS) -> None:
        facts = [fact for draft in drafts for fact in draft.facts]
        alike: dict[str, list[KeyFact]] = defaultdict(list)
        for fact in facts:
            alike[masked(fact.text)].append(fact)
        steady = {name: own for name, own in alike.items() if _agree(own)}
        is_all_steady = len(steady) == len(alike) <= len(facts) / 2
        self.fixed = {
            name: own[0] for name, own in steady.items() if is_all_steady or len(own) >= sightings
        }
        self.is_settled = not steady  # whether more draws could tell nothing new
        for own in (own for name, own in alike.items() if name not in steady):
            for text, count in Counter(fact.text for fact in own).items():
                same = [fact for fact in own if fact.text == text]
                if 3 * count >= len(drafts) and _agree(same):
                    self.is_settled = False
                    if count >= sightings:
                        self.fixed[_spaced(text)] = same[0]
        self.all_fixed = all(self.name(fact) in self.fixed for fact in facts)

    def name(self, fact: KeyFact) -> str:
        exact = _spaced(fact.text)
        return exact if exact in self.fixed else masked(exact)


class Division:
    """The sides of one question's fixed statements, as some of its `drafts` show them.

    practice: the names of those that the practice page may show. If there are too few, it is None.
    marks: the names of those that graded formats may ask.
    exposed: those of `marks` that an earlier practice page has shown, and that marks cannot spare.
    """

    def __init__(
        self, question: str, drafts: Sequence[Draft], secret: str, ledger: StatementLedger
    ) -> None:
        self._question, self._drafts, self._ledger = question, drafts, ledger
        self.survey = Survey(drafts)
        fixed = self.survey.fixed
        self.practice: set[str] | None = set()
        self.marks: set[str] = set()
        self.exposed: list[str] = []
        if not fixed:
            return
        earlier = ledger.earlier(question, fixed)
        sides = {name: side for name, (_, side) in earlier.items()}
        wordings = {name: {name, earlier.get(name, [name])[0]} for name in fixed if ledger.shown}
        shown = {name for name, own in wordings.items() if ledger.shown & set(map(comparable, own))}
        free = sorted(fixed.keys() - sides, key=lambda n: (n in shown, stable_number(secret, n)))
        used = {name for name, side in sides.items() if side == MARKS}
        self.marks = set(used)
        self._share_out(free, shown)
        if self._fills(self.marks - shown):
            self.marks -= shown
        self.practice = fixed.keys() - self.marks - (used - shown)
        if not self._can_use(self.practice):
            self.practice = None
            self.marks |= set(free) - shown
        self.exposed = [fixed[name].text for name in fixed if name in self.marks & shown]

    def allows(self, side: str) -> Allowed:
        """Return whether a fact may be used on `side`."""
        return self._allowed(self.marks if side == MARKS else self.practice or set(), side)

    def require_marks(self, place: str) -> None:
        """Refuse a question that could be graded only with statements from the practice page."""
        if self.survey.fixed and not self._fills(self.marks):
            raise CourseError(
                f"{place}: a practice page has shown so many of these statements that too few are "
                "left for marks. Write new ones. If that page never went out, delete this "
                f"question from .numgrade/{FILE_NAME}."
            )

    def record(self, side: str) -> None:
        """Note in the ledger that the statements of `side` are being handed out."""
        if names := (self.marks if side == MARKS else self.practice):
            own = self._ledger.sides.setdefault(self._question, {})
            own.update(dict.fromkeys(sorted(names), side))

    def _share_out(self, free: list[str], shown: set[str]) -> None:
        """Put half of the true statements and half of the false on the side of marks.

        That side gets more if it could not otherwise fill the question.
        """
        fixed = self.survey.fixed
        for truth in (True, False, None):
            alike = {name for name in fixed if _truth(fixed[name].verdict) == truth}
            for name in (name for name in free if name in alike):
                # One that was shown only fills a gap. A new one may also relieve one that was.
                held = alike & (self.marks if name in shown else self.marks - shown)
                if 2 * len(held) < len(alike):
                    self.marks.add(name)
        while not self._fills(self.marks) and (spare := [n for n in free if n not in self.marks]):
            self.marks.add(max(spare, key=lambda name: fmean(self._fullness(self.marks | {name}))))

    def _allowed(self, names: set[str], side: str = MARKS) -> Allowed:
        def allowed(fact: KeyFact) -> bool:
            name = self.survey.name(fact)
            if name in self.survey.fixed:
                return name in names
            # Among statements that are all fixed, one too rare to have been seen is kept for marks.
            return side == MARKS or not self.survey.all_fixed

        return allowed

    def _fullness(self, names: set[str]) -> list[float]:
        return [draft.fullness(self._allowed(names)) for draft in self._drafts]

    def _fills(self, names: set[str]) -> bool:
        return fmean(share == 1 for share in self._fullness(names)) >= _FEWEST_USABLE

    def _can_use(self, names: set[str]) -> bool:
        """Can practice be drawn from these statements, if need be with fewer choices than usual?"""
        return fmean(share > 0 for share in self._fullness(names)) >= _FEWEST_USABLE


@functools.lru_cache(maxsize=4096)
def masked(text: str) -> str:
    """Return a statement as it is in every draw: on one line, with 0 for each number."""
    return NUMBER.sub("0", _spaced(text))


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _agree(facts: Sequence[KeyFact]) -> bool:
    return len({fact.verdict for fact in facts}) == 1


def _truth(verdict: Hashable) -> bool | None:
    """Return a statement's truth, or the key of `true_false(truth)`; for anything else, None."""
    known: dict[Hashable, bool] = {True: True, False: False, "[True]": True, "[False]": False}
    return known.get(verdict)
