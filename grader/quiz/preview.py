"""A question's draws as text, for its author to read."""

from pathlib import Path

from ..course import Course, write_atomically
from .drawing import draw
from .formats.typesetting import PAGE, check_markup
from .formats.typst_text import PAPER
from .items import LETTERS, Item, Part
from .questions import Question


def preview(course: Course, name: str, draws: int, seed: str, keys: bool, plots: Path) -> str:
    """Return some draws of a question as Markdown, and write their plots into `plots`."""
    question, texts = Question(course, name), []
    for index in range(draws):
        item = draw(question, f"preview {seed} {index}")
        with question.template.blamed():
            check_markup(item, PAGE, PAPER)
        text = f"# {name}, draw {index + 1}\n\n{_text(item, keys)}"
        for plot, svg in item.plots.items():
            if plot in text:
                write_atomically(plots / plot, svg.encode())
                text = text.replace(plot, (plots / plot).as_posix())
        texts.append(text)
    return "\n\n".join(texts)


def _text(item: Item, keys: bool) -> str:
    blocks = [item.stem]
    for part in item.parts:
        blocks += [f"({part.label}) " * bool(part.label) + part.prompt, part.instruction]
        blocks.append("\n".join(_answers(part, keys)))
    return "\n\n".join(filter(None, [*blocks, f"## Solution\n\n{item.solution}" * keys]))


def _answers(part: Part, keys: bool) -> list[str]:
    lines = []
    for index, answer in enumerate(part.answers):
        if part.kind in ("single", "multiple"):
            lines.append(f"  {LETTERS[index]}. {answer.text}")
        elif keys and not answer.right:
            lines.append(f"  Not {answer.text}")
        if keys and answer.hint:
            lines.append(f"     > {answer.hint}" + f" [{answer.mistake}]" * bool(answer.mistake))
    within = f" ± {part.tolerance:g}" * bool(part.tolerance)
    return lines + [f"  Key: {part.key}{within}"] * keys
