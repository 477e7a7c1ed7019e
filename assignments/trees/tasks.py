"""The assignment `trees`."""

from grader.tasks import Assignment

from . import entropy, forests, information_gain, split_methods, trees

assignment = Assignment(
    "Decision trees and random forests",
    tasks=[
        entropy.task,
        information_gain.task,
        split_methods.task,
        trees.classification_tree,
        trees.regression_tree,
        forests.classification_forest,
        forests.regression_forest,
    ],
)
