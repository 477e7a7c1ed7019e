"""The item analysis: difficulty, discrimination, which mistakes drew whom, and unfair draws."""

import re
import statistics
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...gradebook import Grade
from ...phrases import some
from ..builds import QuizVariant
from ..items import Answer, Item, Part
from .entries import quoted
from .keys import Keys
from .scoring import MarkedPart, marked_variants

FEWEST_FOR_DISCRIMINATION = 10  # students; with fewer, a correlation is mostly noise
_FEWEST_FOR_KEY = 5  # responses; with fewer, all may simply be wrong
_FEWEST_FOR_VARIANT = 5  # students who had it, and who had others
_LEAST_GAP = 0.15  # in the share with full marks; a smaller one is not worth acting on
_FALSE_ALARMS = 0.05  # the chance that a quiz whose variants are all alike has one named
_NUMBER = re.compile(r"[-−]?\b\d+(?:\.\d+)?")
_ALIKE = ", or the like with other numbers"


@dataclass
class CommonMistake:
    """One way to lose marks, and the students who lost them that way.

    `title` and `hint` are Markdown, and come from the first such student's variant.
    """

    title: str
    hint: str
    students: list[str] = field(default_factory=list)


@dataclass
class ItemTally:
    """One question, or one part of it, over all its variants."""

    task: str
    question: str
    label: str
    # Each variant that was answered: its item, its part, and how often each response was given.
    answered: dict[str, tuple[Item, Part, Counter[str]]] = field(default_factory=dict)
    shares: list[float] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)  # each one's share of the other questions
    blank: int = 0
    mistakes: dict[str, CommonMistake] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.task + self.label

    @property
    def difficulty(self) -> float:
        """The mean share of the points that was earned: lower is harder."""
        return statistics.fmean(self.shares)

    @property
    def discrimination(self) -> float | None:
        """The correlation with the score on the other questions, where there can be one."""
        varies = len(set(self.shares)) > 1 and len(set(self.rests)) > 1
        enough = len(self.shares) >= FEWEST_FOR_DISCRIMINATION
        return statistics.correlation(self.shares, self.rests) if varies and enough else None

    @property
    def is_unmatched(self) -> bool:
        """Whether enough students answered to doubt the key, and none of them matched it."""
        return len(self.shares) - self.blank >= _FEWEST_FOR_KEY and 1 not in self.shares

    @property
    def examples(self) -> list[tuple[str, Item, Part, list[tuple[str, int]]]]:
        """The three variants that most students answered, each with its commonest responses."""
        codes = sorted(self.answered, key=lambda code: -self.answered[code][2].total())[:3]
        found = [(code, *self.answered[code]) for code in codes]
        return [(code, item, part, given.most_common(5)) for code, item, part, given in found]

    @property
    def commonest(self) -> list[CommonMistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: -len(mistake.students))


@dataclass(frozen=True)
class HarderVariant:
    """A variant, or a question in a pool, on which fewer had full marks than chance explains."""

    task: str
    name: str
    students: list[str]
    full: int
    others: int
    others_full: int

    def __str__(self) -> str:
        return (
            f"{self.task}, {self.name}: full marks for {self.full} of {len(self.students)}, "
            f"against {self.others_full} of {self.others} on the others"
        )


