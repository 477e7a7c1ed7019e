"""Running an imported assignment's tests in the sandbox."""

from collections.abc import Callable
from typing import Any

from .. import limits
from ..errors import CourseError, Unreadable
from ..judging.faults import Stopped
from ..loading.testing import lines
from ..loading.testing.marking import Baseline, Marker
from ..loading.testing.plan import Plan
from ..loading.testing.running import Allowance, PlanRunner
from ..loading.testing.samples import solution_work
from ..tasks.sources.source import Source
from ..timers import stop_after
from . import requests
from .sandbox import Sandbox
from .watching import Child


class ConfinedHost:
    """Gives each kernel a confined child, with the libraries that `plan` imports loaded."""

    def __init__(self, sandbox: Sandbox, plan: Plan) -> None:
        self.timer, self.files = stop_after, sandbox.data
        self._sandbox = sandbox
        ours = [lines.__name__, *(["grader.loading.testing.pytesting"] if plan.pytests else [])]
        self._modules = [*ours, *plan.imports]
        self._child: Child | None = None
        self._solutions_memory = 0
        self._memory_at_start: int | None = None  # set while the solution runs

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        if self._child is None:
            self._child = self._new_child()
        try:
            return self._child.ask(requests.pack(job, *arguments), seconds, asleep=seconds)
        except Stopped as stopped:
            return stopped.fault

    def close(self) -> None:
        if self._child and self._memory_at_start:
            taken = self._child.peak_memory() - self._memory_at_start
            self._solutions_memory = max(self._solutions_memory, taken)
        if self._child:
            self._child.close()
        self._child = None

    def marker_for(self, source: Source, plan: Plan) -> Marker:
        """Run the solution against `plan`, and return what marks other work by comparison."""
        runner, solution = PlanRunner(plan), solution_work(plan, source.solutions)
        self._memory_at_start = 0
        try:
            run = runner.run(solution, self, Allowance(limits.SOLUTION_SECONDS), plan.questions)
        except Unreadable as error:
            problem = str(error).replace("The submission", "The solution")
            raise CourseError(f"{source.folder}: {problem}") from None
        finally:
            self._memory_at_start = None
        return Marker(runner, Baseline.of(plan, solution, run), source.seconds)

    def _new_child(self) -> Child:
        if self._memory_at_start is None:
            memory = limits.TIMES_ITS_MEMORY * self._solutions_memory
            return self._sandbox.student("", self._modules, memory)
        child = self._sandbox.student("", self._modules, limits.SOLUTION_BYTES)
        self._memory_at_start = child.peak_memory()
        return child
