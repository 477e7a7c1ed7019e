"""Releasing an assignment: record who has which variant, then write the handouts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..course import Course
from ..course.variants import Release
from ..errors import CourseError
from .archive import EMBEDDED_BYTES
from .handout import Handout
from .imported import handouts_of
from .leaks import leaks_in
from .writing import Files, WrittenFiles

EVERYONE = "everyone"


class Recipients(Protocol):
    """What a release needs of a roster."""

    @property
    def file_names(self) -> Mapping[str, str]: ...

    @property
    def emails(self) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class Released:
    """What a release did. `kept` students had their variant from an earlier one."""

    students: int
    kept: int
    variants: int
    notes: list[str]
    alone: str | None  # the one file that can be posted by itself, if there is one


def release_assignment(course: Course, name: str, roster: Recipients | None, out: Path) -> Released:
    """Write into `out` the plain handout, or one for each student and one for `everyone`."""
    before, handouts = Release.load(course, name), handouts_of(course, name)
    written = WrittenFiles(before)
    students = {} if roster is None else roster.file_names
    if roster is None:
        release = before.with_plain()
        shared, folder = handouts.of(), out
    else:
        release = before.with_students(students, roster.emails)
        shared, folder = handouts.for_everyone(release.stamp, release.students), out / EVERYONE
    if found := leaks_in(course, handouts):
        raise CourseError("\n".join([*found, "Nothing was released."]))
    folders = {student: out / file_name for student, file_name in students.items()}
    advice = "Move them, or choose another folder with --out."
    every_folder, sample = [folder, *folders.values()], shared.files()
    written.refuse_to_replace(out, every_folder, sample, advice)
    written.refuse_leftovers(every_folder, sample)

    def every_handout() -> Iterator[tuple[Path, Files]]:
        yield folder, sample
        for student, own in folders.items():
            yield own, handouts.of(release.variant(student)).files()

    release.save(course)  # first, so that no handout exists that the record does not know of
    written.write(every_handout())
    return Released(
        len(students),
        sum(before.variant(student) is not None for student in students),
        len({str(release.variant(student)) for student in students}),
        list(_notes(release, shared, out, personal=roster is not None)),
        None if release.assignment.source else f"{name}.ipynb",
    )


def _notes(release: Release, shared: Handout, out: Path, personal: bool) -> Iterator[str]:
    name, options = release.name, release.assignment.options
    if not shared.stands_alone and not release.assignment.source:
        yield (
            f"The cases and the data take {len(shared.archive) // 1000} kB, and a notebook can "
            f"carry {EMBEDDED_BYTES // 1000} kB. Hand out check.pyz along with the notebook."
        )
    if not personal and release.students and options:
        yield (
            f"{len(release.students)} students have personal variants of {name}, and keep them. "
            "If one of them hands in this plain handout, it will need attention."
        )
    if personal and options and (out / f"{name}.ipynb").exists():
        yield f"{out} still holds a plain handout. To post one file, use that in {out / EVERYONE}."
    unused = [n for n in options if personal and len(release.pool[n]) < len(options[n].values)]
    if unused:
        yield (
            f"The values added to {', '.join(unused)} since the first release go to nobody. "
            f"If nothing was handed out yet, delete {release.shown_path} and release again."
        )
