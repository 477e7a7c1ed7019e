"""The term as a table, with a row for each student."""

from collections.abc import Iterator

from ..grade import Grade
from ..tabular import score_cell, table_bytes
from .totals import Term, TermGrade


def term_table(term: Term) -> bytes:
    """Return a CSV file with a column for each piece of work, and the total."""
    return table_bytes(_rows(term))


def _rows(term: Term) -> Iterator[list[str]]:
    rules, labels = term.rules, [work.label for work in term.works]
    before = ["student", "name", "email", "section"]
    after = [f"{category.name} %" for category in rules.categories] + ["total", "out_of", "percent"]
    after += ["letter"] if rules.letters else []
    after += ["slip_days_used", "notes"] if term.slip_days else ["notes"]
    ours = {*before, *after}
    yield [*before, *(f"{label} (score)" if label in ours else label for label in labels), *after]
    for row in term.rows:
        student = row.student
        out_of = None if row.open else row.out_of
        percents = (s.percent and round(s.percent, 2) for s in row.categories)
        yield [
            *(student.id, student.name, student.email, student.section),
            *map(_cell, row.grades.values()),
            *map(score_cell, (*percents, row.total, out_of, row.percent)),
            *([row.letter] if rules.letters else []),
            *([str(row.slip_days)] if term.slip_days else []),
            " ".join(_notes(row)),
        ]


def _cell(grade: Grade) -> str:
    return "excused" if grade.standing == "excused" else score_cell(grade.score)


def _notes(row: TermGrade) -> Iterator[str]:
    lists = {
        "No total until this is settled": row.open,
        "Missing, and counted as 0": row.zeros,
        "Not due yet, and not counted": row.not_due,
        "Dropped": row.dropped,
    }
    return (f"{words}: {', '.join(labels)}." for words, labels in lists.items() if labels)
