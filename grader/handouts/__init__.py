"""What students are given.

`handout` puts the cells of an assignment's `outline` together, and `forms` and `page` write them
as a notebook, a script and a page. `imported` does the same from an instructor's own notebooks.
`archive` packs the `public_cases` into `check.pyz`, and `releasing` writes it all out.
"""

from .cells import HandoutCell
from .handout import Handout, Handouts
from .leaks import leaks
from .starters import starter_source

__all__ = ["Handout", "HandoutCell", "Handouts", "leaks", "starter_source"]
