"""Finding a student's copy of each module, with or without its folders."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from ...errors import Unreadable
from ..data import shared_ending
from .plan import Plan


def two_copies(names: Sequence[str], wanted: str) -> Unreadable:
    return Unreadable(
        f"{' and '.join(sorted(names)[:5])} hold different answers to {wanted}, so it is not clear "
        "which counts. Remove the one that should not."
    )


def submitted_root(name: str, path: str) -> PurePosixPath:
    """Return the submitted folder that stands for the course's, given that `name` is `path`."""
    return PurePosixPath(*name.split("/")[: -max(shared_ending(name, path), 1)])


def copies_of_modules(
    plan: Plan, files: Mapping[str, bytes], scripts: Mapping[str, int]
) -> dict[str, int]:
    """Return the student's copy of each module to complete: that whose path ends most alike."""
    copies: dict[str, list[tuple[int, str]]] = {}
    known = [*plan.modules, *(path for path in plan.files if path.endswith(".py"))]
    for name in scripts if plan.modules else ():
        shared = {path: shared_ending(name, path) for path in known}
        likeness = max(shared.values())
        nearest = [path for path in known if shared[path] == likeness > 0]
        nearest = [p for p in nearest if likeness == p.count("/") + 1] or nearest
        if len(nearest) == 1 and nearest[0] in plan.modules:
            copies.setdefault(nearest[0], []).append((likeness, name))
        elif not plan.modules.keys().isdisjoint(nearest):
            raise Unreadable(f"{name} could be {' or '.join(nearest[:5])}. Put it in its folder.")
    if not copies and len(scripts) == len(plan.modules) == 1 and not plan.notebooks:
        return dict(zip(plan.modules, scripts.values(), strict=True))  # it was renamed
    modules = {}
    others = [name for name in scripts if not any(shared_ending(name, path) for path in known)]
    for path, starter in plan.modules.items():
        # A copy that was worked on counts before the starter, whatever its folder or its name.
        found, wanted = copies.get(path, []), _defined(starter)
        renamed = [(0, name) for name in others if wanted and wanted <= _defined(files[name])]
        worked = [each for each in (*found, *renamed) if files[each[1]].split() != starter.split()]
        names = [name for likeness, name in worked if likeness == max(worked)[0]]
        if len({files[name] for name in names}) > 1:
            raise two_copies(names, path)
        if names or found:
            modules[path] = scripts[names[0] if names else max(found)[1]]
    return modules


def _defined(code: bytes) -> set[bytes]:
    return set(re.findall(rb"(?m)^(?:def|class) +(\w+)", code))
