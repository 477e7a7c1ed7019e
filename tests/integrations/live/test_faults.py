"""A site that refuses, fails, stalls or misleads loses nothing, and does not leak the token."""

import os
import signal
import subprocess
import sys

import pytest
import requests
from werkzeug.utils import redirect

from grader.errors import NumgradeError
from grader.gradebook import Gradebook
from grader.integrations.live import session
from grader.integrations.live.pushing import FAILURES_IN_A_ROW
from grader.integrations.live.site import LmsSite
from grader.limits import SUBMISSION_FILES
from tests.gradebook.term.small_course import answer, configure, edit
from tests.integrations.live.conftest import only_canvas, only_moodle
from tests.integrations.live.sites import TOKEN, Classroom, as_json, stall, status


@pytest.fixture
def ready(week):
    """Everybody has a grade of their own, so that nothing need be run."""
    week.pull()
    week.adjust(*(f"s{user},{user}" for user in week.room.users))
    return week


def test_what_is_safe_to_repeat_is_tried_again(ready):
    room = ready.room
    room.fail("get_submissions", status(503), times=2)
    room.fail("save_grades", status(429))
    room.fail("get_assignments", status(403, "403 Forbidden (Rate Limit Exceeded)"))
    ready.push()
    assert room.scores() == [10, 20, 30, 40] and ready.done.complete and not room.faults


@pytest.mark.parametrize("fault", [status(500), status(429, **{"Retry-After": "3600"})])
def test_a_site_that_stays_down_is_reported(week, fault):
    week.room.fail("get_assignments", fault, times=session.TRIES)
    with pytest.raises(NumgradeError, match=r"HTTP \d+\). What was finished is kept"):
        week.pull()


def test_a_grade_that_was_dropped_or_not_answered_is_reported_and_not_sent_twice(ready):
    room = ready.room
    ready.set("timeout = 2")
    room.drops = {2}
    room.fail("save_grades", stall)
    said = ready.push()
    assert "did not answer within 2 s: 1 (s1)" in said and "too high: 1 (s2)" in said
    assert "Sent 2 grades" in said and not ready.done.complete
    room.drops = set()
    ready.push()
    assert (room.scores(), room.pages()) == ([10, 20, 30, 40], [1] * 4) and ready.done.complete
    assert [user.saves for user in room.users.values()] == [1, 2, 1, 1]


@only_moodle
def test_a_push_that_keeps_failing_stops(week):
    week.room.users = Classroom.of(FAILURES_IN_A_ROW + 1).users
    week.pull()
    week.adjust(*(f"s{user},1" for user in week.room.users))
    week.room.fail("save_grades", status(500), times=FAILURES_IN_A_ROW)
    assert "Not tried, after so many failures: 1 (s6)" in week.push()


def killed_at(week, call, *arguments):
    """Run a command, and kill it once the site has carried out its second `call`."""

    def kill(carry_out):
        reply = carry_out()
        os.kill(process.pid, signal.SIGKILL)
        return reply

    week.room.fail(call, lambda carry_out: carry_out())
    week.room.fail(call, kill)
    process = subprocess.Popen([sys.executable, "-m", "grader", *arguments], cwd=week.root)
    assert process.wait() == -signal.SIGKILL


def test_a_killed_pull_and_a_killed_push_go_on_where_they_stopped(week):
    room = week.room
    for user in room.users:
        room.hand_in(user, answer() + f"# {user}")
    killed_at(week, "^file", "pull", "sums")
    assert week.pull() == [10] * 4 and room.calls["file"] == 5
    killed_at(week, "save_grades", "push", "sums", "--yes")
    week.adjust("s1,5")
    week.push()
    assert room.scores() == [50, 100, 100, 100] and week.done.complete
    assert [user.saves for user in room.users.values()] == [2, 1, 1, 1]


def test_a_file_that_does_not_come_or_is_past_a_limit_is_one_student_s_problem(week):
    room = week.room
    room.hand_in(1, answer())
    room.hand_in(2, {f"{number}.py": "" for number in range(SUBMISSION_FILES + 1)})
    room.hand_in(3, answer())
    room.fail("^file", status(404))
    room.fail("^file", status(200, "x" * 100_000))
    assert week.pull() == [*["needs_attention"] * 3, "missing"]
    reasons = [grade.reasons[0] for grade in week.run.grades[:3]]
    assert "not fetched" in reasons[0] and "1,000 files" in reasons[1] and "more than" in reasons[2]
    assert week.pull() == [10, "needs_attention", 10, "missing"] and room.calls["file"] == 4


