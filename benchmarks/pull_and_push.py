"""`pull` and `push` for a large class, against the tests' small servers.

python -m benchmarks.pull_and_push [STUDENTS]...
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .measuring import NUMGRADE, machine, measure, print_table

_DATA_BYTES = (
    200_000  # beside each student's script, so that the class's files outweigh the program
)


def rows(system: str, size: int) -> Iterator[tuple[object, ...]]:
    from tests.gradebook.term.small_course import answer, configure, make_course
    from tests.integrations.live.sites import TOKEN, Classroom, serving

    os.environ["NUMGRADE_TOKEN"], room = TOKEN, Classroom.of(size)
    for user in room.users:
        code = answer(total="0" if user % 2 else "x.sum()") + f"# {user}"
        room.hand_in(user, {"sums.py": code, "data.bin": os.urandom(_DATA_BYTES)})
    with tempfile.TemporaryDirectory() as folder, serving(system, room) as site:
        course = make_course(Path(folder, "course"))
        configure(course, site)
        for command in ("pull sums", "push sums --yes") * 2:
            room.calls.clear()
            cost = measure([*NUMGRADE, *command.split()], course.root)
            counts = (room.calls.total(), room.calls["file"], room.calls["save_grades"])
            yield system, size, command, f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}", *counts
    assert room.scores() == [60 if user % 2 else 100 for user in room.users]
    assert room.pages() == [1] * size


def main() -> None:
    print(machine())
    sizes = list(map(int, sys.argv[1:])) or [100, 1000]
    headings = ("LMS", "Students", "Command", "CPU s", "Peak MB", "Requests", "Files", "Grades")
    measured = (rows(system, size) for system in ("moodle", "canvas") for size in sizes)
    print_table(headings, (row for each in measured for row in each))


if __name__ == "__main__":
    main()
