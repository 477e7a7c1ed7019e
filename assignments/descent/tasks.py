"""The assignment's tasks, in the order of the handout."""

from grader.tasks import Assignment

from . import closest_point, geometric_median, gradient, gradient_descent, losses, sgd

assignment = Assignment(
    "Losses and gradient descent",
    tasks=[
        closest_point.task,
        geometric_median.task,
        losses.squared,
        losses.absolute,
        gradient.task,
        gradient_descent.task,
        sgd.task,
    ],
)
