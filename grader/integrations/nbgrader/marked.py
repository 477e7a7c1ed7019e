"""The autograded notebook: the student's own cells, with every cell that takes a score put in.

nbgrader reads its scores from here, so nothing that could bear on one comes from the student.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import nbformat

from ...judging.records import TaskResult
from ..handing_in import feedback
from .shown import Shown
from .template import GradedCell, NotebookTemplate

_JOINER = "\u2060"  # has no width, and keeps what follows from being read as markup
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
_ATTACHED = re.compile(r"attachment:([^\s)]*)")


def marked_notebook(
    template: NotebookTemplate,
    results: Mapping[str, TaskResult],
    cells: Sequence[Shown],
    own_prose: Collection[str],
) -> nbformat.NotebookNode:
    """Return the notebook. HTML is shown as text in all Markdown but the handout's `own_prose`."""
    stored = [[_stored(cell, trusted=cell.text in own_prose)] for cell in cells]
    places = _places(template.slots, cells)
    for slot in template.slots:
        place, result = places.get(slot.name), results.get(slot.name)
        theirs = None if place is None else cells[place]
        if template.names and not slot.is_test and (theirs or not slot.metadata["solution"]):
            result = None  # nbgrader's own cell for a mark by hand, which it shows as ever
        if theirs is None and slot.points is None:
            continue  # an answer cell that has gone: the code is in some other cell
        filled = _filled(slot, theirs, result)
        if place is None:
            stored.append([filled])
        elif slot.metadata["solution"] and (result is None or not cells[place].is_code):
            stored[place] = [filled]
        else:  # what was typed into a locked cell may have been graded, and so stays in sight
            stored[place] = [*stored[place] * (cells[place].text != slot.source), filled]
    return nbformat.from_dict(
        {
            "cells": [cell for group in stored for cell in group],
            "metadata": {"kernelspec": template.kernelspec, "language_info": {"name": "python"}},
            "nbformat": 4,
            "nbformat_minor": 4,
        }
    )


def _places(slots: Sequence[GradedCell], cells: Sequence[Shown]) -> dict[str, int]:
    """Return where each slot goes: to the last cell with its id, or else with its text."""
    by_claim = {cell.grade_id: i for i, cell in enumerate(cells)}
    claimed = {slot.name: by_claim[slot.name] for slot in slots if slot.name in by_claim}
    by_text = {cell.text: i for i, cell in enumerate(cells) if i not in claimed.values()}
    unclaimed = (slot for slot in slots if slot.name not in claimed)
    return claimed | {s.name: by_text.pop(s.source) for s in unclaimed if s.source in by_text}


def _filled(slot: GradedCell, theirs: Shown | None, result: TaskResult | None) -> dict[str, Any]:
    metadata = dict(slot.metadata)
    if result and result.answer is not None and not slot.is_test:
        text = result.answer or "*No answer was found.*"
        cell = _stored(Shown(False, text, attachments=theirs.attachments if theirs else {}))
    elif slot.metadata["solution"] and theirs:
        cell = _stored(replace(theirs, is_code=slot.is_code))
    else:
        cell = _stored(Shown(slot.is_code, slot.source), trusted=True)
    if slot.is_test:
        assert result is not None and slot.points is not None
        # nbgrader gives full marks for any result but a plain number, and fails on one too large.
        score = {"text/plain": repr(float(min(result.score or 0, slot.points)))}
        cell["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": feedback(result)},
            _output("execute_result", score) | {"execution_count": None},
        ]
    elif result is None and slot.points is not None:
        metadata["checksum"] = slot.checksum  # the instructor's own question: 0 if left untouched
    return cell | {"metadata": {"nbgrader": metadata}}


def _stored(cell: Shown, trusted: bool = False) -> dict[str, Any]:
    if cell.is_code:
        outputs = [_output("display_data", plot) for plot in cell.plots]
        code = {"execution_count": cell.number, "outputs": outputs}
        return {"cell_type": "code", "metadata": {}, "source": cell.text, **code}

    def unless_missing(link: re.Match[str]) -> str:  # nbconvert fails on a missing attachment
        return link[0] if link[1] in cell.attachments else _JOINER.join(link[0].partition(":"))

    text = cell.text if trusted else _TAG.sub(f"<{_JOINER}", cell.text)
    attached = {"attachments": cell.attachments} if cell.attachments else {}
    source = _ATTACHED.sub(unless_missing, text)
    return {"cell_type": "markdown", "metadata": {}, "source": source, **attached}


def _output(kind: str, data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": kind, "data": data, "metadata": {}}
