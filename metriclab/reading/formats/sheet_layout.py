"""What calamine does not tell of a zipped workbook before it reads it: how far each sheet
reaches, and which cells an OpenDocument sheet merges."""

import re
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import iterparse

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


@dataclass
class SheetLayout:
    height: int = 0
    width: int = 0
    merges: list[Merge] = field(default_factory=list)


def xlsx_layout(sheet: bytes) -> SheetLayout:
    height, letters = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        height = max(height, int(cell[2]))
        letters.add(cell[1])
    return SheetLayout(height, max(map(_column_number, letters), default=0))


def ods_layouts(content: IO[bytes]) -> dict[str, SheetLayout]:
    """By sheet name. One element can stand for a run of equal rows or cells."""
    layouts, layout, row = {}, SheetLayout(), 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table":
            layouts[element.get(f"{_TABLE}name", "")] = layout  # a link's table has no name
            layout, row = SheetLayout(), 0
        elif element.tag == f"{_TABLE}table-row":
            next_row, column = row + int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in (child for child in element if child.tag in _CELLS):
                next_column = column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if cell.get(_VALUE_TYPE):
                    layout.height, layout.width = next_row, max(layout.width, next_column)
                if rows := cell.get(f"{_TABLE}number-rows-spanned"):
                    columns = int(cell.get(f"{_TABLE}number-columns-spanned", 1))
                    last = row + int(rows) - 1, column + columns - 1
                    layout.merges.append(((row, column), last))
                column = next_column
            row = next_row
            element.clear()
    return layouts


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
