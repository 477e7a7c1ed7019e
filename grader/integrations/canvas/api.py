"""Canvas's REST API, through `canvasapi`."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import urljoin

from canvasapi import exceptions
from canvasapi.course import Course
from canvasapi.group import GroupCategory
from canvasapi.requester import Requester

from ...gradebook.roster import Student
from ..downloads.entries import fetched_files
from ..live.remote import (
    PAGE_NAME,
    Activity,
    HandIn,
    Page,
    Participant,
    RequestFailed,
    SiteError,
    refuse_if_changed,
    same_grade,
)
from ..live.session import SiteSession, expecting_its_replies
from ..live.site import LmsSite
from .download import as_uploaded

Json = Mapping[str, Any]

_COMMENT = "Your feedback is attached. Download it, and open it in a browser."


class CanvasConnection:
    """One Canvas course, as `live.remote.Connection` describes it."""

    NO_PLACE_FOR_QUIZ = "A quiz on paper needs an assignment there, with 'quiz' in its name."
    can_excuse = True
    knows_deadlines = True

    def __init__(self, site: LmsSite, session: SiteSession) -> None:
        self._site, self._session = site, session
        self._requester = Requester(site.url, site.token)
        self._requester._session = session  # its own has no timeout, and no way to set one
        self._course = Course(self._requester, {"id": site.course})
        self._groups: dict[int, dict[int, Any]] = {}  # by group set, and then by user

    @expecting_its_replies
    def activities(self) -> list[Activity]:
        with self._errors():
            assignments = self._course.get_assignments(override_assignment_dates=False)
            return list(map(_activity, assignments))

    @expecting_its_replies
    def participants(self, activity: Activity) -> list[Participant]:
        assignment = activity.details
        with self._errors():
            students = dict(self._students())
            groups = self._members(getattr(assignment, "group_category_id", None))
            listed = map(vars, assignment.get_submissions(include=["group"]))
            # The test student, and those who have left, have submissions too.
            submissions = {s["user_id"]: s for s in listed if s["user_id"] in students}
        works = {user: self._hand_in(submission) for user, submission in submissions.items()}
        shared: dict[int, HandIn] = {}
        for user, work in works.items():
            if work and user in groups and _group_of(submissions[user]) == groups[user].id:
                other = shared.setdefault(groups[user].id, work)
                shared[groups[user].id] = max(other, work, key=lambda each: each.submitted)
        is_joint = not getattr(assignment, "grade_group_students_individually", False)
        found = []
        for user, submission in submissions.items():
            group = groups.get(user)
            # Whoever has changed groups keeps the work that they handed in with the old one.
            is_member = group and (works[user] is None or _group_of(submission) == group.id)
            found.append(
                Participant(
                    user,
                    students[user],
                    str(user),
                    shared.get(group.id) if group and is_member else works[user],
                    group.name if group and is_member else "",
                    _score(submission),
                    bool(submission.get("excused")),
                    str(group.id) if group and is_joint else "",
                    details=_deadline(submission, activity),
                )
            )
        return found

    def deadline(self, activity: Activity, participant: Participant) -> datetime | None:
        return participant.details

    @expecting_its_replies
    def penalises_lateness(self) -> bool:
        with self._errors():
            try:
                reply = self._requester.request("GET", f"courses/{self._site.course}/late_policy")
            except exceptions.ResourceDoesNotExist:
                return False
        policy = reply.json()["late_policy"]
        percent = float(policy["late_submission_deduction"])
        return bool(policy["late_submission_deduction_enabled"] and percent)

    @expecting_its_replies
    def send(
        self, activity: Activity, participant: Participant, score: float | None, page: Page | None
    ) -> None:
        """A page goes into a comment of its own, in the same request as the grade."""
        with self._errors(RequestFailed):
            assignment, user = activity.details, participant.user
            submission = assignment.get_submission(user, include=["submission_comments"])
            now = vars(submission)
            refuse_if_changed(participant, _score(now), score)
            changes: dict[str, Any] = {}
            is_for_old_work = now.get("grade_matches_current_submission") is False
            if score is None:
                changes["submission"] = {"excuse": True}
            elif now.get("excused") or is_for_old_work or not same_grade(_score(now), score):
                changes["submission"] = {"posted_grade": f"{score:.2f}"}
                changes["prefer_points_over_scheme"] = True
            if page and _last_page(now) != page.name:
                file = self._upload(activity, user, page)
                changes["comment"] = {"text_comment": _COMMENT, "file_ids": [file]}
                if now.get("attempt"):
                    changes["comment"]["attempt"] = now["attempt"]
            if changes:
                submission.edit(**changes)

    def _students(self) -> Iterator[tuple[int, Student]]:
        """The id is chosen as for the gradebook's export."""
        sections = {section.id: section.name for section in self._course.get_sections()}
        wanted = {"enrollment_type": ["student"], "include": ["email", "enrollments"]}
        for user in map(vars, self._course.get_users(**wanted)):
            id, name = str(user["id"]), user.get("sortable_name") or user["name"]
            number, login, email = (user.get(k) or "" for k in ("sis_user_id", "login_id", "email"))
            own = {sections.get(each["course_section_id"]) for each in user.get("enrollments", ())}
            section = " and ".join(sorted(filter(None, own)))
            student = Student(number or login or id, name, email, section, number, login, id)
            yield user["id"], student

    def _members(self, group_set: int | None) -> dict[int, Any]:
        """Return each user's group."""
        if group_set and group_set not in self._groups:
            groups = GroupCategory(self._requester, {"id": group_set}).get_groups()
            self._groups[group_set] = {u.id: group for group in groups for u in group.get_users()}
        return self._groups[group_set] if group_set else {}

    def _hand_in(self, submission: Json) -> HandIn | None:
        submitted = _time(submission.get("submitted_at"))
        if submitted is None:
            return None
        attachments = sorted(map(vars, submission.get("attachments", ())), key=lambda a: a["id"])
        files = fetched_files(
            (file["display_name"].replace("/", "_"), file["size"] or 0, partial(self._fetch, file))
            for file in attachments
        )
        ids = [file["id"] for file in attachments]
        return HandIn(submitted, as_uploaded(files), tuple(map(str, ids)), max(ids, default=0))

    def _fetch(self, file: Json) -> io.BytesIO:
        url, size = file.get("url"), file["size"] or 0
        if not url:
            raise RequestFailed("Canvas gives no address for it")
        most = size + 64 * 1024  # which leaves room for an error's page
        reply = self._session.request("GET", url, headers=self._authority(url), most=most)
        if not reply.ok or len(reply.content) != size:
            raise RequestFailed(f"Canvas did not give it whole (HTTP {reply.status_code})")
        return io.BytesIO(reply.content)

    def _upload(self, activity: Activity, user: int, page: Page) -> int:
        """Take the three steps of Canvas's uploads, and return the file's id.

        `canvasapi` would leave out the token in the third, and needs a file on disk.
        """
        assignment = f"courses/{self._site.course}/assignments/{activity.id}"
        path = f"{assignment}/submissions/{user}/comments/files"
        about = {"name": page.name, "size": len(page.content), "content_type": "text/html"}
        ticket = self._requester.request("POST", path, **about).json()
        url, files = ticket["upload_url"], {"file": (page.name, page.content, "text/html")}
        reply = self._session.request(
            "POST", url, data=ticket["upload_params"], files=files, allow_redirects=False
        )
        if reply.ok and "Location" in reply.headers:
            url = urljoin(url, reply.headers["Location"])
            reply = self._session.request("GET", url, headers=self._authority(url))
        if not reply.ok:
            raise RequestFailed(f"Canvas did not take the page (HTTP {reply.status_code})")
        return reply.json()["id"]

    def _authority(self, url: str) -> dict[str, str]:
        is_canvas = self._session.is_on_site(url)
        return {"Authorization": f"Bearer {self._site.token}"} if is_canvas else {}

    @contextmanager
    def _errors(self, kind: type[SiteError] = SiteError) -> Iterator[None]:
        """Put Canvas's refusals into words. One about a single student is raised as `kind`."""
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise SiteError(
                "Canvas does not know this token, or it has expired. Make a new one under Account, "
                f"then Settings. {self._site.how_to_give_token}"
            ) from None
        except (exceptions.Unauthorized, exceptions.Forbidden):
            raise kind(
                "Canvas does not allow this token that; it must be a teacher's, in a course and a "
                "grading period that are open"
            ) from None
        except exceptions.ResourceDoesNotExist:
            raise kind(f"Canvas has no such course or student at {self._site.url}") from None
        except exceptions.CanvasException as error:
            raise kind(f"Canvas answered {self._session.quoted(error)!r}") from None


