"""A class's name means one thing throughout `grader/`."""

import ast
from collections import defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "grader"


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert homes["Task"] == ["tasks/task.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
