"""Collecting the cells of an answer that a person will mark."""

import re

from ... import limits
from ...judging.records import AnswerCell, Check, TaskResult
from ..notebooks import StoredCell, picture_url
from .gathering import Gathered
from .matching import OwnCell
from .outcomes import Outcome
from .running import Transcript

_CUT = "\n\n(The answer goes on: see the submitted file.)"


def awaiting_marks(
    name: str, title: str, points: float, work: Gathered, transcript: Transcript
) -> TaskResult:
    """Return the result of a question that is marked by hand."""
    outcomes: dict[int, list[Outcome]] = {}
    for steps in transcript.notebooks.values():
        for step, outcome in steps:
            outcomes.setdefault(id(step.own), []).append(outcome)
    own = [
        cell
        for answered in work.notebooks
        for cell in answered.cells
        if isinstance(cell, OwnCell) and any(each.by_hand == name for each in cell.stands_for)
    ]
    if all(cell.untouched for cell in own):
        own = []
    own = [cell for cell in own if cell.runs or not cell.untouched]
    cells = tuple(_answer_cell(cell.cell, outcomes.get(id(cell), [])) for cell in own)
    answer = _limited("\n\n".join(cell.text for cell in cells))
    check = Check("written", "skipped", "Marked by hand." if answer else "No answer was found.")
    # Even an answer that was not found waits for a person: it may be elsewhere in the file.
    return TaskResult(
        name, None if points else 0.0, points, (check,), answer=answer, cells=cells, title=title
    )


def _answer_cell(cell: StoredCell, outcomes: list[Outcome]) -> AnswerCell:
    if cell.kind != "code":
        pasted = tuple(filter(None, map(picture_url, cell.attachments.values())))
        return AnswerCell("markdown", _limited(cell.text), pictures=pasted[: limits.PICTURES])
    # An object's address would differ from one grading to the next.
    output = re.sub(" at 0x[0-9a-f]+>", ">", "".join(outcome.output for outcome in outcomes))
    for fault in (outcome.fault for outcome in outcomes if outcome.fault):
        output += (f"{fault.name}: {fault.text}" if fault.name else f"Stopped: {fault.kind}") + "\n"
    pictures = tuple(picture for outcome in outcomes for picture in outcome.pictures)
    return AnswerCell("code", _limited(cell.text), _limited(output), pictures)


def _limited(text: str) -> str:
    return text[: limits.ANSWER_CHARACTERS] + _CUT if len(text) > limits.ANSWER_CHARACTERS else text
