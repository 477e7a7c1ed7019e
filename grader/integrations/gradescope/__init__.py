"""Gradescope's autograder: `packing` writes the zip, and `running` is what the zip starts."""
