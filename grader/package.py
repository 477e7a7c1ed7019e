"""numgrade's own source, to ship it or to tell one version from another."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def modules(but: Collection[str] = ()) -> dict[str, bytes]:
    """Return each module by its path in the package, without the top-level names in `but`."""
    parts = (part for part in FOLDER.iterdir() if part.name not in (*but, "bundled"))
    paths = (path for part in parts for path in (part, *part.glob("**/*.py")))
    return contents(sorted(path for path in paths if path.suffix == ".py"), FOLDER)


def contents(paths: Iterable[Path], root: Path) -> dict[str, bytes]:
    """Return each file by its path from `root`."""
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def digest(files: Iterable[tuple[str, bytes]]) -> str:
    """Return a short text that changes with the name or the content of any of `files`."""
    running = hashlib.sha256()
    for name, content in files:
        running.update(f"{name!r} {len(content)}\n".encode())
        running.update(content)
    return running.hexdigest()[:16]