connection = CanvasConnection


def _activity(assignment: Any) -> Activity:
    settings, refusal = vars(assignment), ""
    if settings.get("grading_type") in ("pass_fail", "not_graded"):
        refusal = "In Canvas, set it to display its grade as points."
    elif settings.get("moderated_grading") and not settings.get("grades_published"):
        refusal = "Canvas takes none for a moderated assignment until its grades are released."
    elif not settings.get("published", True):
        refusal = "Publish it in Canvas first."
    is_held = settings.get("post_manually") or settings.get("anonymize_students")
    is_quiz = settings.get("quiz_id") and "quiz" not in settings["name"].casefold()
    return Activity(
        settings["id"],
        f"Quiz: {settings['name']}" if is_quiz else settings["name"],
        settings.get("points_possible"),
        _time(settings.get("due_at")),
        f"Students will see them {'once you post the grades' if is_held else 'at once'}.",
        refusal,
        details=assignment,
    )


def _deadline(submission: Json, activity: Activity) -> datetime | None:
    if submission.get("late_policy_status") in ("none", "extended"):  # a teacher said: not late
        return None
    return _time(submission["cached_due_date"]) if "cached_due_date" in submission else activity.due


def _score(submission: Json) -> float | None:
    """Return the score that a person gave. A quiz's own, or a zero for missing work, is None."""
    is_given = (submission.get("grader_id") or 0) > 0
    return submission.get("entered_score", submission.get("score")) if is_given else None


def _group_of(submission: Json) -> int | None:
    return (submission.get("group") or {}).get("id")


def _last_page(submission: Json) -> str:
    comments = sorted(submission.get("submission_comments", ()), key=lambda comment: comment["id"])
    names = [file["display_name"] for c in comments for file in c.get("attachments") or ()]
    return next(filter(PAGE_NAME.fullmatch, reversed(names)), "")


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text.replace("Z", "+00:00")) if text else None
