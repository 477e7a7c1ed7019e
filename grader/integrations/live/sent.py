"""Our record of what was sent to each user, by which a teacher's change is told from ours."""

from typing import Any

from ...gradebook import Gradebook, Work
from .remote import Participant, Value, same_grade


class SentRecord:
    """What we have sent to the LMS for each student, in one piece of work.

    A value is noted before it is sent, and again once it has been read back.
    """

    def __init__(self, book: Gradebook, work: Work, place: str) -> None:
        self._book, self._work, self._topic = book, work, f"pushed to {place}"
        self._users: dict[str, dict[str, Any]] = book.facts(work, self._topic)

    def last_page(self, participant: Participant) -> str:
        return self._of(participant).get("page", "")

    def is_ours_to_replace(self, participant: Participant) -> bool:
        """May we replace the LMS's grade? Not if a person gave, changed or erased it there."""
        sent, theirs = self._of(participant), participant.grade
        # A new attempt may begin without a grade, which does not mean that somebody erased ours.
        is_new_attempt = theirs is None and sent.get("work") != _version(participant)
        return is_new_attempt or same_grade(theirs, sent.get("value")) or self._arrived(participant)

    def may_erase_feedback(self, participant: Participant) -> bool:
        """Has anybody but us saved feedback that we cannot read, and so cannot send again?"""
        is_ours = participant.unseen_feedback in ("", self._of(participant).get("saved"))
        return not (is_ours or self._arrived(participant))

    def note_sending(self, participant: Participant, value: Value) -> None:
        self._note(participant, sending=value)

    def note_page(self, participant: Participant, page: str) -> None:
        self._note(participant, page=page)

    def note_read_back(self, participant: Participant) -> None:
        """Note that the LMS holds our grade, so that a later change to it is somebody else's."""
        if not self.may_erase_feedback(participant):
            self._note(participant, saved=participant.unseen_feedback)
        value = participant.grade
        self._note(participant, value=value, work=_version(participant), sending=None)

    def _arrived(self, participant: Participant) -> bool:
        """Does the LMS hold a value that we sent, but did not read back?"""
        sending = self._of(participant).get("sending")
        return sending is not None and same_grade(participant.grade, sending)

    def _of(self, participant: Participant) -> dict[str, Any]:
        return self._users.get(str(participant.user), {})

    def _note(self, participant: Participant, **facts: Any) -> None:
        user = str(participant.user)
        self._users[user] = self._of(participant) | facts
        self._book.put(self._work, self._topic, user, self._users[user])


def _version(participant: Participant) -> str:
    return participant.work.version if participant.work else ""
