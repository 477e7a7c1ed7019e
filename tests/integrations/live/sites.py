"""Small servers on the loopback address that answer as Moodle and Canvas do, and fail on request.

Both serve one `Classroom`. Its files are kept behind a second server, as a cloud's storage is.
"""

import json
import logging
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import count

from werkzeug.serving import make_server
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

TOKEN = "0123456789abcdef0123456789abcdef"
COURSE, ASSIGNMENT, QUIZ = 7, 31, 32
DUE = 1_772_492_340  # 2 March 2026, 22:59 UTC
HOUR = 3600


@dataclass
class Upload:
    files: dict
    time: int
    id: int
    is_draft: bool = False


@dataclass
class User:
    id: int
    name: str
    group: int = 0
    due: int | None = None  # their own
    work: Upload | None = None
    scores: dict = field(default_factory=dict)  # by activity
    is_excused: bool = False
    comment: str = ""  # a teacher's
    feedback: dict = field(default_factory=dict)  # files, by name
    saves: int = 0

    @property
    def number(self):
        return f"s{self.id}"


@dataclass
class Classroom:
    users: dict
    title: str = "HW 1: Sums"
    settings: dict = field(default_factory=dict)  # of the assignment, in the system's own terms
    is_by_group: bool = False
    late_percent: int = 0
    drops: set = field(default_factory=set)  # users whose grades are dropped in silence
    faults: list = field(default_factory=list)  # of (pattern of a call, function that answers it)
    calls: Counter = field(default_factory=Counter)
    stored: dict = field(default_factory=dict)  # uploads, by id
    seen_by_storage: list = field(default_factory=list)
    ids: count = field(default_factory=lambda: count(1000))
    url: str = ""
    storage: str = ""

    @classmethod
    def of(cls, size):
        return cls({id: User(id, f"Sample {id}") for id in range(1, size + 1)})

    def hand_in(self, user, code, time=DUE - HOUR, is_draft=False):
        files = code if isinstance(code, dict) else {"sums.py": code}
        files = {
            name: text.encode() if isinstance(text, str) else text for name, text in files.items()
        }
        upload = Upload(files, time, next(self.ids) * 10, is_draft)
        for member in self.team(self.users[user]):
            member.work = upload

    def team(self, user):
        if not (self.is_by_group and user.group):
            return [user]
        return [other for other in self.users.values() if other.group == user.group]

    def fail(self, call, answer, times=1):
        """Answer the next calls that match with `answer(carry_out)`; `carry_out()` is the usual."""
        self.faults += [(call, answer)] * times

    def scores(self, activity=ASSIGNMENT):
        return [user.scores.get(activity) for user in self.users.values()]

    def pages(self):
        return [sum(n.startswith("feedback-") for n in u.feedback) for u in self.users.values()]

    def save(self, user, activity, score):
        user.saves += 1
        if user.id not in self.drops:
            user.scores[activity], user.is_excused = score, False

    def answer(self, call, carry_out):
        self.calls[call] += 1
        fault = next((fault for fault in self.faults if re.search(fault[0], call)), None)
        if fault is None:
            return carry_out()
        self.faults.remove(fault)
        return fault[1](carry_out)


def as_json(value, status=200, headers=None):
    return Response(json.dumps(value), status, headers, content_type="application/json")


def status(code, text="", **headers):
    """Return a fault that answers with this status, and does nothing."""
    return lambda carry_out: Response(text, code, {"Retry-After": "0"} | headers)


def stall(carry_out):
    """A fault that does the work, but answers after the client has stopped waiting."""
    reply = carry_out()
    time.sleep(3)
    return reply


def storage(room):
    @Request.application
    def application(request):
        room.seen_by_storage.append(f"{request.url} {request.headers} {request.get_data()[:2000]}")
        if request.path == "/upload":
            file, id = request.files["file"], next(room.ids)
            room.stored[id] = {file.filename: file.read()}
            return redirect(f"{room.url}/api/v1/files/{id}/create_success", 303)
        _, user, name = request.path.split("/", 2)
        return Response(room.users[int(user)].work.files[name])

    return application


