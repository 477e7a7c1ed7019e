"""Whether two attempts hold the same answer to a task, so that a mark for one holds for both."""

from collections import defaultdict
from collections.abc import Sequence

from ..errors import Unreadable
from ..judging.records import TaskResult
from ..loading.cells import Cell, read_sources
from .attempts import Attempt
from .book import Gradebook
from .outlines import WITH_PICTURE, short_digest


def answer_version(attempt: Attempt | None, task: str = "") -> str:
    """Return a text that changes when the work does. A quiz has one for each question."""
    if attempt is None:
        return ""
    if attempt.files:
        digests = sorted(attempt.files.values())
        return short_digest(digests) if digests[1:] else digests[0][:16]
    tasks = attempt.outline.tasks if attempt.outline else ()
    answers = [result.answer for result in tasks if task in ("", result.name)]
    return short_digest(answers or attempt.delivery.sequence)


def versions_of_answer(
    book: Gradebook, attempt: Attempt | None, attempts: Sequence[Attempt], task: str
) -> set[str]:
    """Return the versions of those `attempts` whose answer to `task` is the one in `attempt`."""
    versions = {answer_version(attempt, task)}
    if task and len(attempts) > 1 and attempt and (answer := _answer(book, attempt, task)):
        others = (other for other in attempts if other is not attempt)
        alike = (other for other in others if _answer(book, other, task) == answer)
        versions.update(answer_version(other, task) for other in alike)
    return versions


def task_result(attempt: Attempt, task: str) -> TaskResult | None:
    """Return the outline of an attempt's result in one task."""
    tasks = attempt.outline.tasks if attempt.outline else ()
    return next((result for result in tasks if result.name == task), None)


def _answer(book: Gradebook, attempt: Attempt, task: str) -> object:
    """Return what a marker of this task would judge by, or None if it equals no other answer."""
    result = task_result(attempt, task)
    if result is None or attempt.result is None or (result.answer or "").startswith(WITH_PICTURE):
        return None
    # Words may refer to any document or picture, and code may read any data.
    beside = sorted(d for path, d in attempt.files.items() if not path.endswith((".py", ".ipynb")))
    if result.answer or not attempt.files:
        return result.answer and (result.answer, beside)
    try:
        cells = read_sources(book.files(attempt)).cells
    except Unreadable:
        return None
    if not (own := _function_and_helpers(task, cells)):
        return [cell.text for cell in cells], beside
    # No reading of code finds all that can affect a function, so it must also behave as before.
    ran = next(each for each in book.record(attempt.result).tasks if each.name == task)
    return own, beside, ran.score, ran.fingerprint, ran.cause


def _function_and_helpers(name: str, cells: Sequence[Cell]) -> list[str]:
    """Return the text of a function or class, of what sets the names it uses, and of other files.

    The list is empty if nothing of this name is defined, or if that code has a syntax error.
    """
    from ..loading.splitting import Broken, split  # seldom needed
    from ..loading.statements import Statement

    found = [Statement(node, i) for i, cell in enumerate(cells) for node, _ in split(cell.text)]
    homes = {cells[each.cell].module for each in found if each.is_definition and name in each.binds}
    setters = defaultdict(list)
    for each in found:
        for target in each.binds | each.names.now.stores_into:
            setters[target].append(each)
    used, pending = set(), [name]
    while pending:
        for each in setters.pop(pending.pop(), ()):
            used.add(each)
            pending += each.names.now.reads | each.names.later.reads
    texts = [cell.text for cell in cells if cell.module not in homes]
    for each in filter(used.__contains__, found):
        if isinstance(each.node, Broken):
            return []
        first = min(node.lineno for node in (each.node, *getattr(each.node, "decorator_list", ())))
        texts += cells[each.cell].text.split("\n")[first - 1 : each.node.end_lineno]
    return texts if homes else []
