"""`pull` and `push` for Moodle. Every function called here is in its mobile app's service."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from itertools import count

from ...gradebook.roster import Student
from ..downloads.entries import fetched_files
from ..live.remote import (
    PAGE_NAME,
    Activity,
    HandIn,
    Page,
    Participant,
    SiteError,
    refuse_if_changed,
    same_grade,
)
from ..live.session import SiteSession, expecting_its_replies
from ..live.site import LmsSite
from .pairing import DRAFT
from .service import NO_RIGHT, Json, MoodleService

_PAGE_SIZE = 500
_DEFAULT_GROUP = "Default group"


@dataclass(frozen=True)
class _Standing:
    """What must be sent back with a participant's grade, and their extension."""

    attempt: int  # the one that is graded: -1 for the latest
    workflow_state: str
    extension: datetime | None


class MoodleConnection:
    """One Moodle course, as `live.remote.Connection` describes it."""

    NO_PLACE_FOR_QUIZ = (
        "Moodle's own quizzes take no marks from outside, so make an assignment for them, or use "
        "`numgrade export --moodle` with the gradebook."
    )
    can_excuse = False
    knows_deadlines = False

    def __init__(self, site: LmsSite, session: SiteSession) -> None:
        self._site, self._service = site, MoodleService(site, session)

    @expecting_its_replies
    def activities(self) -> list[Activity]:
        wanted = {"courseids": [self._site.course], "includenotenrolledcourses": 1}
        courses = self._service.call("mod_assign_get_assignments", wanted)["courses"]
        if not courses:
            raise SiteError(f"Moodle has no course {self._site.course} that this token may open.")
        return [_activity(assignment) for assignment in courses[0]["assignments"]]

    @expecting_its_replies
    def participants(self, activity: Activity) -> list[Participant]:
        settings, users = activity.details, list(self._users(activity))
        numbers = {m["userid"]: str(m["id"]) for m in self._listed(activity, "user_mappings")}
        flags = {flag["userid"]: flag for flag in self._listed(activity, "user_flags")}
        grades = {grade["userid"]: grade for grade in self._listed(activity, "grades")}
        handed_in = {(s["userid"], s["groupid"]): s for s in self._listed(activity, "submissions")}
        found = []
        for user in users:
            id, group = user["id"], _group(settings, user)
            key = (0, user.get("groupid", 0)) if group else (id, 0)
            student = _student(settings, user, numbers.get(id, ""))
            submission, grade, attempt = handed_in.get(key), grades.get(id, {}), -1
            if submission and submission["status"] == "reopened":  # and nothing is in it yet
                previous = self._status(activity, id)["previousattempts"][0]
                submission, grade = previous.get("submission"), previous.get("grade", {})
                attempt = previous["attemptnumber"]
            flag = flags.get(id, {})
            state = flag.get("workflowstate") or ""
            is_hidden = settings["markingworkflow"] and state != "released" and attempt < 0
            was_saved = grade.get("grader", 0) > 0
            found.append(
                Participant(
                    id,
                    student,
                    student.moodle_id,
                    self._hand_in(submission),
                    group,
                    _score(grade),
                    unseen_feedback=str(grade["timemodified"]) if is_hidden and was_saved else "",
                    details=_Standing(attempt, state, _time(flag.get("extensionduedate"))),
                )
            )
        return found

    @expecting_its_replies
    def deadline(self, activity: Activity, participant: Participant) -> datetime | None:
        if participant.details.extension:
            return participant.details.extension
        # Only this function applies the overrides for a user or their group.
        wanted = {"assignid": activity.id, "userid": participant.user}
        return _time(self._service.call("mod_assign_get_participant", wanted)["duedate"])

    def penalises_lateness(self) -> bool:
        return False

    @expecting_its_replies
    def send(
        self, activity: Activity, participant: Participant, score: float | None, page: Page | None
    ) -> None:
        """Saving a grade replaces the comment and all feedback files, so theirs are sent again."""
        standing = participant.details
        grade, plugins = _feedback(self._status(activity, participant.user), standing.attempt)
        if grade:
            refuse_if_changed(participant, _score(grade), score)
        files = _files(plugins, "feedback_files")
        if page and any(file["filename"] == page.name for file in files):
            page = None
        if page is None and same_grade(_score(grade) if grade else participant.score, score):
            return
        fields = (field for plugin in plugins for field in plugin.get("editorfields", ()))
        comment: Json = next((field for field in fields if field["name"] == "comments"), {})
        text = {"text": comment.get("text") or "", "format": comment.get("format") or 1}
        data: Json = {}
        if _has(activity.details, "comments"):
            data["assignfeedbackcomments_editor"] = text
        if page:
            area = self._service.upload(page.name, page.content)
            for file in (file for file in files if not PAGE_NAME.fullmatch(file["filename"])):
                self._service.upload(
                    file["filename"], self._service.fetch(file).read(), area, file["filepath"]
                )
            data["files_filemanager"] = area
        saved = {
            "userid": participant.user,
            "grade": score,
            "attemptnumber": standing.attempt,
            "addattempt": 0,
            "workflowstate": standing.workflow_state,
            "plugindata": data,
        }
        wanted = {"assignmentid": activity.id, "applytoall": 0, "grades": [saved]}
        self._service.call("mod_assign_save_grades", wanted, repeatable=False)

    def _users(self, activity: Activity) -> Iterator[Json]:
        wanted = {"assignid": activity.id, "groupid": 0, "filter": "", "includeenrolments": 0}
        seen: set[int] = set()
        for skip in count(0, _PAGE_SIZE):
            part = {"skip": skip, "limit": _PAGE_SIZE}
            page = self._service.call("mod_assign_list_participants", wanted | part)
            new = [user for user in page if user["id"] not in seen]
            seen.update(user["id"] for user in new)
            yield from new
            if len(page) < _PAGE_SIZE or not new:
                return

    def _listed(self, activity: Activity, what: str) -> list[Json]:
        """Return an assignment's grades, submissions, user_flags or user_mappings."""
        reply = self._service.call(f"mod_assign_get_{what}", {"assignmentids": [activity.id]})
        is_refused = any(warning["warningcode"] == "1" for warning in reply.get("warnings", ()))
        if is_refused and what != "user_mappings":  # which only an editing teacher may have
            raise SiteError(NO_RIGHT)
        key = {"user_flags": "userflags", "user_mappings": "mappings"}.get(what, what)
        return [item for assignment in reply["assignments"] for item in assignment[key]]

    def _status(self, activity: Activity, user: int) -> Json:
        wanted = {"assignid": activity.id, "userid": user}
        return self._service.call("mod_assign_get_submission_status", wanted)

    def _hand_in(self, submission: Json | None) -> HandIn | None:
        if submission is None:
            return None
        files = _files(submission.get("plugins", ()), "submission_files")
        is_draft = submission["status"] == "draft"
        if not (submission["status"] == "submitted" or (is_draft and files)):
            return None
        paths = [(file["filepath"] + file["filename"]).lstrip("/") for file in files]
        pairs = list(zip(paths, files, strict=True))
        return HandIn(
            datetime.fromtimestamp(submission["timemodified"], timezone.utc),
            fetched_files(
                (path, f["filesize"], partial(self._service.fetch, f)) for path, f in pairs
            ),
            tuple(sorted(f"{path} {f['filesize']} {f['timemodified']}" for path, f in pairs)),
            submission["timemodified"],
            DRAFT if is_draft else "",
        )


