"""What runs on a student's machine, inside `check.pyz`. It needs only numpy.

`command`, `live` and `testing` are the three ways in. Each finds the student's code (`work`) and
has `checking` judge it against the `bundle`. `runner` runs it, under the `watchdog` and in the
`surroundings` of grading.
"""