def test_a_wrong_or_missing_token_is_explained_and_never_shown(week, numgrade, monkeypatch):
    monkeypatch.setenv("NUMGRADE_TOKEN", "an-expired-token")
    said = numgrade("pull", "sums", cwd=week.root, code=1).stderr
    assert "has expired" in said and "an-expired-token" not in said
    monkeypatch.delenv("NUMGRADE_TOKEN")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    assert (
        "keyring set numgrade http://127" in numgrade("pull", "sums", cwd=week.root, code=1).stderr
    )
    with Gradebook.open(week.course) as book:
        assert not book.log()


def test_the_token_may_be_in_the_keyring(week, monkeypatch):
    import keyring

    class OneToken(keyring.backend.KeyringBackend):
        priority = 0

        def get_password(self, service, name):
            return TOKEN if (service, name) == ("numgrade", week.room.url) else None

        def set_password(self, service, name, password):
            raise NotImplementedError

    monkeypatch.delenv("NUMGRADE_TOKEN")
    monkeypatch.setattr(keyring.core, "_keyring_backend", OneToken())
    assert week.pull() == ["missing"] * 4


def moodle_error(code):
    return lambda _: as_json({"exception": "x", "errorcode": code, "message": f"No: {TOKEN}"})


@only_moodle
@pytest.mark.parametrize(
    ("call", "fault", "words"),
    [
        ("get_assignments", status(403), "web services are turned off"),
        ("get_assignments", moodle_error("accessexception"), "web services are turned off"),
        ("get_assignments", status(200, "<html>Log in</html>"), "not understood"),
        ("get_assignments", status(404), "does not answer as Moodle does"),
        ("list_participants", moodle_error("nopermissions"), "may not grade"),
        ("get_grades", moodle_error("strange"), r"No: \[token\]"),
        ("get_submissions", lambda _: as_json({"warnings": [{"warningcode": "1"}]}), "may not"),
    ],
    ids=range(7),
)
def test_moodle_s_refusals_say_what_to_do(week, call, fault, words):
    week.room.fail(call, fault)
    with pytest.raises(NumgradeError, match=words):
        week.pull()


@only_canvas
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda _: as_json({"status": "unauthorized"}, 401), "must be a teacher's"),
        (status(404), "no such course"),
        (status(400, TOKEN), r"\[token\]"),
        (status(200, "<html>Log in</html>"), "not understood"),
    ],
    ids=range(4),
)
def test_canvas_s_refusals_say_what_to_do(week, fault, words):
    week.room.fail("get_assignments", fault)
    with pytest.raises(NumgradeError, match=words):
        week.pull()


@only_moodle
@pytest.mark.parametrize("call", ["get_assignments", "^file"])
def test_a_redirect_that_would_repeat_the_token_is_not_followed(week, call):
    week.room.hand_in(1, answer())
    week.room.fail(call, lambda _: redirect(f"{week.room.storage}/1/sums.py", 307))
    with pytest.raises(NumgradeError, match=r"address"):
        week.pull()
    assert not week.room.seen_by_storage


@pytest.mark.parametrize("url", ["http://files.example.edu/a", "http://127.0.0.1/a"])
def test_a_site_cannot_send_us_on_without_https(url):
    with session.SiteSession(LmsSite("canvas", "https://lms.example.edu", 1, 1, TOKEN)) as own:
        own.adapters.clear()  # so that nothing could be sent, whatever the check did
        with pytest.raises(NumgradeError, match="without HTTPS"):
            own.send(requests.Request("GET", url).prepare())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("https:", "http:", "must begin with https"),
        (".edu", ".edu/course/view.php?id=7", "its front page"),
        ("7", '"ML"', "must be the number"),
        ("course =", "cours =", "Did you mean 'course'"),
        ("course =", 'token = "secret"\ncourse =', "delete its token"),
        ("[moodle]", "[other]", "must name one site"),
    ],
)
def test_wrong_settings_are_refused_before_any_connection(small, numgrade, old, new, words):
    configure(small, '[moodle]\nsite = "https://lms.example.edu"\ncourse = 7')
    edit(small.root / "course.toml", old, new)
    # Without a token nothing can be sent, whatever the checks did.
    env = os.environ | {
        "NUMGRADE_TOKEN": "",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    assert words in numgrade("pull", "sums", cwd=small.root, code=None, env=env).stderr
