"""From each student's final grades to their total for the term."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from ...errors import UsageError
from ..book import Gradebook
from ..doubts import Doubt
from ..grade import Grade
from ..grades import GradeReader
from ..journal import now
from ..memory import without_collecting
from ..owners import is_anonymous, whole_class
from ..roster import Roster, Student
from ..work import Work
from .rules import Category, TermRules, read_term_rules


@dataclass(frozen=True)
class CategoryScore:
    """What a student has in one category. `percent` is None while it is open, or empty."""

    category: Category
    percent: float | None
    dropped: tuple[str, ...] = ()


@dataclass(frozen=True)
class TermGrade:
    """One student's term. Work is named by its label.

    Without categories, `total` and `out_of` are points. With them, the total is out of 100. It is
    None while any work is `open`, or if nothing counts yet.
    """

    student: Student
    grades: dict[str, Grade]  # for every work, as `Grade.brief` leaves them
    total: float | None
    out_of: float
    percent: float | None
    letter: str
    open: tuple[str, ...]  # needs attention, or awaits marks by hand
    zeros: tuple[str, ...]  # is missing, and counts as 0
    not_due: tuple[str, ...]  # is missing, but may still come in time, and so does not count
    categories: tuple[CategoryScore, ...]

    @property
    def dropped(self) -> tuple[str, ...]:
        return tuple(label for score in self.categories for label in score.dropped)

    @property
    def slip_days(self) -> int:
        """How many the student has spent."""
        return sum(grade.lateness.slip_days for grade in self.grades.values())


@dataclass(frozen=True)
class Term:
    """The graded work, in order of deadline, and a row for each student, in order of id."""

    works: list[Work]
    rows: list[TermGrade]
    rules: TermRules
    slip_days: int  # each student's budget
    ungraded: list[str]  # the work that is left out, as it has only a list of students so far

    @property
    def label(self) -> str:
        """A name for the term's files that no work has."""
        return "whole-term" if any(work.label == "term" for work in self.works) else "term"

    def refuse_if_empty(self) -> None:
        if not self.works:
            raise UsageError("Nothing is graded yet. Run `numgrade grade ASSIGNMENT PATH`.")


class _Score(NamedTuple):
    label: str
    earned: float
    out_of: float  # 0 for extra credit


@without_collecting()
def term_grades(book: Gradebook, student: str | None = None) -> Term:
    """Return the term for everybody, or for the student with this id."""
    people, moment = book.everyone(), now()
    enrolled = set().union(*map(book.enrolled, book.works()))
    # Work may be under an id that no roster has: it was graded without one, or names nobody.
    unlisted = [person for id, person in people.items() if id not in enrolled]
    roster = whole_class(book) if unlisted else Roster(())
    matches = {person.id: roster.resolve(person, by_name=False) for person in unlisted}
    listed_as = {id: match.student.id for id, match in matches.items() if match.student}
    may_be = {id: _may_be(roster, people[id]) for id in matches.keys() - listed_as.keys()}
    claimed = (person.id for person in chain(*may_be.values()))
    has_other_ids = student in {*listed_as, *listed_as.values(), *claimed}
    reader = GradeReader(book, None if has_other_ids else student)
    works = [work for work in reader.works if _is_graded(book, reader, work)]
    rules = read_term_rules(book, [work.label for work in works])
    # While a piece of work is marked anonymously, nobody can be said to have missed it.
    anonymous = {id for id, person in people.items() if is_anonymous(person)}
    anonymous = anonymous if len(anonymous) < len(people) else set()
    hidden = {work.id for work in works if anonymous and book.students(work, anonymous)}
    found: dict[str, dict[str, Grade]] = defaultdict(dict)
    for work in works:
        for id, grade in _with_claims(reader, work, may_be).items():
            own = found[listed_as.get(id, id)]
            own[work.label] = _one_of(work, own[work.label], grade) if work.label in own else grade
    rows = []
    for id in sorted(
        found.keys() - anonymous
        if student is None
        else found.keys() & {listed_as.get(student, student)}
    ):
        own = found[id]
        # An id that is on no roster, and is excused from everything, was only a stray file.
        if id in enrolled or any(grade.standing != "excused" for grade in own.values()):
            grades = {w.label: own.get(w.label) or reader.of_absent(w, people[id]) for w in works}
            grades |= {w.label: _unrevealed(grades[w.label]) for w in works if w.id in hidden}
            if sum(grade.lateness.slip_days for grade in grades.values()) > reader.slip_days:
                grades = {w.label: _under_one_id(w, id, grades[w.label]) for w in works}
            rows.append(_term_grade(people[id], grades, rules, moment))
    ungraded = [work.label for work in reader.works if work not in works]
    return Term(works, rows, rules, reader.slip_days, ungraded)


def _is_graded(book: Gradebook, reader: GradeReader, work: Work) -> bool:
    """Has anybody work or a mark in it? An import or a roster alone makes nobody's zero."""
    # The term needs these grades anyway, and reading them takes in any marks in adjustments.csv.
    if any(grade.attempt for grade in reader.briefs(work).values()):
        return True
    return any(book.journal.students(work.id, topic) for topic in ("attempt", "mark"))


def _may_be(roster: Roster, stranger: Student) -> tuple[Student, ...]:
    match = roster.resolve(stranger)
    return (match.student,) if match.student else match.candidates


