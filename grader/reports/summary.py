"""What the class report says, gathered one grade at a time so that no record need be kept."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..gradebook import Grade, Gradebook, Work
from ..gradebook.staleness import overtaken
from ..judging.records import Check, TaskResult
from ..judging.text import mistake_title
from ..phrases import counted
from ..quiz.marking import Analysis, load_keys

_UNLIKE = "Wrong like nobody else's"
_MOST_VALUES = 20  # an option with more, such as a quiz's variant code, makes no useful table


@dataclass(frozen=True)
class Person:
    """A student's line in the class report. `page` is a link to their own."""

    id: str
    name: str
    section: str
    page: str
    standing: str
    score: float | None
    remarks: tuple[str, ...]
    reasons: tuple[str, ...]
    scores_by_variant: dict[str, float | None]


@dataclass
class SharedLoss:
    """The students who lost marks in one task in one way. `check` is the first one's."""

    task: str
    title: str
    check: Check
    people: list[Person] = field(default_factory=list)


@dataclass
class TaskTally:
    name: str
    max_score: float
    scores: list[float] = field(default_factory=list)
    made: Counter[str] = field(default_factory=Counter)  # checks, by kind
    passed: Counter[str] = field(default_factory=Counter)

    @property
    def full(self) -> int:
        return sum(score >= self.max_score for score in self.scores)


@dataclass(frozen=True)
class WrittenAnswer:
    """One answer to mark by hand. `waiting` says why an earlier mark does not count."""

    person: Person
    group: str
    task: TaskResult
    comment: str
    waiting: str


@dataclass(frozen=True)
class Mean:
    """The mean of some scores, and two standard errors of it."""

    label: str
    count: int
    value: float
    margin: float | None

    @classmethod
    def of(cls, label: str, scores: list[float]) -> "Mean":
        count = len(scores)
        margin = 2 * statistics.stdev(scores) / math.sqrt(count) if count > 1 else None
        return cls(label, count, statistics.fmean(scores), margin)


