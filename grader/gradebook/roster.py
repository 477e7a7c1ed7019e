"""Who is in the class, and the one rule that decides which of them a file or a row means."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..course.variants.stamps import folded
from ..errors import unknown
from . import names

_PERSONAL = ("number", "username", "email")  # these mean the same in every system
_LMS_NUMBERS = ("canvas_id", "moodle_id")  # these may equal somebody else's id by chance
_LASTING = (*_PERSONAL, "canvas_id")
IDENTIFIERS = ("id", *_PERSONAL, *_LMS_NUMBERS)


@dataclass(frozen=True)
class Student:
    """One student. Every field is text, and blank if it is not known."""

    id: str
    name: str = ""
    email: str = ""
    section: str = ""
    number: str = ""  # the institution's: SIS User ID, Student ID, SID or ID number
    username: str = ""  # Blackboard's Username, Canvas's SIS Login ID
    canvas_id: str = ""
    moodle_id: str = ""  # the participant number, which Moodle changes with each assignment
    group: str = ""

    @property
    def identifiers(self) -> tuple[str, ...]:
        """All that this student is known by, `id` first."""
        return tuple(dict.fromkeys(filter(None, (getattr(self, kind) for kind in IDENTIFIERS))))

    @property
    def described(self) -> str:
        """The student as a message names them: `Ann Lee (s017)`."""
        return self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Match:
    """Who a claim means. If nobody can be chosen, `student` is None and `problem` says why."""

    student: Student | None = None
    problem: str = ""
    candidates: tuple[Student, ...] = ()  # who it may be, if nobody was chosen
    by_name: bool = False  # nothing but a name speaks for `student`


@dataclass(frozen=True)
class Roster:
    """The students, in the file's order."""

    students: tuple[Student, ...]

    def __iter__(self) -> Iterator[Student]:
        return iter(self.students)

    def __len__(self) -> int:
        return len(self.students)

    def resolve(self, claim: Student | str, *, by_name: bool = True) -> Match:
        """Return the student whom `claim` means, with whatever the claim adds to their entry.

        A claim holds what a file says of somebody; a text is an id as a person typed it.
        Identifiers decide, and a name only where none is on the roster and `by_name` is set.
        Nobody is chosen if the identifiers disagree, or if the name is another student's.
        """
        claim = Student(claim) if isinstance(claim, str) else claim
        if not self.students:
            return _undecided(claim, [])
        identified, numbered = self._identified(claim), self._numbered(claim)
        # Moodle's number may be another assignment's, or a user id, so it never outweighs an id.
        found = _unique([*identified, *(s for s in numbered if not identified or claim.canvas_id)])
        if len(found) > 1:
            return _undecided(claim, found)
        if found:
            return self._checked_by_name(claim, found[0], is_identified=bool(identified))
        named = self._named(claim.name or claim.id) if by_name else []
        named = [student for student in named if not _have_other_ids(claim, student)]
        if len(named) == 1:
            return Match(_joined(named[0], claim), by_name=True)
        return _undecided(claim, named)

    def resolve_all(self, claims: Iterable[Student]) -> dict[Student, Match]:
        """Resolve the claims of one file, in which two namesakes must not become one student."""
        matches = {claim: self.resolve(claim) for claim in dict.fromkeys(claims)}
        claimed = defaultdict(set)
        for claim, match in matches.items():
            if match.student:
                claimed[match.student.id].add(folded(claim.id))
        for claim, match in matches.items():
            if match.student and match.by_name and len(claimed[match.student.id]) > 1:
                matches[claim] = namesake(claim, *self._called(match.student.id, ()))
        return matches

    def find(self, identifier: str) -> Student | None:
        """Return the student with this id, or else the only one with this other identifier."""
        return self.resolve(identifier, by_name=False).student if self.students else None

    def stranger(self, claim: Student, source: str) -> Student:
        """Return the claim under an id that is no listed student's, to store its unmatched work."""
        return replace(claim, id=f"{source}-{claim.id}") if self.having("id", claim.id) else claim

    def having(self, kind: str, value: str) -> list[Student]:
        """Return the students whose field `kind`, one of `IDENTIFIERS`, is `value` in any case."""
        return self._by_identifier.get((kind, folded(value)), [])

    def members(self, group: str) -> list[Student]:
        """Return the students in the group of this name, however a file's name spells it."""
        if not self._by_group:
            return []
        found = self._by_group.get(names.letters(group), [])
        exact = [student for student in found if student.group == group]
        return exact or (found if len({folded(student.group) for student in found}) == 1 else [])

    @property
    def emails(self) -> dict[str, str]:
        """The id for each email address, both folded. One that two students share names neither."""
        own = (s for s in self.students if s.email and self.having("email", s.email) == [s])
        return {folded(student.email): folded(student.id) for student in own}

    @property
    def file_names(self) -> dict[str, str]:
        """The name of each student's own file or folder, by their id."""
        return {student.id: file_name(student.id) for student in self.students}

    def _identified(self, claim: Student) -> list[Student]:
        """Return those whom the claim's number, username or address names; or else its id."""
        found = []
        for kind in _PERSONAL:
            if value := getattr(claim, kind):
                others = (s for s in self._called(value, _PERSONAL) if not getattr(s, kind))
                found.append(self.having(kind, value) or list(others))
        is_own_id = claim.id not in (getattr(claim, kind) for kind in IDENTIFIERS[1:])
        if is_own_id and not any(found) and not self.having("canvas_id", claim.canvas_id):
            found = [self._called(claim.id, IDENTIFIERS)]
        # An address that two students share counts only if nothing tells them apart.
        found = [students for students in found if len(students) == 1] or found
        return _unique(
            student
            for students in found
            for student in students
            if not (claim.canvas_id and student.canvas_id) or claim.canvas_id == student.canvas_id
        )

    def _numbered(self, claim: Student) -> list[Student]:
        """Return those who have the claim's number in an LMS, in its own column or as their id."""
        for kind in _LMS_NUMBERS:
            if found := self.having(kind, getattr(claim, kind)):
                return found
        if claim.id == claim.canvas_id:
            return [student for student in self.having("id", claim.id) if not student.canvas_id]
        same = self.having("id", claim.id) if claim.id == claim.moodle_id else []
        return [student for student in same if not student.name or self._is_named(student, claim)]

    def _checked_by_name(self, claim: Student, student: Student, is_identified: bool) -> Match:
        if self._is_named(student, claim):
            return Match(_joined(student, claim))
        start = f"The id {claim.id} is that of {student.described}, but the name {claim.name}"
        if named := self._named(claim.name):
            problem = f"{start} is that of {_either(named)}."
            return Match(None, problem, (*named, student))
        # An LMS also puts a group's name beside a number, which may be any student's.
        if not is_identified and not names.resemble(claim.name, student.name):
            return Match(None, f"{start} is not theirs.", (student,))
        return Match(_joined(student, claim))

    def _is_named(self, student: Student, claim: Student) -> bool:
        """Is the claim's name this student's, perhaps with a middle name more or less?"""
        ours, theirs = names.words(student.name), names.words(claim.name)
        is_part = min(len(ours), len(theirs)) > 1 and (ours <= theirs or theirs <= ours)
        return is_part or student in self._named(claim.name)

    def _called(self, text: str, kinds: Iterable[str]) -> list[Student]:
        """Return the student with this id, or else those who have it in one of these fields."""
        same = self.having("id", text)
        exact = [student for student in same if student.id == text]
        return exact or same or _unique(s for kind in kinds for s in self.having(kind, text))

    def _named(self, name: str) -> list[Student]:
        """Find `Ann Lee` as `Lee, Ann` and as `leeann`; without accents only if need be."""
        if not names.letters(name):
            return []
        keys = ((True, names.letters(name)), (False, names.unaccented(name)))
        return list(next(filter(None, map(self._by_name.get, keys)), ()))

    @cached_property
    def _by_identifier(self) -> dict[tuple[str, str], list[Student]]:
        index = defaultdict(list)
        for student in self.students:
            for kind in IDENTIFIERS:
                if value := getattr(student, kind):
                    index[kind, folded(value)].append(student)
        return index

    @cached_property
    def _by_name(self) -> dict[tuple[bool, str], dict[Student, None]]:
        index: dict[tuple[bool, str], dict[Student, None]] = defaultdict(dict)
        for student in self.students:
            for name in names.rotations(student.name):
                index[True, names.letters(name)][student] = None
                index[False, names.unaccented(name)][student] = None
        return index

    @cached_property
    def _by_group(self) -> dict[str, list[Student]]:
        index = defaultdict(list)
        for student in self.students:
            if student.group:
                index[names.letters(student.group)].append(student)
        return index


