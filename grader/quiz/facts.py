"""What a part's key tells a student, so that practice can be kept from telling it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from .authoring.answers import Ask
from .authoring.blanks import halves
from .items import Answer


@dataclass(frozen=True)
class KeyFact:
    """What a student learns from a key: that `text` has the answer `verdict`.

    Each listed statement or pair is a fact. Any other part is one as a whole.
    """

    text: str
    verdict: Hashable


Allowed = Callable[[KeyFact], bool]


@dataclass(frozen=True)
class DraftPart:
    """A part before it is made. A sentence has an ask for each gap; any other part has one."""

    prompt: str
    asks: list[Ask]
    listed: list[Answer]

    @property
    def is_pool(self) -> bool:
        """Whether the part shows some of its list, and so can do without the rest."""
        return self.asks[0].listed and self.asks[0].kind != "ordering"

    def facts(self, stem: str) -> list[KeyFact]:
        kind, texts = self.asks[0].kind, [answer.text for answer in self.listed]
        if kind == "matching":
            return [KeyFact(*halves(pair)) for pair in self.listed]
        if kind == "ordering":
            return [KeyFact(" / ".join(sorted(texts)), tuple(map(sorted(texts).index, texts)))]
        if self.is_pool:
            return [KeyFact(statement.text, statement.right) for statement in self.listed]
        return [
            KeyFact(
                f"{stem}\n\n{self.prompt}".strip(),
                f"[{'; '.join(str(ask.key) for ask in self.asks)}]",
            )
        ]

    def kept(self, stem: str, allowed: Allowed) -> list[Answer] | None:
        """Return the entries of the list that are allowed, or None if the whole part is not."""
        facts = self.facts(stem)
        if not self.is_pool:
            return self.listed if allowed(facts[0]) else None
        entries = zip(self.listed, facts, strict=True)
        return [entry for entry, fact in entries if not fact.text or allowed(fact)]
