"""How well `numgrade similar` finds disguised copies, and how fast.

    python -m benchmarks.copies [SOLUTIONS [--handout DIR] [--copydetect PYTHON]]

SOLUTIONS holds a folder of scripts for each independent solution to one assignment. Each disguise
of each solution is planted among them, a few at a time. With PYTHON, an interpreter that has
copydetect, that is measured on the same files. Without SOLUTIONS, the command is timed.
"""

import argparse
import ast
import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.copies import Candidate, compare
from grader.course import Course
from grader.gradebook import Delivery, Gradebook
from grader.gradebook.roster import Student
from grader.loading.cells import Sources, read_sources
from grader.loading.submissions import Submission
from tests.copies.disguises import DISGUISES, disguised

from .classes import notebook, regression_answers
from .measuring import NUMGRADE, fresh_course, machine, measure, print_table

Finder = Callable[[dict[str, str], list[str]], dict[frozenset[str], float]]
_ROUNDS = 6  # so about one submission in seven is a copy
_COPYDETECT = """
import json, sys
from copydetect import CopyDetector
detector = CopyDetector(test_dirs=[sys.argv[1] + "/class"], extensions=["py"], silent=True,
                        boilerplate_dirs=[sys.argv[1] + "/handout"], autoopen=False)
detector.run()
print(json.dumps([[a, b, float(max(detector.similarity_matrix[i, j]))]
                  for i, a in enumerate(detector.test_files)
                  for j, b in enumerate(detector.ref_files) if a < b]))
"""


def ours(scripts: dict[str, str], handout: list[str]) -> dict[frozenset[str], float]:
    def read(text: str) -> Sources:
        return read_sources({"work.py": text.encode()})

    candidates = [Candidate(id, read(text).cells) for id, text in scripts.items()]
    pairs = compare(candidates, map(read, handout)).pairs
    return {frozenset(pair.students): 1.0 for pair in pairs}


def copydetect(python: str) -> Finder:
    def find(scripts: dict[str, str], handout: list[str]) -> dict[frozenset[str], float]:
        with tempfile.TemporaryDirectory() as folder:
            for part, files in (("class", scripts.items()), ("handout", enumerate(handout))):
                Path(folder, part).mkdir()
                for name, text in files:
                    Path(folder, part, f"{name}.py").write_text(text)
            printed = subprocess.check_output([python, "-c", _COPYDETECT, folder])
        return {frozenset((Path(a).stem, Path(b).stem)): s for a, b, s in json.loads(printed)}

    return find


def accuracy(
    name: str, find: Finder, solutions: dict[str, str], handout: list[str]
) -> Iterator[list[str]]:
    """Yield a row at copydetect's usual threshold, and one at the least that flags nobody."""
    rng, originals = random.Random(0), [id for id, text in solutions.items() if _parses(text)]
    planted: dict[str, list[float]] = {disguise: [] for disguise in DISGUISES}
    independent: dict[frozenset[str], float] = {}
    for disguise, steps in DISGUISES.items():
        for start in range(_ROUNDS):
            chosen = originals[start::_ROUNDS]
            copies = {f"{id}~": disguised(solutions[id], steps, rng) for id in chosen}
            scores = find(solutions | copies, handout)
            planted[disguise] += [scores.pop(frozenset((id, f"{id}~")), 0) for id in chosen]
            for pair, score in scores.items():
                pair = frozenset(id.rstrip("~") for id in pair)
                independent[pair] = max(score, independent.get(pair, 0))
    for threshold in (0.33, max(independent.values(), default=0))[: 1 if find is ours else 2]:
        found = (f"{sum(s > threshold for s in each)} of {len(each)}" for each in planted.values())
        flagged = [pair for pair, score in independent.items() if score > threshold]
        if find is ours:
            print(*map(sorted, flagged), sep="\n", file=sys.stderr)
        yield [name if find is ours else f"{name}, over {threshold:.0%}", *found, str(len(flagged))]


def speed(count: int, name: str, cells: Callable[[random.Random], list[str]]) -> list[object]:
    """Time the whole command. The work is only stored, as comparing it needs no results."""
    with fresh_course() as root:
        rng = random.Random(0)
        with Gradebook.open(Course(root)) as book, book.transaction():
            work = book.begin("assignment", "regression", "Regression", {})
            for student in (Student(f"sample{i:05}") for i in range(count)):
                files = {"regression.ipynb": notebook(cells(rng)).encode()}
                book.receive(work, student, Submission(student.id, files), Delivery())
        cost = measure([*NUMGRADE, "similar", "regression", "--json"], root)
    pairs = len(cost.output.splitlines())
    return [name, count, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", round(cost.megabytes), pairs]


def _natural_forms(rng: random.Random) -> list[str]:
    answers = regression_answers(rng)
    return ["import numpy as np", *answers]


def _long_answers(rng: random.Random) -> list[str]:
    """About 200 lines, most of them unlike anybody else's."""
    answers = regression_answers(rng)
    return [disguised(text, DISGUISES["all at once"], rng) for text in answers * 2]


def _parses(text: str) -> bool:
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="?", type=Path)
    parser.add_argument("--handout", type=Path)
    parser.add_argument("--copydetect", metavar="PYTHON")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine())
    if not options.solutions:
        classes = (("Natural forms", _natural_forms), ("200 lines each", _long_answers))
        headings = ["Class", "Submissions", "Wall s", "CPU s", "MB", "Pairs"]
        return print_table(headings, (speed(1000, *each) for each in classes))
    solutions = {
        folder.name: "\n".join(p.read_text(errors="replace") for p in sorted(folder.glob("*.py")))
        for folder in sorted(options.solutions.iterdir())
    }
    handout = [p.read_text() for p in options.handout.glob("*.py")] if options.handout else []
    finders = {"numgrade": ours}
    if options.copydetect:
        finders["copydetect"] = copydetect(options.copydetect)
    rows = (row for each in finders.items() for row in accuracy(*each, solutions, handout))
    return print_table(["Copies found", *DISGUISES, "Independent pairs flagged"], rows)


if __name__ == "__main__":
    main()
