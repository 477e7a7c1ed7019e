"""Marking one question: an answer at a time, and the list of them all."""

from collections import Counter
from dataclasses import astuple, replace
from pathlib import PurePosixPath
from typing import Any

from flask import Blueprint, Response, jsonify, redirect, request
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as Redirect

from ...errors import UsageError, unknown
from ...gradebook import LineComment, Mark, RubricItem, Work, rubric
from ...gradebook.outlines import short_digest
from ...judging.records import TaskResult
from ...judging.text import mistake_title
from ...reports.quizzes import questions_of
from ..answers import Batch, StudentAnswer, documents
from ..briefs import brief_of
from ..context import (
    book,
    checked_text,
    checking_input,
    course,
    page,
    site,
    to_save,
    visitor,
    work_with,
)
from ..marking import AnswerAsShown, MarkedMeanwhile, PageOutdated, mark_batch
from ..notebooks import answer_blocks, whole_work
from ..queues import AnswerQueue
from ..rubrics import starts_full

routes = Blueprint("marking", __name__, url_prefix="/work/<int:id>")

ITEM_KEYS = "123456789qrtyuip"
MOST_LINE_COMMENTS = 200  # on one answer


@routes.get("/mark")
def answer(id: int) -> Response | Redirect:
    work, task = work_and_task(id)
    with site().answers.open(book(), work) as found:
        queue = AnswerQueue(work, task, found, found.batches(book(), task))
        handle = request.args.get("answer")
        shown = found.answers(book(), task).get(handle) if handle else None
        if not handle:
            shown = queue.next_unmarked(request.args.get("after"))
        if shown is None:
            return redirect(queue.url("marking.overview"))
        found.claim(visitor().name, task, shown)
        others = found.claimed(visitor().name, task)
    return _answer_page(queue, shown, others.get(shown.content.key))


@routes.post("/mark")
def save(id: int) -> Response | tuple[Response, int]:
    work, task = work_and_task(id)
    batch, mark = _sent(task)
    with site().answers.open(book(), work) as found:
        try:
            with checking_input():
                batch, points = mark_batch(book(), work, found, batch, mark)
        except MarkedMeanwhile as error:
            return jsonify(error=str(error), batch=list(map(astuple, error.seen))), 409
        except PageOutdated as error:
            return jsonify(error=str(error), batch=None), 409
        queue = AnswerQueue(work, task, found, found.batches(book(), task))
    progress = {"marked": queue.marked, "total": queue.total}
    return jsonify(batch=list(map(astuple, batch)), points=points, **progress)


@routes.get("/download")
def download(id: int) -> Response:
    """Send one of an answer's files, under a name that is not its student's."""
    work, task = work_and_task(id)
    with site().answers.open(book(), work) as found:
        shown = found.answers(book(), task).get(request.args.get("answer", ""))
    files = shown.grade.attempt.files if shown and shown.grade.attempt else {}
    for path, digest in files.items():
        if digest == request.args.get("file"):
            return to_save(book().file(digest), f"answer{PurePosixPath(path).suffix}")
    raise NotFound("That file is no longer part of this answer.")


@routes.get("/answers")
def overview(id: int) -> Response:
    work, task = work_and_task(id)
    with site().answers.open(book(), work) as found:
        found.release(visitor().name)
        queue = AnswerQueue(work, task, found, found.batches(book(), task))
        free = queue.next_unmarked(None)
        grades = found.grades.values()
        left = Counter(d.task for grade in grades for d in grade.doubts if d.kind == "unmarked")
    items = rubric(book(), work).get(task, [])
    return page(
        "overview.html",
        title=work.title,
        queue=queue,
        free=free,
        other_tasks=[name for name in work.points if left[name] and name != task],
        items={item.id: item for item in items},
        uses=queue.item_uses,
        only=request.args.get("item", type=int),
        names="names" in request.args,
    )


def work_and_task(id: int) -> tuple[Work, str]:
    work, task = work_with(id), request.args.get("task", "")
    if task not in work.points:
        raise UsageError(unknown("question", task, work.points))
    return work, task


