"""Answer sheets that are filled in by hand and read from scans or photographs.

`layout` says where every bubble is, and `printing` prints it there. To read a sheet, `pictures`
opens the files, `locating` straightens each page by its codes, `bubbles` reads each box, and
`reading` puts the pages together as responses, which are marked like typed ones.
"""

import importlib.util

from ...errors import NumgradeError


def require_extra() -> None:
    """Say how to install what answer sheets need, if it is missing."""
    if not all(map(importlib.util.find_spec, ("cv2", "PIL", "pypdfium2", "zxingcpp"))):
        raise NumgradeError("Answer sheets need an extra: pip install 'numgrade[scan]'")
