"""Drawing items from seeds, and keeping the practice page's apart from the graded ones.

Different seeds are not enough for that, since two seeds may draw the same numbers. So the course's
secret puts each possible item on one side, by its content, and a draw on the wrong side is redrawn.
"""

import itertools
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

ATTEMPTS = 5000  # at one item, before its question is said to reject every draw
_SAMPLE = 10  # items that show whether a question's numbers vary
_SEARCH = 40  # items in which to look for one of each side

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


class Dealer:
    """Deals a question's items for practice or for marks, and never one item for both."""

    def __init__(self, question: Question, secret: str) -> None:
        self.question, self._secret = question, secret

    def graded(self, seed: str) -> Item:
        """Return an item that no practice page of this course holds."""
        if not self.can_practise:
            return draw(self.question, repr((self._secret, False, seed)))
        return self._deal(False, seed)

    def practice(self, seed: str) -> Item:
        """Return an item that is never graded. The question must be one that `can_practise`."""
        return self._deal(True, seed)

    @cached_property
    def can_practise(self) -> bool:
        """Whether there are items on both sides. If not, all are kept for marks."""
        probes = itertools.chain(self._sample, map(self._probe, range(_SAMPLE, _SEARCH)))
        sides = (self._side(data if self._is_computed else item.identity) for data, item in probes)
        first = next(sides)
        return any(side != first for side in sides)

    @cached_property
    def _sample(self) -> list[tuple[Content, Item]]:
        return [self._probe(i) for i in range(_SAMPLE)]

    @cached_property
    def _is_computed(self) -> bool:
        """Whether sides go by an item's numbers, so that mending its prose moves no item across."""
        return len({data for data, _ in self._sample}) > _SAMPLE * 0.7

    def _probe(self, index: int) -> tuple[Content, Item]:
        drafts: list[Draft] = []

        def noted(draft: Draft) -> Item:
            drafts.append(draft)
            return draft.item()

        item = draw(self.question, f"probe {index}", wanted=noted)
        return drafts[-1].data, item

    def _side(self, content: Content) -> bool:
        """Return True for practice, and False for marks."""
        return stable_number(self._secret, "side", content) % 2 == 0

    def _deal(self, side: bool, seed: str) -> Item:
        def wanted(draft: Draft) -> Item | None:
            if self._is_computed:
                return draft.item() if self._side(draft.data) == side else None
            item = draft.item()
            return item if self._side(item.identity) == side else None

        return draw(self.question, repr((self._secret, side, seed)), wanted=wanted)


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
