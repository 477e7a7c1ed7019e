"""The assignment's tasks, in the order of the handout."""

from grader.tasks import Assignment

from . import (
    bernoulli_mle,
    gaussian_log_pdf,
    gaussian_mle,
    multivariate_log_pdf,
    regression_log_likelihood,
    regression_map,
    regression_mle,
)

assignment = Assignment(
    "Likelihood",
    tasks=[
        bernoulli_mle.task,
        gaussian_log_pdf.task,
        gaussian_mle.task,
        multivariate_log_pdf.task,
        regression_log_likelihood.task,
        regression_mle.task,
        regression_map.task,
    ],
)
