"""Brightspace's export of grades, read as a roster."""

from ...gradebook.tabular import Table
from ..rosters import Cells, RosterLayout

HEADERS = {"number": ("OrgDefinedId",)}
LAST_HEADER = "End-of-Line Indicator"


def recognised(table: Table) -> RosterLayout | None:
    if table.columns("id") or not (table.columns("OrgDefinedId") or table.columns(LAST_HEADER)):
        return None
    return RosterLayout(tidy=_without_hashes)


def _without_hashes(cells: Cells) -> Cells:
    """Brightspace writes `#007`, so that a spreadsheet keeps the zeros."""
    return cells | {kind: cells[kind].removeprefix("#") for kind in ("number", "username")}
