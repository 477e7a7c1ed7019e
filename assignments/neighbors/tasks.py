"""The assignment's tasks, in the order of the handout."""

from grader.tasks import Assignment

from . import classify, nearest_mean, regress, squared_distances

assignment = Assignment(
    "Nearest neighbours",
    tasks=[
        squared_distances.task,
        nearest_mean.task,
        classify.plain,
        regress.plain,
        classify.weighted,
        regress.weighted,
    ],
)
