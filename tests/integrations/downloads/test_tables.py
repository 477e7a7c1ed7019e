"""The one reader and the one writer of tables."""

import csv
import io
import re
import zipfile
from datetime import date, datetime

import pytest

from grader.gradebook.tabular import TableError, read_table, table_bytes
from grader.gradebook.tabular.reading import TABLE_BYTES, TABLE_CELLS


def table(tmp_path, content, known=()):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / "t.csv", known)


@pytest.mark.parametrize("known", [(), ["mark"]])
def test_rows_keep_the_numbers_that_a_spreadsheet_shows(tmp_path, known):
    text = 'Results;;\n;;\nWho;Mark;Why\na;1,5;"two\nlines"\n\nWho;Mark;Why\nb;2\n'
    found = table(tmp_path, text, known)
    assert found.header == ("Who", "Mark", "Why")
    assert [(row.number, row.cells) for row in found.rows] == [
        (4, ("a", "1,5", "two\nlines")),
        (7, ("b", "2", "")),
    ]


def test_repeated_headers_are_separate_columns(tmp_path):
    found = table(tmp_path, "id,1.0,q,1.0\na,0,x,1\n")
    assert [found.rows[0][column] for column in found.columns("1.0")] == ["0", "1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_is_written_back_as_it_was_saved(tmp_path, encoding):
    content = "id;name;mark;date\r\n007;Lee, 李;-1,5;-\r\n".encode(encoding)
    found = table(tmp_path, content)
    assert table_bytes([found.header, found.rows[0].cells], found.dialect) == content


def test_no_text_becomes_a_formula():
    cells = ["=1+1", " +A1", "-2+3", "@SUM(A1)", "\tx", "＝1"]
    written = table_bytes([[*cells, -1.5, None, "a=b"]]).decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(written))) == [*("'" + c for c in cells), "-1.5", "", "a=b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,name\n1,José\n".encode("cp1252"), 'line 2: this is not UTF-8.*"CSV UTF-8"'),
        ('id,name\n1,"Ann\n2,Bob\n', "row 2: .*quote left open"),
        ("id,name\n1,Lee, Ann\n", "row 2: it has 3 cells"),
        ("id" + ",x" * 20_000 + "\n1" * (TABLE_CELLS // 20_000), "at most 20,000,000 cells"),
    ],
    ids=["empty", "encoding", "quote", "ragged", "cells"],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(TableError, match=message):
        table(tmp_path, content, ["id"])


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(TABLE_BYTES + 1)
    with pytest.raises(TableError, match="at most 64 MB"):
        read_table(tmp_path / "t.csv")


def workbook(path, **sheets):
    import pandas as pd

    with pd.ExcelWriter(path, engine="odf" if path.suffix == ".ods" else "openpyxl") as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return path


@pytest.mark.filterwarnings("error:.*merged_cells")
@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_workbook_gives_what_its_csv_file_would(tmp_path, suffix):
    rows = [[None] * 3, ["Marks", None, None], ["id", "mark", "when"]]
    rows += [["007", 2.5, datetime(2027, 1, 15, 9, 30)], [20261234, 0.1 + 0.2, date(2027, 1, 16)]]
    found = read_table(workbook(tmp_path / f"t.{suffix}", notes=[["Hello"]], marks=rows), ["id"])
    assert [(row.number, row.cells) for row in found.rows] == [
        (4, ("007", "2.5", "2027-01-15 09:30:00")),
        (5, ("20261234", "0.3", "2027-01-16")),
    ]


def test_a_workbook_that_is_unclear_or_damaged_is_refused(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=[["id"], [1]], B=[["id"], [2]])
    with pytest.raises(TableError, match="any of the sheets 'A', 'B'"):
        read_table(path, ["id"])
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(TableError, match="cannot be read"):
        read_table(path, ["id"])


def test_a_second_sheet_with_fewer_columns_is_not_passed_over(tmp_path):
    first, second = [["id", "name", "email"], [1, "Ann", "a@x"]], [["id", "name"], [2, "Bo"]]
    with pytest.raises(TableError, match="any of the sheets 'A', 'B'"):
        read_table(workbook(tmp_path / "t.xlsx", A=first, B=second), ["id", "name", "email"])


def test_a_cell_with_an_error_is_its_text_and_not_a_blank(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=[["id", "mark"], [1, "#REF!"], [2, "#N/A"]])
    assert [row.cells for row in read_table(path, ["id"]).rows] == [("1", "#REF!"), ("2", "#N/A")]


@pytest.mark.parametrize("value", ['"string" office:string-value=""', '"float" office:value="0"'])
def test_an_error_as_libreoffice_saves_it_is_its_text(tmp_path, value):
    cell = f'<table:table-cell office:value-type={value} calcext:value-type="error"><text:p>#REF!'
    path = tmp_path / "errors.ods"
    sound = workbook(tmp_path / "t.ods", A=[["id", "mark"], [1, "HERE"]])
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(
                name,
                re.sub(rb"<table:table-cell[^>]*HERE[^>]*>.*?HERE", cell.encode(), old.read(name)),
            )
    assert [row.cells for row in read_table(path, ["id"]).rows] == [("1", "#REF!")]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.gradebook.tabular.workbooks.UNPACKED_BYTES", 1000)
    with pytest.raises(TableError, match="may unpack to at most"):
        read_table(workbook(tmp_path / "t.xlsx", A=[["id"], [1]]), ["id"])
