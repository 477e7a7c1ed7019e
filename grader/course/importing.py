"""Copying an nbgrader, Otter or pytest assignment into a course, with a `tasks.py` to read it."""

import ast
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import CourseError
from ..loading.notebooks import StoredNotebook
from ..tasks.sources import autotests, nbgrader, otter
from ..tasks.sources.folders import source_files, source_notebook
from ..tasks.sources.notebooks import FOOTER, HEADER
from ..tasks.sources.source import read_source
from .withholding import (
    copies_of_the_source,
    duplicates,
    for_hidden_tests,
    ignored_files,
    mentions,
    private_files,
)

SOURCE = "source"
_TASKS = '''\
"""The assignment is what is in {source}/. Edit it there."""

from pathlib import Path

from grader.tasks import Assignment, read_source

source = read_source({arguments})
assignment = Assignment({title}, source=source)
'''
_MADE_BY_OTTER = ("dist", "student", "autograder")


def is_importable(path: Path) -> bool:
    """Return whether `path` is a folder, or a notebook that was written for nbgrader or Otter."""
    if path.is_dir() or path.suffix.lower() != ".ipynb":
        return path.is_dir()
    notebook = read_file(path)
    return otter.is_for_otter(notebook) or nbgrader.is_for_nbgrader(notebook)


def read_file(path: Path) -> StoredNotebook:
    return source_notebook(path.name, _within_the_limit(path))


def _within_the_limit(path: Path) -> bytes:
    if path.stat().st_size > limits.SOURCE_BYTES:
        raise CourseError(f"{path} is over {limits.SOURCE_BYTES // limits.MB} MB, the limit.")
    return path.read_bytes()


def write_imported(path: Path, folder: Path, title: str) -> None:
    """Fill `folder` with a copy of the assignment at `path`, and check that it can be read."""
    home = path if path.is_dir() else path.parent
    paths = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    notebooks = list(map(read_file, paths))
    masters = [notebook for notebook in notebooks if otter.is_for_otter(notebook)]
    is_whole_folder = path.is_dir() and not masters
    files = source_files(path) if is_whole_folder else _with_its_files(home, masters or notebooks)
    options: dict[str, Any] = {}
    hidden = duplicates(notebooks)
    if not masters and any(map(nbgrader.is_for_nbgrader, notebooks)):
        options = _nbgrader_options(home)
        files |= _shared_by_the_course(home, notebooks)
        hidden += ignored_files(files, nbgrader_config(home).get("CourseDirectory.ignore", []))
        hidden += copies_of_the_source(files, notebooks) if is_whole_folder else []
    elif not masters:
        hidden += private_files(files)
    options["hidden"] = sorted(set(hidden))
    for name, content in files.items():
        (folder / SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / SOURCE / name).write_bytes(content)
    (folder / SOURCE).mkdir(exist_ok=True)
    try:
        source = read_source(folder / SOURCE, **options)
    except CourseError as error:
        raise CourseError(str(error).replace(str((folder / SOURCE).resolve()), str(path))) from None
    if not is_whole_folder:
        settings = (otter.assignment_settings(master, files) for master in masters)
        listed = [file for each in settings for file in otter.listed(each, "files")]
        options["hidden"] = sorted({*hidden, *for_hidden_tests(source, listed)})
    (folder / "tasks.py").write_text(_tasks_source(title, options), "utf-8")


def _tasks_source(title: str, options: dict[str, Any]) -> str:
    given = [f"{name}={_literal(value)}" for name, value in options.items() if value]
    place = f'Path(__file__).parent / "{SOURCE}"'
    arguments = "".join(f"\n    {part}," for part in (place, *given)) + "\n" if given else place
    return _TASKS.format(source=SOURCE, arguments=arguments, title=_literal(title))


