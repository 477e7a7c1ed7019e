"""`python check.pyz [FILE]`."""

import argparse
import faulthandler
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from ...course.variants.stamps import stamps_in
from ...errors import NumgradeError
from .bundle import Bundle
from .checking import check_tasks, passed, result_text
from .work import StudentCode, from_files, usual_files

_FROZEN_SECONDS = 15


def main(archive: str) -> int:
    """Check the files named on the command line, and return the exit code."""
    bundle = Bundle(archive)
    arguments = parser(bundle, f"{bundle.name}.ipynb and {bundle.name}.py").parse_args()
    return reporting(lambda: run(bundle, Path(archive).resolve().parent, arguments))


def reporting(check: Callable[[], int]) -> int:
    """Return the exit code of `check`, and print any foreseen failure."""
    if hasattr(sys.stdout, "reconfigure"):  # a console that lacks some characters
        sys.stdout.reconfigure(errors="replace")
    try:
        return check()
    except (NumgradeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        return 130


def parser(bundle: Bundle, usual: str) -> argparse.ArgumentParser:
    name = bundle.name
    made = argparse.ArgumentParser(
        "python check.pyz", description=f"Check your answers to {name} on the public cases."
    )
    add = made.add_argument
    add("files", metavar="FILE", nargs="*", type=Path, help=f"default: {usual}")
    add("--task", action="append", metavar="NAME", help="check only this task")
    add("--conventions", action="store_true", help="show your conventions and worked examples")
    add("--id", default="", help="your student id, if the handout asks for it")
    return made


def run(bundle: Bundle, folder: Path, arguments: argparse.Namespace) -> int:
    def read() -> StudentCode:
        return from_files(arguments.files or usual_files(bundle.name, folder), bundle.index.rules)

    tasks, student = arguments.task or bundle.index.tasks, arguments.id
    work = None if arguments.conventions else read()
    if bundle.index.class_list and not student:
        student = (work or read()).student
    variant = bundle.variant(student)
    if work is None:
        for task in tasks:
            print(f"## {task}\n\n{bundle.answer_key(task, variant).briefing}\n")
        return 0
    if _from_another_handout(work, bundle.name, variant):
        print(
            "Note: your file and this check.pyz come from handouts with different conventions. "
            "Use the ones that were given to you.\n"
        )
    threading.Thread(target=_heartbeat, daemon=True).start()
    results = check_tasks(bundle, variant, work, tasks)
    print("\n\n".join(map(result_text, results)))
    count = sum(map(passed, results))
    print(f"\n{count} of {len(results)} tasks pass. Grading uses other inputs of the same kinds.")
    return 0 if count == len(results) else 1


def _from_another_handout(work: StudentCode, name: str, variant: dict[str, str]) -> bool:
    return any(
        variant.get(option, values[0]) not in values
        for stamp in stamps_in(cell.text for cell in work.cells)
        if stamp.assignment == name
        for option, values in stamp.pool.items()
    )


def _heartbeat() -> None:
    """End the process, naming the line, if one call into compiled code holds every thread still.

    `sum(itertools.count())` does, and so stops the watchdog too.
    """
    while True:
        # During a check, `sys.stderr` is no real file.
        faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True, file=2)
        time.sleep(1)
