"""A second solution of each computed question, from its text alone.

Each solver is named for its question, and none uses `reference` or the tasks. Where it can, it
minimises the stated objective, enumerates or runs the code, so as not to share a formula with the
key. It returns an answer for each part: a number, or the right choices. A tie is an error.
"""

from . import descent, factorization, likelihood, neighbors, regression, trees

SOLVERS = {
    name: function
    for module in (regression, descent, likelihood, neighbors, trees, factorization)
    for name, function in vars(module).items()
    if getattr(function, "__module__", None) == module.__name__
}
