"""What the class report says, gathered one grade at a time so that no record need be kept."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..gradebook import Grade, Work
from ..judging.records import Check, TaskResult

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
class Group:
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
class Answer:
    person: Person
    text: str
    mark: float | None
    comment: str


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


class Summary:
    """The whole class's results in one assignment or quiz."""

    def __init__(self, work: Work) -> None:
        self.people: list[Person] = []
        self._by_id: dict[str, Person] = {}
        self.standings: dict[str, list[Person]] = defaultdict(list)
        self.scores: list[float] = []  # final, or so far where marks by hand are awaited
        self.tasks = {name: TaskTally(name, points) for name, points in work.points.items()}
        self.answers: dict[str, list[Answer]] = defaultdict(list)
        self._mistakes: dict[tuple[str, str], Group] = {}
        self._alike: dict[tuple[str, str], Group] = {}
        self._others: dict[tuple[str, str], Group] = {}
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
        self.standings[grade.standing].append(person)
        score = grade.subtotal if grade.standing == "awaiting_marks" else grade.score
        if score is not None:
            self.scores.append(score)
        for task in record.tasks:
            self._add_task(task, person, grade.adjustment.task_comments.get(task.name, ""))
        if record.status == "graded" and record.score is not None:
            for option, value in record.variant.items():
                self._variants[option][value].append(record.score)

    def named(self, ids: list[str]) -> list[Person]:
        return [self._by_id[id] for id in ids]

    def _add_task(self, task: TaskResult, person: Person, comment: str) -> None:
        tally = self.tasks.setdefault(task.name, TaskTally(task.name, task.max_score))
        if task.score is not None:
            tally.scores.append(task.score)
        if task.answer is not None:
            self.answers[task.name].append(Answer(person, task.answer, task.score, comment))
        for check in task.checks:
            tally.made[check.kind] += check.outcome in ("passed", "failed")
            tally.passed[check.kind] += check.outcome == "passed"
            if check.outcome == "failed":
                groups, key = self._place_of(task, check)
                group = groups.setdefault((task.name, key), Group(task.name, key, check))
                group.people.append(person)

    def _place_of(self, task: TaskResult, check: Check) -> tuple[dict[tuple[str, str], Group], str]:
        if check.kind != "correctness":
            return self._mistakes, f"right, but fails the {check.kind} check"
        if task.mistake and task.mistake.startswith("convention:"):
            return self._mistakes, "follows another variant: " + task.mistake.partition(":")[2]
        if task.mistake:
            return self._mistakes, task.mistake
        if task.likely_cause:
            return self._others, f"probably wrong because {task.likely_cause} is"
        if task.fingerprint:
            return self._alike, task.fingerprint
        return self._others, "gives no result"

    @property
    def attention(self) -> list[list[Person]]:
        """Those whose work needs attention, together where the reasons are the same."""
        groups = defaultdict(list)
        for person in self.standings["needs_attention"]:
            groups[person.reasons, tuple(person.scores_by_variant.items())].append(person)
        return sorted(groups.values(), key=len, reverse=True)

    @property
    def mistakes(self) -> list[Group]:
        return _largest_first(list(self._mistakes.values()))

    @property
    def alike(self) -> list[Group]:
        """The unrecognised wrong answers whose outputs are equal to somebody else's."""
        return _largest_first([group for group in self._alike.values() if len(group.people) > 1])

    @property
    def others(self) -> list[Group]:
        """Every other wrong answer."""
        alone: dict[str, Group] = {}
        for group in self._alike.values():
            if len(group.people) == 1:
                rest = Group(group.task, "wrong like nobody else's", group.check)
                alone.setdefault(group.task, rest).people += group.people
        return _largest_first([*alone.values(), *self._others.values()])

    @property
    def variants(self) -> dict[str, list[Mean]]:
        """For each option that differs in the class, the mean automatic score under each value."""
        return {
            option: [Mean.of(value, scores) for value, scores in sorted(values.items())]
            for option, values in self._variants.items()
            if 1 < len(values) <= _MOST_VALUES
        }


def _largest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.people))


def _remarks(grade: Grade) -> tuple[str, ...]:
    remarks = {
        str(grade.lateness): grade.lateness.late,
        "extension": grade.adjustment.extension or grade.adjustment.never_late,
        "override": grade.adjustment.override is not None,
        f"{len(grade.attempts)} attempts": len(grade.attempts) > 1,
        "another variant's convention": any(task.convention for task in grade.record.tasks),
    }
    return tuple(remark for remark, applies in remarks.items() if applies)
