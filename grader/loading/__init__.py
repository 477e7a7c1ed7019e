"""From a submission's files to its answers. Needs only numpy.

`cells`, `splitting` and `statements` read the files. `routes` says which statements to run before
an answer is called, and `running` runs them. `program` puts these together inside the process that
runs a student's code, and `runner` is the handle on that process.
"""
