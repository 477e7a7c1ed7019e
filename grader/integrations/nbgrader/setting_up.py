"""Making a course an nbgrader course."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from ...course import Course, write_atomically
from ...course.variants import Release
from ...errors import CourseError, NumgradeError
from ...gradebook.roster import Roster
from ...handouts import Handouts
from ...handouts.leaks import leaks_in
from ...handouts.writing import Files, Ledger
from .source import source_files

CONFIG = "nbgrader_config.py"
_HOOK = "grader.integrations.nbgrader.hook.Numgrade"
_HOOKED = ("GenerateAssignment", "Autograde")
_MOVE_IT = "Move what is in the way, or set up other assignments by name."
_LINES = f"""\
# numgrade grades its own assignments, and leaves the others to nbgrader.
c = get_config()
c.Numgrade.course = __file__
c.GenerateAssignment.exporter_class = "{_HOOK}"
c.Autograde.exporter_class = "{_HOOK}"
c.ExportApp.setdefault("plugin_class", "{__package__}.exporting.Export")
"""


@dataclass(frozen=True)
class Source:
    """One assignment's source folder, and the release that it stands for."""

    folder: Path
    files: Files
    release: Release


def set_up(course: Course, names: Sequence[str], roster: Roster | None) -> list[Source]:
    """Write the source of each assignment, and add our lines to the configuration."""
    config = _configuration(course)
    missing = [section for section in _HOOKED if not _is_hooked(config, section)]
    place = CourseDirectory(root=config.CourseDirectory.get("root", str(course.root)))
    for setting in ("directory_structure", "source_directory"):
        setattr(place, setting, config.CourseDirectory.get(setting, getattr(place, setting)))
    sources = [_source(course, name, roster, place) for name in names]
    for source in sources:
        source.release.save(course)  # first, so that no handout exists that it does not know of
        Ledger(source.release).write([(source.folder, source.files)])
    if missing or "course" not in config.Numgrade:
        _add_lines(course, named="course_id" in config.CourseDirectory)
    return sources


def _source(course: Course, name: str, roster: Roster | None, place: CourseDirectory) -> Source:
    release, handouts = Release.load(course, name), Handouts(course, name)
    if not handouts.assignment.tasks:
        raise CourseError(f"{name} has only written questions, and so nothing to autograde.")
    if roster or release.students:
        release = release.with_students(
            [s.id for s in roster or ()], roster.emails if roster else {}
        )
        handout = handouts.for_everyone(release.stamp, release.students)
    else:
        release, handout = release.with_plain(), handouts.of()
    if found := leaks_in(course, handouts):
        raise CourseError("\n".join([*found, "Nothing was changed."]))
    folder = Path(place.format_path(place.source_directory, ".", name))
    files = source_files(handout, handouts.assignment)
    if any(folder.glob("*.ipynb")) and not (folder / f"{name}.ipynb").exists():
        raise NumgradeError(
            f"{folder} holds another assignment of the same name.\n{_MOVE_IT} Nothing was changed."
        )
    Ledger(release).refuse_to_replace(folder, [folder], files, _MOVE_IT)
    return Source(folder, files, release)


def _configuration(course: Course) -> Config:
    """Return what nbgrader would load in the course's folder."""
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(course.root)]:
        if (path := Path(folder, CONFIG)).is_file():
            try:
                config.merge(PyFileConfigLoader(str(path)).load_config())
            except Exception as error:
                raise CourseError(
                    f"{path} cannot be loaded ({type(error).__name__}: {error}). nbgrader would "
                    "ignore all of it, so mend it first. Nothing was changed."
                ) from error
    return config


def _is_hooked(config: Config, section: str) -> bool:
    chosen = config[section].get("exporter_class", config.BaseConverter.get("exporter_class"))
    if chosen not in (None, _HOOK):
        raise CourseError(
            f"{CONFIG} sets the exporter_class of {section}, which numgrade needs. Remove that "
            "line. Nothing was changed."
        )
    return bool(chosen)


def _add_lines(course: Course, named: bool) -> None:
    path = (course.root / CONFIG).resolve()
    if path.exists():
        with path.open("ab") as file:  # it keeps its owner and its mode, as on a shared hub
            file.write(b"\n" + _LINES.encode())
        return
    # The exchange needs a name for the course, and puts it in paths and patterns.
    name = json.dumps(re.sub(r"[^\w.-]", "_", course.root.name), ensure_ascii=False)
    identity = "" if named else f"\nc.CourseDirectory.course_id = {name}\n"
    write_atomically(path, (_LINES + identity).encode())
