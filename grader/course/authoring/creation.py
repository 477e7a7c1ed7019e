"""Making an assignment's folder: all of it, or nothing."""

import re
import sys
import tempfile
import warnings
from importlib import resources
from pathlib import Path

from ...errors import UsageError
from .. import Course
from ..importing import is_importable, write_imported
from .conversion import Conversion, convert

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")
# A student's script has the assignment's name, and would be imported in place of one of these.
_LIBRARIES = {"numpy", "scipy", "pandas", "matplotlib", "sklearn", "pytest", "grader", "conftest"}


def create_assignment(course: Course, name: str, source: Path | None = None) -> Conversion | None:
    """Make `assignments/<name>`: a working example, or what can be made of the file `source`."""
    is_imported = source is not None and is_importable(source)
    folder = _free_folder(course, name, is_imported)
    title = re.sub(r"[_-]+", " ", name[0].upper() + name[1:])
    with tempfile.TemporaryDirectory(prefix=".new-", dir=course.root) as scratch:
        draft, conversion = Path(scratch) / name, None
        draft.mkdir()
        if source and is_imported:
            write_imported(source.resolve(), draft, title)
        elif source:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # they are of the author's code, and harmless
                conversion = convert(source.absolute(), draft, title, course.secret)
        else:
            for file in ("tasks.py", "handout.md"):
                text = (resources.files(__package__) / "example" / f"{file}.txt").read_text("utf-8")
                (draft / file).write_text(text.replace("TITLE", title), "utf-8")
        folder.parent.mkdir(exist_ok=True)
        draft.rename(_free_folder(course, name, is_imported))
    return conversion


def _free_folder(course: Course, name: str, is_imported: bool) -> Path:
    """Return the folder for a new assignment, or refuse a name that is taken or unfit.

    An imported assignment may have a Python module's name, since its handout has no `NAME.py`.
    """
    if not _NAME.fullmatch(name) or not (is_imported or name[0].isalpha()):
        raise UsageError(
            f"{name!r} cannot name an assignment: use up to 60 letters, digits, _ and -, "
            "beginning with a letter."
        )
    if not is_imported and name.lower() in {*sys.stdlib_module_names, *_LIBRARIES}:
        raise UsageError(
            f"{name!r} cannot name an assignment: the student's {name}.py would hide the Python "
            f"module of that name. Try {name}_lab."
        )
    for other in course.root.glob("assignments/*"):
        if name.casefold() in (other.name.casefold(), other.stem.casefold()):
            raise UsageError(f"assignments/{other.name} already exists. Choose another name.")
    return course.root / "assignments" / name
