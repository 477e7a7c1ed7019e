"""Making a new course."""

import json
import shutil
from pathlib import Path

from .. import package
from ..errors import UsageError
from .course import FORMAT, Course

_FOLDERS = ("reference", "assignments", "quizzes")
_GITIGNORE = """\
__pycache__/
.venv/

# The secret, and everything that names a student.
/.numgrade/
/handouts/
/reports/
/exports/
/submissions/
/submitted/
/autograded/
/feedback/
/gradebook.db
/grades.csv
roster*.csv
*.zip
"""


def bundled_course() -> Path:
    """Return the course that comes with numgrade: inside a wheel, or around a checkout."""
    inside = package.FOLDER / "bundled"
    return inside if inside.is_dir() else package.FOLDER.parent


def create_course(folder: Path, empty: bool = False) -> Course:
    """Make a course in `folder`, with its own secret. Nothing that is there is replaced."""
    for name in ("course.toml", ".numgrade", *_FOLDERS):
        if (folder / name).exists():
            raise UsageError(f"{folder / name} already exists. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    if empty:
        for name in _FOLDERS:
            (folder / name).mkdir()
        (folder / "reference/__init__.py").write_text('"""Solutions that tasks share."""\n')
        (folder / "assignments/__init__.py").write_text('"""One folder an assignment."""\n')
        title = json.dumps(folder.resolve().name, ensure_ascii=False)
        (folder / "course.toml").write_text(f"format = {FORMAT}\ntitle = {title}\n", "utf-8")
    else:
        for name in _FOLDERS:
            shutil.copytree(
                bundled_course() / name,
                folder / name,
                ignore=shutil.ignore_patterns("__pycache__"),
                copy_function=shutil.copyfile,
            )
        shutil.copyfile(bundled_course() / "course.toml", folder / "course.toml")
    with (folder / ".gitignore").open("a") as gitignore:
        gitignore.write("\n" * bool(gitignore.tell()) + _GITIGNORE)
    course = Course(folder.resolve())
    course.ensure_secret()
    return course
