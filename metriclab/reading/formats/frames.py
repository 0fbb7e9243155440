"""Tables whose cells have types: data frames and Parquet files."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metriclab.reading.formats.grid import named_columns
from metriclab.reading.limits import UnpackingAllowance, check_shape
from metriclab.reading.table import Table, tidy


def read_frame(frame: pd.DataFrame, name: str, origin: str, **declared: Any) -> Table:
    """`declared` holds the fields of `Table` that the frame's source knows."""
    check_shape(origin, *frame.shape)
    index = frame.index
    is_named = any(level is not None for level in index.names)
    width = frame.shape[1]
    if is_named or (index.is_unique and not index.equals(pd.RangeIndex(len(frame)))):
        frame = frame.reset_index(drop=any(n in frame for n in index.names), allow_duplicates=True)
    titles = [str(title).strip() for title in frame.columns]
    columns = named_columns(origin, titles, [_cells(column) for _, column in frame.items()])
    # An index may name the rows, but it measures nothing: in a sorted table it spells the label.
    from_index = dict.fromkeys(list(columns)[: frame.shape[1] - width], "index")
    declared["roles"] = from_index | declared.get("roles", {})
    return Table(
        name=name,
        origin=origin,
        columns=columns,
        row_numbers=np.arange(1, len(frame) + 1),
        **declared,
    )


def read_parquet(content: bytes, name: str, origin: str, allowance: UnpackingAllowance) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(content))
    about = file.metadata
    check_shape(origin, about.num_rows, about.num_columns)
    allowance.spend(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    return read_frame(file.read().to_pandas(integer_object_nulls=True), name, origin)


def cell_text(value: object) -> str:
    """A typed cell as it would be typed: 7.0 is "7", and a gap or binary content is blank."""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    is_blank = value is None or value is pd.NA or value is pd.NaT or isinstance(value, bytes)
    return "" if is_blank else str(value)


def _cells(column: pd.Series) -> pa.ChunkedArray:
    if pd.api.types.is_any_real_numeric_dtype(column):
        is_sparse = isinstance(column.dtype, pd.SparseDtype)
        numbers = pa.table({"": column.to_numpy() if is_sparse else column})[0]
        with suppress(pa.ArrowInvalid):  # a gap turns pandas' integer ids into floats
            return numbers.cast(pa.int64())
        return numbers
    if isinstance(column.dtype, pd.StringDtype):
        return tidy(pa.table({"": column})[0])
    return tidy(pa.chunked_array([list(map(cell_text, column))], pa.string()))
