"""Running an instructor's own tests on a student's notebooks or package.

On the grader's side, `gathering` and `matching` lay the student's work against the `plan`,
`running` sends it step by step to a process, and `marking` turns what came back into results.
In that process, `kernel` runs the cells and `tester` the tests, which `guards` protects.
"""