class Analysis:
    """A quiz's items, gathered one grade at a time. It counts the marks that the keys give."""

    def __init__(self, keys: Keys) -> None:
        self._keys, self.students = keys, 0
        self._items: dict[tuple[str, str, str], ItemTally] = {}
        # For each set of things that were dealt as equals: who had which, and with full marks?
        self._dealt: dict[tuple[str, ...], dict[str, dict[str, bool]]] = defaultdict(
            lambda: defaultdict(dict)
        )

    def add(self, grade: Grade) -> None:
        """Add a student's grade to the analysis, unless they have no score."""
        tasks = marked_variants(grade.record, self._keys) if grade.standing == "graded" else {}
        self.students += bool(tasks)
        id, sums = grade.student.id, {task: _points(own) for task, own in tasks.items()}
        earned, most = (sum(pair[side] for pair in sums.values()) for side in (0, 1))
        for task, variants in tasks.items():
            rest = round((earned - sums[task][0]) / ((most - sums[task][1]) or 1), 9)
            for variant, verdicts in variants:
                question = variant.item.question
                for verdict in verdicts:
                    key = task, question, verdict.part.label
                    if verdict.share is not None:
                        item = self._items.setdefault(key, ItemTally(*key))
                        _count(item, verdict, id, rest)
                        if not verdict.blank:
                            first = variant.item, verdict.part, Counter[str]()
                            item.answered.setdefault(variant.code, first)[2][verdict.response] += 1
                if all(verdict.share is not None for verdict in verdicts):
                    full = all(verdict.share == 1 for verdict in verdicts)
                    name = task + verdicts[0].part.label * (len(variants) > 1)
                    self._dealt[name, question][f"variant {variant.code}"][id] = full
                    self._dealt[name,][f"question {question}"][id] = full

    @property
    def items(self) -> list[ItemTally]:
        return [self._items[k] for k in sorted(self._items, key=lambda k: (len(k[0]), *k))]

    @property
    def unmatched(self) -> list[ItemTally]:
        """The items whose key nobody matched."""
        return [item for item in self.items if item.is_unmatched]

    def harder(self) -> list[HarderVariant]:
        """Return what fails Fisher's exact test, allowing for how many were tested."""
        tested = [h for key, dealt in self._dealt.items() for h in _comparisons(key[0], dealt)]
        gaps = [
            h for h in tested if h.others_full / h.others - h.full / len(h.students) >= _LEAST_GAP
        ]
        return [harder for harder in gaps if _chance(harder) * len(tested) < _FALSE_ALARMS]

    def lines(self) -> Iterator[str]:
        """Yield the analysis for a terminal."""
        if not (items := self.items):
            return
        names = [f"{item.name} {item.question}" for item in items]
        width = max(map(len, names))
        yield f"{'item':{width}}  students  earned  discrimination  blank"
        for name, item in zip(names, items, strict=True):
            r = "-" if item.discrimination is None else f"{item.discrimination:.2f}"
            figures = f"{len(item.shares):8}  {item.difficulty:6.0%}  {r:>14}  {item.blank:5}"
            yield f"{name:{width}}  {figures}"
        mistakes = [(item, mistake) for item in items for mistake in item.commonest[:3]]
        yield from ["", "Commonest mistakes:"] * bool(mistakes)
        for item, mistake in mistakes:
            title = textwrap.shorten(re.sub("[`$]", "", mistake.title), 70, placeholder=" ...")
            yield f"  {item.name}, {title}: {len(mistake.students)} ({some(mistake.students, 3)})"
        yield from ["", "Nobody matched the key, so check it:"] * bool(self.unmatched)
        for item in self.unmatched:
            code, _, part, given = item.examples[0]
            common = ", ".join(f"{quoted(response)} ({count})" for response, count in given)
            yield f"  {item.name} {item.question}: in {code} it is {part.key}; given: {common}"
            yield f"    If it is wrong, mend it, and add --correct-key {item.question}"
        harder = self.harder()
        yield from ["", "Harder than chance explains:"] * bool(harder)
        yield from (f"  {found}" for found in harder)


def analyse(grades: Iterable[Grade], keys: Keys) -> Analysis:
    """Return the analysis of a whole class."""
    analysis = Analysis(keys)
    for grade in grades:
        analysis.add(grade)
    return analysis


def _points(variants: list[tuple[QuizVariant, list[MarkedPart]]]) -> tuple[float, float]:
    """Return the points that the keys gave in one task, and the most that they could give."""
    marked = [v for _, verdicts in variants for v in verdicts if v.share is not None]
    return sum(v.points * (v.share or 0) for v in marked), sum(v.points for v in marked)


def _count(item: ItemTally, verdict: MarkedPart, student: str, rest: float) -> None:
    item.shares.append(verdict.share or 0)
    item.rests.append(rest)
    item.blank += verdict.blank
    found = [
        (_title(own, answer) + _where(verdict.part, own.part), answer.hint)
        for own in verdict.blanks or [verdict]
        for answer in own.mistakes
    ]
    found += [(f"left out “{answer.text}”", answer.hint) for answer in verdict.omissions]
    if not verdict.blank and not verdict.matched:
        found.append(("another answer" if verdict.part.kind == "text" else "another number", ""))
    # Variants state one mistake with different numbers.
    for key, (title, hint) in {_NUMBER.sub("#", t): (t, h) for t, h in found}.items():
        mistake = item.mistakes.setdefault(key, CommonMistake(title, hint))
        mistake.students.append(student)
        if not mistake.title.startswith(title) and not mistake.title.endswith(_ALIKE):
            mistake.title += _ALIKE


def _title(verdict: MarkedPart, answer: Answer) -> str:
    if answer.mistake:
        return f"`{answer.mistake}`"
    if answer.value is not None:
        return answer.hint or "another number"
    if verdict.part.kind == "true_false":
        return f"said {answer.text}" + f": {answer.hint}" * bool(answer.hint)
    if verdict.part.kind == "text":
        return f"wrote “{answer.text}”"
    return f"chose “{answer.text}”"


def _where(part: Part, blank: Part) -> str:
    """Return the words that say in which row of a matching or an ordering a choice was made."""
    if part.kind == "ordering":
        return f" where “{blank.right_text}” belongs"
    return f" for “{blank.prompt}”" if part.kind == "matching" else ""


def _comparisons(task: str, dealt: dict[str, dict[str, bool]]) -> Iterator[HarderVariant]:
    count, full = sum(map(len, dealt.values())), sum(sum(own.values()) for own in dealt.values())
    for name, own in dealt.items():
        if min(len(own), count - len(own)) >= _FEWEST_FOR_VARIANT:
            theirs = sum(own.values())
            yield HarderVariant(task, name, list(own), theirs, count - len(own), full - theirs)


def _chance(found: HarderVariant) -> float:
    """Return the chance of so few full marks, if those in the class were dealt out at random."""
    from scipy.stats import hypergeom  # slow to import, and a small class never needs it

    count, full = len(found.students), found.full
    return float(hypergeom.cdf(full, count + found.others, full + found.others_full, count))