connection = MoodleConnection


def _activity(settings: Json) -> Activity:
    visibility = "Students will see them at once, unless you have hidden the item in the gradebook."
    if _is_blind(settings):
        visibility = "Students will see pages at once, and grades once you reveal identities."
    if settings["markingworkflow"]:
        visibility = "Students will see them once their marking workflow is set to Released."
    return Activity(
        settings["id"],
        html.unescape(settings["name"]),
        settings["grade"],
        _time(settings["duedate"]),
        visibility,
        refusal="" if settings["grade"] > 0 else "In Moodle, set its grade type to Point.",
        without_pages=""
        if _has(settings, "file")
        else "No pages will be sent, until you turn on its feedback type 'Feedback files'.",
        details=settings,
    )


def _has(settings: Json, feedback_type: str) -> bool:
    wanted = {"subtype": "assignfeedback", "plugin": feedback_type, "name": "enabled", "value": "1"}
    return any(config.items() >= wanted.items() for config in settings["configs"])


def _is_blind(settings: Json) -> bool:
    return bool(settings["blindmarking"] and not settings["revealidentities"])


def _group(settings: Json, user: Json) -> str:
    """Return the name of a user's group, or "".

    Moodle puts those who are not in exactly one group into a default group, if they may hand in.
    """
    if not settings["teamsubmission"]:
        return ""
    if user.get("groupid"):
        return html.unescape(user.get("groupname") or f"Group {user['groupid']}")
    return "" if settings["preventsubmissionnotingroup"] else _DEFAULT_GROUP


def _student(settings: Json, user: Json, participant: str) -> Student:
    """The id is chosen as for a worksheet. Moodle leaves out what the teacher may not see."""
    if _is_blind(settings):
        participant = re.findall(r"\d+", user["fullname"])[0]  # "Participant 41"
        return Student(participant, moodle_id=participant)
    number, username, email = (user.get(key) or "" for key in ("idnumber", "username", "email"))
    id = number or username or email or f"user-{user['id']}"
    name = html.unescape(user["fullname"])
    return Student(id, name, email, number=number, username=username, moodle_id=participant)


def _feedback(status: Json, attempt: int) -> tuple[Json, list[Json]]:
    """Return the grade of an attempt, and what each type of feedback holds for it."""
    for previous in status.get("previousattempts", ()):
        if previous["attemptnumber"] == attempt:
            return previous.get("grade", {}), previous.get("feedbackplugins", [])
    feedback = status.get("feedback", {})
    return feedback.get("grade", {}), feedback.get("plugins", [])


def _files(plugins: list[Json], area: str) -> list[Json]:
    areas = (each for plugin in plugins for each in plugin.get("fileareas", ()))
    return [file for each in areas if each["area"] == area for file in each.get("files", ())]


def _score(grade: Json) -> float | None:
    score = float(grade.get("grade") or -1)
    return score if score >= 0 else None


def _time(timestamp: int | None) -> datetime | None:
    return datetime.fromtimestamp(timestamp, timezone.utc) if timestamp else None
