"""Quizzes in Moodle: an XML file goes in, and the Responses report comes back."""

from ...quiz.systems import QuizSystem
from .quiz_responses import is_responses_report, read_moodle
from .quiz_xml import next_steps, write_xml

SYSTEM = QuizSystem(
    name="moodle",
    suffix=".xml",
    write=write_xml,
    next_steps=next_steps,
    export="Moodle's Responses report, with the question text",
    headers=("Email address", "Question 1", "Response 1"),
    recognises=is_responses_report,
    read=read_moodle,
)
