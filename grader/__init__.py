"""numgrade's engine and command. Authors of assignments import from `grader.tasks`."""

__version__ = "0.2.0"
