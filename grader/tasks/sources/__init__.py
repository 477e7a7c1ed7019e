"""Reading an assignment that was written for nbgrader, for Otter or for pytest."""
