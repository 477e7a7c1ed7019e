"""One question's answers in their order: which comes next, and what markers have given so far."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from flask import request, url_for

from ..gradebook import Mark, Work
from .answers import Batch, ClassAnswers, StudentAnswer
from .context import visitor

_OFFERED_COMMENTS = 200


@dataclass(frozen=True)
class AnswerQueue:
    """One question's answers, as one request sees them."""

    work: Work
    task: str
    found: ClassAnswers
    batches: list[Batch]

    def url(self, endpoint: str = "marking.answer", **values: Any) -> str:
        """Return an address within this question. Names stay as they are, shown or hidden."""
        usual: dict[str, Any] = {"task": self.task, "names": request.args.get("names")}
        return url_for(endpoint, id=self.work.id, **(usual | values))

    def url_of(self, shown: StudentAnswer, **changes: Any) -> str:
        """Return the address of an answer, seen as it is in this request but for `changes`."""
        same: dict[str, Any] = request.args.to_dict() | {"answer": shown.handle, "after": None}
        return self.url(**(same | changes))

    def place_of(self, handle: str | None) -> int | None:
        places = (i for i, batch in enumerate(self.batches) for a in batch if a.handle == handle)
        return next(places, None)

    @property
    def total(self) -> int:
        return sum(map(len, self.batches))

    @property
    def marked(self) -> int:
        return sum(len(batch) for batch in self.batches if batch[0].points is not None)

    @property
    def marks(self) -> list[Mark]:
        return [answer.mark for batch in self.batches for answer in batch if answer.mark]

    @property
    def item_uses(self) -> Counter[int]:
        """How many answers have each rubric item."""
        return Counter(id for mark in self.marks for id in mark.items)

    @property
    def earlier_comments(self) -> list[str]:
        """The comments that have been given, the commonest first."""
        said = Counter(mark.comment for mark in self.marks)
        said.update(line.text for mark in self.marks for line in mark.lines)
        return [text for text, _ in said.most_common(_OFFERED_COMMENTS) if text]

    def next_unmarked(self, after: str | None) -> StudentAnswer | None:
        """Return the next answer that has no mark, and that nobody else has open.

        Answers that must have a mark come round again if they were skipped. Code does not.
        """
        place, taken = self.place_of(after), self.found.claimed(visitor().name, self.task)
        later, skipped = self.batches, []
        if place is not None:
            key, before = self.batches[place][0].content.key, self.batches[:place]
            # An answer that was marked alone may have left equal ones before it.
            later = [b for b in before if b[0].content.key == key] + self.batches[place + 1 :]
            skipped = before
        needed = (b for b in skipped if b[0].content.automatic is None or b[0].waiting)
        firsts = (batch[0] for batch in (*later, *needed))
        return next((a for a in firsts if a.points is None and a.content.key not in taken), None)