def namesake(claim: Student, student: Student) -> Match:
    """Refuse a match by name, because another submission has been matched to that student."""
    problem = f"{claim.described} has the name of {student.id}, but so has another submission."
    return Match(None, problem, (student,))


def unknown_student(id: str, known: Iterable[str]) -> str:
    """Return a sentence that refuses an id, and offers the nearest but does not list the class."""
    return unknown("student", id, known).partition(" Known:")[0]


def _undecided(claim: Student, candidates: list[Student]) -> Match:
    if not candidates:
        return Match(None, f"{claim.described} is not on the roster.")
    problem = f"{claim.described} could be {_either(candidates)} on the roster."
    return Match(None, problem, tuple(candidates))


def _either(students: list[Student]) -> str:
    return " or ".join(student.id for student in students[:5])


def _have_other_ids(claim: Student, student: Student) -> bool:
    """Do both have an identifier of one kind? As none matched, they are then two people."""
    return any(getattr(claim, kind) and getattr(student, kind) for kind in _LASTING)


def _joined(student: Student, claim: Student) -> Student:
    added = {field: text for field, text in vars(claim).items() if not getattr(student, field)}
    return replace(student, **added | {"moodle_id": claim.moodle_id or student.moodle_id})


def _unique(students: Iterable[Student]) -> list[Student]:
    return list(dict.fromkeys(students))


def file_name(student: str) -> str:
    """Return a name for this id's file or folder that is safe on every system.

    An ordinary id is its own name. Any other is simplified and given a hash, so that it stays
    distinct. The names of our own folders and pages, such as `everyone`, are never returned.
    """
    name = re.sub(r"[^\w@+. -]|^[. -]|[. ]$", "_", unicodedata.normalize("NFC", student))
    name = name.encode()[:100].decode(errors="ignore")
    reserved = r"(everyone|index|class|con|prn|aux|nul|com\d|lpt\d) *(\..*)?"
    if name and name == student and not re.fullmatch(reserved, name, re.IGNORECASE):
        return name
    digest = hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()
    return f"{name.replace('.', '_')}~{digest[:12]}"
