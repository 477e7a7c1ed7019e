"""Finding submissions that share more than chance explains. No grade depends on any of it.

`structure` turns code into features, `matching` weighs those that two submissions share, `pairs`
decides which pairs are worth a look, and `collecting` reads a class from the gradebook.
"""

from .collecting import compare_class, remember_earlier
from .pairs import Candidate, ClassComparison, Pair, compare

__all__ = ["Candidate", "ClassComparison", "Pair", "compare", "compare_class", "remember_earlier"]
