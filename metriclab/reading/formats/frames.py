"""Tables whose cells have types: data frames and Parquet files."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metriclab.arrays import Bools
from metriclab.reading.formats.grid import named_columns
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import check_shape
from metriclab.reading.table import Table, tidy

_LISTS = (list, tuple, np.ndarray, set, frozenset)


def read_frame(
    frame: pd.DataFrame, name: str, origin: str, words: Collection[str] = (), **declared: Any
) -> Table:
    """`words` and `declared` hold the fields of `Table` that the frame's source knows."""
    check_shape(origin, *frame.shape)
    index, width = frame.index, frame.shape[1]
    is_named = any(level is not None for level in index.names)
    if is_named or (index.is_unique and not index.equals(pd.RangeIndex(len(frame)))):
        frame = frame.reset_index(drop=any(n in frame for n in index.names), allow_duplicates=True)
    titles = [" ".join(str(title).split()) for title in frame.columns]
    # An index may name the rows, but it measures nothing: in a sorted table it spells the label.
    n_levels = frame.shape[1] - width
    cells = [_cells(column) for _, column in frame.items()]
    columns = named_columns(origin, titles, [values for values, _ in cells])
    declared["roles"] = dict.fromkeys(list(columns)[:n_levels], "index") | declared.get("roles", {})
    is_words = [kind == "category" or title in words for title, kind in frame.dtypes.items()]
    return Table(
        name=name,
        origin=origin,
        columns=columns,
        row_numbers=np.arange(1, len(frame) + 1),
        words=frozenset(c for c, declared in zip(columns, is_words, strict=True) if declared),
        typed={c: mask for c, (_, mask) in zip(columns, cells, strict=True) if mask.any()},
        **declared,
    )


def read_parquet(file: Opened) -> Table:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(pa.BufferReader(file.content))
    about, origin = parquet.metadata, file.origin
    check_shape(origin, about.num_rows, about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    file.allowance.spend(sum(group.total_byte_size for group in groups))
    cells = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
    check_shape(origin, about.num_rows, cells // max(1, about.num_rows))  # with lists unpacked
    frame = parquet.read().to_pandas(integer_object_nulls=True)
    return read_frame(frame, file.name, origin, words=[c for c in frame if frame[c].dtype == "str"])


def cell_text(value: object) -> str:
    """A typed cell as it would be typed: 7.0 is "7", and a gap or binary content is blank."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, _LISTS):
        return "|".join(map(cell_text, value))
    is_blank = value is None or value is pd.NA or value is pd.NaT or isinstance(value, bytes)
    return "" if is_blank else str(value)


def typed_numbers(values: Sequence[object]) -> Bools:
    """The cells that are numbers by their type."""
    kinds = {k: issubclass(k, Real) and k is not bool for k in set(map(type, values))}
    return np.array([kinds[type(value)] and value == value for value in values], dtype=bool)


def _cells(column: pd.Series) -> tuple[pa.ChunkedArray, Bools]:
    """The cells and, if they are kept as text, which of them were numbers."""
    none = np.zeros(0, dtype=bool)
    if pd.api.types.is_any_real_numeric_dtype(column):
        is_sparse = isinstance(column.dtype, pd.SparseDtype)
        numbers = pa.table({"": column.to_numpy() if is_sparse else column})[0]
        with suppress(pa.ArrowInvalid):  # a gap turns pandas' integer ids into floats
            return numbers.cast(pa.int64()), none
        return numbers, none
    if isinstance(column.dtype, pd.StringDtype):
        return tidy(pa.table({"": column})[0]), none
    values = column.tolist()
    if any(isinstance(value, _LISTS) for value in values[:100]):
        for kind in (pa.int64(), pa.float64()):
            with suppress(pa.ArrowException, TypeError):
                lists = pa.array(values, from_pandas=True)
                if not pa.types.is_string(lists.type.value_type):
                    return pa.chunked_array([lists.cast(pa.list_(kind))]), none
    texts = tidy(pa.chunked_array([list(map(cell_text, values))], pa.string()))
    return texts, none if column.dtype == "category" else typed_numbers(values)
