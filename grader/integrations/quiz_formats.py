"""The systems that a quiz can be built for."""

from ..quiz.systems import QuizSystem
from .systems import parts


def quiz_systems() -> dict[str, QuizSystem]:
    """Return the systems by the names that `--format` takes."""
    return {name: module.SYSTEM for name, module in parts("quiz_format").items()}