class Moodle:
    def __init__(self, room):
        self.room = room

    @Request.application
    def __call__(self, request):
        form, path = request.form, request.path
        call = form.get("wsfunction") or path.split("/")[2].removesuffix(".php")
        call = call.removeprefix("mod_assign_")
        if TOKEN not in (form.get("wstoken"), form.get("token")):
            return as_json({"exception": "moodle_exception", "errorcode": "invalidtoken"})
        method = getattr(self, call)

        def carry_out():
            reply = method(request) if "wsfunction" not in form else method(form)
            return reply if isinstance(reply, Response) else as_json(reply)

        return self.room.answer("file" if call == "pluginfile" else call, carry_out)

    def pluginfile(self, request):
        area, user, name = request.path.split("/", 5)[3:]
        if area == "feedback":
            return Response(self.room.users[int(user)].feedback[name])
        return redirect(f"{self.room.storage}/{user}/{name}", 303)

    def upload(self, request):
        area = int(request.form["itemid"]) or next(self.room.ids)
        file = request.files["file_1"]
        self.room.stored.setdefault(area, {})[file.filename] = file.read()
        return [{"itemid": area}]

    def get_assignments(self, form):
        on = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        usual = {"grade": 100, "duedate": DUE, "teamsubmission": int(self.room.is_by_group)}
        usual |= {"preventsubmissionnotingroup": 0, "markingworkflow": 0, "blindmarking": 0}
        usual |= {
            "revealidentities": 0,
            "configs": [on | {"plugin": p} for p in ("comments", "file")],
        }
        titles = {ASSIGNMENT: self.room.title, QUIZ: "Quiz 1: Sums"}
        listed = [usual | self.room.settings | {"id": id, "name": t} for id, t in titles.items()]
        return {"courses": [{"assignments": listed}] * (form["courseids[0]"] == str(COURSE))}

    def list_participants(self, form):
        settings, skip = self.room.settings, int(form["skip"])
        is_blind = settings.get("blindmarking") and not settings.get("revealidentities")
        return [
            {"id": u.id, "groupid": u.group, "groupname": f"Team &amp; {u.group}"}
            | (
                {"fullname": f"Participant {500 + u.id}"}
                if is_blind
                else {"fullname": u.name, "idnumber": u.number, "email": f"{u.number}@example.edu"}
            )
            for u in list(self.room.users.values())[skip : skip + int(form["limit"])]
        ]

    def get_participant(self, form):
        return {"duedate": self.room.users[int(form["userid"])].due or DUE}

    def get_user_mappings(self, form):
        return _under("mappings", [{"id": 500 + id, "userid": id} for id in self.room.users])

    def get_user_flags(self, form):
        return _under("userflags", [])

    def get_grades(self, form):
        activity = int(form["assignmentids[0]"])
        return _under("grades", [_grade(u, activity) for u in self.room.users.values() if u.saves])

    def get_submissions(self, form):
        users = self.room.users.values() if form["assignmentids[0]"] == str(ASSIGNMENT) else ()
        by_group = self.room.is_by_group
        listed = [
            {
                "userid": 0 if by_group else u.id,
                "groupid": u.group if by_group else 0,
                "status": "draft" if u.work.is_draft else "submitted",
                "timemodified": u.work.time,
                "plugins": [self._files("submission", u, u.work.files, u.work.id)],
            }
            for u in users
            if u.work
        ]
        return _under("submissions", listed)

    def get_submission_status(self, form):
        user = self.room.users[int(form["userid"])]
        if self.room.settings.get("markingworkflow") or not user.saves:
            return {}
        text = user.comment if form["moodlewssettingraw"] == "1" else f"<div>{user.comment}</div>"
        comments = {"editorfields": [{"name": "comments", "text": text, "format": 1}]}
        plugins = [comments, self._files("feedback", user, user.feedback, 0)]
        return {"feedback": {"grade": _grade(user, int(form["assignid"])), "plugins": plugins}}

    def save_grades(self, form):
        user = self.room.users[int(form["grades[0][userid]"])]
        user.comment = form["grades[0][plugindata][assignfeedbackcomments_editor][text]"]
        if area := form.get("grades[0][plugindata][files_filemanager]"):
            user.feedback = self.room.stored.pop(int(area))
        self.room.save(user, int(form["assignmentid"]), float(form["grades[0][grade]"]))

    def _files(self, area, user, files, time):
        start = f"{self.room.url}/webservice/pluginfile.php/{area}/{user.id}"
        listed = [
            {"filename": name, "filepath": "/", "filesize": len(data), "timemodified": time}
            | {"fileurl": f"{start}/{name}"}
            for name, data in files.items()
        ]
        return {"fileareas": [{"area": f"{area}_files", "files": listed}]}


def _under(key, items):
    return {"assignments": [{key: items}] * bool(items), "warnings": []}


def _grade(user, activity):
    score = f"{user.scores.get(activity, -1):.5f}"
    return {"userid": user.id, "grade": score, "grader": 2, "timemodified": user.saves}


