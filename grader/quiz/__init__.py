"""Randomised quizzes: questions are drawn, audited, handed out in four formats, and marked."""

from .questions import create_question, question_names
from .quizzes import Quiz, load_quiz, quiz_names

__all__ = ["Quiz", "create_question", "load_quiz", "question_names", "quiz_names"]
