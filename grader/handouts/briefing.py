"""What the engine knows of a task, in Markdown for the student."""

import ast
import textwrap
from typing import Any

from ..judging.suites import Suite
from ..judging.wording import as_code, imports_for, show
from ..phrases import counted
from ..tasks import Task, Variant, Written


def heading(question: Task | Written) -> str:
    """Return the line that names a task and its points."""
    by_hand = ", marked by hand" if isinstance(question, Written) else ""
    return f"**`{question.name}`: {counted(question.points, 'point')}{by_hand}.**"


def demands(task: Task) -> str:
    """Return what is asked beyond right values, which is the same for every variant."""
    shares, lines = task.shares, []
    if accuracy := task.accuracy_check:
        lines.append(
            f"- **Accuracy** ({counted(shares['accuracy'], 'point')}): at least "
            f"{accuracy.digits:g} correct digits on hard inputs: "
            f"{_ended(accuracy.case.sentence)}"
        )
    if timing := task.timing_check:
        lines.append(
            f"- **Speed** ({counted(shares['timing'], 'point')}): at most {timing.limit:g} "
            f"times the reference's CPU time on large inputs: {_ended(timing.case.sentence)}"
        )
    if task.parts:
        worth = (f"{name} ({counted(points, 'point')})" for name, points in task.parts.items())
        lines.append(f"- **Each part earns its own points:** {', '.join(worth)}.")
    if task.exact_shape:
        lines.append("- **Shape:** the result must have exactly the shape that is asked for.")
    if task.ordered:
        lines.append("- **Order:** the order of the rows counts.")
    if task.forbid:
        lines.append(f"- **Not allowed:** {', '.join(f'`{name}`' for name in task.forbid)}.")
    return "\n".join(lines)


def briefing(task: Task, variant: Variant, public: Suite) -> str:
    """Return this variant's conventions and its worked example."""
    parts = []
    if task.options:
        sentences = (option.values[variant[option.name]] for option in task.options)
        items = ("- " + textwrap.indent(sentence, "  ").lstrip() for sentence in sentences)
        parts.append("Your conventions:\n\n" + "\n".join(items))
    if task.example_case and not task.variable:
        parts.append(_example(task, variant, public))
    return "\n\n".join(parts)


def _example(task: Task, variant: Variant, public: Suite) -> str:
    case = public.cases[0]
    assert task.example_case is not None
    about = f": {_ended(task.example_case.sentence)}" if task.example_case.function.__doc__ else "."
    names = public.parameters[: len(case.inputs)]
    lines = [_assigned(name, value) for name, value in zip(names, case.inputs, strict=False)]
    lines[:0] = [line for line in imports_for("\n".join(lines)) if "numpy" not in line]
    driver = task.shipped(task.driver_part, variant)
    if driver is None:
        lines.append(f"{task.name}({', '.join(names)})")
    else:
        options = [f"{name}={value!r}" for name, value in driver.options.items()]
        lines[:0] = [_without_annotations(driver.source), ""]
        lines.append(f"{driver.name}({', '.join([task.name, *names, *options])})")
    label = "# One right answer: " if task.judge_function or task.measure_part else "# Result: "
    lines.append(label + show(case.output).replace("\n", "\n#".ljust(len(label) + 1)))
    code = "\n".join(lines)
    return f"Worked example{about}\n\n```python\n{code}\n```"


def _without_annotations(source: str) -> str:
    """Return a driver as a student would write it: they have not the names in its annotations."""
    tree = ast.parse(source)
    tree.body = [node for node in tree.body if getattr(node, "module", "") != "__future__"]
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree).replace(":\n\n", ":\n")


def _assigned(name: str, value: Any) -> str:
    return f"{name} = " + as_code(value).replace("\n", "\n" + " " * len(f"{name} = "))


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else sentence + "."
