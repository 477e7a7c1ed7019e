"""How often the line that feedback points to is the faulty one.

Run `python -m benchmarks.lines FOLDER [COURSE]`. The folder's `labels.json` lists wrong answers:
each has a `file`, an `assignment`, a `task` or null for any, and the `lines` at which it is
faulty. They are graded in COURSE, or else in a new copy of the bundled course.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.course import Course
from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.judging.records import Record
from grader.loading.submissions import Submission

from .measuring import print_table


def verdict(record: Record, label: dict[str, Any]) -> str:
    results = [task for task in record.tasks if label["task"] in (task.name, None)]
    failed = [c for task in results for c in task.checks[:1] if c.outcome == "failed"]
    if not failed:
        return "not found wrong"
    if not (check := failed[0]).places:
        return "unplaced"
    return "rightly placed" if check.places[-1].line in label["lines"] else "wrongly placed"


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def trial(course: Course, folder: Path, labels: list[dict[str, Any]]) -> Iterator[str]:
    for name in dict.fromkeys(label["assignment"] for label in labels):
        with Engine(course, name) as engine:
            for label in (label for label in labels if label["assignment"] == name):
                path = folder / label["file"]
                record = engine.grade(Submission("sample", {path.name: path.read_bytes()}), {})
                if (outcome := verdict(record, label)) != "rightly placed":
                    print(f"{outcome}: {label['file']}", file=sys.stderr)
                yield outcome


def main(folder: Path, root: Path | None) -> None:
    labels, start = json.loads((folder / "labels.json").read_text()), cpu_seconds()
    with tempfile.TemporaryDirectory() as scratch:
        if root is None:
            create_course(root := Path(scratch)).secret_file.write_text("the trial's own secret\n")
        verdicts = Counter(trial(Course(root), folder, labels))
    print_table(["Verdict", "Answers"], verdicts.most_common())
    print(f"{(cpu_seconds() - start) / len(labels):.2f} s of CPU an answer, with all its grading")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve() if sys.argv[2:] else None)
