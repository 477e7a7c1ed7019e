"""Making a course an nbgrader course."""

import glob
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from ...course import Course, write_atomically
from ...course.course import assignment_name
from ...course.variants import Release
from ...errors import CourseError, NumgradeError
from ...gradebook.roster import Roster
from ...handouts.imported import handouts_of
from ...handouts.leaks import leaks_in
from ...handouts.writing import Files, WrittenFiles
from .imported import drift, is_nbgraders, own_files, with_score_cells
from .source import source_files

CONFIG = "nbgrader_config.py"
_HOOK = "grader.integrations.nbgrader.hook.Numgrade"
_HOOKED = ("GenerateAssignment", "Autograde")
_MOVE_IT = "Move what is in the way, or set up other assignments by name."
_LINES = f"""\
# numgrade grades its own assignments, and confines the kernels that grade the others.
c = get_config()
c.Numgrade.course = __file__
c.GenerateAssignment.exporter_class = "{_HOOK}"
c.Autograde.exporter_class = "{_HOOK}"
c.ExportApp.setdefault("plugin_class", "{__package__}.exporting.Export")
"""


@dataclass(frozen=True)
class SourceFolder:
    """One assignment's source folder, the files to write there, and the release they stand for."""

    folder: Path
    files: Files
    release: Release


def set_up(course: Course, names: Sequence[str], roster: Roster | None) -> list[SourceFolder]:
    """Write the source of each assignment, and add our lines to the configuration."""
    config = _configuration(course)
    missing = [section for section in _HOOKED if not _is_hooked(config, section)]
    place = CourseDirectory(root=config.CourseDirectory.get("root", str(course.root)))
    for setting in ("directory_structure", "source_directory"):
        setattr(place, setting, config.CourseDirectory.get(setting, getattr(place, setting)))
    sources = [_source(course, name, roster, place, config) for name in names]
    for source in sources:
        source.release.save(course)  # first, so that no handout exists that it does not know of
        WrittenFiles(source.release).write([(source.folder, source.files)] if source.files else [])
    if missing or "course" not in config.Numgrade:
        _add_lines(course, named="course_id" in config.CourseDirectory)
    return sources


def _source(
    course: Course, name: str, roster: Roster | None, place: CourseDirectory, config: Config
) -> SourceFolder:
    release, assignment = Release.load(course, name), course.assignment(name)
    folder = Path(place.format_path(place.source_directory, ".", name))
    if assignment.source and is_nbgraders(assignment.source):
        begin = config.ClearHiddenTests.get("begin_test_delimeter", "BEGIN HIDDEN TESTS")
        files = own_files(name, assignment, begin)
        there = glob.glob(place.format_path(place.source_directory, ".", "*"))
        folder = next((Path(f) for f in there if assignment_name(Path(f).name) == name), folder)
        notebooks = (folder / notebook.file for notebook in assignment.source.plan.notebooks)
        if all(map(Path.is_file, notebooks)) and not drift(assignment.source, folder, course.root):
            return SourceFolder(folder, {}, release)
    else:
        release, files = _from_handout(course, name, roster, release)
        if any(folder.glob("*.ipynb")) and not (folder / f"{name}.ipynb").exists():
            raise NumgradeError(
                f"{folder} holds another assignment of the same name.\n{_MOVE_IT} "
                "Nothing was changed."
            )
    WrittenFiles(release).refuse_to_replace(folder, [folder], files, _MOVE_IT)
    return SourceFolder(folder, files, release)


def _from_handout(
    course: Course, name: str, roster: Roster | None, release: Release
) -> tuple[Release, dict[str, bytes]]:
    handouts = handouts_of(course, name)
    assignment = handouts.assignment
    if len(assignment.written) == len(assignment.points_by_name):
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
    if assignment.source:
        return release, with_score_cells(name, handout.files(), assignment)
    return release, source_files(handout, assignment)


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
