"""Excel and OpenDocument workbooks: a sheet a table."""

import io
import re
import zipfile
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook

from metriclab.data import limits
from metriclab.data.readers.frames import cell_text
from metriclab.data.readers.grid import table_from_grid
from metriclab.data.table import Table, quoted

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def read_workbook(
    content: bytes, name: str, origin: str, allowance: limits.UnpackingAllowance
) -> list[Table]:
    if content.startswith(b"PK"):
        _check_size(content, origin, allowance)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    limits.check_table_count(origin, len(workbook.sheet_names))
    merges = ".ods" not in origin.lower()  # calamine cannot list that format's merged cells
    sheets = {s: rows for s in workbook.sheet_names if (rows := _rows(workbook, s, merges))}
    return [
        table_from_grid(
            _grid(rows), sheet if len(sheets) > 1 else name, f"{origin}, sheet {quoted(sheet)}"
        )
        for sheet, rows in sheets.items()
    ]


def _rows(workbook: CalamineWorkbook, name: str, merges: bool) -> list[list[Any]]:
    """A sheet's cells. A cell merged down a column stands for every row that it covers."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _grid(rows: list[list[Any]]) -> list[pa.ChunkedArray]:
    return [
        pa.chunked_array([list(map(cell_text, column))], pa.string())
        for column in zip(*rows, strict=True)
    ]


def _check_size(content: bytes, origin: str, allowance: limits.UnpackingAllowance) -> None:
    """Calamine fills in the whole rectangle, so one cell in a far corner would exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        allowance.spend(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            height, letters = 0, set()
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                height = max(height, int(cell[2]))
                letters.add(cell[1])
            width = max(map(_column_number, letters), default=0)
            remedy = "Delete stray cells far from the table, or save it as CSV."
            limits.check_limit(origin, height * width, limits.MAX_SHEET_CELLS, "cells", remedy)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