def nbgrader_config(folder: Path) -> dict[str, Any]:
    """Return the plain values that the nearest nbgrader_config.py sets. It is not run."""
    file = _nearest(folder, "nbgrader_config.py")
    try:
        nodes = ast.parse(file.read_bytes()).body if file else []
    except SyntaxError as error:
        raise CourseError(f"{file}:{error.lineno}: SyntaxError: {error.msg}") from None
    settings = {}
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute):
            name = ast.unparse(node.targets[0]).partition(".")[2]
            try:
                settings[name] = ast.literal_eval(node.value)
            except ValueError:
                if name.endswith("delimeter"):
                    raise CourseError(
                        f"{file}:{node.lineno}: write {name} as plain text."
                    ) from None
    return settings


def _nearest(folder: Path, name: str) -> Path | None:
    """Return the file `name` in an assignment's folder, or else in its course's."""
    files = (place / name for place in (folder, *folder.parents[:2]))
    return next((file for file in files if file.is_file()), None)


def _shared_by_the_course(folder: Path, notebooks: list[StoredNotebook]) -> dict[str, bytes]:
    """Return nbgrader's header and footer, and its templates if the notebooks use AUTOTEST."""
    config = nbgrader_config(folder)
    wanted = {
        HEADER: config.get("IncludeHeaderFooter.header"),
        FOOTER: config.get("IncludeHeaderFooter.footer"),
        autotests.TEMPLATES: any(map(autotests.has_autotests, notebooks)) and autotests.TEMPLATES,
    }
    found = {name: _nearest(folder, str(path)) for name, path in wanted.items() if path}
    return {name: file.read_bytes() for name, file in found.items() if file}


def _nbgrader_options(folder: Path) -> dict[str, Any]:
    config = nbgrader_config(folder)
    if isinstance(stubs := config.get("ClearSolutions.code_stub"), dict):
        config["ClearSolutions.code_stub"] = stubs.get("python")
    timeout = config.get("Execute.timeout", config.get("ExecutePreprocessor.timeout"))
    return {
        "settings": {
            name: config[name]
            for name, usual in nbgrader.SETTINGS.items()
            if isinstance(config.get(name), str) and config[name] != usual
        },
        "student_files": config.get("Autograde.exclude_overwriting", {}).get(folder.name, []),
    } | ({"seconds": timeout} if isinstance(timeout, int) and timeout > 0 else {})


def _with_its_files(home: Path, notebooks: Iterable[StoredNotebook]) -> dict[str, bytes]:
    """Return the notebooks, and those files beside them that they list or mention."""
    files: dict[str, bytes] = {}
    texts = []
    for notebook in notebooks:
        files[notebook.file] = (home / notebook.file).read_bytes()
        texts += [cell.text for cell in notebook.cells]
        shared = otter.listed(otter.assignment_settings(notebook, {}), "config_file")
        files |= _listed_files(home, shared, notebook.file)
        settings = otter.assignment_settings(notebook, files)
        for setting in ("files", "autograder_files", "student_files"):
            files |= _listed_files(home, otter.listed(settings, setting), notebook.file)
    beside = [
        path
        for path in home.iterdir()
        if path.suffix != ".ipynb" and path.name[0] not in "._" and path.name not in _MADE_BY_OTTER
    ]
    while found := [path for path in beside if mentions(texts, path.name)]:
        beside = [path for path in beside if path not in found]
        added = _listed_files(home, {path.name: path.name for path in found}, "")
        texts = [
            data.decode(errors="replace") for name, data in added.items() if name.endswith(".py")
        ]
        files |= added
    return files


def _listed_files(home: Path, places: dict[str, str], notebook: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, place in places.items():
        path = home / place
        if name in ("", "..") or not path.exists():
            raise CourseError(f"{notebook} lists the file {place}, which was not found.")
        if path.is_dir():
            files |= {f"{name}/{inner}": content for inner, content in source_files(path).items()}
        else:
            files[name] = _within_the_limit(path)
    return files


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
