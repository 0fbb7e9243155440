"""A table as read from any format, before its columns have roles."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Bools, Ints
from metriclab.errors import InputError
from metriclab.phrases import quoted

Roles = dict[str, str]  # by column
References = dict[str, tuple[str, str]]  # by column: the table and column that it refers to

WHOLE = r"^-?\d{1,18}$"
_PADDING = " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff"
_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str  # what options call it: the file's stem, the sheet or the database table
    origin: str  # what messages call it
    columns: dict[str, pa.ChunkedArray]  # tidy text with "" for a blank, numbers, or lists of them
    row_numbers: Ints  # as a spreadsheet would show them
    notes: tuple[str, ...] = ()
    separator: str | None = None  # of a delimited file
    has_header: bool = True
    first_row: tuple[str, ...] = ()  # the header as it was typed, should it prove to be data
    parts: tuple["Table", ...] = ()  # the tables that were stacked to make this one
    aliases: tuple[str, ...] = ()  # the names of those that were joined to it row by row
    # What the format itself declares:
    roles: Roles = field(default_factory=dict)  # "id" marks the table's own key
    references: References = field(default_factory=dict)
    has_schema: bool = False  # every key is declared, so none is guessed
    composites: dict[str, list[str]] = field(default_factory=dict)  # keys made of other columns
    words: frozenset[str] = frozenset()  # columns typed as text, whatever they look like
    typed: dict[str, Bools] = field(default_factory=dict)  # in text, the cells typed as numbers
    is_graph: bool = False  # from a graph, whose attributes come in no order and may be for drawing
    directed: bool | None = None
    matrix_height: int | None = None  # set if the cells are row positions, not ids
    nodes: pa.ChunkedArray | None = None  # the ids that links are among, also those without any
    unknown_ids: str = "refuse"
    # Worked out when first needed:
    contents: dict[str, str] = field(default_factory=dict, init=False)
    _distinct: dict[str, pa.Array] = field(default_factory=dict, init=False)

    @classmethod
    def unread(cls, origin: str, why: str) -> Self:
        """Stands for a file, sheet or array that is passed over, so that the report names it."""
        note = f"Not read: {origin} {why}."
        return cls(name="", origin=origin, columns={}, row_numbers=np.arange(0), notes=(note,))

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def column_by_key(self) -> dict[str, str]:
        """The first column for each `name_key`."""
        return {name_key(column): column for column in reversed(self.columns)}

    def named(self, *keys: str) -> str | None:
        """The column that has the earliest of these names."""
        return next((self.column_by_key[key] for key in keys if key in self.column_by_key), None)

    def text(self, column: str) -> pa.ChunkedArray:
        return as_text(self.columns[column])

    def sample(self, column: str) -> pa.ChunkedArray:
        """The filled cells among the first rows: enough to guess from."""
        cells = as_text(self.columns[column][: 3 if self.is_vector(column) else _SAMPLE_ROWS])
        return cells.filter(pc.not_equal(cells, ""))

    def distinct(self, column: str) -> pa.Array:
        """The values of the filled cells, each once."""
        if column not in self._distinct:
            cells = self.sample(column) if self.is_vector(column) else self.columns[column]
            values = cells.unique().cast(pa.string()).fill_null("")
            self._distinct[column] = values.filter(pc.not_equal(values, ""))
        return self._distinct[column]

    def is_distinct(self, column: str, share: float = 1.0) -> bool:
        return not self.is_vector(column) and len(self.distinct(column)) >= share * len(self)

    def is_vector(self, column: str) -> bool:
        return bool(pa.types.is_list(self.columns[column].type))

    def without_first(self, count: int) -> Self:
        columns = {column: cells[count:] for column, cells in self.columns.items()}
        typed = {column: mask[count:] for column, mask in self.typed.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[count:], typed=typed)

    def misfit(self, column: str, row: int, kind: str) -> InputError:
        """The error for a cell that is not of its column's kind."""
        return InputError(
            f"{self.where(row)}: column {quoted(column)} holds {kind}, but "
            f"{quoted(self.text(column)[row].as_py())} is not one. Correct or empty that cell, or "
            "give the column the role 'category' or 'ignore'."
        )

    def where(self, row: int) -> str:
        """The file and row, to start a message with."""
        for part in self.parts:
            if row < len(part):
                return part.where(row)
            row -= len(part)
        return f"{self.origin}, row {self.row_numbers[row]}"


def column_with(roles: Roles, role: str) -> str | None:
    return next((column for column in roles if roles[column] == role), None)


def link_ends(roles: Roles) -> tuple[str, str] | None:
    """The (source, target) or (id, group) columns, if the table has either pair."""
    for pair in (("source", "target"), ("id", "group")):
        first, second = (column_with(roles, role) for role in pair)
        if first and second:
            return first, second
    return None


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(cells.type):
        cells = pc.binary_join(cells.cast(pa.list_(pa.string())), "|")
    return cells.cast(pa.string()).fill_null("")


def tidy(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without padding, and with accents in one form whichever system typed them."""
    trimmed = pc.utf8_trim(as_text(cells), _PADDING)
    if pc.all(pc.string_is_ascii(trimmed), min_count=0).as_py():
        return trimmed
    return pc.utf8_normalize(trimmed, "NFC")


def is_filled(cells: pa.ChunkedArray) -> Bools:
    return np.asarray(pc.not_equal(cells, ""), dtype=bool)


def without_blanks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """With null for a blank, which then matches no key."""
    return pc.if_else(pc.equal(cells, ""), None, cells)


def share_matching(cells: pa.ChunkedArray | pa.Array, pattern: str) -> float:
    return pc.mean(pc.match_substring_regex(cells, pattern)).as_py() or 0.0


def share_among(values: pa.Array, keys: pa.Array) -> float:
    return pc.mean(pc.is_in(values, keys)).as_py() or 0.0


def factorize(cells: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Each cell's place among the distinct values, and those values in order of appearance."""
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def composite(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One key from several columns; blank where any of them is."""
    texts = [without_blanks(as_text(part)) for part in parts]
    return as_text(pc.binary_join_element_wise(*texts, " / "))


def name_key(name: str) -> str:
    """A column or table name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name
