"""Canvas's gradebook and its export of a group set, read as rosters."""

from ...gradebook.tabular import Table
from ..rosters import Cells, RosterLayout

HEADERS = {
    "number": ("SIS User ID",),
    "username": ("SIS Login ID",),
    "canvas_id": ("Canvas ID", "Canvas user ID"),
}


def recognised(table: Table) -> RosterLayout | None:
    """In the gradebook, `ID` is Canvas's own number for the student."""
    if table.columns("canvas_user_id") and table.columns("user_id") and not table.columns("id"):
        return RosterLayout({"number": table.column("user_id")})  # a group set
    if not (table.columns("ID") and any(map(table.columns, ("Student", "LastName")))):
        return None
    has_points = any(row[0].casefold() == "points possible" for row in table.rows[:3])
    if has_points or any(map(table.columns, ("SIS Login ID", "SIS User ID"))):
        return RosterLayout({"id": None, "canvas_id": table.column("ID")}, tidy=_if_a_student)
    return None


def _if_a_student(cells: Cells) -> Cells | None:
    """Leave out the row of points possible, that of posting policies, and the test student."""
    if cells["name"] in ("Student, Test", "Test Student"):
        return cells if cells["number"] else None
    return cells if cells["canvas_id"] or cells["number"] or cells["username"] else None
