"""The text of `solution.py`, `tasks.py` and `withheld.md`."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...judging.wording import imports_for
from .cases import TaskPlan, joined_conditions
from .document import SolutionStep
from .handout import Layout, joined
from .starters import quoted

_WIDTH = 100


def solution_source(steps: Sequence[SolutionStep], file: str) -> str:
    """Return the statements that the answers need, with stand-ins for plots and progress bars."""
    texts = [
        "\n".join(f'{name} = stand_in("{step.library}"){_inner(step)}' for name in step.sets)
        if step.imports_plotting and "*" not in step.sets
        else _without_warnings(step.text)
        for step in steps
    ]
    head = [quoted(f"The solutions, from {file}. Students never see this file.", '"""')]
    if any("stand_in(" in text for text in texts):
        head.append("from grader.loading.inert import stand_in  # nothing is plotted here")
    return "\n\n".join([*head, joined(texts, list(steps))]) + "\n"


def _without_warnings(text: str) -> str:
    """Return code as it is, or respelt if Python warns of it, as of LaTeX in a docstring."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tree = ast.parse(text)
    return ast.unparse(tree) if caught else text


def _inner(step: SolutionStep) -> str:
    imported = re.match(r"from \S+ import (\w+)", step.text)
    return f".{imported[1]}" if imported else ""


def write_files(
    folder: Path, plans: list[TaskPlan], layout: Layout, libraries: list[str], data: list[str]
) -> None:
    """Write the files of an assignment but `solution.py`, which planning has already needed."""
    (folder / "tasks.py").write_text(_tasks_source(plans, layout, libraries, data), "utf-8")
    (folder / "handout.md").write_text(layout.text, "utf-8")
    if passages := [f"## {prose.place}\n\n{prose.text.strip()}\n" for prose in layout.withheld]:
        text = "\n".join(["# Kept out of the handout\n", *passages])
        (folder / "withheld.md").write_text(text, "utf-8")


def _tasks_source(
    plans: Sequence[TaskPlan], layout: Layout, libraries: Sequence[str], data: Sequence[str]
) -> str:
    points = {name: f"points={worth:.10g}" for name, worth in layout.points.items()}
    parts = [task_source(plan, points[plan.name], f"solution.{plan.name}") for plan in plans]
    settings = [literal(layout.title), _listed("tasks", [f"{plan.name}_task" for plan in plans])]
    if layout.written:
        questions = [
            f"Written({literal(w.name)}, {_text(w.prompt)}, {points[w.name]}, "
            f"solution={_text(w.solution)})"
            for w in layout.written
        ]
        settings.append(_listed("written", questions))
    settings.append(_listed("libraries", list(map(literal, libraries))))
    if data:
        settings.append(_listed("data", list(map(literal, data))))
    body = "\n\n\n".join([*parts, _call("assignment = Assignment", settings)])
    names = ["Assignment", *(n for n in ("Between", "Task", "Written") if f"{n}(" in body)]
    head = [
        '"""The tasks and their cases. Run `numgrade audit` after each change."""',
        "\n".join(["from pathlib import Path", *imports_needed_by(body)]),
        f"from grader.tasks import {', '.join(names)}\nfrom grader.tasks.files import working_in",
        "HERE = Path(__file__).parent\nwith working_in(HERE):\n    from . import solution",
    ]
    return "\n\n".join(head) + "\n\n\n" + body + "\n"


def imports_needed_by(body: str) -> list[str]:
    """Return the imports of the standard library, and then of others, that planned tasks need."""
    standard = [f"import {name}" for name in ("math", "runpy") if re.search(rf"\b{name}\b", body)]
    return list(dict.fromkeys([*standard, *imports_for(body), "import numpy as np"]))


def task_source(plan: TaskPlan, points: str, solution: str) -> str:
    """Return the statements that make one task. `points` and `solution` are code."""
    name, opening = plan.name, []
    if plan.is_variable and not plan.driver:
        opening, solution = [_value_function(plan)], f"{name}_value"
    elif plan.reads_files:
        solution = f"working_in(HERE)({solution})"
    settings = [solution, f'name="{name}"', points]
    if plan.is_variable:
        settings.append("variable=True")
    settings += [f"{key}={literal(value)},  # {why}" for key, (value, why) in plan.settings.items()]
    if plan.starter:
        indented = "\n" + textwrap.indent(plan.starter, " " * 8) + "\n    "
        settings.append("starter=" + quoted(indented, "'''"))
    parts = (f"@{name}_task.{kind}\n{source}" for kind, source in _parts(plan) if source)
    return "\n\n\n".join([*opening, _call(f"{name}_task = Task", settings), *parts])


def _value_function(plan: TaskPlan) -> str:
    lines = [f"return solution.{plan.name}"]
    if plan.is_sorted:
        lines = [
            "# It is run again, so that numgrade sees how the rows are sorted.",
            "with working_in(HERE):",
            f'    return runpy.run_path("solution.py")["{plan.name}"]',
        ]
    return "\n    ".join([f"def {plan.name}_value():", *lines])


def _parts(plan: TaskPlan) -> Iterator[tuple[str, str | None]]:
    """Yield the decorator and the source of each part that a task may have."""
    yield "driver", plan.driver
    yield from ((f"case(draws={plan.draws})", case) for case in plan.cases)
    if plan.example and not plan.lacks:
        yield "example", f"def {plan.name}_example():\n{_returning(plan.example)}"
    if plan.domain:
        head = f"def {plan.name}_domain({', '.join(plan.parameters)}):"
        yield "domain", f"{head}\n{_returning(joined_conditions(plan.domain, 4))}"
    yield "judge", plan.judge
    yield from (("test(public=True)" if t.is_public else "test", t.source) for t in plan.tests)
    if plan.lacks:
        yield plan.lacks, _missing(plan)


def _returning(code: str) -> str:
    return textwrap.indent(f"return {code}", "    ")


def literal(value: Any) -> str:
    """Return code for a setting, with the double quotes that the rest of the file has."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in text else text


def missing_name(plan: TaskPlan) -> str:
    """Return the name of the function that the author must fill in."""
    return f"{plan.name}_own_{plan.lacks}"


def _missing(plan: TaskPlan) -> str:
    """Return a part that fails until it is written, so that nothing is graded without it."""
    inputs = ", ".join(plan.parameters)
    advice = "Return what is accepted, such as AnyOf([a, b]) or Between(a, b)."
    if plan.lacks == "case":
        inputs, advice = "rng", f"Draw the inputs from rng, and return them: ({inputs})."
    message = f"write this {plan.lacks} of {plan.name}, because {plan.because}"
    lines = [f"# {advice}", f"raise NotImplementedError({literal(message)})"]
    return "\n    ".join([f"def {missing_name(plan)}({inputs}):", *lines])


def _call(opening: str, arguments: list[str]) -> str:
    line = f"{opening}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line and ",  # " not in line:
        return line
    commented = re.compile(r"(?!starter)\w+=.*,  # ")
    rows = (f"    {a}\n" if commented.match(a) else f"    {a},\n" for a in arguments)
    return f"{opening}(\n{''.join(rows)})"


def _listed(name: str, items: list[str]) -> str:
    line = f"{name}=[{', '.join(items)}]"
    if len(line) <= _WIDTH - 5:
        return line
    return f"{name}=[\n" + "".join(f"        {item},\n" for item in items) + "    ]"


def _text(text: str) -> str:
    return quoted(text, '"""') if "\n" in text or "\\" in text else literal(text)
