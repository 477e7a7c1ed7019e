"""What students are given.

`template` and `briefing` -> `handout`, a list of `Cell` -> `forms`: a notebook, a script, a page
`kits` -> `archive`: `check.pyz`
"""

from .cells import Cell
from .handout import Handout, Handouts
from .leaks import leaks
from .starters import starter_source

__all__ = ["Cell", "Handout", "Handouts", "leaks", "starter_source"]