class Canvas:
    ROUTES = (
        (r"GET courses/7/assignments", "get_assignments"),
        (r"GET courses/7/sections", "sections"),
        (r"GET courses/7/search_users", "list_participants"),
        (r"GET courses/7/late_policy", "late_policy"),
        (r"GET group_categories/9/groups", "groups"),
        (r"GET groups/(\d+)/users", "members"),
        (r"GET courses/7/assignments/(\d+)/submissions", "get_submissions"),
        (r"GET courses/7/assignments/(\d+)/submissions/(\d+)", "get_submission_status"),
        (r"PUT courses/7/assignments/(\d+)/submissions/(\d+)", "save_grades"),
        (r"POST courses/7/assignments/\d+/submissions/\d+/comments/files", "upload"),
        (r"GET files/(\d+)/create_success", "uploaded"),
        (r"GET /files/(\d+)/(.*)", "file"),
    )
    PAGE_SIZE = 100

    def __init__(self, room):
        self.room = room

    @Request.application
    def __call__(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return as_json({"errors": []}, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'})
        line = f"{request.method} {request.path.removeprefix('/api/v1/')}"
        for pattern, call in self.ROUTES:
            if match := re.fullmatch(pattern, line):
                parts = [int(part) if part.isdecimal() else part for part in match.groups()]
                return self.room.answer(call, lambda c=call, p=parts: getattr(self, c)(request, *p))
        return as_json({"errors": []}, 404)

    def get_assignments(self, request):
        usual = {"course_id": COURSE, "points_possible": 100.0, "due_at": _iso(DUE)}
        usual |= {"group_category_id": 9 if self.room.is_by_group else None} | self.room.settings
        titles = {30: "Syllabus", ASSIGNMENT: self.room.title, QUIZ: "Quiz 1: Sums"}
        listed = [usual | {"id": id, "name": title} for id, title in titles.items()]
        return self._page(request, listed, size=1)

    def sections(self, request):
        return self._page(request, [{"id": 3, "name": "Tuesday"}])

    def list_participants(self, request):
        def described(user):
            about = {"id": user.id, "name": user.name, "sis_user_id": user.number}
            return about | {"enrollments": [{"course_section_id": 3}]}

        return self._page(request, list(self.room.users.values()), described)

    def late_policy(self, request):
        percent = self.room.late_percent
        policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": percent}
        return as_json({"late_policy": policy}, 200 if percent else 404)

    def groups(self, request):
        groups = sorted({user.group for user in self.room.users.values()} - {0})
        return self._page(request, [{"id": id, "name": f"Team & {id}"} for id in groups])

    def members(self, request, group):
        return self._page(
            request, [{"id": u.id} for u in self.room.users.values() if u.group == group]
        )

    def get_submissions(self, request, activity):
        users = [*self.room.users.values(), User(999_999, "Test Student")]
        return self._page(request, users, lambda user: self._submission(user, activity))

    def get_submission_status(self, request, activity, id):
        user = self.room.users[id]
        comments = [
            {"id": i, "attachments": [{"display_name": n}]} for i, n in enumerate(user.feedback)
        ]
        return as_json(self._submission(user, activity) | {"submission_comments": comments})

    def save_grades(self, request, activity, id):
        user, form = self.room.users[id], request.form
        if form.get("submission[excuse]") == "true":
            user.is_excused = True
        if "submission[posted_grade]" in form:
            is_alone = self.room.settings.get("grade_group_students_individually")
            for member in [user] if is_alone else self.room.team(user):
                self.room.save(member, activity, float(form["submission[posted_grade]"]))
        for file in form.getlist("comment[file_ids][]"):
            ((name, content),) = self.room.stored.pop(int(file)).items()
            assert name not in user.feedback, "a page was sent twice"
            user.feedback[name] = content
        return as_json(self._submission(user, activity))

    def upload(self, request):
        return as_json({"upload_url": f"{self.room.storage}/upload", "upload_params": {"key": "k"}})

    def uploaded(self, request, id):
        return as_json({"id": id})

    def file(self, request, user, name):
        return redirect(f"{self.room.storage}/{user}/{name}")

    def _submission(self, user, activity):
        work = user.work if activity == ASSIGNMENT else None
        score = None if user.is_excused else user.scores.get(activity)
        attachments = [
            {"id": work.id + index, "display_name": name, "size": len(data)}
            | {"url": f"{self.room.url}/files/{user.id}/{name}"}
            for index, (name, data) in enumerate(work.files.items() if work else ())
        ]
        return {
            "assignment_id": activity,
            "user_id": user.id,
            "submitted_at": work and _iso(work.time),
            "cached_due_date": _iso(user.due or DUE),
            "attachments": attachments,
            "group": {"id": user.group or None if work and self.room.is_by_group else None},
            "entered_score": score,
            "grader_id": None if score is None else 2,
            "excused": user.is_excused,
        }

    def _page(self, request, items, described=dict, size=PAGE_SIZE):
        start = int(request.args.get("page", 0))
        link = f'<{request.base_url}?page={start + size}>; rel="next"'
        headers = {"Link": link} if start + size < len(items) else {}
        return as_json(list(map(described, items[start : start + size])), headers=headers)


def _iso(timestamp):
    return f"{datetime.fromtimestamp(timestamp, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


@contextmanager
def _serving(application):
    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@contextmanager
def serving(system, room):
    """Serve the classroom as this system, and yield the lines of `course.toml` that name it."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    application = {"moodle": Moodle, "canvas": Canvas}[system](room)
    with _serving(application) as room.url, _serving(storage(room)) as room.storage:
        yield f'[{system}]\nsite = "{room.url}"\ncourse = {COURSE}\n'
