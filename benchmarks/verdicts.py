"""How often a verdict is wrong, with fresh secrets and every core kept busy.

Valid answers must lose nothing. A loop over rows must lose timing, and nothing else.
"""

import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from grader.course import Course
from grader.engine.batch import grade_all
from grader.judging.records import Record
from grader.loading.submissions import Submission

from .classes import right_cells
from .measuring import fresh_course, machine, print_table

# One kind of process computes, and the other streams through memory and so empties the caches.
_LOADS = ("while True: pass", "while True: bytes(bytearray(1 << 26))")
_PER_SECRET = 50
# The quickest loop that a student would write: it is the hardest to tell from a valid method.
_LOOP = """
def ridge(X, y, lam):
    b = np.zeros(X.shape[1])
    for row, value in zip(X, y):
        b += row * value
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), b)
"""


@contextmanager
def busy_cores() -> Iterator[None]:
    """Keep two other processes running for each core."""
    with ExitStack() as stack:
        for load in _LOADS * (os.cpu_count() or 1):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", load])).kill)
        yield


def gradings(name: str, count: int, extra: str = "") -> Iterator[Record]:
    """Yield the records of `count` right submissions, each followed by the code `extra`."""
    rng = random.Random()
    for start in range(0, count, _PER_SECRET):
        with fresh_course() as root:
            texts = [
                "\n".join([*right_cells(root, name, rng), extra])
                for _ in range(min(_PER_SECRET, count - start))
            ]
            work = (Submission(str(i), {"work.py": text.encode()}) for i, text in enumerate(texts))
            yield from (record for _, record in grade_all(Course(root), name, work))


def row(label: str, records: Iterator[Record], should_fail: set[str]) -> tuple[object, ...]:
    count, wrong = 0, Counter[str]()
    shares = []  # of the timing limit
    for record in records:
        checks = {f"{t.name} {c.kind}": c for t in record.tasks for c in t.checks}
        failed = {name for name, check in checks.items() if check.outcome != "passed"}
        wrong.update(failed ^ should_fail if record.status == "graded" else record.notes)
        count += 1
        shares += [
            check.measured / check.limit
            for name, check in checks.items()
            if check.kind == "timing" and check.measured and check.limit
            if not should_fail or name in should_fail
        ]
    nearest = f"{(min if should_fail else max)(shares):.2f}" if shares else "-"
    return label, count, dict(wrong) or 0, nearest


@click.command(help=__doc__)
@click.option("--count", default=10_000, show_default=True, help="Gradings of `regression`.")
@click.option("--others", default=200, show_default=True, help="Gradings of each other kind.")
def main(count: int, others: int) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        yield row("`regression`, valid", gradings("regression", count), set())
        yield row("`regression`, a loop", gradings("regression", others, _LOOP), {"ridge timing"})
        for name in Course.find().assignment_names:
            if name != "regression":
                yield row(f"`{name}`, valid", gradings(name, others), set())

    print(f"A new secret for every {_PER_SECRET} gradings. {machine()}")
    with busy_cores():
        print_table(("Answers", "Gradings", "Wrong verdicts", "Nearest time / limit"), rows())


if __name__ == "__main__":
    main()
