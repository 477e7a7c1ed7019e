"""All that the gradebook holds of one assignment, as files that need no numgrade to read."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from ...gradebook import Grade, Gradebook
from ...gradebook.roster import file_name


def archive_entries(book: Gradebook, grades: Iterable[Grade]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each student's grade, attempts and results."""
    for grade in grades:
        folder = file_name(grade.student.id)
        yield f"{folder}/grade.json", _json(grade.to_json())
        for number, attempt in enumerate(grade.attempts, 1):
            results = [
                {"graded": result.graded, "basis": result.dependencies, **result.record.to_json()}
                for result in book.history(attempt)
            ]
            facts = {"counts": attempt == grade.attempt, "received": attempt.received}
            facts |= vars(attempt.delivery)
            yield f"{folder}/attempt-{number}.json", _json({**facts, "results": results})
            for path, content in book.files(attempt).items():
                yield f"{folder}/attempt-{number}/{path}", content


def _json(data: dict[str, Any]) -> bytes:
    return json.dumps(data, indent=1, default=datetime.isoformat).encode() + b"\n"
