"""Starting an assignment, from an example or from an instructor's own solution file.

file -> `reading` -> `recording` its example calls -> `roles`: task, given or private
    -> `prose` and `starters` -> `handout.md`
    -> `calls` -> `likeness` -> `cases`, tried on the solution -> `tasks.py`
"""
