"""Starting an assignment, from an example or from an instructor's plain solution script.

file -> `reading` -> `recording` one run of it -> `roles`: task, test, given or private
    -> `prose` and `starters` -> `handout.md`
    -> `calls` -> `arguments` -> `cases`, tried on the solution -> `tasks.py`

Only markers, the code's structure and what it does when it runs decide a task or an input.
"""
