"""A question's draws as text, for its author to read."""

from pathlib import Path

from ..course import Course, write_atomically
from .drawing import TOO_FEW_TO_PRACTISE, Dealer, draw
from .formats.typesetting import PAGE, check_markup
from .formats.typst_text import PAPER
from .items import LETTERS, Item, Part
from .pictures import picture_bytes
from .questions import Question
from .statements import StatementLedger


def preview(course: Course, name: str, draws: int, seed: str, keys: bool, plots: Path) -> str:
    """Return some draws of a question as Markdown, and write their plots into `plots`."""
    question, texts = Question(course, name), []
    for index in range(draws):
        item = draw(question, f"preview {seed} {index}")
        with question.template.blamed():
            check_markup(item, PAGE, PAPER)
        text = f"# {name}, draw {index + 1}\n\n{_text(item, keys)}"
        for plot, content in item.plots.items():
            if plot in text:
                write_atomically(plots / plot, picture_bytes(plot, content))
                text = text.replace(plot, (plots / plot).as_posix())
        texts.append(text)
    if not Dealer(question, course.secret, StatementLedger.read(course)).can_practise:
        texts.append(f"Practice pages will leave {name} out: {TOO_FEW_TO_PRACTISE}")
    return "\n\n".join(texts)


def _text(item: Item, keys: bool) -> str:
    blocks = [item.stem]
    for part in item.parts:
        blocks += [f"({part.label}) " * bool(part.label) + part.prompt, part.instruction]
        lines = _blanks(part, keys) if part.blanks else _answers(part, keys)
        blocks.append("\n".join(lines))
    return "\n\n".join(filter(None, [*blocks, f"## Solution\n\n{item.solution}" * keys]))


def _blanks(part: Part, keys: bool) -> list[str]:
    lines = []
    for number, blank in enumerate(part.blanks, 1):
        if part.kind in ("gaps", "array"):
            lines += [f"  {number}.", *(f"  {line}" for line in _answers(blank, keys))]
        else:
            hint = max(answer.hint for answer in blank.answers)
            lines += [
                f"  {number}. {blank.prompt or '____'}",
                *[f"     > {hint}"] * bool(keys and hint),
            ]
    if part.kind in ("matching", "ordering"):
        lines += _answers(part.blanks[0], False)
    return lines + [f"  Key: {part.key}"] * keys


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
