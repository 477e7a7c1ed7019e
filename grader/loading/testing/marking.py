"""From a submission to the result of each question that tests decide."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ...judging.records import AnswerCell, Cause, Check, TaskResult
from ...judging.text import points
from .explaining import Failure, explain, in_full
from .gathering import Gathered
from .hosts import Host
from .outcomes import Outcome
from .plan import Plan, Test, worth
from .running import Allowance, PlanRunner, Transcript
from .scoring import earned, is_passed, ran_cleanly


@dataclass(frozen=True)
class Baseline:
    """How a plan's tests went on the instructor's solution. `problems` says why any failed."""

    outcomes: Mapping[str, Outcome]
    slowest_cell: float
    problems: Mapping[str, str]

    @classmethod
    def of(cls, plan: Plan, solution: Gathered, transcript: Transcript) -> "Baseline":
        outcomes = {key: replace(each, pictures=()) for key, each in transcript.tests.items()}
        steps = [step for steps in transcript.notebooks.values() for step in steps]
        slowest = max((outcome.seconds for step, outcome in steps if not step.test), default=0)
        problems = {}
        for test in plan.tests:
            if not ran_cleanly(test, outcomes[test.key], outcomes[test.key]):
                failure = Failure(plan, test, outcomes[test.key], transcript)
                check, _ = explain(failure, solution.cells, transcript)
                lines = [f"{place}: {place.code}" for place in check.places[-1:]]
                problems[test.key] = " ".join([check.message, *lines, *check.observations])
        return cls(outcomes, slowest, problems)


class Marker:
    """Runs the tests of one plan, and scores them against its baseline."""

    def __init__(self, runner: PlanRunner, baseline: Baseline, seconds: float) -> None:
        self.plan, self.baseline, self._runner = runner.plan, baseline, runner
        self.questions = self.plan.questions
        spent = {key: outcome.seconds for key, outcome in baseline.outcomes.items()}
        self._allowance = Allowance(seconds, spent, baseline.slowest_cell)

    def run(
        self,
        work: Gathered,
        host: Host,
        only: Collection[str] | None = None,
        earlier: Transcript | None = None,
        seconds: float | None = None,
    ) -> Transcript:
        """Run `work`, as `PlanRunner.run` does. A step may take at least `seconds`."""
        allowance = replace(self._allowance, least=seconds or self._allowance.least)
        return self._runner.run(work, host, allowance, only, earlier)

    def seconds(self, test: Test) -> float:
        return self._allowance.seconds(test.key, has_overrun=False)

    def reach(self, test: Test, work: Gathered, host: Host, earlier: Transcript) -> None:
        """Run `work` in a new kernel as far as `test`, and leave that kernel open."""
        self._runner.reach(test, work, host, self._allowance, earlier)

    def earned(self, test: Test, transcript: Transcript) -> float:
        outcome = transcript.tests.get(test.key)
        return earned(test, outcome, self.baseline.outcomes[test.key]) if outcome else 0.0

    def earned_by_solution(self, test: Test) -> float:
        return earned(test, self.baseline.outcomes[test.key], self.baseline.outcomes[test.key])

    def failures(self, question: str, transcript: Transcript) -> list[Failure]:
        """Return those of a question's tests that ran, and did not earn exactly their points."""
        ran = (test for test in self.questions.get(question, []) if test.key in transcript.tests)
        runs = (Failure(self.plan, t, self.baseline.outcomes[t.key], transcript) for t in ran)
        return [run for run in runs if not is_passed(run.test, run.outcome, run.solution)]

    def result(
        self, question: str, work: Gathered, transcript: Transcript, public: "MarkedRun | None"
    ) -> TaskResult:
        """Return a question's result. Only the `public` run's words reach the student."""
        tests, failures = self.questions[question], self.failures(question, transcript)
        title, plots = self.plan.titles.get(question, ""), _plots(transcript, tests[0])
        result = TaskResult(question, 0.0, worth(tests), (), cells=plots, title=title)
        if tests[0].key not in transcript.tests:
            file = next(n.file for n in self.plan.notebooks if tests[0] in n.tests)
            check = Check("correctness", "failed", f"{result.label}: {file} was not handed in.")
            return replace(result, checks=(check,), cause="not attempted")
        if doubt := self._doubt(failures):
            message = "The course has a fault in this test. It is not yours, and costs you nothing."
            error = Check("correctness", "error", message, detail=f"A fault in the course: {doubt}")
            return replace(result, score=None, checks=(error,))
        if not failures:
            praise = (test.success_message for test in tests if not test.hidden)
            message = "The test passes." if len(tests) == 1 else f"All {len(tests)} tests pass."
            check = Check("correctness", "passed", " ".join(filter(None, [message, *praise])))
            return replace(result, score=result.max_score, checks=(check,))
        check, cause = self._failed_check(result.label, failures, work, public)
        score = round(sum(self.earned(test, transcript) for test in tests), 6)
        is_lost = question in self.plan.all_or_nothing
        return replace(result, score=0.0 if is_lost else score, checks=(check,), cause=cause)

    def _failed_check(
        self, label: str, failures: list[Failure], work: Gathered, public: "MarkedRun | None"
    ) -> tuple[Check, Cause | None]:
        question = failures[0].test.question
        shown = public[0].sound_failures(question, public[1]) if public else []
        check, cause = explain((shown or failures)[0], work.cells, public and public[1])
        total = len(self.questions[question])
        count = f"{total - len(failures)} of {total} tests pass; " if total > 1 else ""
        unused = (f"Your changes to {f} are not used: the course's is." for f in work.replaced)
        check = replace(
            check,
            message=f"{label}: {count}{check.message}",
            observations=(*check.observations, *unused),
            detail="\n".join(map(in_full, failures[:5])),
        )
        return check, cause

    def sound_failures(self, question: str, transcript: Transcript) -> list[Failure]:
        """Return the failures of tests that the solution passes."""
        failures = self.failures(question, transcript)
        return [failure for failure in failures if failure.test.key not in self.baseline.problems]

    def _doubt(self, failures: list[Failure]) -> str | None:
        """Return why a failure cannot be turned into a score, if one cannot."""
        for failure in failures:
            test = failure.test
            matters = test.points or test.question in self.plan.all_or_nothing
            if matters and (problem := self.baseline.problems.get(test.key)):
                return f"{test.where}: the solution fails {test.question} too: {problem}"
            if (score := self.earned(test, failure.transcript)) > test.points:
                return (
                    f"{test.where}: {test.question} gives this submission {points(score)} points, "
                    f"and is worth {points(test.points)}."
                )
        return None


MarkedRun = tuple[Marker, Transcript]


def _plots(transcript: Transcript, test: Test) -> tuple[AnswerCell, ...]:
    """Return the answers to `test` with what they drew, if they or the test drew anything."""
    answers = [
        (step.own.cell.text, o.pictures) for step, o in transcript.answers_to(test) if step.own
    ]
    drawn = transcript.tests.get(test.key, Outcome()).pictures
    cells = [AnswerCell("code", text, pictures=pictures) for text, pictures in answers if pictures]
    if drawn and answers:
        cells.append(AnswerCell("code", answers[-1][0], pictures=drawn))
    return tuple(cells)
