"""One run on Gradescope: from the submission and its metadata to `results.json`.

Gradescope has no blank score. So a run that cannot give the right one writes no results and fails,
and says why in its output, which only instructors see.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...course import Course, write_atomically
from ...course.variants import Release
from ...course.variants.stamps import folded
from ...engine.engine import Engine
from ...errors import NumgradeError, Unreadable
from ...judging.records import Record, TaskResult
from ...judging.text import points, printable
from ...loading.cells import read_sources
from ...loading.submissions import Submission
from ...loading.testing.marking import Marker
from ..handing_in import feedback, submission_in, why_ungraded

SETTINGS = "autograder.json"


def run(root: Path, check: bool = False) -> None:
    """Grade the submission under `root`, or /autograder. With `check`, only load the course."""
    from .closing import close_autograder, nothing_shared  # the zip may be made on any system

    source, metadata = root / "source", root / "submission_metadata.json"
    results = root / "results/results.json"
    results.parent.mkdir(exist_ok=True)
    results.unlink(missing_ok=True)
    close_autograder(root)
    settings = json.loads((source / SETTINGS).read_bytes())
    course, name = Course.find(source / "course"), settings["assignment"]
    release = Release.load(course, name)
    if check:
        with Engine(course, name, unconfined=True) as engine:  # no student's code is run
            for task in engine.assignment.tasks:
                engine.key(task, engine.assignment.plain).suite  # noqa: B018
            if engine.source_tests:
                _refuse_failing_solution(engine.source_tests.marker)
        return
    addresses = _submitters(metadata)
    students = [settings["students"].get(folded(address), address) for address in addresses]
    submission = _whose(submission_in(root / "submission", students[0]), students, release)
    with nothing_shared(root.parent), Engine(course, name, hidden=[source, metadata]) as engine:
        record = engine.grade(submission)
    if record.status != "graded":
        raise NumgradeError(f"No grade for {', '.join(addresses)}: {why_ungraded(record)}")
    write_atomically(results, json.dumps(_results(record, settings["visibility"])).encode())
    print(f"{record.student}: {points(record.score)} points, in the variant {record.variant}.")


def _refuse_failing_solution(marker: Marker) -> None:
    for test in marker.plan.tests:
        if test.points and (problem := marker.baseline.problems.get(test.key)):
            raise NumgradeError(f"{test.where}: the solution fails {test.question} here: {problem}")


def _submitters(metadata: Path) -> list[str]:
    """Return the address of each member of the group. An instructor's trial may name nobody."""
    try:
        users = json.loads(metadata.read_bytes()).get("users") or [{}]
        return [str(user.get("email") or "a user with no address") for user in users]
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise NumgradeError(f"{metadata} does not say whose work this is ({error}).") from error


def _whose(submission: Submission, group: list[str], release: Release) -> Submission:
    """Return a group's work as that of the member whose handout it was done on."""
    members = [student for student in group if release.variant(student) is not None] or group
    submission = replace(submission, student=members[0])
    if len(members) == 1 or submission.problem:
        return submission
    try:
        texts = [cell.text for cell in read_sources(submission.files).cells]
    except Unreadable as error:
        return replace(submission, problem=str(error))
    resolved = {student: release.resolve(student, texts) for student in members}
    fitting = {str([*r.candidates.values()]): s for s, r in resolved.items() if not r.problem}
    if len(fitting) > 1:
        doubt = "The group's members have different variants, and the submission names none."
        return replace(submission, problem=doubt)
    return replace(submission, student=next(iter(fitting.values()), members[0]))


def _results(record: Record, visibility: str) -> dict[str, Any]:
    tests = [
        {"name": task.label, "number": str(number), "visibility": visibility, **_test(task)}
        for number, task in enumerate(record.tasks, start=1)
    ]
    shown = {"visibility": visibility, "stdout_visibility": "hidden"}
    return {"score": record.score, **shown, "tests": tests}


def _test(task: TaskResult) -> dict[str, Any]:
    if task.answer is not None:  # no score: the rubric gives it
        text = f"Marked by hand, out of {points(task.max_score)}.\n\n"
        return {"output": text + (task.answer or "No answer was found."), "output_format": "text"}
    return {
        "score": task.score,
        "max_score": task.max_score,
        "status": "passed" if task.score == task.max_score else "failed",
        "output": feedback(task),
        "output_format": "text",
    }


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), check="--check" in sys.argv[2:])
    except (NumgradeError, OSError) as failure:
        sys.exit(printable(f"Error: {failure}"))
