"""Grading inside other systems: `nbgrader` and `gradescope`."""
