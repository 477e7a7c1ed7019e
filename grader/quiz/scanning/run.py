"""One run of `numgrade quiz scan`: the sheets become responses, and are marked like typed ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...course import Course
from ...errors import NumgradeError, UsageError, unknown
from ...gradebook import Attempt, Gradebook
from ...gradebook.grading import Progress, no_progress
from ...gradebook.roster import Roster, Student
from ...phrases import counted, some
from ..builds import Build
from ..marking import Marked, mark_quiz
from ..marking.entries import Answered, Entry, Responses, Scan
from ..marking.keys import task_names
from ..marking.run import keys_to_mark_by
from ..marking.scans import is_same_sheet, named_sheets, scanned_entry, scanned_paper
from .layout import ID
from .pictures import page_count
from .reading import ScannedSheet, SheetStack


def scan_quiz(
    course: Course,
    name: str,
    paths: Sequence[Path],
    *,
    roster: Roster | None = None,
    owners: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Marked:
    """Mark the answer sheets in some files. `owners` gives a student's id for a paper's code."""
    builds = [build for build in keys_to_mark_by(course, name).builds if build.papers]
    codes = {paper.code for build in builds for paper in build.papers}
    owners = owners or {}
    if strange := sorted(owners.keys() - codes):
        raise UsageError(unknown("paper", strange[0], codes))
    paths = list(dict.fromkeys(paths))
    stack, total = SheetStack(name, builds), sum(map(page_count, paths))
    with (progress or no_progress)(total, "Reading") as advance:
        for path in paths:
            stack.add(path, advance)
    entries, empty = _entries(course, name, stack, roster, owners)
    if not entries:
        nothing = f"There is no filled-in answer sheet of {name} here, so nothing was changed."
        raise NumgradeError("\n".join([nothing, *stack.left_out()]))
    read = f"Read {counted(len(entries), 'answer sheet')}."
    notices = [read, *stack.repeats(), *stack.left_out()]
    if empty:
        notices.append(f"Nothing is filled in, so they count as absent: {some(empty, len(empty))}.")
    files, absent = some([path.name for path in paths]), _absent(builds, stack, entries)
    responses = Responses(files, "pdf", entries, absent, notices)
    marked = mark_quiz(course, name, responses, roster=roster)
    return replace(marked, needs_attention=marked.needs_attention or bool(stack.left_out()))


def _entries(
    course: Course, name: str, stack: SheetStack, roster: Roster | None, owners: Mapping[str, str]
) -> tuple[list[Entry], list[str]]:
    """Return an entry for each sheet that is filled in, and whose the empty sheets are."""
    with Gradebook.open(course) as book:
        known = _by_digits(roster or book.everyone().values())
        work = book.find("quiz", name)
        named, stored = (named_sheets(book, work), book.attempts(work)) if work else ({}, {})
    entries, empty = [], []
    for code, sheet in stack.sheets.items():
        entry = _entry(sheet, owners.get(code) or named.get(code), known)
        if code not in owners:
            entry = _beside_earlier(entry, sheet, stored.get(entry.student.id, ()))
        if any(entry.typed[1:]) or sheet.missing:
            entries.append(entry)
        else:
            empty.append(sheet.paper.student or code)
    return entries, empty


def _absent(builds: Sequence[Build], stack: SheetStack, entries: Sequence[Entry]) -> list[Entry]:
    """Return those who have a paper in one of the scanned builds, but no entry."""
    sat = {entry.typed[0] for entry in entries}
    scanned = {sheet.build.name for sheet in stack.sheets.values()}
    papers = (paper for build in builds if build.name in scanned for paper in build.papers)
    return [Entry(Student(p.student, p.name), 0) for p in papers if p.student and p.code not in sat]


def _entry(sheet: ScannedSheet, owner: str | None, known: Mapping[str, list[str]]) -> Entry:
    paper, first = sheet.paper, sheet.first
    pictures = {f"page {number}": sheet.scans[number][0].picture for number in sorted(sheet.scans)}
    student, problem = _whose(sheet, owner, known)
    answers: tuple[Answered, ...] = ()
    if sheet.missing:
        problem = (
            f"page {some(list(map(str, sheet.missing)))} of the answer sheet of {paper.code} is "
            "missing. Scan all of its pages again, together."
        )
    else:
        answers, pieces = _answers(sheet)
        pictures |= pieces
    scan = Scan(first.file, paper.code, pictures, named=bool(owner))
    return scanned_entry(student, first.place, answers, scan, problem)


def _beside_earlier(entry: Entry, sheet: ScannedSheet, attempts: Sequence[Attempt]) -> Entry:
    """Keep a sheet from replacing another of the same build, until a person says whose it is.

    It may be a photocopy that somebody else sat, or its id may be filled in wrongly.
    """
    waits = entry.student.id == sheet.paper.code
    others = {scanned_paper(old) for old in attempts if not is_same_sheet(old, entry)}
    if waits or not others or all(paper.code not in others for paper in sheet.build.papers):
        return entry
    assert entry.scan
    problem = f"{entry.student.id} has another answer sheet already. {_advice(sheet)}"
    scan = replace(entry.scan, named=False)
    return replace(entry, student=Student(sheet.paper.code), problem=problem, scan=scan)


def _answers(sheet: ScannedSheet) -> tuple[tuple[Answered, ...], dict[str, bytes]]:
    """Return the responses, and a picture of each part that is in doubt."""
    build, answers, pieces = sheet.build, [], {}
    slots = zip(sheet.paper.variants, task_names(build), sheet.columns, strict=True)
    for code, task, columns in slots:
        responses = []
        for column, part in zip(columns, build.variants[code].item.parts, strict=False):
            readings = sheet.readings(column)
            response = part.response_from(["?" if box.doubt else box.text for box in readings])
            if doubt := next((box.doubt for box in readings if box.doubt), ""):
                response = f"{response} {doubt}"
                pieces[task + part.label] = sheet.picture_of(column)
            responses.append(response)
        answers.append(Answered(task, code, tuple(responses)))
    return tuple(answers), pieces


def _whose(
    sheet: ScannedSheet, owner: str | None, known: Mapping[str, list[str]]
) -> tuple[Student, str]:
    """Return who sat a paper; or else the paper's own code, and why that is not known."""
    paper = sheet.paper
    if owner or paper.student:
        return Student(owner) if owner else Student(paper.student, paper.name), ""
    readings = sheet.readings(ID)
    digits = "".join(box.text for box in readings)
    ids = known.get(digits, [digits]) if digits else []
    if len(ids) == 1:
        return Student(ids[0]), ""
    reason = f"it could be {some(ids)}" if ids else "".join(box.doubt for box in readings)
    problem = f"the id cannot be read, as {reason or 'it is not filled in'}. {_advice(sheet)}"
    return Student(paper.code), problem


def _advice(sheet: ScannedSheet) -> str:
    return (
        "Say whose sheet it is in `numgrade serve`, or scan it again with "
        f"--student {sheet.paper.code}=ID."
    )


def _by_digits(students: Iterable[Student]) -> dict[str, list[str]]:
    """Return the ids that have each string of digits, since a grid holds no letters."""
    found = defaultdict(list)
    for student in students:
        found[re.sub(r"\D", "", student.id)].append(student.id)
    return found
