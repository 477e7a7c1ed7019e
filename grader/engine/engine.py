"""Grading one submission: files -> cells -> calls in the sandbox -> verdicts -> record."""

import functools
import importlib.util
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..course import Course
from ..course.creation import bundled_course
from ..course.variants import Release
from ..errors import CourseError, Unreadable
from ..judging.checking import judge_tasks, task_results
from ..judging.records import Check, Record, TaskResult
from ..loading.cells import Sources, read_sources
from ..loading.submissions import Submission
from ..loading.written import written_answer
from ..sandbox.client import SandboxFailure
from ..sandbox.sandbox import Sandbox
from ..tasks import Task, Variant, Written
from .key import Key
from .session import Session
from .timing import Baselines


class Engine:
    """Grades submissions to one assignment, one at a time. Use it in a `with` block.

    Answers cannot read the course, nor the paths in `hidden`. A caller that wants only
    verdicts may turn off `find_lines`, the search for the faulty line of a task with cases.
    """

    def __init__(
        self,
        course: Course,
        name: str,
        unconfined: bool = False,
        hidden: Sequence[Path] = (),
        find_lines: bool = True,
    ) -> None:
        self.assignment = course.assignment(name)
        self._find_lines = find_lines
        self._secret, data = course.secret, course.data(name)
        source = self.assignment.source
        data |= source.public.files if source else {}
        self._release = Release.load(course, name)
        self._rules = self.assignment.rules
        self._keys: dict[tuple[str, ...], Key] = {}
        for library in self.assignment.libraries:
            if not importlib.util.find_spec(library):
                raise CourseError(
                    f"The assignment {name} needs {library}, which is not installed here. "
                    "Install it beside numgrade."
                )
        courses = [course.root, bundled_course()]
        libraries, memory_mb = self._rules.libraries, self.assignment.memory_mb
        self._sandbox = Sandbox(not unconfined, libraries, [*courses, *hidden], data, memory_mb)
        self.baselines = Baselines(self._sandbox, course, name)
        self.source_tests = None
        if source:
            from .testing import SourceTests

            self.source_tests = SourceTests(self._sandbox, source, self._secret)
        if not unconfined:
            solutions = [root / part for root in courses for part in ("reference", "assignments")]
            try:
                self._sandbox.prove(_samples([course.secret_file, *solutions, *hidden[:100]]))
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End every process, and remove every scratch file."""
        self._sandbox.close()

    def grade(self, submission: Submission, variant: Variant | None = None) -> Record:
        """Return the record of `submission`, under its student's variant unless one is given."""
        record = functools.partial(Record, submission.student, max_score=self.assignment.points)
        try:
            if submission.problem:
                raise Unreadable(submission.problem)
            sources = read_sources(submission.files)
            if variant is None:
                texts = (cell.text for cell in sources.cells)
                resolution = self._release.resolve(submission.student, texts, submission.variant)
                candidates, problem = resolution.candidates, resolution.problem
            else:
                candidates, problem = {"given": {**self.assignment.plain, **variant}}, None
            tested: list[TaskResult] = []
            if tests := self.source_tests:
                tested = tests.results(tests.gather(submission.files, sources.cells))
                sources = tests.with_own_modules(sources)
            results = {
                label: (*tested, *self._mark(sources, each)) for label, each in candidates.items()
            }
        except (Unreadable, SandboxFailure) as error:
            transient = isinstance(error, SandboxFailure)
            return record("needs_attention", None, notes=(str(error),), transient=transient)
        if problem:
            scores = {label: _total(tasks) for label, tasks in results.items()}
            return record("needs_attention", None, notes=(problem,), scores_by_variant=scores)
        ((label, tasks),) = results.items()
        errors = [c.detail for task in tasks for c in task.checks if c.outcome == "error"]
        return record(
            "needs_attention" if errors else "graded",
            _total(tasks),
            notes=tuple(dict.fromkeys(errors)),
            tasks=tasks,
            variant=dict(candidates[label]),
        )

    def key(self, task: Task, variant: Variant) -> Key:
        """Return the answer key of `task`, shared by all variants that agree on its options."""
        name = (task.name, *(variant.get(option.name, option.plain) for option in task.options))
        if name not in self._keys:
            memory_mb = self.assignment.memory_mb
            self._keys[name] = Key(task, variant, self._secret, memory_mb, self.baselines)
        return self._keys[name]

    def _mark(self, sources: Sources, variant: Variant) -> tuple[TaskResult, ...]:
        keys = [self.key(task, variant) for task in self.assignment.tasks]
        source = self.assignment.source
        questions = self.assignment.written[len(source.written) if source else 0 :]
        written = tuple(_written(sources, question) for question in questions)
        if source and not keys:
            return written
        with closing(Session(self._sandbox, sources, self._rules)) as session:
            judged = judge_tasks(session, keys, self._find_lines)
            results = task_results(judged, session.uses)
        return (*results, *written)


def _written(sources: Sources, question: Written) -> TaskResult:
    # Even an answer that was not found waits for a person: it may be elsewhere in the file.
    answer = written_answer(sources, question.name)
    check = Check("written", "skipped", "Marked by hand." if answer else "No answer was found.")
    return TaskResult(question.name, None, float(question.points), (check,), answer=answer)


def _total(tasks: Sequence[TaskResult]) -> float | None:
    if any(check.outcome == "error" for task in tasks for check in task.checks):
        return None
    return round(float(sum(task.score or 0 for task in tasks)), 6)


def _samples(paths: Sequence[Path]) -> list[Path]:
    """Return one file at or under each of `paths`."""
    files = ([path] if path.is_file() else path.glob("*.*") for path in paths)
    found = (next((file for file in group if file.is_file()), None) for group in files)
    return [file.resolve() for file in found if file]
