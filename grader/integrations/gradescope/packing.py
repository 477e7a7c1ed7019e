"""Writing the autograder's zip: two scripts, numgrade itself, and a copy of the course."""

import ast
import importlib.metadata
import json
import os
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...course import Course, replacing
from ...course.variants import Release
from ...course.variants.stamps import folded
from ...engine.snapshot import course_files
from ...gradebook.roster import Roster
from ...package import modules
from .running import SETTINGS

_HERE = Path(__file__).resolve().parent
_SCRIPTS = ("setup.sh", "run_autograder")
_ENGINE_NEEDS = ("numpy", "py-landlock", "pyseccomp", "python-dateutil", "pyyaml", "tomli")


@dataclass(frozen=True)
class Packed:
    """What the instructor must know of an autograder that has been written.

    `unmatched` students have a personal variant, and no email address by which to know them.
    """

    points: float
    by_hand: dict[str, float]
    unmatched: list[str]


def write_autograder(
    course: Course, name: str, roster: Roster | None, visibility: str, path: Path
) -> Packed:
    """Write the zip to `path`, for its owner alone: it holds the solutions and the secret."""
    release = Release.load(course, name)
    release.refuse_renamed_tasks()
    course.data(name)  # a data file that is missing is refused now
    course.ensure_secret()
    addresses = _addresses(release, roster)
    settings = {"assignment": name, "visibility": visibility, "students": addresses}
    files = {script: (_HERE / script).read_bytes() for script in _SCRIPTS}
    files[SETTINGS] = json.dumps(settings, indent=1).encode()
    files["requirements.txt"] = "".join(f"{r}\n" for r in _requirements(course, name)).encode()
    files |= {f"course/{inner}": data for inner, data in course_files(course, name).items()}
    files |= {f"numgrade/grader/{inner}": source for inner, source in modules().items()}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        os.chmod(file.name, 0o600)
        for entry, data in sorted(files.items()):
            info = zipfile.ZipInfo(entry)
            info.external_attr = (0o100755 if entry in _SCRIPTS else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    assignment, known = release.assignment, set(addresses.values())
    return Packed(
        round(assignment.points - sum(question.points for question in assignment.written), 6),
        {question.name: question.points for question in assignment.written},
        [student for student in release.students if assignment.options and student not in known],
    )


def _addresses(release: Release, roster: Roster | None) -> dict[str, str]:
    """Return the id on record for each email address, which is all that Gradescope tells us."""
    addresses = {student: student for student in release.students if "@" in student}
    addresses |= release.emails
    for address in roster.emails if roster else ():
        (student,) = roster.having("email", address)  # type: ignore[union-attr]
        on_record = [folded(i) for i in student.identifiers if folded(i) in release.students]
        addresses |= {address: on_record[0]} if on_record else {}
    return addresses


def _requirements(course: Course, name: str) -> list[str]:
    """Return the distributions that the engine, the answers and the course's own code import."""
    allowed = course.assignment(name).libraries
    providers = importlib.metadata.packages_distributions()
    imported = set(_imported(course)) - {"grader", "reference", "assignments"}
    needed = [providers.get(library, [library]) for library in allowed]
    needed += [providers.get(module, []) for module in imported - sys.stdlib_module_names]
    if source := course.assignment(name).source:
        needed.append(["jinja2", *(["pytest"] if source.plan.pytests else [])])  # jinja2: AUTOTEST
    return sorted({*_ENGINE_NEEDS, *(found.lower() for group in needed for found in group)})


def _imported(course: Course) -> Iterator[str]:
    """Yield the packages that the loaded modules of the course import, also inside functions."""
    for file in course.loaded_files():
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
