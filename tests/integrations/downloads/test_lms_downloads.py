"""Each LMS's download gives each student their own files, under their own names."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import Unreadable
from grader.integrations.downloads import Expected, gather
from grader.integrations.rosters import read_roster
from tests.integrations.downloads import downloads as lms
from tests.integrations.downloads.downloads import Person, Upload, write_folder, write_zip
from tests.integrations.downloads.reading import submissions

ANN = Person("Ann", "Lee", "007", "ann_lee", 41)
OTHER_ANN = Person("Ann", "Lee", "008", "alee2", 42)
JOSE = Person("José", "O'Núñez", "009", "jose", 43)
LEI = Person("雷", "李", "010", "lei", 44)
ABSENT = Person("Ben", "Away", "011", "ben", 45)
CLASS = [ANN, OTHER_ANN, JOSE, LEI, ABSENT]
NOON = datetime(2026, 3, 2, 12, 0, tzinfo=timezone.utc)

# The download, the LMS's own roster, and what a student is called with it and without it.
SYSTEMS = {
    "canvas": (lms.canvas, lms.canvas_gradebook, "number", "lms_id"),
    "moodle": (lms.moodle, lms.moodle_worksheet, "email", "lms_id"),
    "old moodle": (lambda u: lms.moodle(u, "_/"), lms.moodle_worksheet, "email", "lms_id"),
    "flat moodle": (lambda u: lms.moodle(u, "_"), lms.moodle_worksheet, "email", "lms_id"),
    "blackboard": (lms.blackboard, lms.blackboard_gradebook, "username", "username"),
    "dutch blackboard": (
        lambda u: lms.blackboard(u, word="poging"),
        lms.blackboard_gradebook,
        "username",
        "username",
    ),
    "gradescope": (lms.gradescope, lms.gradescope_roster, "number", "number"),
    "nbgrader": (lambda u: lms.nbgrader(u, "hw"), lms.blackboard_gradebook, "username", "username"),
}


def files_of(person):
    return {"my work.py": f"# {person.number}".encode(), "helpers.py": b"h = 1"}


def roster_of(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, "utf-8")
    return read_roster(tmp_path / "roster.csv")


def found(tmp_path, download, roster=None):
    roster = roster and roster_of(tmp_path, roster)
    return submissions([write_zip(tmp_path / "download.zip", download)], roster)


def arrivals(tmp_path, download, roster=None):
    expected = Expected(roster_of(tmp_path, roster), "hw") if roster else Expected(assignment="hw")
    return gather([write_zip(tmp_path / "download.zip", download)], expected).arrivals


@pytest.mark.parametrize("with_roster", [True, False])
@pytest.mark.parametrize("write", [write_zip, write_folder])
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_student_gets_their_own_files(tmp_path, system, write, with_roster):
    build, export, known_as, otherwise = SYSTEMS[system]
    download = build([Upload(person, files_of(person)) for person in CLASS[:-1]])
    download |= {"__MACOSX/._x.py": b"\0", ".DS_Store": b"\0"}
    roster = roster_of(tmp_path, export(CLASS)) if with_roster else None

    path = write(tmp_path / "download.zip", download)

    called = known_as if with_roster else otherwise
    assert {s.student: (s.files, s.problem) for s in submissions([path], roster)} == {
        str(getattr(person, called)): (files_of(person), None) for person in CLASS[:-1]
    }
    assert not gather([path], Expected(assignment="hw")).skipped


words = st.text("abZé李_-. 019'", min_size=1, max_size=8).filter(lambda w: w[0].isalpha())
file_names = st.lists(
    st.sampled_from(["a", "_", "12", "_3_4_", "LATE_", "_7_assignsubmission_file_", "é", " "])
    | st.just("_x_attempt_2020-01-01-00-00-00_"),
    min_size=1,
    max_size=4,
).map(lambda parts: "".join(parts) + ".py")


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    st.sampled_from(list(SYSTEMS)), st.lists(st.tuples(words, file_names), min_size=1, max_size=3)
)
def test_no_name_moves_work_to_another_student(tmp_path_factory, system, names):
    build, _, _, called = SYSTEMS[system]
    uploads = [
        Upload(Person(name, "Lee", f"0{i}", f"u_{i}", 100 + i), {file: f"# {i}".encode()})
        for i, (name, file) in enumerate([*names, ("Ordinary", "hw.py")])
    ]
    attempts = found(tmp_path_factory.mktemp("names"), build(uploads))
    assert {a.student: a.files for a in attempts} == {
        str(getattr(upload.person, called)): upload.files for upload in uploads
    }


def test_times_and_lateness_are_the_lms_s_own(tmp_path):
    uploads = [Upload(ANN, files_of(ANN), NOON, late=True)]
    naive = NOON.replace(tzinfo=None)

    def stated(download, roster=None):
        (arrival,) = arrivals(tmp_path, download, roster)
        return arrival.delivery.submitted, arrival.delivery.late

    assert stated(lms.canvas(uploads)) == (None, True)
    assert stated(lms.canvas([Upload(ANN, files_of(ANN))])) == (None, False)
    assert stated(lms.moodle(uploads)) == (None, None)
    assert stated(lms.moodle(uploads), lms.moodle_worksheet(CLASS, uploads)) == (naive, None)
    assert stated(lms.blackboard(uploads)) == (naive, None)
    assert stated(lms.gradescope(uploads)) == (NOON, None)
    assert stated(lms.nbgrader(uploads, "hw")) == (NOON, None)


def test_canvas_renumbering_is_undone_so_that_imports_work(tmp_path):
    files = {"hw-2.py": "a", "helpers-1.py": "b", "data-1.csv": "c", "q-1.py": "d", "q-2.py": "e"}
    (attempt,) = found(tmp_path, lms.canvas([Upload(ANN, files)]))
    names = {"hw.py", "helpers.py", "data.csv", "data-1.csv", "q-1.py", "q-2.py"}
    assert set(attempt.files) == names


def test_a_canvas_resubmission_is_a_later_attempt_in_whatever_order_downloads_come(tmp_path):
    first = lms.canvas([Upload(ANN, {"hw.py": "old"})], 998)
    second = lms.canvas([Upload(ANN, {"hw-1.py": "new"}, late=True)], 1002)
    apart = [write_zip(tmp_path / "b.zip", second), write_zip(tmp_path / "a.zip", first)]
    for paths in (apart, [write_folder(tmp_path / "together", first | second)]):
        each = gather(paths).arrivals
        assert {a.delivery.sequence: (a.delivery.late, a.load().files) for a in each} == {
            998: (False, {"hw.py": b"old"}),
            1002: (True, {"hw.py": b"new"}),
        }


def test_a_canvas_text_entry_is_a_problem_and_not_an_absence(tmp_path):
    (attempt,) = found(tmp_path, {"leeann_41_text.html": "<p>see email</p>"})
    assert attempt.student == "41"
    assert "only text.html" in attempt.problem


def test_work_put_beside_a_download_is_found_too(tmp_path):
    download = lms.canvas([Upload(ANN, files_of(ANN))]) | {"009.py": "x", "README.md": "notes"}
    roster = roster_of(tmp_path, lms.canvas_gradebook(CLASS))
    folder = write_folder(tmp_path / "in", download)
    assert [submission.student for submission in submissions([folder], roster)] == ["007", "009"]
    assert gather([folder]).skipped == ["README.md"]


@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_attempts_come_in_order_of_time(tmp_path, receipts):
    uploads = [
        Upload(ANN, {"b.py": "new"}, NOON + timedelta(days=1)),
        Upload(ANN, {"a.py": "old"}, NOON),
    ]
    download = lms.blackboard(uploads, "Week_1_2", receipts)
    old, new = arrivals(tmp_path, download, lms.blackboard_gradebook(CLASS))
    assert old.claim.id == new.claim.id == "ann_lee" and list(new.load().files) == ["b.py"]
    assert old.delivery.sequence < new.delivery.sequence


def test_a_gradescope_group_shares_its_work_and_history_is_passed_over(tmp_path):
    metadata = (
        "---\nsubmission_1:\n  :submitters: &1\n  - :name: Ann\n    :sid: 007\n"
        "  - :name: Ben\n    :sid:\n    :email: ben@example.edu\n"
        "  :created_at: 2026-03-02 04:00:00.000000000 -08:00\n"
        "  :history:\n  - :created_at: 2020-01-01 00:00:00 Z\n    :submitters: *1\n...\n"
        "submission_2:\n  :submitters: []\n"
    )
    files = {"submission_1/a.py": "a", "submission_2/b.py": "b"}
    group, nobody = arrivals(tmp_path, files | {"submission_metadata.yml": metadata})
    assert [member.id for member in group.members] == ["007", "ben@example.edu"]
    assert (group.delivery.submitted, group.load().files) == (NOON, {"a.py": b"a"})
    assert "does not say whose" in nobody.problem


@pytest.mark.parametrize(("text", "why"), [("a: [b", "damaged"), ("[" * 200, "nested")])
def test_broken_gradescope_metadata_is_refused(tmp_path, text, why):
    with pytest.raises(Unreadable, match=why):
        found(tmp_path, {"submission_1/a.py": "a", "submission_metadata.yml": text})


def test_nbgrader_s_other_assignments_are_left_alone(tmp_path):
    download = lms.nbgrader([Upload(ANN, {"a.py": "a"})], "hw")
    download |= lms.nbgrader([Upload(ANN, {"b.py": "b"}), Upload(LEI, {"b.py": "b"})], "hw2")
    submitted = write_folder(tmp_path, download) / "submitted"
    assert [submission.files for submission in submissions([submitted])] == [{"a.py": b"a"}]
    with pytest.raises(Unreadable, match="Known: hw, hw2"):
        submissions([submitted], assignment="trees")


@pytest.mark.parametrize("build", [lms.canvas, lms.moodle])
def test_a_plain_roster_matches_by_name_but_never_chooses_between_namesakes(tmp_path, build):
    roster = lms.as_csv([["id", "name"], *([p.number, p.name] for p in CLASS)])
    attempts = found(tmp_path, build([Upload(p, files_of(p)) for p in (ANN, JOSE, LEI)]), roster)
    problems = {attempt.student: attempt.problem for attempt in attempts}
    assert "007 or 008" in problems.pop("41") and problems == {"009": None, "010": None}


def test_a_namesake_who_is_not_on_the_roster_does_not_replace_the_one_who_is(tmp_path):
    uploads = [Upload(p, files_of(p)) for p in (ANN, OTHER_ANN)]
    assert all(a.problem for a in found(tmp_path, lms.moodle(uploads), "id,name\n1,Ann Lee"))
    for build, export in [(lms.moodle, lms.moodle_worksheet), (lms.canvas, lms.canvas_gradebook)]:
        attempts = found(tmp_path, build(uploads), export([ANN]))
        assert [a.files for a in attempts if not a.problem] == [files_of(ANN)]


def test_an_lms_number_that_is_somebody_else_s_id_is_not_taken_for_it(tmp_path):
    roster, uploads = "id,name\n41,Ben Away\n7,Ann Lee", [Upload(ANN, files_of(ANN))]
    assert [a.student for a in found(tmp_path, lms.moodle(uploads), roster)] == ["7"]
    (doubtful,) = found(tmp_path, lms.canvas(uploads), roster)
    assert "is that of Ben Away" in doubtful.problem


def test_last_week_s_moodle_worksheet_serves_as_a_roster_but_gives_no_time(tmp_path):
    last_week = lms.moodle_worksheet([JOSE], [Upload(JOSE)])
    renumbered = Person(JOSE.first, JOSE.last, JOSE.number, JOSE.username, 543)
    download = lms.moodle([Upload(renumbered, files_of(JOSE))])
    assert found(tmp_path, download, last_week)[0].student == JOSE.email
    assert arrivals(tmp_path, download, last_week)[0].delivery.submitted is None


@pytest.mark.parametrize("separator", ["/", " - "])
def test_brightspace_keeps_every_upload_and_gives_only_names(tmp_path, separator):
    evening = NOON + timedelta(hours=9, minutes=5)
    uploads = [Upload(JOSE, {"a - b.py": "old"}, NOON), Upload(JOSE, {"a.py": "new"}, evening)]
    uploads += [Upload(JOSE, {"x.csv": "1"}, evening + timedelta(days=30))]
    download = lms.brightspace(uploads, separator)
    each = arrivals(tmp_path, download)
    assert [a.delivery.submitted for a in each] == [u.time.replace(tzinfo=None) for u in uploads]
    assert [list(a.load().files) for a in each] == [["a - b.py"], ["a.py"], ["a.py", "x.csv"]]
    roster = "id,name\n8,Ann Lee\n9,José O'Núñez"
    assert {submission.student for submission in found(tmp_path, download, roster)} == {"9"}


def test_a_brightspace_upload_keeps_the_earlier_scripts_that_it_imports(tmp_path):
    first = Upload(JOSE, {"v1.py": "import tools", "tools.py": "k = 1"}, NOON)
    second = Upload(JOSE, {"v2.py": "from tools import k"}, NOON + timedelta(hours=1))
    latest = arrivals(tmp_path, lms.brightspace([first, second]))[-1]
    assert sorted(latest.load().files) == ["tools.py", "v2.py"]


def test_brightspace_uploads_whose_order_cannot_be_read_need_attention(tmp_path):
    days = {"1": ["3 mrt 2026 1200"], "2": ["3 mrt 2026 1200", "12 mei 2026 900"]}
    download = {f"{id}-7 - A {id} - {day}/a.py": day for id in days for day in days[id]}
    once, twice = found(tmp_path, download)
    assert once.problem is None and "which is the latest cannot be read" in twice.problem


def test_a_canvas_group_s_number_is_not_taken_for_its_user(tmp_path):
    download = {"team1_71_901_hw.py": "", "team_2_73_903_hw.py": "", "lee_9_905_2026_hw.py": ""}
    assert {s.student: list(s.files) for s in found(tmp_path, download)} == {
        "71": ["hw.py"],
        "73": ["hw.py"],
        "9": ["2026_hw.py"],
    }


@pytest.mark.parametrize(
    "pattern", [".", "submitted/*", "submitted/*/hw", "submitted/*/hw/hw.ipynb"]
)
def test_any_path_in_an_nbgrader_course_keeps_each_student_and_their_time(tmp_path, pattern):
    files = {"hw.ipynb": "{}", "helper.py": "a"}
    download = lms.nbgrader([Upload(ANN, files, time=NOON), Upload(LEI, files, time=NOON)], "hw")
    download |= lms.nbgrader([Upload(JOSE, files)], "hw2") | {"source/hw/hw.ipynb": "{}"}
    root = write_folder(tmp_path, download)
    paths = [root] if pattern == "." else sorted(root.glob(pattern))
    work = gather(paths, Expected(assignment="hw")).arrivals
    assert [arrival.claim.id for arrival in work] == ["ann_lee", "lei"]
    assert all(arrival.delivery.submitted == NOON for arrival in work)
    assert all(set(arrival.load().files) == set(files) for arrival in work)


def test_a_notebook_that_is_named_in_nbgrader_s_folder_is_the_one_that_counts(tmp_path):
    download = lms.nbgrader([Upload(ANN, {"hw.ipynb": "{", "mended.ipynb": "{}"})], "hw")
    path = write_folder(tmp_path, download) / "submitted/ann_lee/hw/mended.ipynb"
    [work] = submissions([path])
    assert (work.student, set(work.files)) == ("ann_lee", {"mended.ipynb"})


def test_a_plain_class_in_a_folder_called_submitted_is_not_one_student(tmp_path):
    root = write_folder(tmp_path, {"submitted/fall/hw/ann.py": "a", "submitted/fall/hw/bo.py": "b"})
    assert [work.student for work in submissions([root / "submitted/fall/hw"])] == ["ann", "bo"]
