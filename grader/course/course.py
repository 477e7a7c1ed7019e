"""Finding a course, and loading what its author wrote."""

import importlib
import json
import os
import re
import secrets
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from ..errors import CourseError, NumgradeError, UsageError, other_format, unknown
from ..tasks import Assignment
from ..tasks.blame import authors_fault

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
_IN_USE = ".numgrade-in-use"
_IN_USE_TEXT = b"""\
This course has handed out or graded work, and the records of that are in .numgrade/, which is not
in git. Commit this file: with it, a copy that lacks those records says so, and does not start anew.
"""
_PACKAGES = ("reference", "assignments")
_imported_by: dict[tuple[Path, str], list[Path]] = {}  # by course and assignment
_importing = threading.RLock()
_stamps: dict[Path, tuple[int, int] | None] = {}  # of the files behind the imported modules


@dataclass(frozen=True)
class Course:
    """A folder with `course.toml`, `reference/`, `assignments/` and `quizzes/`."""

    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """Return the course that holds `start`, or the working directory."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "course.toml").is_file():
                course = cls(folder)
                course.settings  # noqa: B018  (refuse a broken or newer course at once)
                return course
        raise UsageError(
            f"{start} is not inside a course: there is no course.toml. "
            "Change to your course's folder, or make one with `numgrade init DIR`."
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The contents of `course.toml`."""
        settings = read_toml(self.root / "course.toml")
        if settings.get("format", FORMAT) != FORMAT:
            raise CourseError(other_format("course.toml", settings["format"], FORMAT))
        return settings

    @property
    def title(self) -> str:
        return str(self.settings.get("title", self.root.name))

    @property
    def private(self) -> Path:
        """The folder of the secret and of students' data: out of git, and to be backed up."""
        return self.root / ".numgrade"

    @property
    def secret_file(self) -> Path:
        return self.private / "secret"

    @cached_property
    def secret(self) -> str:
        """The seed of all that is hidden. A course that has stored nothing yet gets a new one."""
        if not self.secret_file.exists():
            self._make_secret()
        try:
            secret = self.secret_file.read_text("utf-8-sig").strip()
        except UnicodeDecodeError as error:
            raise CourseError(f"{self.secret_file} is damaged. Restore your backup.") from error
        if len(secret) < 16:
            raise CourseError(f"{self.secret_file} is empty or cut short. Restore your backup.")
        return secret

    def ensure_secret(self) -> None:
        """Make the private folder and the secret, as must be done before anything is stored."""
        _ = self.secret

    def note_in_use(self) -> None:
        """Write the file that marks the course as used, so that lost records are noticed."""
        self.ensure_secret()
        if not (self.root / _IN_USE).exists():
            write_atomically(self.root / _IN_USE, _IN_USE_TEXT)

    def _make_secret(self) -> None:
        # A course from before that sign existed is known by its handouts.
        handouts = ("handouts/*/check.pyz", "handouts/*/everyone/check.pyz")
        if any(any(self.root.glob(pattern)) for pattern in (_IN_USE, *handouts)):
            raise CourseError(
                f"{self.secret_file} is missing, although this course has been used. Its folder "
                "holds the gradebook, the secret behind the hidden cases, and who was given which "
                "variant or quiz. Restore your backup of it, or copy it from the computer that has "
                f"it. To start afresh without them, as for a new term, remove {_IN_USE} and "
                "handouts/."
            )
        self.private.mkdir(mode=0o700, exist_ok=True)
        stored = [path.name for path in self.private.iterdir() if not path.name.startswith(".")]
        if stored and "secret" not in stored:
            raise CourseError(
                f"{self.secret_file} is missing, and a new one would change the hidden cases of "
                "work already handed out or graded. Restore your backup."
            )
        write_atomically(self.private / ".gitignore", b"*\n")
        draft = self.private / f".secret-{secrets.token_hex(8)}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_hex(32) + "\n")
        try:
            os.link(draft, self.secret_file)  # unlike a rename, this never replaces a secret
        except FileExistsError:
            pass
        except OSError:  # a file system without links
            draft.rename(self.secret_file)
        draft.unlink(missing_ok=True)

    @property
    def assignment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/tasks.py"))

    def folder(self, name: str) -> Path:
        """Return the folder of an assignment, or refuse an unknown name."""
        if name not in self.assignment_names:
            raise UsageError(unknown("assignment", name, self.assignment_names))
        return self.root / "assignments" / name

    def assignment(self, name: str) -> Assignment:
        """Return the assignment that `assignments/<name>/tasks.py` defines."""
        self.folder(name)
        assignment = getattr(self.module(f"assignments.{name}.tasks"), "assignment", None)
        if not isinstance(assignment, Assignment):
            raise CourseError(
                f"assignments/{name}/tasks.py:1: this file must set "
                "`assignment = Assignment(title, tasks=[...])`"
            )
        return assignment

    def data(self, name: str) -> dict[str, bytes]:
        """Return the data files that an assignment's answers may read, by relative path."""
        folder, files = self.folder(name), {}
        for path in map(Path, self.assignment(name).data):
            if path.is_absolute() or ".." in path.parts or not (folder / path).is_file():
                raise CourseError(
                    f"assignments/{name}/tasks.py: the data file {path} is not in that folder"
                )
            files[path.as_posix()] = (folder / path).read_bytes()
        return files

    def module(self, name: str) -> ModuleType:
        """Import one of the course's modules, such as `reference`, afresh if it was edited."""
        with _importing:
            self._activate()
            if name.partition(".")[0] in _PACKAGES and name in sys.modules:
                return sys.modules[name]
            # Cached bytecode could hide an edit made within the second, and so misgrade.
            writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            try:
                with authors_fault(name.replace(".", "/") + ".py"):
                    return importlib.import_module(name)
            finally:
                sys.dont_write_bytecode = writes_bytecode
                self._stamp_loaded_files()

    def loaded_files(self) -> list[Path]:
        """Return the files of those of the course's modules that have been imported."""
        tops = {path.stem for path in self.root.iterdir()} - {"grader"}
        modules = (m for name, m in list(sys.modules.items()) if name.partition(".")[0] in tops)
        paths = {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
        return sorted(path for path in paths if path.is_relative_to(self.root))

    def imported_by(self, name: str) -> list[Path]:
        """Return what `loaded_files` would in a process that had loaded only this assignment."""
        with _importing:
            self._activate()
            if (self.root, name) not in _imported_by:
                _forget_modules()
                self.assignment(name)
                _imported_by[self.root, name] = self.loaded_files()
            return _imported_by[self.root, name]

    def _stamp_loaded_files(self) -> None:
        """Note the state of the imported files, and of what lies beside each `tasks.py`."""
        for file in set(self.loaded_files()) - _stamps.keys():
            beside = file.parent.rglob("*") if file.name == "tasks.py" else ()
            _stamps.update((path, _stamp(path)) for path in (file, *beside) if path.is_file())

    def _activate(self) -> None:
        """Make `reference` and `assignments` mean this course's as it is now, and no other's."""
        is_edited = any(_stamp(path) != stamp for path, stamp in _stamps.items())
        if is_edited or not all(map(self._is_own, _PACKAGES)):
            _forget_modules()
            _imported_by.clear()
            _stamps.clear()
            importlib.invalidate_caches()
        if sys.path[:1] != [str(self.root)]:
            sys.path.insert(0, str(self.root))
            importlib.invalidate_caches()

    def _is_own(self, package: str) -> bool:
        """Return False if the imported package of that name is another course's."""
        own = [str(self.root / package)]
        return list(getattr(sys.modules.get(package), "__path__", own)) == own


def _forget_modules() -> None:
    """Have the course's modules run afresh when they are next imported."""
    files = set(map(str, _stamps))
    for loaded, module in list(sys.modules.items()):
        if loaded.partition(".")[0] in _PACKAGES or _file_of(module) in files:
            del sys.modules[loaded]


def _file_of(module: object) -> str | None:
    return getattr(module, "__dict__", {}).get("__file__")


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def assignment_name(original: str) -> str:
    """Return the name that an assignment called `original` elsewhere has here."""
    plain = unicodedata.normalize("NFKD", original).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w-]+", "_", plain).strip("_-")[:60] or "assignment"


def read_toml(path: Path) -> dict[str, Any]:
    """Return the contents of a TOML file, or say where it is broken."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path}: {error}") from error


@contextmanager
def stored_json(
    path: Path, version: int, advice: str = "Restore your backup."
) -> Iterator[dict[str, Any]]:
    """Yield the contents of a JSON file of ours, whose format must be `version`.

    If they are not what the block expects, the file is said to be damaged, with `advice`.
    """
    try:
        stored = json.loads(path.read_bytes())
        if (found := stored.pop("format")) != version:
            raise NumgradeError(other_format(path, found, version))
        yield stored
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NumgradeError(f"{path} is damaged ({error!r}). {advice}") from error


def write_atomically(path: Path, content: bytes, sync: bool = True) -> None:
    """Write a file so that a crash or a full disk leaves either the old one or the new.

    Without `sync` that is quicker, and does not hold for a loss of power.
    """
    with replacing(path, sync) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """Do what `write_atomically` does, for a file that is too large to hold in memory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
