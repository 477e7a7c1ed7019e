"""How long a marker waits: `python -m benchmarks.marking [STUDENTS]`, with 250 or more.

A class has a written answer each. A tenth are blank, and the rest differ. Chromium marks them by
keyboard, and each time runs from the key press to the frame that shows its result.
"""

import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from grader.cli.demo import TO_MARK, add_class_to_mark
from grader.course import Course
from grader.gradebook import Delivery, Gradebook, final_grade
from grader.gradebook.roster import Student
from grader.integrations.downloads.grading import grade_paths
from grader.loading.submissions import Submission

from .measuring import NUMGRADE, fresh_course, machine, print_table

_ANSWERS = 100  # that are marked
_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
_STOPWATCH = """([keys, selector]) => {
  const before = document.querySelector("#marking");
  const start = performance.now();
  for (const key of keys) {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
  return new Promise(function check(done) {
    const found = document.querySelector(selector);
    if (found && found !== before) requestAnimationFrame(() => done(performance.now() - start));
    else setTimeout(check, 1, done);
  });
}"""


def write_class(course: Course, students: int) -> None:
    """Grade one sample, and store its result for each student with an answer of their own."""
    sample = add_class_to_mark(course) / "sample_ada.ipynb"
    grade_paths(course, TO_MARK, [sample], jobs=1)
    rng, words = random.Random(0), re.findall("[a-z]+", Path(random.__file__).read_text())
    with Gradebook.open(course) as book, book.transaction():
        work = book.work(TO_MARK)
        model = final_grade(book, work, "sample_ada")
        code, why = model.record.tasks
        for number in range(1, students):
            id, text = f"s{number:05}", " ".join(rng.choices(words, k=80)) + f" $x^{{{number}}}$"
            text = text if number % 10 else ""
            notebook = json.loads(sample.read_bytes())
            notebook["cells"][-1]["source"] = text
            files = {"work.ipynb": json.dumps(notebook).encode()}
            attempt = book.receive(work, Student(id), Submission(id, files), Delivery())
            record = replace(model.record, student=id, tasks=(code, replace(why, answer=text)))
            book.store(attempt, record, model.attempt.dependencies)


def waits(page: Page, link: str) -> dict[str, list[float]]:
    def after(selector: str, *keys: str) -> float:
        return page.evaluate(_STOPWATCH, [keys, selector])

    start = time.perf_counter()
    page.goto(f"{link}work/1/mark?task=why")
    first = 1000 * (time.perf_counter() - start)
    blanks = after("#saved.passed", "0")
    after("#marking", "Enter")
    page.keyboard.press("a")
    page.fill("#add [name=points]", "1")
    page.fill("#add [name=text]", "Unclear")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-item]")
    after("#marking", "Enter")
    apart = [(after("#saved.passed", "1"), after("#marking", "Enter")) for _ in range(_ANSWERS)]
    return {
        "The first answer, after the server starts": [first],
        "Storing one mark for all the blanks": [blanks],
        "Storing a mark": [saving for saving, _ in apart],
        "The next answer": [moving for _, moving in apart],
        "Both, with no pause between the keys": [
            after("#marking", "1", "Enter") for _ in range(_ANSWERS)
        ],
    }


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 1000
    with fresh_course() as root, sync_playwright() as playwright:
        write_class(Course(root), students)
        command = [*NUMGRADE, "serve", "--no-browser", "--port", "0"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            try:
                flags = ["--no-first-run", *(f"--disable-{what}" for what in _QUIET)]
                path = shutil.which("chromium") or shutil.which("google-chrome")
                page = playwright.chromium.launch(executable_path=path, args=flags).new_page()
                measured = waits(page, server.stdout.readline().split()[1])
            finally:
                server.terminate()
    print(f"{machine()}, {students:,} students")
    rows = (
        [what, round(statistics.median(times)), round(sorted(times)[int(0.95 * len(times))])]
        for what, times in measured.items()
    )
    print_table(["Wait", "Median ms", "95th percentile ms"], rows)


if __name__ == "__main__":
    main()
