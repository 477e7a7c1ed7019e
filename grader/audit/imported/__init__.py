"""Auditing the tests of an imported assignment: which wrong answers would earn their points."""

from ...course import Course
from ...engine.trial import solution_engine
from ..report import Report
from .bugs import audit_bugs
from .idle import audit_idle_tests


def audit_tests(course: Course, name: str, report: Report) -> None:
    with solution_engine(course, name) as engine:
        tests = engine.source_tests
        assert tests is not None
        source, problems = tests.source, tests.marker.baseline.problems
        report.notes += source.notes
        if source.missing_libraries:
            (report.problems if problems else report.notes).append(source.missing_libraries)
        for test in (test for test in source.plan.tests if test.key in problems):
            sentence = f"{test.where}: the solution fails {test.question}: {problems[test.key]}"
            (report.problems if test.points else report.notes).append(sentence)
        refuted = audit_bugs(tests, course.assignment(name), name, course.secret, report)
        audit_idle_tests(tests, refuted, report)