def _answer_page(queue: AnswerQueue, shown: StudentAnswer, also_open_by: str | None) -> Response:
    work, task, attempt = queue.work, queue.task, shown.grade.attempt
    assert attempt and attempt.result
    place = queue.place_of(shown.handle)
    equal = [shown] if place is None else queue.batches[place]
    alone, names, whole = (flag in request.args for flag in ("alone", "names", "whole"))
    batch = [shown, *(other for other in equal if other is not shown and not alone)]
    record, files = book().record(attempt.result), book().files(attempt)
    result = next(result for result in record.tasks if result.name == task)
    items = rubric(book(), work).get(task, [])
    asked = questions_of(book(), work, replace(shown.grade, record=record)).get(task, ())
    return page(
        "marking.html",
        title=work.title,
        queue=queue,
        shown=shown,
        place=place,
        equal=equal,
        alone=alone,
        names=names,
        whole=whole,
        also_open_by=also_open_by,
        brief=brief_of(course(), work, task, record.variant),
        result=result if names else _without_file_names(result),
        mistake=result.mistake and mistake_title(result.mistake),
        asked=asked,
        documents=documents(attempt),
        download=lambda path: queue.url(
            "marking.download", answer=shown.handle, file=attempt.files[path]
        ),
        blocks=whole_work(files) if whole else [] if asked else answer_blocks(result, files),
        items=items,
        keys=ITEM_KEYS,
        full=starts_full(book(), work, task, is_written=result.score is None),
        state=_state(queue, batch, items),
    )


def _state(queue: AnswerQueue, batch: Batch, items: list[RubricItem]) -> dict[str, Any]:
    """Return what the page's script needs. The first of `batch` is the answer on the page."""
    shown, task, alone = batch[0], queue.task, "alone" in request.args
    return {
        "here": queue.url_of(shown),
        "save": queue.url("marking.save"),
        "draft": short_digest([visitor().token, queue.work.id, task, shown.handle, alone]),
        "batch": [astuple(AnswerAsShown.of(answer, task)) for answer in batch],
        "mark": _as_edited(shown.mark or shown.waiting, items, is_waiting=not shown.mark),
        "points": shown.points,
        "most": shown.content.most,
        "automatic": shown.content.automatic,
        "comments": queue.earlier_comments,
    }


def _without_file_names(result: TaskResult) -> TaskResult:
    """Take the files' names out of the messages, since a file is often named after its student."""
    checks = []
    for check in result.checks:
        message = check.message
        for place in check.places:
            message = message.replace(place.file, "their file")
        checks.append(replace(check, message=message))
    return replace(result, checks=tuple(checks))


def _as_edited(mark: Mark | None, items: list[RubricItem], is_waiting: bool) -> dict[str, Any]:
    """Return a mark as the page holds it: with items, or full marks, or a score."""
    mark = mark or Mark("")
    return {
        "items": [item.id for item in items if item.id in mark.items],
        "score": None if mark.items else mark.score,
        "full": mark.full and not mark.items,
        "comment": mark.comment,
        "lines": [] if is_waiting else list(map(vars, mark.lines)),  # they may have moved
    }


def _sent(task: str) -> tuple[list[AnswerAsShown], Mark]:
    """Return the batch and the mark in the request, which is like `_as_edited`."""
    try:
        sent = request.get_json()
        batch = [
            AnswerAsShown(str(handle), str(key), *map(int, ids))
            for handle, key, *ids in sent["batch"]
        ]
        given = sent["mark"]
        lines = tuple(
            LineComment(str(at["file"]), at["cell"] and int(at["cell"]), int(at["line"]), text)
            for at in given["lines"]
            if (text := checked_text(at["text"]))
        )
        score = None if given["score"] is None else float(given["score"])
        items, comment = tuple(sorted(map(int, given["items"]))), checked_text(given["comment"])
        mark = Mark(task, score, items, comment, lines, full=bool(given["full"]) and score is None)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        batch = []
    if not batch:
        raise UsageError("That is not a mark. Reload the page.")
    if len(lines) > MOST_LINE_COMMENTS:
        raise UsageError(f"An answer can have comments on at most {MOST_LINE_COMMENTS} lines.")
    return batch, mark
