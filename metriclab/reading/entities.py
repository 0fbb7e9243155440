"""The entity table's ids, names and features."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Ints, Texts
from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.categories import read_categories
from metriclab.reading.guessing import Roles
from metriclab.reading.numbers import NumberReader
from metriclab.reading.table import Table, factorize, is_filled


def row_ids(count: int) -> pa.ChunkedArray:
    return pa.chunked_array([np.arange(count)]).cast(pa.string())


def read_ids(table: Table, column: str | None, tasks: Ints | None = None) -> pa.ChunkedArray:
    """The ids, which no two rows of one task may share; row numbers if there is no id column."""
    if column is None:
        return row_ids(len(table))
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


def read_names(table: Table, column: str | None, ids: Texts) -> Texts:
    if column is None:
        return ids
    names = table.text(column)
    return np.where(pc.equal(names, ""), ids, names.to_numpy())


def read_features(
    table: Table, roles: Roles, numbers: NumberReader, notes: list[str]
) -> pd.DataFrame:
    features: dict[str, object] = {}
    for column, role in roles.items():
        if role == "feature" and (values := numbers.read(column)) is not None:
            features[column] = values
        elif role == "text":
            cells = table.text(column)
            features[column] = pc.if_else(pc.equal(cells, ""), None, cells).to_pandas().array
        elif role in ("feature", "category"):
            words = read_categories(table, column)
            features[column] = pd.Categorical.from_codes(words.codes, pd.Index(words.names))
            notes += words.notes
    return pd.DataFrame(features, index=pd.RangeIndex(len(table)))
