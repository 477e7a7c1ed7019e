"""The systems that a quiz can be built for: each folder that has a `quiz_format.py`."""

from importlib import import_module
from pathlib import Path

from ..quiz.systems import QuizSystem


def quiz_systems() -> dict[str, QuizSystem]:
    """Return the systems by the names that `--format` takes."""
    names = sorted(path.parent.name for path in Path(__file__).parent.glob("*/quiz_format.py"))
    return {name: import_module(f".{name}.quiz_format", __package__).SYSTEM for name in names}
