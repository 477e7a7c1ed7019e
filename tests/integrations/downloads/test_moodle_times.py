"""Moodle's files and its worksheet come separately, and neither may mislead the other."""

import os
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.gradebook.term.small_course import configure, edit
from tests.integrations.downloads import downloads as lms
from tests.integrations.downloads.downloads import Person, Upload, write_folder

CLASS = [Person(name, "Lee", f"s{i}", name.lower(), 40 + i) for i, name in enumerate("ABCD")]
ANN = CLASS[0]
DUE = datetime(2026, 3, 2, 23, 59)
EARLY, LATE = DUE - timedelta(hours=5), DUE + timedelta(hours=3)
SUBMITTED = "Submitted for grading"
IS_LATE = {ANN: f"{SUBMITTED} - 3 hours late"}


@pytest.fixture(autouse=True)
def deadline(small):
    rules = 'timezone = "Europe/Berlin"\n[late]\npercent = 10\n[assignments.sums]\n'
    configure(small, f"{rules}due = {DUE.isoformat()}")


def sheet(time, statuses=None, shift=timedelta()):
    """Ann's work has this time, and the others' is early."""
    uploads = [Upload(p, time=(time if p == ANN else EARLY) + shift) for p in CLASS]
    return lms.moodle_worksheet(CLASS, uploads, statuses=statuses)


def download(intake, score, uploaded=None):
    """The zip. Its dates are those of the uploads only if `uploaded` is given for Ann's."""
    files = lms.moodle([Upload(p, {"a.py": str(score if p == ANN else 1)}) for p in CLASS])
    dates = dict(zip(files, [uploaded, EARLY, EARLY, EARLY], strict=True))
    return intake.zip(files, uploaded and dates)


def test_an_extension_counts(intake):
    until = lms.moodle_time(DUE + timedelta(days=1))
    extended = {ANN: f"{SUBMITTED} - Graded - Extension granted until: {until}"}
    files = download(intake, 10)
    assert intake(files, sheet(LATE, IS_LATE))[ANN.email] == 9
    assert intake(files, sheet(LATE, extended))[ANN.email] == 10


def test_an_override_s_deadline_counts(intake):
    header, *lines = sheet(LATE).splitlines()
    dates = [DUE + timedelta(hours=2), DUE, DUE, DUE]
    lines = [f'{line},"{lms.moodle_time(date)}"' for line, date in zip(lines, dates, strict=True)]
    worksheet = "\n".join([f"{header},Due date", *lines])
    assert intake(download(intake, 10), worksheet)[ANN.email] == 9
    later = worksheet.replace(lms.moodle_time(dates[0]), lms.moodle_time(LATE))
    assert intake(download(intake, 10), later)[ANN.email] == 10


def test_a_draft_waits_until_it_is_submitted_or_accepted(intake, small):
    files, draft = download(intake, 10), sheet(EARLY, {ANN: "Draft (not submitted)"})
    assert "This is a draft" in intake(files, draft)[ANN.email]
    assert "This is a draft" in intake(files)[ANN.email]
    accepted = small.root / "adjustments.csv"
    accepted.write_text(f"assignment,student,submitted\nsums,{ANN.email},{EARLY}")
    assert intake()[ANN.email] == 10
    accepted.write_text("assignment,student,submitted\n")
    assert intake(files, sheet(LATE, IS_LATE))[ANN.email] == 9
    assert intake(files, draft)[ANN.email] == 9


def test_a_newer_worksheet_neither_penalises_old_files_nor_lets_their_grade_stand(intake):
    old = download(intake, 5)
    intake(old, sheet(EARLY))
    assert "these files seem older" in intake(old, sheet(LATE, IS_LATE))[ANN.email]
    assert "these files seem older" in intake(old, sheet(EARLY))[ANN.email]
    assert intake(download(intake, 10), sheet(LATE, IS_LATE))[ANN.email] == 9


def test_a_newer_worksheet_is_noticed_the_first_time_too(intake):
    assert "seem older" in intake(download(intake, 5, EARLY), sheet(LATE, IS_LATE))[ANN.email]
    assert intake(download(intake, 10, LATE), sheet(LATE, IS_LATE))[ANN.email] == 9


def unpacked(path):
    """As `unzip` and a Mac's Finder do, keep each file's date."""
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            date = datetime(*info.date_time).timestamp()
            os.utime(archive.extract(info, path.with_suffix("")), (date, date))
    return path.with_suffix("")


@pytest.mark.parametrize("form", [Path, unpacked])
@pytest.mark.parametrize("hours_ahead", [0, 8])
def test_a_copied_zip_is_noticed_to_be_old_although_all_is_in_time(intake, form, hours_ahead):
    again = EARLY + timedelta(minutes=10)
    worksheet = sheet(again, shift=timedelta(hours=hours_ahead))
    found = intake(form(download(intake, 5, EARLY - timedelta(hours=1))), worksheet)
    assert "seem older" in found.pop(ANN.email)
    assert not any("seem older" in str(other) for other in found.values())
    if not hours_ahead:
        assert intake(form(download(intake, 10, again)), worksheet)[ANN.email] == 10


