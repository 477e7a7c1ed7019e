"""Reading `handout.md`: its prose, its code, and the place of each task."""

import importlib.util
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..course import Course
from ..course.markup import Template, new_parser, to_html
from ..errors import CourseError, unknown
from ..tasks import Assignment
from .cells import HandoutCell
from .demos import guarded

_PLACE = re.compile(r"\0(answer|written) ([^\0]+)\0")
_TAGGED = re.compile(r"(?:python|py)\s+(\w+)")


@dataclass(frozen=True)
class HandoutOutline:
    """The cells that every variant shares. An empty "answer" or "written" cell holds a place."""

    cells: tuple[HandoutCell, ...]
    package_data: dict[str, bytes]


def read_outline(course: Course, name: str) -> HandoutOutline:
    """Return the outline of an assignment's handout. What it leaves out, docstrings supply."""
    assignment, path = course.assignment(name), course.folder(name) / "handout.md"
    template = Template.read(path, course.root) if path.exists() else Template("", path.name)
    calls = _Calls(assignment)
    names = {"task": calls.task, "written": calls.written, "package_data": calls.package_data}
    first, *rest = _PLACE.split(template.render({**names, "assignment": assignment}))
    cells = list(_cells(first, template))
    for kind, question, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        cells += [HandoutCell("answer" if kind == "answer" else "written", "", question)]
        cells += _cells(text, template)
    end = max((i + 1 for i, cell in enumerate(cells) if cell.task), default=len(cells))
    cells[end:end] = _defaults(assignment, calls.placed)
    return HandoutOutline(tuple(_with_demos_guarded(cells, template)), calls.files)


class _Calls:
    """What a template may call."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self.placed: set[str] = set()
        self.files: dict[str, bytes] = {}

    def task(self, name: str) -> str:
        self._place("task", name, [task.name for task in self._assignment.tasks])
        return f"\0answer {name}\0"

    def written(self, name: str) -> str:
        self._place("written question", name, [w.name for w in self._assignment.written])
        return f"\0written {name}\0"

    def package_data(self, package: str, path: str) -> str:
        # Finding a top-level package does not import it.
        spec = importlib.util.find_spec(package) if package.isidentifier() else None
        if spec is None or not spec.submodule_search_locations:
            raise CourseError(f"no package called {package!r} is installed.")
        inside, folders = PurePosixPath(path), map(Path, spec.submodule_search_locations)
        found = next((folder / inside for folder in folders if (folder / inside).is_file()), None)
        if found is None or inside.is_absolute() or ".." in inside.parts:
            raise CourseError(f"the package {package} has no file {path}.")
        content = found.read_bytes()
        if self.files.setdefault(inside.name, content) != content:
            raise CourseError(f"two different data files are called {inside.name}.")
        return ""

    def _place(self, kind: str, name: str, known: list[str]) -> None:
        if name not in known:
            raise CourseError(unknown(kind, str(name), known))
        if name in self.placed:
            raise CourseError(f"{name} has a place in the handout already.")
        self.placed.add(name)


def _cells(text: str, template: Template) -> Iterator[HandoutCell]:
    """Split Markdown at the fenced blocks that become code cells."""
    lines, start = text.split("\n"), 0
    with template.blamed():
        to_html(text)
    for token in new_parser(strict=False).parse(text):
        tag = _TAGGED.fullmatch(token.info.strip()) if token.type == "fence" else None
        if tag is None or token.map is None:
            continue
        place = template.place_of(token.markup + token.info)
        if tag[1] not in ("given", "demo"):
            raise CourseError(f"{place}: {unknown('kind of block', tag[1], ('given', 'demo'))}")
        if token.level:
            raise CourseError(f"{place}: a {tag[1]} block cannot be inside a list or a quotation.")
        yield from _prose(lines[start : token.map[0]])
        yield HandoutCell("given" if tag[1] == "given" else "demo", token.content.strip("\n"))
        start = token.map[1]
    yield from _prose(lines[start:])


def _prose(lines: list[str]) -> list[HandoutCell]:
    text = "\n".join(lines).strip("\n")
    return [HandoutCell("prose", text)] if text.strip() else []


def _defaults(assignment: Assignment, placed: set[str]) -> Iterator[HandoutCell]:
    for task in assignment.tasks:
        if task.name not in placed:
            about = inspect.cleandoc(task.solution.__doc__ or "")
            yield HandoutCell("prose", f"## `{task.name}`\n\n{about}".strip())
            yield HandoutCell("answer", "", task.name)
    for question in assignment.written:
        if question.name not in placed:
            yield HandoutCell("prose", f"## `{question.name}`")
            yield HandoutCell("written", "", question.name)


def _with_demos_guarded(cells: list[HandoutCell], template: Template) -> Iterator[HandoutCell]:
    try:
        for i, cell in enumerate(cells):
            if cell.kind == "demo":
                later = [other.text for other in cells[i + 1 :] if other.kind == "demo"]
                cell = replace(cell, text=guarded(cell.text, later))
            if cell.is_code:
                compile(cell.text, "<handout>", "exec", dont_inherit=True)
            yield cell
    except SyntaxError as error:
        place = template.place_of((error.text or cell.text).strip())
        raise CourseError(f"{place}: SyntaxError: {error.msg}") from error
