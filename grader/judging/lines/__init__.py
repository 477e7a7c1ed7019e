"""Finding the line of a wrong answer to look at, and what happened there. No score depends on it.

`explaining` decides what to look for. `repairing` and `observing` look, in the student's process.
`pointing` puts what they find into the check.
"""
