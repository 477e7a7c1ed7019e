"""Dealing a quiz's draws into pools and papers."""

import itertools
import json
from collections.abc import Iterator, Sequence

from ..course import Course
from ..errors import CourseError, NumgradeError
from ..gradebook.roster import Student
from ..tasks.drawing import stable_number
from .builds import Build, Paper, QuizVariant, make_code
from .drawing import Dealer
from .formats.typesetting import Typesetter, check_markup
from .items import Item
from .questions import Question
from .quizzes import Quiz, Slot
from .statements import StatementLedger
from .systems import QuizSystem

_REPEATS = 20  # draws in a row that bring nothing new, after which a question has no more to give


class Deck:
    """A quiz's questions, ready to be drawn from `seed` for one `side`: practice or marks.

    Each draw is tried on `typesetter`. The statements of that side are added to `ledger`.
    """

    def __init__(
        self,
        course: Course,
        quiz: Quiz,
        seed: str,
        typesetter: Typesetter,
        ledger: StatementLedger,
        side: str,
    ) -> None:
        self.quiz, self._seed, self._secret = quiz, seed, course.secret
        self._typesetter, self.ledger = typesetter, ledger
        self.dealers = {
            name: Dealer(Question(course, name), course.secret, ledger) for name in quiz.questions
        }
        for dealer in self.dealers.values():  # in turn, since two may share a statement
            dealer.division.record(side)
        self._shapes: dict[str, tuple[int, ...]] = {}

    def practice(self, count: int) -> Iterator[tuple[float, dict[str, Iterator[Item]]]]:
        """Yield the points of each slot that can be practised, and its questions' draws by name."""
        for slot in self.quiz.slots:
            if names := [name for name in slot.questions if self.dealers[name].can_practise]:
                yield (
                    slot.points,
                    {n: itertools.islice(self._different(n, True), count) for n in names},
                )

    def pools(self, system: QuizSystem, count: int) -> Build:
        """Return up to `count` variants of each question, from which an LMS draws."""
        pools = [
            group
            for slot in self.quiz.slots
            for group in system.regroup(slot, self._pool(slot.questions, count))
        ]
        variants = [
            self._variant(index, slot, item)
            for index, (slot, pool) in enumerate(pools)
            for item in pool
        ]
        return self._build(system.name, [slot for slot, _ in pools], variants, [])

    def papers(self, readers: Sequence[Student] | int) -> Build:
        """Return a paper for each student, or so many papers. None depends on who else gets one."""
        students = [Student("")] * readers if isinstance(readers, int) else readers
        papers, variants = [], []
        for number, student in enumerate(students):
            own, who = [], student.id or number
            for index, slot in enumerate(self.quiz.slots):
                turn = stable_number(self._secret, self.quiz.name, self._seed, who, index)
                name = slot.questions[turn % len(slot.questions)]
                own.append(self._variant(index, slot, self._deal(name, ("paper", who), False)))
            codes = tuple(variant.code for variant in own)
            code = make_code("P", self._secret, who, codes)
            papers.append(Paper(code, codes, student.id, student.name))
            variants += own
        return self._build("pdf", self.quiz.slots, variants, papers)

    def _pool(self, names: Sequence[str], count: int) -> list[Item]:
        """Return the draws of some questions, taking turns."""
        draws = [itertools.islice(self._different(name, False), count) for name in names]
        return [item for turn in itertools.zip_longest(*draws) for item in turn if item]

    def _different(self, name: str, practice: bool) -> Iterator[Item]:
        seen, repeats = set(), 0
        for number in itertools.count():
            item = self._deal(name, ("pool", number), practice)
            repeats = repeats + 1 if item.identity in seen else 0
            if repeats == _REPEATS:
                return
            if not repeats:
                seen.add(item.identity)
                yield item

    def _deal(self, name: str, purpose: object, practice: bool) -> Item:
        dealer, seed = self.dealers[name], repr((self.quiz.name, self._seed, purpose))
        item = dealer.practice(seed) if practice else dealer.graded(seed)
        with dealer.question.template.blamed():
            check_markup(item, self._typesetter)
        if self._shapes.setdefault(name, _shape(item)) != _shape(item):
            place = dealer.question.place_of_part(0)
            raise CourseError(f"{place}: the parts differ from draw to draw")
        return item

    def _variant(self, index: int, slot: Slot, item: Item) -> QuizVariant:
        content = json.dumps({**item.to_json(), "seed": "", "plots": list(item.plots)})
        code = make_code("V", self._secret, self.quiz.name, index, slot.points, content)
        return QuizVariant(code, index, slot.points, item)

    def _build(
        self, medium: str, slots: Sequence[Slot], variants: list[QuizVariant], papers: list[Paper]
    ) -> Build:
        quiz, by_code = self.quiz, {variant.code: variant for variant in variants}
        clash = any(by_code[variant.code].item != variant.item for variant in variants)
        if clash or len({paper.code for paper in papers}) < len(papers):
            raise NumgradeError("By rare chance, two draws got one code. Use another --seed.")
        return Build(
            quiz.name, quiz.title, medium, self._seed, tuple(slots), by_code, tuple(papers),
            quiz.instructions,
        )  # fmt: skip


def _shape(item: Item) -> tuple[int, ...]:
    return tuple(part.weight for part in item.parts)