class ClassSummary:
    """The whole class's results in one assignment or quiz.

    The tasks of those who were excused, or given an override, count in none of its figures.
    """

    def __init__(self, book: Gradebook, work: Work) -> None:
        self.book, self.work = book, work
        self.people: list[Person] = []
        self.standings: dict[str, list[Person]] = defaultdict(list)
        self.scores: list[float] = []  # final, or so far where marks by hand are awaited
        self.tasks = {name: TaskTally(name, points) for name, points in work.points.items()}
        self.answers: dict[str, list[WrittenAnswer]] = defaultdict(list)
        is_quiz = work.kind == "quiz"
        self.analysis = Analysis(load_keys(book.course, work.name)) if is_quiz else None
        self._by_id: dict[str, Person] = {}
        self._briefs: list[Grade] = []
        self._answered: set[tuple[int, str]] = set()
        self._losses: dict[str, dict[tuple[str, str], SharedLoss]] = defaultdict(dict)  # by kind
        self._variants: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, grade: Grade, page: str) -> None:
        student, record = grade.student, grade.record
        person = Person(
            *(student.id, student.name, student.section, page, grade.standing, grade.score),
            _remarks(grade),
            grade.reasons,
            record.scores_by_variant,
        )
        self.people.append(person)
        self._by_id[person.id] = person
        self._briefs.append(grade.brief())
        self.standings[grade.standing].append(person)
        score = grade.subtotal if grade.standing == "awaiting_marks" else grade.score
        if score is not None:
            self.scores.append(score)
        if grade.is_settled_by_hand:
            return
        for task in record.tasks:
            self._add_task(task, person)
            if task.answer is not None:
                self._add_answer(task, person, grade)
        if self.analysis:
            self.analysis.add(grade)
        if record.status == "graded" and record.score is not None:
            for option, value in record.variant.items():
                self._variants[option][value].append(record.score)

    def named(self, ids: list[str]) -> list[Person]:
        return [self._by_id[id] for id in ids]

    def _add_answer(self, task: TaskResult, person: Person, grade: Grade) -> None:
        key = (grade.attempt.id if grade.attempt else 0, task.name)
        if key not in self._answered:  # a group's answer is marked once
            self._answered.add(key)
            comment = grade.adjustment.task_comments.get(task.name, "")
            doubts = (d for d in grade.doubts if d.kind == "confirm" and d.task == task.name)
            waiting = " ".join(doubt.message for doubt in doubts)
            answer = WrittenAnswer(person, grade.group, task, comment, waiting)
            self.answers[task.name].append(answer)

    def _add_task(self, task: TaskResult, person: Person) -> None:
        tally = self.tasks.setdefault(task.name, TaskTally(task.name, task.max_score))
        if task.score is not None:
            tally.scores.append(task.score)
        for check in task.checks:
            tally.made[check.kind] += check.outcome in ("passed", "failed")
            tally.passed[check.kind] += check.outcome == "passed"
            for kind, title in _losses(task, check):
                # To ignore one's conventions is one mistake, however many tasks it costs.
                key = ("", "") if kind == "convention" else (task.name, title)
                loss = self._losses[kind].setdefault(key, SharedLoss(key[0], title, check))
                if not loss.people or loss.people[-1] is not person:
                    loss.people.append(person)

    @cached_property
    def overtaken(self) -> int:
        """The number of scores that date from before the assignment was last edited."""
        return len(overtaken(self.book.course, self.work, self._briefs))

    @property
    def attention(self) -> list[list[Person]]:
        """Those whose work needs attention, together where the reasons are the same."""
        groups = defaultdict(list)
        for person in self.standings["needs_attention"]:
            groups[person.reasons, tuple(person.scores_by_variant.items())].append(person)
        return sorted(groups.values(), key=len, reverse=True)

    @property
    def mistakes(self) -> list[SharedLoss]:
        """The recognised mistakes, and the checks that right answers failed."""
        has_variants = any(len(values) > 1 for values in self._variants.values())
        conventions = [
            replace(loss, title="Ignored their variant" if has_variants else loss.title)
            for loss in self._losses["convention"].values()
        ]
        return _largest_first([*self._losses["mistake"].values(), *conventions])

    @property
    def repairs(self) -> list[SharedLoss]:
        """The unrecognised wrong answers that are mended by the same edit as somebody else's."""
        return self._shared("repair")

    @property
    def alike(self) -> list[SharedLoss]:
        """The unrecognised wrong answers whose outputs are equal to somebody else's."""
        return self._shared("outputs")

    @property
    def others(self) -> list[SharedLoss]:
        """Every other wrong answer, by its cause where it gave no result."""
        shared = (*self.repairs, *self.alike)
        grouped = {(loss.task, person.id) for loss in shared for person in loss.people}
        rest = [
            replace(loss, people=[p for p in loss.people if (loss.task, p.id) not in grouped])
            if loss.title == _UNLIKE
            else loss
            for loss in self._losses["other"].values()
        ]
        return _largest_first([loss for loss in rest if loss.people])

    def _shared(self, kind: str) -> list[SharedLoss]:
        return _largest_first([loss for loss in self._losses[kind].values() if loss.people[1:]])

    @property
    def variants(self) -> dict[str, list[Mean]]:
        """For each option that differs in the class, the mean automatic score under each value."""
        return {
            option: [Mean.of(value, scores) for value, scores in sorted(values.items())]
            for option, values in self._variants.items()
            if 1 < len(values) <= _MOST_VALUES
        }


def _losses(task: TaskResult, check: Check) -> Iterator[tuple[str, str]]:
    """Yield the kind and the title of each heading under which a check belongs, if it failed."""
    if check.outcome != "failed":
        return
    if check.kind != "correctness":
        yield "mistake", f"Right, but fails the {check.kind} check"
    elif task.mistake:
        is_convention = task.mistake.startswith("convention:")
        yield "convention" if is_convention else "mistake", mistake_title(task.mistake)
    elif task.likely_cause:
        yield "other", f"Probably wrong because {task.likely_cause} is"
    else:
        if task.repair:
            yield "repair", task.repair
        if task.fingerprint:
            yield "outputs", task.fingerprint
        if task.cause:
            yield "other", task.cause[0].upper() + task.cause[1:]
        else:
            yield "other", _UNLIKE if task.fingerprint else "Fails"


def _largest_first(groups: list[SharedLoss]) -> list[SharedLoss]:
    return sorted(groups, key=lambda group: -len(group.people))


def _remarks(grade: Grade) -> tuple[str, ...]:
    remarks = {
        str(grade.lateness): grade.lateness.late,
        counted(grade.lateness.slip_days, "slip day"): grade.lateness.slip_days,
        f"group {grade.group}": grade.group,
        "extension": grade.adjustment.extension or grade.adjustment.never_late,
        "override": grade.adjustment.override is not None,
        f"{len(grade.attempts)} attempts": len(grade.attempts) > 1,
        "another convention": any(task.convention for task in grade.record.tasks),
    }
    return tuple(remark for remark, applies in remarks.items() if applies)
