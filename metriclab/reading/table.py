"""A table as read from any format, before its columns have roles."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Bools, Ints

_PADDING = " \t\r\n\0\u00a0\u202f\u3000\u200b\ufeff"
_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str  # what options call it: the file's stem, the sheet or the database table
    origin: str  # what messages call it
    columns: dict[str, pa.ChunkedArray]  # tidy text with "" for a blank, or typed numbers
    row_numbers: Ints  # as a spreadsheet would show them
    notes: tuple[str, ...] = ()
    separator: str | None = None  # of a delimited file
    has_header: bool = True
    parts: tuple["Table", ...] = ()  # the tables that were stacked to make this one
    # What the format itself declares:
    roles: dict[str, str] = field(default_factory=dict)
    references: dict[str, tuple[str, str]] = field(default_factory=dict)  # (table, column)
    directed: bool | None = None
    matrix_height: int | None = None  # set if the cells are row positions, not ids

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def column_by_key(self) -> dict[str, str]:
        """The first column for each `name_key`."""
        return {name_key(column): column for column in reversed(self.columns)}

    def text(self, column: str) -> pa.ChunkedArray:
        return as_text(self.columns[column])

    def sample(self, column: str) -> pa.ChunkedArray:
        """The filled cells among the first rows: enough to guess from."""
        cells = as_text(self.columns[column][:_SAMPLE_ROWS])
        return cells.filter(pc.not_equal(cells, ""))

    def where(self, row: int) -> str:
        """The file and row, to start a message with."""
        for part in self.parts:
            if row < len(part):
                return part.where(row)
            row -= len(part)
        return f"{self.origin}, row {self.row_numbers[row]}"


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(pa.string()).fill_null("")


def tidy(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without padding, and with accents in one form whichever system typed them."""
    trimmed = pc.utf8_trim(as_text(cells), _PADDING)
    if pc.all(pc.string_is_ascii(trimmed), min_count=0).as_py():
        return trimmed
    return pc.utf8_normalize(trimmed, "NFC")


def is_filled(cells: pa.ChunkedArray) -> Bools:
    return np.asarray(pc.not_equal(cells, ""), dtype=bool)


def factorize(cells: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Each cell's place among the distinct values, and those values in order of appearance."""
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def name_key(name: str) -> str:
    """A column or table name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name
