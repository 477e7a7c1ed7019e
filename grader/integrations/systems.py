"""Finding what each system's folder offers, so that a new system needs no entry in any list.

| A folder's module | Offers |
|---|---|
| `download` | `own_files` and `arrivals`: its "download all submissions" |
| `roster` | `HEADERS` and `recognised`: its exports, read as rosters |
| `grades` | `grade_file`: its gradebook, to be filled in |
| `feedback` | `page_paths`: where pages go in its zip of feedback |
| `api` | `connection`: its web service, for `pull` and `push` |
"""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from types import ModuleType

_FOLDER = Path(__file__).parent


@cache
def offering(part: str) -> tuple[str, ...]:
    """Return the names of the systems that have the module `part`. Nothing is imported."""
    folders = (found.name for found in pkgutil.iter_modules([str(_FOLDER)]) if found.ispkg)
    return tuple(name for name in folders if (_FOLDER / name / f"{part}.py").is_file())


def part_of(system: str, part: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{system}.{part}")


def parts(part: str) -> dict[str, ModuleType]:
    """Return each system's module `part`, by the system's name."""
    return {system: part_of(system, part) for system in offering(part)}
