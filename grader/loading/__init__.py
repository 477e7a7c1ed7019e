"""From a submission's files to its answers, without importing it. Needs only numpy.

files -> `cells` -> `splitting` -> `statements` -> `choosing` and `slicing` -> `program`

`running` then executes the statements that one task needs.
"""
