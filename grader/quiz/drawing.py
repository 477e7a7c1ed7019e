"""Drawing items from seeds, and keeping the practice page's apart from the graded ones.

Different seeds are not enough for that, since two seeds may draw the same numbers. So the course's
secret puts each possible item on one side, by its content, and a draw on the wrong side is redrawn.
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from ..calling.seeding import seeded
from ..errors import CourseError
from ..tasks.drawing import stable_number
from .authoring.chance import Flawed, Rejected
from .drafts import Draft
from .items import Item, data_in
from .questions import Question

ATTEMPTS = 5000  # at one item, before its question is said to reject every draw
_SAMPLE = 10  # items that show whether a question's numbers vary
_SEARCH = 40  # items in which to look for one of each side


def draw(
    question: Question,
    seed: str,
    *,
    wanted: Callable[[Draft], Item | None] = Draft.item,
    on_flaw: Callable[[Flawed], None] | None = None,
) -> Item:
    """Return the first item from `seed` that is sound, and that `wanted` does not pass over."""
    number = stable_number(seed, question.name)
    rng, reasons = np.random.default_rng(number), []
    with _repeatable(number):
        for _ in range(ATTEMPTS):
            try:
                if item := wanted(question.draft(rng)):
                    return item
            except Rejected as rejection:
                reasons.append(str(rejection))
                if on_flaw and isinstance(rejection, Flawed):
                    on_flaw(rejection)
    # The last hurdle is the one to name: those before it were passed at times.
    reason = max(reasons[-200:], key=_line_of, default=f"{question.file}:1: nothing new was drawn")
    raise CourseError(f"{reason}. None of {ATTEMPTS} draws could be used.")


class Dealer:
    """Deals a question's items for practice or for marks, and never one item for both."""

    def __init__(self, question: Question, secret: str) -> None:
        self.question, self._secret = question, secret

    def graded(self, seed: str) -> Item:
        """Return an item that no practice page of this course holds."""
        if not self.can_practise:
            return draw(self.question, self._seed("graded", seed))
        return self._deal(False, seed)

    def practice(self, seed: str) -> Item:
        """Return an item that is never graded. The question must be one that `can_practise`."""
        return self._deal(True, seed)

    @cached_property
    def can_practise(self) -> bool:
        """Whether there are items on both sides. If not, all are kept for marks."""
        later = (self._probe(i) for i in range(_SAMPLE, _SEARCH))
        sides = map(self._is_practice, itertools.chain(self._sample, later))
        first = next(sides)
        return any(side != first for side in sides)

    @cached_property
    def _sample(self) -> list[Item]:
        return [self._probe(i) for i in range(_SAMPLE)]

    @cached_property
    def _is_computed(self) -> bool:
        """Whether sides go by an item's numbers, so that mending its prose moves no item across."""
        return len({data_in(item.asked) for item in self._sample}) > _SAMPLE * 0.7

    def _probe(self, index: int) -> Item:
        return draw(self.question, f"probe {index}")

    def _is_practice(self, item: Item) -> bool:
        content = data_in(item.asked) if self._is_computed else item.identity
        return stable_number(self._secret, "side", content) % 2 == 0

    def _deal(self, practice: bool, seed: str) -> Item:
        def wanted(draft: Draft) -> Item | None:
            item = draft.item()
            return item if self._is_practice(item) == practice else None

        side = "practice" if practice else "graded"
        return draw(self.question, self._seed(side, seed), wanted=wanted)

    def _seed(self, side: str, seed: str) -> str:
        return repr((self._secret, side, seed))


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed the generators that a task's code may use, and hush the overflows of its mistakes."""
    with seeded(seed), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def _line_of(reason: str) -> int:
    return int(reason.split(":")[1])
