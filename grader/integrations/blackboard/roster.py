"""Blackboard's Grade Center, read as a roster."""

from ...gradebook.tabular import Table
from ..rosters import RosterLayout, column_of

HEADERS = {
    "username": ("Gebruikersnaam", "Benutzername", "Nombre de usuario", "Nom d'utilisateur"),
    "first": ("Voornaam", "Vorname", "Prénom"),
    "last": ("Achternaam", "Nachname", "Apellidos"),
}


def recognised(table: Table) -> RosterLayout | None:
    """Blackboard's downloads and imports go by the username, so that is a student's id."""
    has_names = None not in (column_of(table, "last"), column_of(table, "username"))
    if has_names and table.columns("Student ID") and not table.columns("id"):
        return RosterLayout(ids=("username", "number", "email"))
    return None
