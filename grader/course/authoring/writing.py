"""The text of `solution.py` and `tasks.py`."""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from .arrays import literal
from .cases import Plan
from .document import Step
from .handout import Layout, joined
from .starters import quoted

_WIDTH = 100


@dataclass(frozen=True)
class Entry:
    """One task of `tasks.py`. A variable has no starter, and its plan no cases."""

    plan: Plan
    is_variable: bool
    starter: str | None = None
    reads_files: bool = False


def solution_source(steps: Sequence[Step], file: str) -> str:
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


def _inner(step: Step) -> str:
    imported = re.match(r"from \S+ import (\w+)", step.text)
    return f".{imported[1]}" if imported else ""


def tasks_source(
    entries: Sequence[Entry], layout: Layout, libraries: Sequence[str], data: Sequence[str]
) -> str:
    """Return `tasks.py`."""
    parts = [part for entry in entries for part in _task(entry, layout)]
    settings = [literal(layout.title), _listed("tasks", [f"{e.plan.name}_task" for e in entries])]
    if layout.written:
        questions = [
            f"Written({literal(w.name)}, {_text(w.prompt)}, points={w.points:g})"
            for w in layout.written
        ]
        settings.append(_listed("written", questions))
    settings.append(_listed("libraries", list(map(literal, libraries))))
    settings += [_listed("data", list(map(literal, data)))] * bool(data)
    body = "\n\n\n".join([*parts, _call("assignment = Assignment", settings)])
    names = ["Assignment", *(n for n in ("Between", "Task", "Written") if f"{n}(" in body)]
    head = [
        '"""The tasks and their cases. Run `numgrade audit` after each change."""',
        "import math\n" * ("eval(" in body) + "from pathlib import Path",
        "import numpy as np",
        f"from grader.tasks import {', '.join(names)}\nfrom grader.tasks.files import working_in",
        "HERE = Path(__file__).parent\nwith working_in(HERE):\n    from . import solution",
    ]
    return "\n\n".join(head) + "\n\n\n" + body + "\n"


def _task(entry: Entry, layout: Layout) -> list[str]:
    plan, name = entry.plan, entry.plan.name
    task, parts = f"{name}_task", []
    solution = f"working_in(HERE)(solution.{name})" if entry.reads_files else f"solution.{name}"
    settings = [solution, f"points={round(layout.points.get(name, 1), 4):g}"]
    if entry.is_variable:
        parts.append(f"def {name}_value():\n    return solution.{name}")
        settings = [f"{name}_value", f'name="{name}"', settings[1], "variable=True"]
    elif entry.starter is None:
        settings.insert(1, f'name="{name}"')
    settings += [f"{key}={value:g},  # {why}" for key, (value, why) in plan.settings.items()]
    if entry.starter:
        indented = "\n" + textwrap.indent(entry.starter, " " * 8) + "\n    "
        settings.append("starter=" + quoted(indented, "'''"))
    parts.append(_call(f"{task} = Task", settings))
    parts += [f"@{task}.driver\n{plan.driver}"] * bool(plan.driver)
    parts += [f"@{task}.case(draws={plan.draws})\n{case}" for case in plan.cases]
    if plan.example and not plan.lacks:
        parts.append(f"@{task}.example\ndef {name}_example():\n    return {plan.example}")
    if plan.domain:
        conditions = " and ".join(plan.domain)
        if len(conditions) > _WIDTH - 12:
            conditions = "(\n        " + "\n        and ".join(plan.domain) + "\n    )"
        head = f"def {name}_domain({', '.join(plan.parameters)}):"
        parts.append(f"@{task}.domain\n{head}\n    return {conditions}")
    parts += [f"@{task}.judge\n{plan.judge}"] * bool(plan.judge)
    return parts + [_missing(plan)] * bool(plan.lacks)


def missing_name(plan: Plan) -> str:
    """Return the name of the function that the author must fill in."""
    return f"{plan.name}_own_{plan.lacks}"


def _missing(plan: Plan) -> str:
    """Return a part that fails until it is written, so that nothing is graded without it."""
    inputs = ", ".join(plan.parameters)
    if plan.lacks == "case":
        parameters, advice = "rng", f"Draw the inputs from rng, and return them: ({inputs})."
    else:
        parameters, advice = (
            inputs,
            "Return what is accepted, such as AnyOf([a, b]) or Between(a, b).",
        )
    message = f"write this {plan.lacks} of {plan.name}, because {plan.because}"
    return (
        f"@{plan.name}_task.{plan.lacks}\ndef {missing_name(plan)}({parameters}):\n"
        f"    # {advice}\n    raise NotImplementedError({literal(message)})"
    )


def _call(opening: str, arguments: list[str]) -> str:
    line = f"{opening}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line and ",  # " not in line:
        return line
    commented = re.compile(r"\w+=[\d.e+-]+,  # ")
    rows = (f"    {a}{',' * (not commented.match(a))}\n" for a in arguments)
    return f"{opening}(\n{''.join(rows)})"


def _listed(name: str, items: list[str]) -> str:
    line = f"{name}=[{', '.join(items)}]"
    if len(line) <= _WIDTH - 5:
        return line
    return f"{name}=[\n" + "".join(f"        {item},\n" for item in items) + "    ]"


def _text(text: str) -> str:
    return quoted(text, '"""') if "\n" in text or "\\" in text else literal(text)
