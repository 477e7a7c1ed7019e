"""Builders of each LMS's download and export, named as the real ones are.

Each download is a dict from path to contents: pass it to `write_zip` or `write_folder`.
"""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timezone


@dataclass(frozen=True)
class Person:
    """A sample student, as every LMS knows them. `lms_id` is Canvas's and Moodle's number."""

    first: str
    last: str
    number: str
    username: str
    lms_id: int

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.username}@example.edu"


@dataclass(frozen=True)
class Upload:
    """One attempt. Canvas shows `late` and no time; the others show `time`, or nothing."""

    person: Person
    files: dict = field(default_factory=dict)
    time: datetime = datetime(2026, 3, 2, 12, 0, tzinfo=timezone.utc)
    late: bool = False


def canvas(uploads, first_attachment=5001):
    download = {}
    for upload in uploads:
        person = upload.person
        prefix = re.sub(r"\W", "", person.last + person.first).lower() + "_LATE" * upload.late
        for name, content in upload.files.items():
            attachment = first_attachment + len(download)
            download[f"{prefix}_{person.lms_id}_{attachment}_{name}"] = content
    return download


def moodle(uploads, separator="/"):
    """`separator` is "/" since Moodle 4.1, "_/" before, and "_" in a download without folders."""
    return {
        f"{u.person.name.replace('_', ' ')}_{u.person.lms_id}_assignsubmission_file"
        f"{separator}{name}": content
        for u in uploads
        for name, content in u.files.items()
    }


def blackboard(uploads, title="Homework_1", receipts=True, word="attempt"):
    download = {}
    for upload in uploads:
        prefix = f"{title}_{upload.person.username}_{word}_{upload.time:%Y-%m-%d-%H-%M-%S}"
        receipt = (
            f"Name: {upload.person.name} ({upload.person.username})\nAssignment: {title}\n"
            f"Date Submitted: {upload.time:%A, %B %d, %Y %I:%M:%S %p %Z}\n\nFiles:\n"
        )
        for name, content in upload.files.items():
            download[f"{prefix}_{name}"] = content
            receipt += f"\tOriginal filename: {name}\n\tFilename: {prefix}_{name}\n\n"
        if receipts:
            download[f"{prefix}.txt"] = receipt
    return download


def brightspace(uploads, separator="/"):
    """`separator` is " - " in a download without folders."""
    download = {"index.html": "<html></html>"}
    for u in uploads:
        time = f"{u.time:%b} {u.time.day}, {u.time.year} {int(f'{u.time:%I%M}')} {u.time:%p}"
        for name, content in u.files.items():
            download[f"{u.person.lms_id}-500 - {u.person.name} - {time}{separator}{name}"] = content
    return download


def gradescope(uploads, first_submission=9001):
    root, download, metadata = "assignment_77_export", {}, "---\n"
    for number, upload in enumerate(uploads, first_submission):
        person, time = upload.person, upload.time.astimezone(timezone.utc)
        name = person.name.replace("'", "''")
        metadata += (
            f"submission_{number}:\n  :submitters:\n  - :name: '{name}'\n"
            f"    :sid: '{person.number}'\n    :email: {person.email}\n"
            f"  :created_at: {time:%Y-%m-%d %H:%M:%S}.000000000 Z\n  :score: 0.0\n  :history: []\n"
        )
        for name, content in upload.files.items():
            download[f"{root}/submission_{number}/{name}"] = content
    return {**download, f"{root}/submission_metadata.yml": metadata}


def nbgrader(uploads, assignment):
    """The course's folder, which holds `submitted/`."""
    download = {}
    for upload in uploads:
        stamp = f"{upload.time.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC"
        for name, content in {**upload.files, "timestamp.txt": stamp}.items():
            download[f"submitted/{upload.person.username}/{assignment}/{name}"] = content
    return download


def canvas_gradebook(people, assignment="Homework 1 (501)", points=20):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment, "Quiz (502)"]
    rows = [[f"{p.last}, {p.first}", p.lms_id, p.number, p.username, "A", "", 7] for p in people]
    possible = ["    Points Possible", "", "", "", "", f"{points:.2f}", "10.00"]
    test_student = ["Student, Test", 999999, "", "5f2c9a", "A", "", ""]
    return as_csv([header, possible, *rows, test_student])


def moodle_time(time):
    return f"{time:%A}, {time.day} {time:%B %Y, %I:%M %p}"


def moodle_worksheet(people, uploads=(), points=20, statuses=None, groups=None):
    """`statuses` and `groups` are by person. Without `groups` it is no team assignment."""
    header = ["Identifier", "Full name", "Email address", "Status", *["Group"] * bool(groups)]
    header += ["Grade", "Maximum Grade", "Grade can be changed", "Last modified (submission)"]
    times = {upload.person: moodle_time(upload.time) for upload in uploads}
    rows = [[*header, "Last modified (grade)", "Feedback comments"]]
    for p in people:
        status = "Submitted for grading" if p in times else "No submission"
        row = [f"Participant {p.lms_id}", p.name, p.email, (statuses or {}).get(p, status)]
        row += [groups.get(p, "Default group")] if groups else []
        rows.append([*row, "", f"{points:.2f}", "Yes", times.get(p, "-"), "-", ""])
    return "\ufeff" + as_csv(rows)


def blackboard_gradebook(people):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    rows = [[p.last, p.first, p.username, p.number, "2026-03-01 09:00:00", "Yes"] for p in people]
    return "\ufeff" + as_csv([header, *rows])


def gradescope_roster(people):
    rows = [[p.first, p.last, p.number, p.email, "Student"] for p in people]
    teacher = ["Sample", "Teacher", "", "teacher@example.edu", "Instructor"]
    return as_csv([["First Name", "Last Name", "SID", "Email", "Role"], teacher, *rows])


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def zipped(files, dates=None):
    """`dates` gives some files a date other than now."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            date = (dates or {}).get(name)
            archive.writestr(zipfile.ZipInfo(name, date.timetuple()[:6]) if date else name, content)
    return buffer.getvalue()


def write_zip(path, files, dates=None):
    path.write_bytes(zipped(files, dates))
    return path


def write_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path
