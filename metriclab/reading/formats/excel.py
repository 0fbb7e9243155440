"""Excel and OpenDocument workbooks: a sheet a table."""

import io
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from metriclab.arrays import Bools
from metriclab.phrases import quoted
from metriclab.reading import limits
from metriclab.reading.formats.frames import cell_text, typed_numbers
from metriclab.reading.formats.grid import table_from_grid
from metriclab.reading.formats.opened import Opened
from metriclab.reading.formats.sheet_layout import SheetLayout, ods_layouts, xlsx_layout
from metriclab.reading.table import Table


def read_workbook(file: Opened) -> list[Table]:
    content, origin = file.content, file.origin
    ods = _survey(file) if content.startswith(b"PK") else {}
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    limits.check_table_count(origin, len(workbook.sheet_names))
    sheets, tables = {}, []
    for sheet in workbook.sheets_metadata:
        where = f"{origin}, sheet {quoted(sheet.name)}"
        if sheet.visible != SheetVisibleEnum.Visible:
            tables.append(Table.unread(where, "is hidden"))
        elif sheet.typ == SheetTypeEnum.WorkSheet and (
            rows := _rows(workbook, sheet.name, ods.get(sheet.name))
        ):
            sheets[sheet.name] = where, rows
        else:
            tables.append(Table.unread(where, "has no cells"))
    for title, (where, rows) in sheets.items():
        title = title if len(sheets) > 1 else file.name
        grid, typed = _grid(rows)
        tables.append(
            table_from_grid(grid, title, where, file.option("header", title), typed=typed)
        )
    return tables


def _rows(workbook: CalamineWorkbook, name: str, ods: SheetLayout | None) -> list[list[Any]]:
    """A sheet's cells. A cell merged down a column stands for every row that it covers."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not ods)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in ods.merges if ods else sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _grid(rows: list[list[Any]]) -> tuple[list[pa.ChunkedArray], dict[int, Bools]]:
    """One stray cell makes many blank columns, so those share an array."""
    grid, typed = [pa.chunked_array([[""] * len(rows)])] * len(rows[0]), {}
    for place, column in enumerate(zip(*rows, strict=True)):
        if column.count("") < len(column):
            grid[place] = pa.chunked_array([list(map(cell_text, column))], pa.string())
            typed[place] = typed_numbers(column)
    return grid, typed


def _survey(file: Opened) -> dict[str, SheetLayout]:
    """Check a zipped workbook's size, and give the layouts of its OpenDocument sheets.

    Calamine fills in the whole rectangle, so one cell in a far corner would exhaust memory.
    """
    with file.zipped() as archive:
        names = archive.namelist()
        ods = ods_layouts(archive.open("content.xml")) if "content.xml" in names else {}
        xlsx = [xlsx_layout(archive.read(n)) for n in names if n.startswith("xl/worksheets/")]
    for sheet in (*ods.values(), *xlsx):
        remedy = "Delete stray cells far from the table, or save it as CSV."
        cells = sheet.height * sheet.width
        limits.check_limit(file.origin, cells, limits.MAX_SHEET_CELLS, "cells", remedy)
    return ods
