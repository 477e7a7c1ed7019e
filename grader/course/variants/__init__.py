"""Which conventions each student was given: the release record, and the stamp in a handout."""

from .release import Release, Resolution
from .stamps import Stamp

__all__ = ["Release", "Resolution", "Stamp"]