def test_a_copied_zip_of_one_student_is_noticed_to_be_old(intake):
    files = lms.moodle([Upload(ANN, {"a.py": "5"})])
    old = intake.zip(files, dict.fromkeys(files, EARLY - timedelta(minutes=100)))
    worksheet = lms.moodle_worksheet([ANN], [Upload(ANN, time=EARLY)])
    assert "seem older" in intake(old, worksheet)[ANN.email]


@pytest.mark.parametrize(("uploaded", "submitted"), [(-3000, -20), (60, 64)])
def test_pressing_submit_some_time_after_the_upload_is_no_doubt(intake, uploaded, submitted):
    files = download(intake, 10, EARLY + timedelta(minutes=uploaded))
    assert list(intake(files, sheet(EARLY + timedelta(minutes=submitted))).values()) == [
        10,
        1,
        1,
        1,
    ]


def test_whoever_handed_in_after_the_download_is_not_missing(intake):
    old = lms.moodle([Upload(p, {"a.py": "1"}) for p in CLASS[1:]])
    assert "the download has no files" in intake(old, sheet(EARLY))[ANN.email]
    assert intake(download(intake, 10), sheet(EARLY))[ANN.email] == 10
    assert intake(old, sheet(EARLY))[ANN.email] == 10


def test_work_that_came_by_email_stands_for_the_files_in_moodle(intake):
    files = lms.moodle([Upload(p, {"a.py": "1"}) for p in CLASS[1:]]) | {f"{ANN.email}.py": "0"}
    assert intake(files, sheet(EARLY))[ANN.email] == 0


def test_a_zip_that_was_saved_before_the_worksheet_s_time_cannot_hold_that_work(intake):
    files, saved = download(intake, 5), (EARLY - timedelta(days=1)).timestamp()
    os.utime(files, (saved, saved))
    assert "seem older" in intake(files, sheet(EARLY))[ANN.email]


@pytest.mark.parametrize("is_first", [False, True])
def test_an_older_worksheet_does_not_make_late_files_punctual(intake, is_first):
    if not is_first:
        intake(download(intake, 5), sheet(EARLY))
    new = download(intake, 10, LATE if is_first else None)
    assert "when it was submitted" in intake(new, sheet(EARLY))[ANN.email]
    assert intake(new, sheet(LATE, IS_LATE))[ANN.email] == 9
    assert intake(new, sheet(EARLY))[ANN.email] == 9


def test_an_old_zip_beside_a_new_worksheet_displaces_nothing(intake):
    old = download(intake, 5)
    intake(old, sheet(EARLY))
    intake(download(intake, 10), sheet(LATE, IS_LATE))
    assert intake(old, sheet(LATE, IS_LATE))[ANN.email] == 9


def test_the_same_file_uploaded_again_has_its_new_time(intake):
    intake(download(intake, 10, EARLY), sheet(EARLY))
    assert intake(download(intake, 10, LATE), sheet(LATE, IS_LATE))[ANN.email] == 9


@pytest.mark.parametrize("hours_apart", [1, 0])
def test_right_wrong_and_right_again_ends_right_without_a_worksheet(intake, small, hours_apart):
    configure(small, "")
    zips = []
    for index, score in enumerate([10, 2, 10]):
        zips.append(download(intake, score, EARLY + timedelta(hours=index * hours_apart)))
        os.utime(zips[-1], (1e9 + index, 1e9 + index))
    order = [0, 1, 0, 2, 1]
    assert [intake(zips[index])["40"] for index in order] == [10, 2, 2, 10, 10]


def test_an_unpacked_download_cannot_say_that_files_came_back(intake, small, tmp_path):
    configure(small, "")
    for index, score in enumerate(["10", "2", "10"]):
        folder = write_folder(tmp_path / str(index), lms.moodle([Upload(ANN, {"a.py": score})]))
        os.utime(folder, (1e9 + index, 1e9 + index))
        found = intake(folder)["40"]
    assert "which are the latest is not known" in found


def test_a_worksheet_from_another_zone_penalises_nobody_whom_moodle_holds_on_time(intake, small):
    files, tokyo = download(intake, 10), sheet(LATE, IS_LATE, shift=timedelta(hours=8))
    assert list(intake(files, tokyo).values()) == [9, 1, 1, 1]
    edit(small.root / "course.toml", "percent = 10", 'percent = 10\nper = "hour"')
    del small.__dict__["settings"]
    assert "contradicts its status" in intake()[ANN.email]


def test_without_a_sign_of_moodle_s_deadline_a_few_late_hours_are_in_doubt(intake):
    found = intake(download(intake, 10), sheet(DUE + timedelta(days=2), shift=timedelta(hours=8)))
    assert found.pop(ANN.email) == 7
    assert all("contradicts its status" in reason for reason in found.values())


def test_the_same_worksheet_from_another_zone_changes_nothing(intake):
    files = download(intake, 10)
    first = intake(files, sheet(LATE, IS_LATE))
    assert intake(files, sheet(LATE, IS_LATE, shift=timedelta(hours=-6))) == first