def _with_claims(
    reader: GradeReader, work: Work, may_be: Mapping[str, tuple[Student, ...]]
) -> dict[str, Grade]:
    """Return a work's grades. A missing student needs attention if unmatched work may be theirs."""
    grades, claimed = reader.briefs(work), {}
    for stranger in may_be.keys() & grades.keys():
        if any(doubt.kind == "problem" for doubt in grades[stranger].doubts):
            doubts = (Doubt("problem", f"The work under {stranger} may be theirs."),)
            for student in may_be[stranger]:
                grade = grades.get(student.id) or reader.of_absent(work, student)
                if grade.standing == "missing":
                    claimed[student.id] = replace(grade, standing="needs_attention", doubts=doubts)
    return grades | claimed


def _unrevealed(grade: Grade) -> Grade:
    if grade.standing != "missing":
        return grade
    message = "It is marked anonymously. Reveal identities, then pull or give the new worksheet."
    return replace(grade, standing="needs_attention", doubts=(Doubt("problem", message),))


def _one_of(work: Work, one: Grade, other: Grade) -> Grade:
    """Return the grade of a student who has two ids in one work."""
    for first, second in (one, other), (other, one):
        if first.standing == "missing":
            return second
    return _in_doubt(work, one, other.student.id)


def _under_one_id(work: Work, id: str, grade: Grade) -> Grade:
    """Put a grade in doubt if it was earned under another id of the same student.

    This is for a student whose two ids, with a budget each, together spent too many slip days.
    """
    return grade if grade.student.id == id else _in_doubt(work, grade, id)


def _in_doubt(work: Work, grade: Grade, other_id: str) -> Grade:
    command = "grade" if work.kind == "assignment" else "quiz grade"
    message = (
        f"{grade.student.id} and {other_id} are one student. "
        f"Run `numgrade {command} {work.name} --roster FILE` with the class's roster."
    )
    return replace(
        grade, standing="needs_attention", score=None, doubts=(Doubt("problem", message),)
    )


def _term_grade(
    student: Student, grades: dict[str, Grade], rules: TermRules, moment: datetime
) -> TermGrade:
    scores, still_open, zeros, not_due = [], [], [], []
    for label, grade in grades.items():
        is_extra = label in rules.extra_credit
        if grade.score is not None:
            scores.append(_Score(label, grade.score, 0 if is_extra else grade.max_score))
        elif grade.is_open:
            still_open.append(label)
        elif grade.standing == "missing" and not is_extra:
            if grade.lateness.due and moment <= grade.lateness.due:
                not_due.append(label)
            else:
                zeros.append(label)
                scores.append(_Score(label, 0, grade.max_score))

    categories = tuple(_in_category(c, scores, still_open, grades) for c in rules.categories)
    total: float | None
    if categories:
        total, out_of = _weighted(categories), 100.0
        uncounted = [c.labels for c in rules.categories if not c.weight]
        still_open = [label for label in still_open if not any(label in s for s in uncounted)]
    else:
        total = round(sum(score.earned for score in scores), 6) if scores else None
        out_of = round(sum(score.out_of for score in scores), 6)
    total = None if still_open else total
    percent = round(100 * total / out_of, 2) if total is not None and out_of else None
    letter = "" if percent is None else rules.letter(percent)
    lists = tuple(still_open), tuple(zeros), tuple(not_due)
    return TermGrade(student, grades, total, out_of, percent, letter, *lists, categories)


def _in_category(
    category: Category, scores: Iterable[_Score], still_open: list[str], grades: Mapping[str, Grade]
) -> CategoryScore:
    own = [score for score in scores if score.label in category.labels]
    if not category.labels.isdisjoint(still_open):
        return CategoryScore(category, None)
    if category.is_extra:
        most = sum(grade.max_score for label, grade in grades.items() if label in category.labels)
        earned = sum(score.earned for score in own)
        return CategoryScore(category, 100 * earned / most if most else None)
    if not any(score.out_of for score in own):
        return CategoryScore(category, None)
    dropped = _worst(own, category.drop_lowest)
    return CategoryScore(category, 100 * _share(own, dropped), dropped)


def _worst(scores: list[_Score], count: int) -> tuple[str, ...]:
    """Return the `count` pieces whose dropping helps most. At least one piece is always kept.

    Where pieces are worth different points, those are not simply the lowest percentages. For a
    given share, the best to drop are those furthest below it in points; repeating that converges.
    """
    regular = [score for score in scores if score.out_of]
    count = min(count, len(regular) - 1)
    dropped: tuple[str, ...] = ()
    share = _share(scores, dropped)
    while count:
        ranked = sorted(regular, key=lambda score: score.earned - share * score.out_of)
        better = tuple(score.label for score in ranked[:count])
        if dropped and _share(scores, better) <= share:
            break
        dropped, share = better, _share(scores, better)
    return dropped


def _share(scores: list[_Score], dropped: tuple[str, ...]) -> float:
    kept = [score for score in scores if score.label not in dropped]
    return sum(score.earned for score in kept) / sum(score.out_of for score in kept)


def _weighted(scores: tuple[CategoryScore, ...]) -> float | None:
    """Return the total. A category in which nothing counts yet leaves its weight to the others."""
    parts = [(s.category, s.percent) for s in scores if s.percent is not None]
    weight = sum(category.weight for category, _ in parts if not category.is_extra)
    if not weight:
        return None
    shares = (percent * c.weight / (100 if c.is_extra else weight) for c, percent in parts)
    return round(sum(shares), 2)
