"""From plain values to verdicts. Needs only numpy, and ships in the students' self-check."""

from . import kinds  # noqa: F401  (each kind of value registers itself)
