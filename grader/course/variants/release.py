"""The record of what was handed out, and the variant under which a submission is graded."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...errors import CourseError
from ...tasks import Assignment, Variant
from .. import Course, stored_json, write_atomically
from . import stamps
from .stamps import Stamp, folded

FORMAT = 1
MOST_STAMPS = 8  # different stamps, and different typed ids, that are read in one submission
_DEFINITION = re.compile(r"^(?:def +|class +)?(\w+) *[(:=]", re.MULTILINE)
_STORED = ("plain", "pool", "tasks", "students", "emails")


@dataclass(frozen=True)
class Resolution:
    """The variants that a submission may follow, each by its source, such as "record".

    Without a `problem` there is exactly one. With one, the submission needs attention.
    """

    candidates: dict[str, dict[str, str]]
    problem: str | None = None


@dataclass(frozen=True, eq=False)
class Release:
    """What has been handed out of one assignment.

    `plain` is the variant of the latest plain handout. `pool` is frozen by the first release with
    a roster, and `students` holds what each folded id drew from it. `tasks` names the tasks that
    each option concerned. `emails` gives the id for each address, which is all that Gradescope has.
    `asked` names the tasks of the latest handout, and `formerly` those of earlier ones only.
    """

    name: str
    assignment: Assignment
    path: Path
    plain: dict[str, str] = field(default_factory=dict)
    pool: dict[str, list[str]] = field(default_factory=dict)
    tasks: dict[str, list[str]] = field(default_factory=dict)
    students: dict[str, dict[str, str]] = field(default_factory=dict)
    emails: dict[str, str] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    formerly: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, course: Course, name: str) -> "Release":
        """Return the record of an assignment: an empty one if nothing was released."""
        empty = cls(name, course.assignment(name), course.private / "releases" / f"{name}.json")
        if not empty.path.exists():
            return empty
        advice = "It says who was given which variant: restore your backup."
        with stored_json(empty.path, FORMAT, advice) as stored:
            plain, pool, tasks, students, emails = (dict(stored[part]) for part in _STORED)
            students = {student: dict(variant) for student, variant in students.items()}
            # The first release of numgrade recorded only the tasks that have options.
            asked = list(stored.get("asked", sorted(set().union(*tasks.values()))))
            formerly = list(stored.get("formerly", ()))
        known = (plain, pool, tasks, students, emails, asked, formerly)
        return cls(name, empty.assignment, empty.path, *known)

    def save(self, course: Course) -> None:
        """Store the record, as that of a handout with today's tasks."""
        course.note_in_use()
        stored = {"format": FORMAT, **{part: getattr(self, part) for part in _STORED}}
        asked = [task.name for task in self.assignment.tasks]
        stored |= {"asked": asked, "formerly": sorted({*self.asked, *self.formerly} - {*asked})}
        write_atomically(self.path, json.dumps(stored, indent=1).encode() + b"\n")

    def refuse_renamed_tasks(self) -> None:
        """Stop if the tasks seem to have other names than in the handout, which would score 0."""
        names = [task.name for task in self.assignment.tasks]
        gone = [name for name in self.asked if name not in names]
        if gone and (new := [name for name in names if name not in self.asked]):
            raise CourseError(
                f"The handout of {self.name} asks for {', '.join(gone)}, but "
                f"assignments/{self.name}/tasks.py now has {', '.join(new)} instead, for which "
                "everybody would score 0. Give the task its old name again, with "
                f'`Task(..., name="{gone[0]}")`. If students have not had the handout yet, run '
                f"`numgrade release {self.name}` again. Nothing was graded."
            )

    def with_plain(self) -> "Release":
        """Return the record after a plain handout is released. No student's variant changes."""
        return replace(self, plain=self.plain | self.assignment.plain, tasks=self._concerned())

    def with_students(
        self, students: Iterable[str], emails: Mapping[str, str] | None = None
    ) -> "Release":
        """Return the record after a release to `students`. Nobody who is in it already changes.

        Options and values that were added since the first such release are drawn by nobody.
        """
        for variant in self.students.values():
            if problem := self._fit(variant)[1]:
                raise CourseError(problem)
        pool = dict(self.pool)
        for name, option in self.assignment.options.items():
            drawable = pool.get(name, [option.plain] if self.students else option.values)
            pool[name] = [value for value in drawable if value in option.values]
        grown = replace(self, pool=pool, tasks=self._concerned())
        stamp = grown.stamp
        everyone = dict.fromkeys([*self.students, *map(folded, students)])
        drawn = {s: stamp.variant(s) | self.students.get(s, {}) for s in everyone}
        return replace(grown, students=drawn, emails={**self.emails, **(emails or {})})

    @property
    def stamp(self) -> Stamp:
        """The stamp of the handout for `everyone`."""
        return Stamp(self.name, {name: self.pool[name] for name in self.assignment.options})

    def variant(self, student: str) -> dict[str, str] | None:
        """Return the full variant on record for `student`, or None if there is none."""
        recorded = self.students.get(folded(student))
        return None if recorded is None else self._fit(recorded)[0]

    def resolve(self, student: str, texts: Iterable[str], chosen: str = "") -> Resolution:
        """Return the variant of a submission by `student`, whose cells hold the code `texts`.

        `chosen` is the label of a candidate that the instructor has accepted in spite of any doubt.
        """
        texts = list(texts)
        recorded = self.students.get(folded(student))
        stamped, problems = self._stamped(texts, on_record=recorded is not None)
        problems += self._outdated(texts)
        sources = [] if recorded is None else [("record", recorded)]
        sources += [(f"stamp {i}" if i > 1 else "stamp", v) for i, v in enumerate(stamped, 1)]
        if not sources:
            sources = [("plain", self.plain)]
            if self._personal:
                problems.append(
                    f"The variant cannot be known: {student} is on no roster that {self.name} was "
                    "released to, and the submission names no variant."
                )
        candidates: dict[str, dict[str, str]] = {}
        for label, given in sources:
            variant, problem = self._fit(given)
            problems += [problem] if problem else []
            if variant not in candidates.values():
                candidates[label] = variant
        if chosen in candidates:
            return Resolution({chosen: candidates[chosen]})
        if len(candidates) > 1:
            problems.append(_disagreement(candidates))
        return Resolution(candidates, " ".join(dict.fromkeys(problems)) or None)

    def key(self, student: str) -> str:
        """Return a digest of what decides the variant of `student`, whoever else joins."""
        recorded = self.students.get(folded(student)) if self.students else None
        variant = None if recorded is None else tuple(recorded.items())
        if variant not in self._keys:
            self._keys[variant] = self._key(recorded)
        return self._keys[variant]

    @cached_property
    def _keys(self) -> dict[object, str]:
        return {}  # a class shares a few

    def _key(self, recorded: dict[str, str] | None) -> str:
        options = self.assignment.options
        facts = [
            self._fit(self.plain if recorded is None else recorded),
            "on record" if recorded is not None else self._personal,
            {name: sorted(option.values) for name, option in options.items()},
            self._fit({})[0],
            {name: self._harmless(name) for name in self.tasks if name not in options},
        ]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def _personal(self) -> bool:
        """Whether students were given differing values of an option that still exists."""
        return any(len(self.pool.get(name, ())) > 1 for name in self.assignment.options)

    def _outdated(self, texts: list[str]) -> list[str]:
        """Return the problem, if `texts` answer a task only under the name that it once had."""
        if not self.formerly:
            return []
        defined = set(_DEFINITION.findall("\n".join(texts)))
        old = [name for name in self.formerly if name in defined]
        new = [task.name for task in self.assignment.tasks if task.name not in defined]
        if not (old and new):
            return []
        return [
            f"This follows an earlier handout: it has {', '.join(old)}, and not {', '.join(new)}. "
            "Rename the answer in a copy of their file, and grade that."
        ]

    def _stamped(self, texts: list[str], on_record: bool) -> tuple[list[dict[str, str]], list[str]]:
        """Return the variants that the stamps in `texts` give, and what is wrong with them."""
        found = stamps.stamps_in(texts)
        own, problems = [stamp for stamp in found if stamp.assignment == self.name], []
        if found and not own and not on_record and self.assignment.options:
            # The assignment may have been renamed, and its record left behind.
            problems.append(f"This is the handout of {found[0].assignment[:80]}, not {self.name}.")
        typed = stamps.typed_ids(texts)
        if max(len(own), len(typed)) > MOST_STAMPS:
            return [], [f"The submission holds more than {MOST_STAMPS} different stamps or ids."]
        variants: list[dict[str, str]] = []
        for stamp in own:
            if stamp.format != stamps.FORMAT:
                problems.append("The handout was made by a newer numgrade. Upgrade numgrade.")
            elif stamp.needs_id and not typed and not on_record and not self._personal:
                problems.append("The variant cannot be known: no id was typed into the handout.")
            else:
                variants += map(stamp.variant, typed if stamp.needs_id else [""])
        return variants, problems

    def _fit(self, given: Variant) -> tuple[dict[str, str], str | None]:
        """Return `given` as a full variant of today's options, and why that is unfair, if it is.

        An option that is newer than the handout is plain.
        """
        options, variant, gone = self.assignment.options, {}, []
        for name, option in options.items():
            oldest = (self.pool.get(name) or [self.plain.get(name, "")])[0]
            usual = oldest if oldest in option.values else option.plain
            variant[name] = given[name] if given.get(name) in option.values else usual
        for name, value in given.items():
            fair = options[name].values if name in options else self._harmless(name)
            if fair is not None and value not in fair:
                gone.append(f"{name}={value}")
        if not gone:
            return variant, None
        return variant, (
            f"A handout states {', '.join(gone)[:200]}, which assignments/{self.name}/tasks.py no "
            f"longer has. Put it back or, if nothing was handed out, delete {self.shown_path}."
        )

    def _harmless(self, removed: str) -> list[str] | None:
        """Return the values of a `removed` option under which work can still be graded fairly.

        None means every value, as when its tasks are gone too. A task that loses an option is taken
        to keep the plain convention.
        """
        remaining = {task.name for task in self.assignment.tasks}
        if removed in self.tasks and remaining.isdisjoint(self.tasks[removed]):
            return None
        return [*self.pool.get(removed, [])[:1], self.plain.get(removed, "")]

    def _concerned(self) -> dict[str, list[str]]:
        tasks = self.assignment.tasks
        return self.tasks | {
            name: [task.name for task in tasks if name in task.own()]
            for name in self.assignment.options
        }

    @property
    def shown_path(self) -> str:
        return "/".join(self.path.parts[-3:])


def _disagreement(candidates: dict[str, dict[str, str]]) -> str:
    variants = list(candidates.values())
    differing = [name for name in variants[0] if len({variant[name] for variant in variants}) > 1]
    claims = (
        f"the {label} says {', '.join(f'{name}={variant[name]}' for name in differing)}"
        for label, variant in candidates.items()
    )
    return (
        f"The variant is in doubt: {'; '.join(claims)}. "
        "This may be a copy, or the student may have worked on the wrong handout."
    )
