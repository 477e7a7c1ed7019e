"""The cells of an Excel or OpenDocument workbook, as the text that a CSV file would hold."""

import io
from pathlib import Path

from .table import TableError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_sheets(path: Path, data: bytes, most_cells: int) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        workbook = load_workbook(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise TableError(
            f"{path}: this workbook cannot be read ({error}). Open it in a spreadsheet, and save "
            'it as "CSV UTF-8", or as .xlsx without a password.'
        ) from error
    ends = (sheet.end or (0, 0) for sheet in sheets)
    if sum((row + 1) * (column + 1) for row, column in ends) > most_cells:
        raise TableError(f"{path}: a table may have at most {most_cells:,} cells.")
    return {
        sheet.name: [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for sheet in sheets
    }


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15G}"  # a spreadsheet keeps 15 digits, and writes a longer id as 1.2E+17
    return str(cell)
