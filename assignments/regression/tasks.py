"""The assignment's tasks, in the order of the handout."""

from grader.tasks import Assignment

from . import cross_validate, fit_line, fit_slope, least_squares, ridge

assignment = Assignment(
    "Linear regression",
    tasks=[fit_slope.task, fit_line.task, least_squares.task, ridge.task, cross_validate.task],
)
