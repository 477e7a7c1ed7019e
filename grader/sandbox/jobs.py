"""Modules whose functions the grader may ask a child to call.

A confined child cannot read numgrade's files, so the fork server imports them beforehand.
"""

from ..judging.lines import explaining  # noqa: F401
from . import child, proof  # noqa: F401
