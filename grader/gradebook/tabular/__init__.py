"""Tables: reading them as people and LMSs save them, and writing them for spreadsheets."""

from .reading import read_table
from .table import Dialect, Row, Table, TableError, header_key, read_number
from .writing import score_cell, table_bytes

__all__ = [
    "Dialect",
    "Row",
    "Table",
    "TableError",
    "header_key",
    "read_number",
    "read_table",
    "score_cell",
    "table_bytes",
]
