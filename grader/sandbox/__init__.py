"""Running students' code where it sees its inputs and nothing else.

`client` is the grader's side. `server` forks, `child` runs the answers, and `linux` holds all that
only Linux can do.
"""
