"""Starting a new question."""

from importlib import resources
from pathlib import Path

from ..course import Course, write_atomically
from ..errors import UsageError
from .questions import question_path


def create_question(course: Course, name: str) -> Path:
    """Write a working question to edit, which needs nothing else from the course."""
    path = question_path(course, name)
    if path.exists():
        raise UsageError(f"{path} already exists. Choose another name.")
    write_atomically(path, resources.files(__package__).joinpath("example.md").read_bytes())
    return path
