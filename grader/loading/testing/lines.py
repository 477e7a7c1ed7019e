"""Adding the student's own code to a failed test's check, and the line in it to look at."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from ...judging.faults import Frame
from ...judging.lines import observing
from ...judging.lines.borrowing import Recipe
from ...judging.lines.explaining import MENDABLE, OF_OPERANDS, SECONDS, look
from ...judging.lines.outline import Binding, CodeOutline, read_outline
from ...judging.lines.pointing import Pointer
from ...judging.lines.repairing import Found, find_repair
from ...judging.lines.search import Leads
from ...judging.lines.subjects import CHECK_SECONDS
from ...judging.records import TaskResult
from .explaining import Failure
from .gathering import Gathered
from .hosts import Host
from .marking import MarkedRun, Marker
from .plan import Test
from .retrying import KernelRunner, Tests, recipes_on
from .running import Transcript

SEARCHES = 8  # for one submission, since each runs its code afresh
RELOAD_SECONDS = 5.0  # the most that the code before a test may take, for there to be a search
_NEIGHBOURS = 40  # other tests that a repair must not break
_MOST_LISTED = 3


def explain_questions(
    results: Sequence[TaskResult],
    work: Gathered,
    host: Host,
    scoring: MarkedRun,
    public: MarkedRun,
    recipes: Callable[[Test], Sequence[Recipe]] = lambda test: (),
) -> list[TaskResult]:
    """Return `results` with the student's code in each that has failed.

    `scoring` is the run that they come from, and `public` one that has seen no hidden test.
    """
    explained = list(results)
    wrong = [
        i
        for i, result in enumerate(results)
        if result.checks[0].outcome == "failed" and result.cause != "not attempted"
    ]
    if not wrong:
        return explained
    # Whatever goes wrong in here may cost the student some feedback, but never a mark.
    with suppress(Exception), closing(host):
        explainer = _Explainer(work, host, scoring, public, recipes)
        for i in wrong:
            with suppress(Exception):
                explained[i] = explainer.explained(results[i])
    return explained


def recipes_for(test: Test, solution: Gathered, host: Host, marker: Marker) -> list[Recipe]:
    """Return the steps that the instructor's solution takes on `test`."""
    with closing(KernelRunner(host, marker, solution, Transcript())) as runner:
        runner.reach(test)
        subject = Tests([(test, marker.baseline.outcomes[test.key])])
        return [Recipe(*fields) for fields in runner.ask(recipes_on, subject, seconds=SECONDS)]


class _Explainer:
    def __init__(
        self,
        work: Gathered,
        host: Host,
        scoring: MarkedRun,
        public: MarkedRun,
        recipes: Callable[[Test], Sequence[Recipe]],
    ) -> None:
        self._work, self._scoring, self._public, self._recipes = work, scoring, public, recipes
        self._hidden_runner = KernelRunner(host, scoring[0], work, scoring[1])
        self._public_runner = KernelRunner(host, public[0], work, public[1])
        self._outline = CodeOutline.from_reply(
            self._public_runner.ask(read_outline, seconds=SECONDS)
        )
        self._pointer = Pointer(self._public_runner, self._outline)
        self._found: dict[str, Found | None] = {}
        self._looks = 0

    def explained(self, result: TaskResult) -> TaskResult:
        pointer, check = self._pointer, result.checks[0]
        failure = self._scoring[0].failures(result.name, self._scoring[1])[0]
        shown = self._public[0].sound_failures(result.name, self._public[1])[:1]
        answers, reached = self._answers(failure.test)
        words = set(re.findall(r"\w+", shown[0].test.code if shown else ""))
        if failure.test.style == "pytest":  # whose id is the question's name
            named = [b for b in answers if b.name.lower() in result.name.lower().split("::")[-1]]
            named = sorted(named, key=lambda binding: len(binding.name))[-1:]
        else:
            named = [b for b in answers if b.name in words] or answers[-1:]
        found = None
        if shown and (fault := shown[0].outcome.fault):
            check = pointer.unknown_name(check, fault)
        if any(binding.is_definition for binding in answers) and self._is_quick(failure):
            check = pointer.observed(check, self._observe(shown[0]) if shown else None)
            check = pointer.repaired(check, found := self._repair(failure))
        names = list(dict.fromkeys(binding.name for binding in named))[-_MOST_LISTED:]
        if len(names) == 1 and not named[-1].is_definition and not check.places and not found:
            check = pointer.last_set(check, names[0], reached)
        check = pointer.listed(check, names, reached)
        return replace(result, checks=(check,), repair=found.about if found else None)

    def _answers(self, test: Test) -> tuple[list[Binding], Frame | None]:
        """Return what the answers to `test` set, and the last line that runs before it."""
        cells = {step.cell for step, _ in self._scoring[1].answers_to(test)} - {None}
        last = max(filter(None, cells), default=0)
        reached = (last, len(self._work.cells[last].text)) if cells else None
        wanted = cells or set(self._work.modules.values())
        bindings = [b for b in self._outline.bindings if b.cell in wanted and "." not in b.name]
        modules = [b for b in self._outline.bindings if b.cell in self._work.modules.values()]
        return [*(modules if cells else ()), *bindings], reached

    def _is_quick(self, failure: Failure) -> bool:
        steps = (outcome for steps in failure.transcript.notebooks.values() for _, outcome in steps)
        loading = sum(outcome.seconds for outcome in steps if outcome.fault is None)
        return loading < RELOAD_SECONDS and failure.solution.seconds < CHECK_SECONDS / 2

    def _observe(self, failure: Failure) -> observing.Observation | None:
        fault = failure.outcome.fault
        shown = " ".join([*failure.outcome.sides, failure.outcome.output])
        observer: observing.Observer
        if fault and fault.kind in ("time", "flood"):
            observer = observing.EndlessLoop()
        elif fault and fault.frames and fault.name in OF_OPERANDS:
            observer = observing.Crash()
        elif re.search(r"\b(nan|inf)\b", f"{shown} {fault and fault.text}"):
            observer = observing.NotFinite()
        else:
            return None
        self._looks += 1
        subject = Tests([(failure.test, failure.solution)])
        if self._looks > SEARCHES:
            return None
        with closing(self._public_runner) as runner:
            return look(runner, observing.watch, subject, observer)

    def _repair(self, failure: Failure) -> Found | None:
        """Return where one edit mends `failure`. A parametrised test's cases share one search."""
        marker, first, fault = self._scoring[0], failure.test, failure.outcome.fault
        if _family(first) not in self._found:
            if len(self._found) >= SEARCHES or (fault and fault.kind not in MENDABLE):
                return None
            sound = [t for t in marker.plan.tests if t.key not in marker.baseline.problems]
            own = [first, *(t for t in sound if _family(t) == _family(first) and t != first)]
            near = [t for t in sound if t not in own and self._is_beside(t, first)][:_NEIGHBOURS]
            pairs = ([(t, marker.baseline.outcomes[t.key]) for t in each] for each in (own, near))
            self._found[_family(first)] = None
            found = find_repair(self._hidden_runner, Tests(*pairs), Leads(self._recipes(first)))
            self._found[_family(first)] = found
        return self._found[_family(first)]

    def _is_beside(self, test: Test, other: Test) -> bool:
        """Return whether two tests are in one of pytest's files, or follow the same answers."""
        if "pytest" in (test.style, other.style):
            return test.code.partition("::")[0] == other.code.partition("::")[0]
        return self._scoring[1].answers_to(test) is self._scoring[1].answers_to(other)


def _family(test: Test) -> str:
    return test.code.partition("[")[0] if test.style == "pytest" else test.question
