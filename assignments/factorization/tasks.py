"""The assignment's tasks, in the order of the handout."""

from grader.tasks import Assignment

from . import als, choose_rank, joint_als, loss, recommend, solve_users

assignment = Assignment(
    "Matrix factorisation",
    tasks=[loss.task, solve_users.task, als.task, recommend.task, choose_rank.task, joint_als.task],
)
