"""Grading the questions that an imported assignment's own tests decide, or a person."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ..judging.faults import Stopped
from ..judging.lines.borrowing import Recipe
from ..judging.records import TaskResult
from ..loading.cells import Cell, Sources
from ..loading.testing.by_hand import awaiting_marks
from ..loading.testing.explaining import Failure
from ..loading.testing.gathering import Gathered, Gatherer
from ..loading.testing.lines import explain_questions, recipes_for
from ..loading.testing.marking import Marker
from ..loading.testing.plan import Test
from ..loading.testing.running import Transcript
from ..loading.testing.samples import solution_work, starter_work
from ..sandbox.sandbox import Sandbox
from ..sandbox.testing import ConfinedHost
from ..tasks.drawing import stable_number
from ..tasks.sources.package import is_for_pytest
from ..tasks.sources.source import Source


class SourceTests:
    """Runs the tests of one source. The solution is run first, once, as the baseline."""

    def __init__(self, sandbox: Sandbox, source: Source, secret: str) -> None:
        self.source, self._secret = source, secret
        self._host = ConfinedHost(sandbox, source.plan)
        self._gatherer = Gatherer(source.plan, source.public)
        self._recipes: dict[str, list[Recipe]] = {}

    @property
    def solution(self) -> Gathered:
        return solution_work(self.source.plan, self.source.solutions)

    @property
    def starter(self) -> Gathered:
        return starter_work(self.source.plan)

    @cached_property
    def marker(self) -> Marker:
        return self._host.marker_for(self.source, self.source.plan)

    @cached_property
    def public_marker(self) -> Marker:
        if self.source.public is self.source.plan:
            return self.marker
        return self._host.marker_for(self.source, self.source.public)

    def gather(self, files: Mapping[str, bytes], cells: Sequence[Cell]) -> Gathered:
        """Return a student's work. Random inputs change with its code, so none can be learnt."""
        seed = stable_number(self._secret, *(cell.text for cell in cells))
        return replace(self._gatherer.gather(files, cells), seed=seed)

    def with_own_modules(self, sources: Sources) -> Sources:
        """Return `sources` with the course's modules, which a task with cases may import too."""
        names = {cell.file.rpartition("/")[2] for cell in sources.cells}
        missing = (cell for cell in self._modules if cell.file.rpartition("/")[2] not in names)
        return replace(sources, cells=(*sources.cells, *missing))

    @cached_property
    def _modules(self) -> list[Cell]:
        files = self.source.public.files
        paths = (path for path in files if path.endswith(".py") and not is_for_pytest(path))
        return [
            Cell(path, None, files[path].decode("utf-8-sig", "replace"), path) for path in paths
        ]

    def results(self, work: Gathered) -> list[TaskResult]:
        """Return the result of each of the source's questions, in their order."""
        transcript = self.marker.run(work, self._host)
        failed = [name for name in self.marker.questions if self.marker.failures(name, transcript)]
        public = self._public_run(work, failed, transcript) if failed else None
        results = [
            self.marker.result(name, work, transcript, public)
            if name in self.marker.questions
            else awaiting_marks(
                name, self.source.plan.titles.get(name, ""), points, work, transcript
            )
            for name, points in self.source.points_by_name.items()
        ]
        if public is None:
            return results
        scoring = self.marker, transcript
        return explain_questions(results, work, self._host, scoring, public, self._recipes_for)

    def failures(
        self, work: Gathered, questions: Sequence[str] | None = None, seconds: float | None = None
    ) -> list[Failure]:
        """Return how `work` fails the tests of `questions`, or of all, that the solution passes."""
        questions = list(self.marker.questions) if questions is None else questions
        transcript = self.marker.run(work, self._host, questions, seconds=seconds)
        return [each for name in questions for each in self.marker.sound_failures(name, transcript)]

    def _recipes_for(self, test: Test) -> list[Recipe]:
        if test.key not in self._recipes:
            self._recipes[test.key] = []  # which is what a failure leaves
            with suppress(Stopped):
                self._recipes[test.key] = recipes_for(test, self.solution, self._host, self.marker)
        return self._recipes[test.key]

    def _public_run(
        self, work: Gathered, failed: Sequence[str], transcript: Transcript
    ) -> tuple[Marker, Transcript]:
        """Return a run that students may be told of: no hidden test was there to quote."""
        marker = self.public_marker
        if marker is not self.marker:
            transcript = marker.run(work, self._host, failed, transcript)
        return marker, transcript
