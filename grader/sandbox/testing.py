"""Running an imported assignment's tests in the sandbox."""

from collections.abc import Callable
from typing import Any

from .. import limits
from ..loading.testing import kernel
from ..loading.testing.marking import Baseline, Marker
from ..loading.testing.plan import Plan
from ..loading.testing.running import Allowance, PlanRunner
from ..loading.testing.samples import solution_work
from ..tasks.sources.source import Source
from ..timers import stop_after
from . import requests
from .sandbox import Sandbox
from .watching import Child, Stopped


class ConfinedHost:
    """Gives each kernel a confined child, with the libraries that `plan` imports loaded."""

    timer = staticmethod(stop_after)

    def __init__(self, sandbox: Sandbox, plan: Plan) -> None:
        self._sandbox = sandbox
        ours = [kernel.__name__, *(["grader.loading.testing.pytesting"] if plan.pytests else [])]
        self._modules = [*ours, *(name for name in plan.imports if not name.startswith("otter"))]
        self._child: Child | None = None

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        if self._child is None:
            self._child = Child(self._sandbox._server(True), True, self._modules)
        try:
            return self._child.ask(requests.pack(job, *arguments), seconds)
        except Stopped as stopped:
            return stopped.fault

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None


def marker_for(source: Source, plan: Plan, host: ConfinedHost) -> Marker:
    """Run the solution against `plan`, and return what marks other work by comparison."""
    runner, solution = PlanRunner(plan), solution_work(plan, source.solutions)
    transcript = runner.run(solution, host, Allowance(limits.SOLUTION_SECONDS), plan.questions)
    return Marker(runner, Baseline.of(plan, solution, transcript), source.seconds)
