"""The cells of an Excel or OpenDocument workbook, as the text that a CSV file would hold."""

import io
import re
import zipfile
import zlib
from inspect import signature
from pathlib import Path

from ...limits import MB
from .table import TableError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
UNPACKED_BYTES = 512 * MB

# What makes a cell an error in .xlsx and in .ods, and what makes it text instead.
_AS_TEXT = {
    rb' t="e"': b' t="str"',
    rb'office:value-type="\w+" (?:office:[\w-]+="0?" )?calcext:value-type="error"': (
        b'office:value-type="string"'
    ),
}


def read_sheets(path: Path, data: bytes, most_cells: int) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum, load_workbook

    # Version 0.12 warns unless it is told this, and the last for Python 3.10 cannot be told.
    is_new = "load_merged_cells" in signature(CalamineWorkbook.get_sheet_by_name).parameters
    options = {"load_merged_cells": False} if is_new else {}
    try:
        workbook = load_workbook(_with_errors_as_text(path, data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, **options)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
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


def _with_errors_as_text(path: Path, data: bytes) -> io.BytesIO:
    """Return a workbook in which `#REF!` is text, as in a CSV file. calamine reads it as blank."""
    if not data.startswith(b"PK"):
        return io.BytesIO(data)
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(copy, "w") as new:
        if sum(part.file_size for part in old.infolist()) > UNPACKED_BYTES:
            raise TableError(f"{path}: a workbook may unpack to at most {UNPACKED_BYTES // MB} MB.")
        for name in old.namelist():
            content = old.read(name)
            for error, text in _AS_TEXT.items():
                content = re.sub(error, text, content)
            new.writestr(name, content)
    return io.BytesIO(copy.getvalue())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15G}"  # a spreadsheet keeps 15 digits, and writes a longer id as 1.2E+17
    return str(cell)
