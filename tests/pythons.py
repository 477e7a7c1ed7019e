"""A Python for tests in which answers run as another user."""

import shutil
import stat
from pathlib import Path


def for_any_user(python, prefix, folder):
    """Return `python`; or a copy in `folder`, if its `prefix` lies in someone's home."""
    if all(path.stat().st_mode & stat.S_IXOTH for path in (prefix, *prefix.parents)):
        return python
    unneeded = shutil.ignore_patterns("site-packages", "test", "config-*", "*.a")
    shutil.copytree(prefix / "lib", folder / "lib", symlinks=True, ignore=unneeded)
    (folder / "bin").mkdir()
    return Path(shutil.copy(python, folder / "bin"))
