"""An assignment's source: the instructor's own notebooks or package, read as they are."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import CourseError, unknown
from ...loading import inert
from ...loading.testing.plan import Plan, Test, worth
from ...phrases import some
from ..written import Written
from . import autotests, nbgrader, otter, package
from .collecting import Collected, collect
from .folders import matches, source_files, source_notebook
from .functions import solution_function
from .notebooks import rename_questions, ungraded_starter, with_header_and_footer, with_tests
from .protection import protected
from .reading import Reading, as_points, refuse_other_languages
from .titles import titles_of

_PLOTTING = ("bokeh", "matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn")


@dataclass(frozen=True, eq=False)
class Source:
    """What `read_source` found.

    `plan` is all that grading runs, and `public` the part of it that students may see. Both still
    hold the solutions in their cells; `solutions` has the completed modules. `order` names every
    question, and `notes` are for the instructor.
    """

    folder: Path
    plan: Plan
    public: Plan
    solutions: Mapping[str, bytes]
    written: Sequence[Written]
    order: Sequence[str]
    notes: Sequence[str] = ()
    seconds: float = limits.CELL_SECONDS

    @cached_property
    def points_by_name(self) -> dict[str, float]:
        points = {name: worth(tests) for name, tests in self.plan.questions.items()}
        points |= {question.name: question.points for question in self.written}
        return {name: points[name] for name in self.order}

    @property
    def handed_out(self) -> list[str]:
        """The paths of the files that students are given."""
        public = self.public
        return [*(notebook.file for notebook in public.notebooks), *public.modules, *public.files]

    @cached_property
    def libraries(self) -> list[str]:
        """The libraries that the course imports: those that are installed, and any that plot.

        A stand-in for one of those would pass any test of a figure.
        """
        return sorted(name for name in self._imported if name in _PLOTTING or find_spec(name))

    @property
    def missing_libraries(self) -> str:
        """A sentence that names what the course imports and this Python lacks, if there is any."""
        missing = sorted(self._imported - {*self.libraries, *inert.LIBRARIES, "nose"})
        if not missing:
            return ""
        which, it = ("are", "them") if len(missing) > 1 else ("is", "it")
        return (
            f"The assignment imports {some(missing)}, which {which} not installed here. "
            f"Install {it} beside numgrade."
        )

    @property
    def _imported(self) -> set[str]:
        return {name.partition(".")[0] for name in self.plan.imports} - sys.stdlib_module_names

    def solution(self, name: str) -> Callable[..., Any]:
        """Return a function or a class of the instructor's solution, to make a `Task` of."""
        return solution_function(self.folder, self.plan, self.solutions, name)


def read_source(
    folder: Path | str,
    *,
    hidden: Sequence[str] = (),
    points: Mapping[str, float] | None = None,
    seconds: float = limits.CELL_SECONDS,
    settings: Mapping[str, str] | None = None,
    student_files: Sequence[str] = (),
) -> Source:
    """Read the nbgrader or Otter notebooks in `folder`, or its package and that package's tests.

    `hidden` are files and folders, or patterns, that only grading sees. `points` gives questions
    other points. `seconds` is the least time that a cell or a test is given. `settings` are those
    of nbgrader_config.py, and `student_files` those of which the student's own copy counts.
    """
    folder = Path(folder).resolve()
    for name in (settings or {}).keys() - nbgrader.SETTINGS:
        raise CourseError(unknown("setting", name, nbgrader.SETTINGS))
    parts = _Parts(source_files(folder), folder.parent / "__pycache__", list(hidden))
    parts.read_notebooks(settings or {})
    parts.read_modules([*student_files, *(f for r in parts.readings for f in r.student_files)])
    if not parts.readings:
        parts.read_pytests()
    source = parts.source(folder, seconds)
    if not source.order:
        raise CourseError(
            f"{folder} has nothing to grade: no cell with nbgrader's points, no Otter question "
            "with tests or `manual: true`, and no test that pytest finds."
        )
    return _with_points(source, points) if points else source


