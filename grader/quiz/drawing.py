"""Drawing items from seeds, and keeping the practice page's apart from the graded ones.

Different seeds are not enough for that, since two seeds may draw the same numbers. So the course's
secret puts each possible item on one side, by its content, and a draw on the wrong side is redrawn.
A statement that is true or false in every draw has a side of its own: see `statements.py`.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import CourseError
from ..judging.seeding import seeded
from ..tasks.drawing import stable_number
from .authoring.chance import Flawed, Rejected
from .drafts import Draft
from .items import Item
from .questions import Question
from .statements import MARKS, PRACTICE, Division, StatementLedger, Survey

ATTEMPTS = 5000  # at one item, before its question is said to reject every draw
_SAMPLE = 10  # items that show whether a question's numbers vary
_SEARCH = 60  # items in which to look for one of each side, and for fixed statements

TOO_FEW_TO_PRACTISE = (
    "too few variants to keep some for practice and others for marks. Draw numbers, or list more "
    "statements."
)

Content = tuple[str, ...]


def draw(
    question: Question,
    seed: str,
    *,
    wanted: Callable[[Draft], Item | None] = Draft.item,
    on_flaw: Callable[[Flawed], None] | None = None,
) -> Item:
    """Return the first item from `seed` that is sound, and that `wanted` does not pass over."""
    rng, reasons = np.random.default_rng(stable_number(seed, question.name)), []
    stream = rng.bit_generator.state["state"]["inc"]
    with _repeatable(stream):
        for _ in range(ATTEMPTS):
            position = rng.bit_generator.state
            try:
                if item := wanted(question.draft(rng)):
                    return replace(item, seed=_as_text(position))
            except Rejected as rejection:
                reasons.append(str(rejection))
                if on_flaw and isinstance(rejection, Flawed):
                    on_flaw(rejection)
    # The last hurdle is the one to name: those before it were passed at times.
    reason = max(reasons, key=_line_of, default=f"{question.file}:1: nothing new was drawn")
    raise CourseError(f"{reason.rstrip('.')}. None of {ATTEMPTS} draws could be used.")


def redraw(question: Question, seed: str) -> Item:
    """Return what `question`, as it is now, makes of the random numbers behind an item's `seed`.

    `require` rejects nothing here, since the item was handed out whatever it now says. Compare
    the items' `asked` before you take a key from this one, and match choices by their text.
    """
    state, stream, has_spare, spare = (int(number, 16) for number in seed.split("-"))
    rng = np.random.default_rng(0)
    position = {
        "state": {"state": state, "inc": stream},
        "has_uint32": has_spare,
        "uinteger": spare,
    }
    rng.bit_generator.state = {"bit_generator": "PCG64", **position}
    try:
        with _repeatable(stream):
            return replace(question.draft(rng, require=lambda condition: None).item(), seed=seed)
    except Rejected as rejection:
        raise CourseError(str(rejection)) from None


def drawn_with_draft(question: Question, seed: str, **settings: Any) -> tuple[Draft, Item]:
    """Return what `draw` does, and the draft that it came from."""
    drafts: list[Draft] = []

    def noted(draft: Draft) -> Item:
        drafts.append(draft)
        return draft.item()

    item = draw(question, seed, wanted=noted, **settings)
    return drafts[-1], item


class Dealer:
    """Deals a question's items for practice or for marks, and never one item for both."""

    def __init__(
        self, question: Question, secret: str, ledger: StatementLedger | None = None
    ) -> None:
        self.question, self._secret, self._ledger = question, secret, ledger or StatementLedger()
        self._samples: list[tuple[Draft, Item]] = []

    def graded(self, seed: str) -> Item:
        """Return an item that no practice page of this course holds."""
        return self._deal(MARKS, seed)

    def practice(self, seed: str) -> Item:
        """Return an item that is never graded. The question must be one that `can_practise`."""
        return self._deal(PRACTICE, seed)

    @cached_property
    def division(self) -> Division:
        """The sides of the statements whose truth does not depend on the draw."""
        drafts = [self._sample(index)[0] for index in range(_SAMPLE)]
        if not Survey(drafts).is_settled:
            drafts = [self._sample(index)[0] for index in range(_SEARCH)]
        division = Division(self.question.name, drafts, self._secret, self._ledger)
        division.require_marks(self.question.place_of_part(0))
        return division

    @cached_property
    def can_practise(self) -> bool:
        """Whether there are items on both sides. If not, all are kept for marks."""
        if self.division.practice is None:
            return False
        if self.division.survey.all_fixed:
            return True
        samples = map(self._sample, range(_SEARCH))
        sides = (self._side(d.data if self._is_computed else item.identity) for d, item in samples)
        first = next(sides)
        return any(side != first for side in sides)

    @cached_property
    def _is_computed(self) -> bool:
        """Whether most draws have numbers of their own.

        Such items are dealt to practice or to marks by their numbers, so editing the prose moves
        none.
        """
        return len({self._sample(index)[0].data for index in range(_SAMPLE)}) > _SAMPLE * 0.7

    def _sample(self, index: int) -> tuple[Draft, Item]:
        while len(self._samples) <= index:
            # These seeds decide `_is_computed`, and so the sides of pages that are already out.
            self._samples.append(drawn_with_draft(self.question, f"probe {len(self._samples)}"))
        return self._samples[index]

    def _side(self, content: Content) -> str:
        return MARKS if stable_number(self._secret, "side", content) % 2 else PRACTICE

    def _deal(self, side: str, seed: str) -> Item:
        survey = self.division.survey
        allowed = self.division.allows(side) if survey.fixed else None
        has_side = self.can_practise and not survey.all_fixed

        def wanted(draft: Draft) -> Item | None:
            if has_side and self._is_computed and self._side(draft.data) != side:
                return None
            fullness = draft.fullness(allowed) if allowed else 1
            if not fullness or (side == MARKS and fullness < 1):
                return None
            item = draft.item(allowed)
            if has_side and not self._is_computed and self._side(item.identity) != side:
                return None
            return item

        return draw(self.question, repr((self._secret, side == PRACTICE, seed)), wanted=wanted)


def _as_text(position: Mapping[str, Any]) -> str:
    numbers = *position["state"].values(), position["has_uint32"], position["uinteger"]
    return "-".join(f"{number:x}" for number in numbers)


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed the generators that a task's code may use, and hush the overflows of its mistakes."""
    with seeded(seed), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def _line_of(reason: str) -> int:
    return int(reason.split(":")[1])
