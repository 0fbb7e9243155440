"""Cells that hold lists: of numbers, which are vectors, or of names, as in a|b|c."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Floats, Ints
from metriclab.errors import InputError
from metriclab.phrases import counted, quoted
from metriclab.reading.limits import check_shape
from metriclab.reading.numbers import GAPS, holds_numbers
from metriclab.reading.table import Table, share_matching, tidy

_NUMBER = r"([+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan)"
_NUMBERS = rf"{_NUMBER}([\s,;|]+{_NUMBER})"
_LIST_OF_NUMBERS = rf"(?i)^([\[({{]\s*{_NUMBERS}*[\s,]*[\])}}]|{_NUMBERS}+)$"
_SAMPLE_ROWS = 50


def list_kind(table: Table, column: str) -> str | None:
    """ "vector" for lists of numbers of one length, "names" for other lists, else None."""
    if table.is_vector(column):
        lengths = pc.list_value_length(table.columns[column]).to_numpy()
        is_whole = pa.types.is_integer(table.columns[column].type.value_type)
        return "names" if is_whole and _vary(lengths[lengths > 0]) else "vector"
    if table.columns[column].type != pa.string():
        return None
    cells = table.sample(column)
    first = cells[:_SAMPLE_ROWS]
    if share_matching(first, _LIST_OF_NUMBERS) > 0.8 and not holds_numbers(first):
        is_whole = not share_matching(first, r"\.")
        lengths = pc.list_value_length(_split_numbers(first)).to_numpy()
        # Telephone numbers and the like are a few whole numbers between spaces.
        if not is_whole or share_matching(first, r"[\[({,;|]") or lengths.min() > 5:
            return "names" if is_whole and _vary(lengths) else "vector"
    if share_matching(cells, r"[^|]\|[^|]|^\[['\"].*['\"]\]$") > 0.05:
        parts = tidy(pc.list_flatten(_split_words(cells)))
        return "names" if len(parts.unique()) < 0.7 * len(parts) else None
    return None


def read_vectors(table: Table, column: str, width: int | None) -> Floats:
    """A row for each cell, of NaN where it is blank. `width` is that of earlier files."""
    lists = table.columns[column]
    if not table.is_vector(column):
        cells = table.text(column)
        is_gap = pc.is_in(pc.ascii_lower(cells), pa.array([*GAPS, "na", "[]"]))
        slips = ~np.asarray(pc.or_(is_gap, pc.match_substring_regex(cells, _LIST_OF_NUMBERS)))
        _refuse(table, column, slips, "is not a list of numbers")
        lists = _split_numbers(pc.if_else(is_gap, None, cells))
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    filled = lengths > 0
    width = width or int(np.bincount(lengths[filled], minlength=1).argmax())
    check_shape(f"{table.origin}, with {quoted(column)} unpacked,", len(table), width)
    _refuse(table, column, filled & (lengths != width), f"should hold {counted(width, 'number')}")
    vectors = np.full((len(table), width), np.nan)
    numbers = pc.list_flatten(lists).cast(pa.float64(), safe=False).to_numpy()
    vectors[filled] = numbers.reshape(int(filled.sum()), width)
    vectors[np.isinf(vectors)] = np.nan
    return vectors


def holds_lists(table: Table, column: str) -> bool:
    return (
        table.is_vector(column)
        or share_matching(table.distinct(column), r"\||^\[.*\]$") > 0
        or (list_kind(table, column) is not None)
    )


def split_names(table: Table, column: str) -> tuple[Ints, pa.ChunkedArray]:
    """The row of every name in a column of lists, and the names."""
    cells = table.text(column)
    are_numbers = share_matching(table.sample(column), _LIST_OF_NUMBERS) > 0.5
    lists = (_split_numbers if are_numbers else _split_words)(cells)
    return pc.list_parent_indices(lists).to_numpy(), tidy(pc.list_flatten(lists))


def _split_words(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """a|b, or ['a', 'b'] as Python prints it."""
    cells = pc.replace_substring_regex(cells, r"""^\[(?:['"](.*)['"])?\]$""", r"\1")
    return pc.split_pattern_regex(cells, r"""\||['"], ?['"]""")


def _split_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    for mark in ",;|":
        cells = pc.replace_substring(cells, mark, " ")
    return pc.ascii_split_whitespace(pc.ascii_trim(cells, "[](){} \t\r\n"))


def _vary(lengths: Ints) -> bool:
    """More than a stray row or two differs from the usual length."""
    return bool(len(lengths) and (lengths != np.median(lengths)).mean() > 0.1)


def _refuse(table: Table, column: str, slips: np.ndarray, fault: str) -> None:
    if slips.any():
        raise InputError(
            f"{table.where(int(slips.argmax()))}: the cell in {quoted(column)} {fault}, as the "
            "column holds vectors. Correct or empty it, or give the column the role 'ignore'."
        )
