"""The buttons that settle a doubt, sent as their forms would send them."""

import html
import re
from datetime import datetime, timezone

from grader.cli.demo import TO_MARK
from grader.gradebook import Delivery, Gradebook
from grader.gradebook.roster import Student
from grader.integrations.moodle.pairing import DRAFT
from grader.loading.submissions import Submission
from tests.web.driving import grades, write_work


def press(site, words):
    """Press the one button on the page of doubts that says `words`, and return the reply."""
    forms = re.findall(r'(?s)<form [^>]*action="(.*?)">(.*?)</form>', site.get("attention").text)
    ((action, fields),) = [
        (action, [*re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form), (name, value)])
        for action, form in forms
        for name, value, label in re.findall(r'<button name="(.*?)" value="(.*?)".*?>(.*)', form)
        if words in re.sub("<.*?>", "", label)
    ]
    sent = {name: html.unescape(value) for name, value in fields}
    return site.post(action.removeprefix(f"/{site.token}/"), sent).json


def is_clear(site):
    return "Nothing needs attention" in site.get("attention").text


def test_one_members_work_is_chosen_for_a_group(graded, caller):
    with Gradebook.open(graded) as book:
        book.set_groups(book.work(TO_MARK), dict.fromkeys(["sample_ada", "sample_cat", "cy"], "A"))
    site = caller(graded)
    assert grades(graded)["cy"].standing == "needs_attention"
    assert "counts for the group" in press(site, "Count the work of sample_ada")["message"]
    team = [grade for grade in grades(graded).values() if grade.group]
    assert [grade.attempt.owner for grade in team] == ["sample_ada"] * 3
    assert is_clear(site)


def test_a_draft_that_a_run_left_ungraded_is_graded_and_then_accepted(graded, caller):
    time = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)
    with Gradebook.open(graded) as book:
        for id, submitted in (("timed", time), ("untimed", None)):
            work = Submission(id, {"a.ipynb": write_work(graded, id, "Words.").read_bytes()})
            delivery = Delivery("moodle", id, submitted=submitted, doubt=DRAFT)
            book.receive(book.work(TO_MARK), Student(id), work, delivery)
    site = caller(graded)
    assert press(site, "Grade again") == {"message": "Graded again.", "location": None}
    assert [doubt.kind for doubt in grades(graded)["timed"].doubts] == ["delivery", "unmarked"]
    press(site, "Accept it, as of")
    accepted = grades(graded)["timed"]
    assert (accepted.standing, accepted.subtotal) == ("awaiting_marks", 4)
    assert accepted.lateness.submitted == time
    form = {"student": "untimed", "latest": grades(graded)["untimed"].attempt.id}
    site.post("work/1/time", form | {"time": "2026-03-01 12:00 UTC"})
    assert is_clear(site)
