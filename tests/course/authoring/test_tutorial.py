"""The tutorial's own commands, run as it gives them."""

import json
import re
import shlex
import shutil
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"


def test_five_commands_take_a_solution_file_to_a_graded_class(numgrade, tmp_path):
    page = (DOCS / "tutorial.md").read_text()
    here = Path(shutil.copytree(DOCS / "tutorial", tmp_path / "tutorial"))
    session = "".join(re.findall(r"(?s)```console\n(.*?)```", page))
    ran = []
    for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", session):
        program, *arguments = shlex.split(line)
        if program == "cd":
            here /= arguments[0]
            continue
        printed = numgrade(*arguments, cwd=here).stdout
        assert all(part in printed for part in shown.split("...\n")), printed
        ran.append(arguments[0])
    assert ran == ["init", "new", "audit", "release", "grade"]
    assert re.search(r"sample_right .* 7 / 7", printed) and re.search(
        r"sample_wrong .* 2 / 7", printed
    )

    with (here / "assignments/integration/tasks.py").open("a") as tasks:
        tasks.write("\n\n" + re.search(r"(?s)```python\n(.*?)```", page)[1])
    lines = numgrade("grade", "integration", "--json", cwd=here).stdout.splitlines()
    wrong = next(r for r in map(json.loads, lines) if r["student"] == "sample_wrong")
    assert [task["mistake"] for task in wrong["tasks"]] == [None, None, "even_times"]
