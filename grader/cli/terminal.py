"""Results in a terminal: a progress bar, a table for a class, and one submission's verdicts.

Names and messages are never read as markup, and cannot steer the terminal.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..judging.records import Record, TaskResult
from ..judging.text import feedback_lines, points, printable
from ..phrases import some, tally

_STYLES = {"passed": "green", "failed": "red", "skipped": "dim", "error": "bold yellow"}
_IN_MARKDOWN = "written in a Markdown cell"
_NOTE_WIDTH = 30  # what a column for each task must leave over
_TABLE_ROWS = 500  # a longer table is slow to lay out, and nobody reads it


@contextmanager
def progress(total: int, label: str = "Grading") -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. The bar shows on stderr, if that is a terminal."""
    if not sys.stderr.isatty() or total < 2:
        yield lambda: None
        return
    from rich import progress as bars

    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def show_class(records: Sequence[Record]) -> None:
    """Print a row for each student, and a summary. Of a very large class, what needs attention."""
    console = _console()
    shown = records
    if len(records) > _TABLE_ROWS:
        shown = [record for record in records if record.status == "needs_attention"][:_TABLE_ROWS]
    labels = {task.name: task.label for task in next((r.tasks for r in shown if r.tasks), ())}
    width = max((len(record.student) for record in shown), default=0) + 14 + _NOTE_WIDTH
    if width + sum(len(label) + 2 for label in labels.values()) > console.width:
        labels = {}
    table = Table(box=None, header_style="bold", pad_edge=False)
    table.add_column("student", overflow="fold")
    for heading in (*labels.values(), "score"):
        table.add_column(_text(heading), justify="right", no_wrap=True)
    table.add_column("notes", overflow="fold")
    for record in shown:
        tasks = {task.name: task for task in record.tasks}
        marks = [_mark(tasks.get(name)) for name in labels]
        table.add_row(_text(record.student), *marks, _score(record), _notes(record))
    if shown:
        console.print(table, "")
    console.print(_text(_summary(records)))


def show_record(record: Record) -> None:
    """Print each task's verdicts and hints."""
    console = _console()
    for task in record.tasks:
        console.print(_text(task.label, "bold"), _mark(task), f"/ {points(task.max_score)}")
        for check in task.checks:
            message = _text(check.message.removeprefix(f"{task.label}: "))
            verdict = Text(f"{check.kind} {check.outcome}: ", _STYLES[check.outcome])
            console.print(Padding.indent(Text.assemble(verdict, message), 2))
            for line in feedback_lines(check):
                console.print(Padding.indent(_text(line), 4))
    for note in _remarks(record):
        console.print(_text(note, "yellow"))
    console.print(_text(f"{record.student}:", "bold"), _score(record))


def _console() -> Console:
    # In a pipe or a file, lines stay whole, so that they can be searched.
    width = None if sys.stdout.isatty() else 2000
    return Console(highlight=False, markup=False, emoji=False, width=width)


def _text(words: str, style: str = "") -> Text:
    return Text("\n".join(map(printable, words.split("\n"))), style)


def _mark(task: TaskResult | None) -> Text:
    if task is None or task.score is None:
        return Text("-", "dim")
    style = "green" if task.score == task.max_score else "yellow" if task.score else "red"
    return Text(points(task.score), style)


def _score(record: Record) -> Text:
    if record.score is None:
        return Text(record.status.replace("_", " "), "bold yellow")
    so_far = "" if record.status == "graded" else " so far"
    return Text(f"{points(record.score)} / {points(record.max_score)}{so_far}", "bold")


def _remarks(record: Record) -> list[str]:
    scores = record.scores_by_variant.items()
    return [*record.notes, *(f"Under the {source}: {points(score)}." for source, score in scores)]


def _notes(record: Record) -> Text:
    losses = [
        f"{task.label}: {task.mistake or _loss(task)}"
        for task in record.tasks
        if task.score is not None and task.score < task.max_score
    ]
    return _text(" ".join([*_remarks(record), "; ".join(losses)]).strip())


def _loss(task: TaskResult) -> str:
    if task.likely_cause:
        return f"see {task.likely_cause}"
    if task.cause:
        return task.cause
    kinds = [check.kind for check in task.checks if check.outcome == "failed"]
    return ", ".join(kinds) or "marked by hand"


def _summary(records: Sequence[Record]) -> str:
    summary = tally(Counter(record.status for record in records))
    if scores := [record.score for record in records if record.score is not None]:
        summary += f". Mean {sum(scores) / len(scores):.1f} / {points(records[0].max_score)}"
    misplaced = [r.student for r in records if any(t.cause == _IN_MARKDOWN for t in r.tasks)]
    if misplaced:
        summary += f". An answer was {_IN_MARKDOWN}, and so not run, by {some(misplaced, 5)}"
    if len(records) > _TABLE_ROWS:
        summary += ". For every score, run `numgrade report` or `numgrade export`"
    return f"{summary or 'No submissions'}."
