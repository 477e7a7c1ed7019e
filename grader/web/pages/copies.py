"""Submissions that are worth a look as copies, and a pair of them side by side."""

from flask import Blueprint, Response, request

from ...copies import Candidate, ClassComparison, compare_class
from ...copies.structure import WRITTEN, Line
from ...errors import UsageError
from ...gradebook import Work
from ..context import book, page, site, work_with
from ..notebooks import Block, code_block

routes = Blueprint("copies", __name__, url_prefix="/work/<int:id>")

_SHOWN = 500


@routes.get("/copies")
def pairs(id: int) -> Response:
    work = work_with(id)
    comparison = _comparison(work)
    return page(
        "copies.html",
        title=work.title,
        work=work,
        comparison=comparison,
        pairs=comparison.pairs[:_SHOWN],
        students=book().students(work),
    )


@routes.get("/pair")
def pair(id: int) -> Response:
    work = work_with(id)
    comparison, ids = _comparison(work), (request.args.get("one"), request.args.get("other"))
    place = next((i for i, pair in enumerate(comparison.pairs) if pair.students == ids), None)
    if place is None:
        raise UsageError("Those two are no longer a pair. Their work may have changed.")
    one, other = comparison.pairs[place].students
    sides = [
        (comparison.candidates[a], _blocks(comparison.candidates[a]), _keyed(comparison, a, b))
        for a, b in ((one, other), (other, one))
    ]
    return page(
        "pair.html",
        title=work.title,
        work=work,
        pairs=comparison.pairs,
        place=place,
        sides=sides,
        students=book().students(work),
    )


def _comparison(work: Work) -> ClassComparison:
    """Compare again only when the work has changed: marking it makes no difference."""
    if work.kind != "assignment":
        raise UsageError("Only an assignment's submissions are compared.")
    state = book().journal.last_change(
        work.id, ("attempt", "result", "group", "other: earlier work")
    )
    known = site().comparisons
    if work.id not in known or known[work.id][0] != state:
        known[work.id] = state, compare_class(book(), work)
    return known[work.id][1]


def _blocks(candidate: Candidate) -> list[Block]:
    written = (Block("code", text, name, WRITTEN) for name, text in candidate.answers.items())
    return [*map(code_block, candidate.cells), *written]


def _keyed(comparison: ClassComparison, one: str, other: str) -> dict[Line, str]:
    """Return the matching lines of `one`, each with the name that its partner has in the page."""
    matches = comparison.matches(one, other).items()
    return {line: ":".join(map(str, partner)) for line, partner in matches}
