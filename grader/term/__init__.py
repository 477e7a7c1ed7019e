"""What `numgrade grade` does: from intake, through the gradebook, to the engine and back."""

from .moves import Move
from .run import Run, grade_assignment

__all__ = ["Move", "Run", "grade_assignment"]