@dataclass
class _Parts:
    """A source while it is read. What is left in `files` is given to every submission."""

    files: dict[str, bytes]
    cache: Path
    hidden: list[str]
    readings: list[Reading] = field(default_factory=list)
    starters: dict[str, bytes] = field(default_factory=dict)
    solutions: dict[str, bytes] = field(default_factory=dict)
    tests: list[Collected] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def read_notebooks(self, settings: Mapping[str, str]) -> None:
        names = [name for name in self.files if name.endswith(".ipynb")]
        notebooks = [source_notebook(name, self.files.pop(name)) for name in names]
        for notebook in (each for each in notebooks if "/" not in each.file):
            if not (otter.is_for_otter(notebook) or nbgrader.is_for_nbgrader(notebook)):
                self.files[notebook.file] = ungraded_starter(notebook)
            elif matches(notebook.file, self.hidden):
                self.notes.append(f"{notebook.file} is hidden, so it is not graded or handed out.")
            elif otter.is_for_otter(notebook):
                refuse_other_languages(notebook)
                self.readings.append(otter.read_otter(notebook, self.files))
            else:
                refuse_other_languages(notebook)
                notebook = with_header_and_footer(notebook, {each.file: each for each in notebooks})
                if autotests.has_autotests(notebook):
                    notebook = autotests.with_autotests(notebook, self.files, self.cache)
                self.readings.append(nbgrader.read_nbgrader(notebook, settings))
        self.hidden += [autotests.TEMPLATES, *(f for r in self.readings for f in r.hidden_files)]
        counts = Counter(name for reading in self.readings for name in reading.order)
        for reading in self.readings:
            stem = reading.whole.file.removesuffix(".ipynb")
            rename_questions(
                reading, {name: f"{stem}.{name}" for name in reading.order if counts[name] > 1}
            )

    def read_modules(self, student_files: Sequence[str]) -> None:
        for path, content in list(self.files.items()):
            starter = None
            if path.endswith(".py") and not package.is_for_pytest(path):
                starter = package.module_starter(_text(content), path)
            if matches(path, self.hidden):
                continue
            if starter is not None or matches(path, student_files):
                self.solutions[path] = self.files.pop(path)
                is_own = matches(path, [f for r in self.readings for f in r.student_files])
                if starter is not None or not is_own:  # Otter's students make theirs from nothing
                    self.starters[path] = content if starter is None else starter.encode()

    def read_pytests(self) -> None:
        if not any(map(package.is_for_pytest, self.files)):
            return
        if not self.solutions:
            raise CourseError(
                "No module has a solution between markers, such as `# BEGIN SOLUTION` and "
                "`# END SOLUTION`, so students would have nothing to write."
            )
        if not _configures_pytest(self.files):  # or pytest would look in the folders above
            self.files.setdefault("pytest.ini", b"")
        self.tests, skipped = collect(self.files | self.solutions, self.cache)
        self.notes += [f"{test} is skipped on the solution, so it is left out." for test in skipped]

    def source(self, folder: Path, seconds: float) -> Source:
        public_files = self._public_files()
        whole, public = self._pytests(public_files)
        plan = Plan(
            tuple(reading.whole for reading in self.readings),
            tuple(whole),
            self.files,
            self.starters,
            tuple(name for reading in self.readings for name in reading.all_or_nothing),
            titles=titles_of([reading.whole for reading in self.readings]),
        )
        notebooks = tuple(reading.public for reading in self.readings)
        shown = replace(plan, notebooks=notebooks, pytests=tuple(public), files=public_files)
        has_secrets = vars(shown) != vars(plan)
        plan = protected(plan, self.solutions)
        return Source(
            folder,
            plan,
            protected(shown, self.solutions) if has_secrets else plan,
            self.solutions,
            [question for reading in self.readings for question in reading.written],
            [*(name for r in self.readings for name in r.order), *(t.question for t in whole)],
            [*(note for reading in self.readings for note in reading.notes), *self.notes],
            seconds,
        )

    def _pytests(self, public_files: Mapping[str, bytes]) -> tuple[list[Test], list[Test]]:
        """Return all of a package's tests, and those that students are given."""
        whole, public, numbers = [], [], Counter[str]()
        for test in self.tests:
            inside = self._hidden_lines(test.file) & set(range(test.lines[0], test.lines[1] + 1))
            is_withheld = self._is_withheld(test) or test.id.partition("::")[0] not in public_files
            name, has_parameters, _ = test.name.partition("[")
            numbers[name] += 1
            # pytest names a test by its inputs, and students see the name.
            name = f"{name}[{numbers[name]}]" if is_withheld and has_parameters else test.name
            where = f"{test.file}:{test.lines[0]}"
            made = Test(test.id, name, "pytest", test.id, test.points, where)
            whole.append(replace(made, hidden=is_withheld or bool(inside)))
            public += [] if is_withheld else [made]
        return whole, public

    def _public_files(self) -> dict[str, bytes]:
        files = {p: content for p, content in self.files.items() if not matches(p, self.hidden)}
        for path in [path for path in files if path.endswith(".py")]:
            tests = [test for test in self.tests if test.file == path]
            marked = [test.hidden for test in tests if test.hidden]
            if tests and all(map(self._is_withheld, tests)):
                del files[path]
            elif marked or package.is_for_pytest(path):
                text = _text(files[path])
                if (shown := package.without_hidden(text, path, marked)) != text:
                    files[path] = shown.encode()
        return {p: data for p, data in files.items() if not package.is_a_stray_copy(p, data)}

    def _is_withheld(self, test: Collected) -> bool:
        is_marked = any(
            t.hidden and (t.file, t.lines) == (test.file, test.lines) for t in self.tests
        )
        return is_marked or test.lines[0] in self._hidden_lines(test.file)

    def _hidden_lines(self, path: str) -> set[int]:
        return package.hidden_lines(_text(self.files.get(path, b"")))


def _configures_pytest(files: Mapping[str, bytes]) -> bool:
    sections = {
        "pyproject.toml": b"[tool.pytest",
        "tox.ini": b"[pytest]",
        "setup.cfg": b"[tool:pytest]",
    }
    return any(section in files.get(name, b"") for name, section in sections.items())


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _with_points(source: Source, points: Mapping[str, float]) -> Source:
    """Return `source` with these questions worth these points. Their tests keep their shares."""
    for name, value in points.items():
        if name not in source.order:
            raise CourseError(unknown("question", name, source.order))
        as_points(value, f"The question {name}")
    questions = source.plan.questions

    def scaled(test: Test) -> Test:
        if test.question not in points:
            return test
        tests = questions[test.question]
        share = test.points / worth(tests) if worth(tests) else 1 / len(tests)
        return replace(test, points=share * points[test.question], out_of=test.full)

    def changed(plan: Plan) -> Plan:
        notebooks = tuple(with_tests(notebook, scaled) for notebook in plan.notebooks)
        return replace(plan, notebooks=notebooks, pytests=tuple(map(scaled, plan.pytests)))

    plan = changed(source.plan)
    public = plan if source.public is source.plan else changed(source.public)
    written = [replace(q, points=float(points.get(q.name, q.points))) for q in source.written]
    return replace(source, plan=plan, public=public, written=written)
