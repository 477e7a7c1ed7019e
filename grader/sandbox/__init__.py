"""Running students' code where it sees its inputs and nothing else.

`sandbox` and `client` are the grader's side. `server` forks, and `child` runs the answers. `linux`
and `macos` each confine a process, and `proof` shows that they have.
"""
