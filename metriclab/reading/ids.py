"""The ids of a table's rows."""

import numpy as np
import pandas as pd
import pyarrow as pa

from metriclab.arrays import Ints
from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.table import Table, factorize, is_filled


def row_ids(count: int, start: int = 0) -> pa.ChunkedArray:
    return pa.chunked_array([np.arange(start, start + count)]).cast(pa.string())


def read_ids(table: Table, column: str, tasks: Ints | None = None) -> pa.ChunkedArray:
    """The ids, which no two rows of one task may share."""
    ids = filled_cells(table, column)
    keys = factorize(ids)[0].astype(np.int64) + (0 if tasks is None else tasks * len(table))
    repeats = pd.Index(keys).duplicated()
    if repeats.any():
        row = int(repeats.argmax())
        first = int((keys == keys[row]).argmax())
        raise InputError(
            f"{table.where(row)} repeats the id {quoted(ids[row].as_py())} of "
            f"{table.where(first)}. Remove one of the rows, or give {quoted(column)} another role."
        )
    return ids


def filled_cells(table: Table, column: str) -> pa.ChunkedArray:
    cells = table.text(column)
    filled = is_filled(cells)
    if not filled.all():
        raise InputError(
            f"{table.where(int(filled.argmin()))}: {quoted(column)} is blank. Fill it in, or "
            "remove the row."
        )
    return cells
