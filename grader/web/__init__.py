"""The server behind `numgrade serve`.

`server` listens, `access` decides who may come in, and each module in `pages` answers for one page
by calling what the commands call. `answers`, `queues`, `marking` and `rubrics` are the logic of
marking by hand, and `notebooks` makes a student's work safe to show.
"""
