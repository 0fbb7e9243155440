"""Arrays and sparse matrices whose rows are the entities, in order: in memory, or as .npy, .npz
and Matrix Market files. Nothing is unpickled."""

import io
import math
import re
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading import limits
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.opened import Opened
from metriclab.reading.table import Table

_FEATURES = re.compile(r"(?i)feat|attr|embed|vec|^x$")
_LINKS = re.compile(r"(?i)adj|edge|link|network|graph|^a$")
_LABELS = re.compile(r"(?i)label|^y$")
_SPLITS = re.compile(r"(?i)mask|^idx_|_idx$")
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def read_matrix(matrix: Any, name: str, origin: str, directed: bool | None = None) -> Table:
    """A square matrix holds links, and any other memberships, unless it is named as features."""
    limits.check_shape(origin, matrix.shape[0], 1)
    if matrix.ndim == 1 or _FEATURES.search(name) or _LABELS.search(name):
        limits.check_shape(origin, matrix.shape[0], math.prod(matrix.shape[1:]))
        return read_array(matrix.toarray(), name, origin)
    entries = sparse.coo_array(matrix, dtype=float, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    height, width = entries.shape
    columns = (
        {"source": entries.row, "target": entries.col, "weight": entries.data}
        if height == width
        else {"id": entries.row, "group": entries.col}
    )
    roles, frame = {column: column for column in columns}, pd.DataFrame(columns)
    return read_frame(frame, name, origin, roles=roles, matrix_height=height, directed=directed)


def read_array(array: np.ndarray, name: str, origin: str) -> Table:
    """A column, or a vector for each row; or links, as a square or as pairs of row numbers."""
    if array.dtype.names and array.ndim == 1:
        return read_frame(pd.DataFrame(array), name, origin)
    if array.dtype.kind not in "biufUSOMm" or not array.ndim or not array.size:
        return Table.unread(origin, "is no table of numbers or text")
    array = (
        np.char.decode(array, errors="replace") if array.dtype.kind == "S" else np.asarray(array)
    )
    rows = array.reshape(len(array), -1)
    is_numbers = array.dtype.kind in "biuf"
    if is_numbers and _LINKS.search(name) and not _FEATURES.search(name) and 2 in rows.shape:
        pairs = pd.DataFrame(rows if rows.shape[1] == 2 else rows.T, columns=["source", "target"])
        return read_frame(pairs, name, origin, roles={end: end for end in pairs})
    if is_numbers and _is_adjacency(rows, name):
        return read_matrix(sparse.coo_array(rows.astype(float)), name, origin)
    if is_numbers and _LABELS.search(name) and rows.shape[1] > 1 and (rows.sum(axis=1) == 1).all():
        rows = rows.argmax(axis=1)[:, None]  # a column for each class
    if rows.shape[1] == 1 or not is_numbers:
        titles = [name] if rows.shape[1] == 1 else [f"column {n + 1}" for n in range(rows.shape[1])]
        return read_frame(pd.DataFrame(rows, columns=titles), name, origin, has_header=False)
    limits.check_shape(origin, *rows.shape)
    columns, numbers = {name: vectors(rows)}, np.arange(1, len(rows) + 1)
    return Table(name=name, origin=origin, columns=columns, row_numbers=numbers, has_header=False)


def vectors(rows: np.ndarray) -> pa.ChunkedArray:
    starts = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
    return pa.chunked_array(
        [pa.ListArray.from_arrays(starts, rows.astype(float, copy=False).ravel())]
    )


def read_npy(file: Opened) -> Table:
    array = _array(io.BytesIO(file.content), file.origin)
    if array is None:
        raise InputError(
            f"{file.origin} holds pickled Python objects, which could run code. Save it as an "
            "array of numbers or of strings."
        )
    return read_array(array, file.name, file.origin)


def read_npz(file: Opened) -> list[Table]:
    """One SciPy matrix, or named arrays. Four with one prefix, as adj_data, make a sparse one."""
    content, name, origin = file.content, file.name, file.origin
    with file.zipped() as archive:
        limits.check_table_count(origin, len(archive.namelist()))
        arrays: dict[str, Any] = {
            key.removesuffix(".npy"): _array(archive.open(key), origin)
            for key in archive.namelist()
        }
    if {"version", "header", "metric"} <= arrays.keys():
        return [Table.unread(origin, "is a saved model, not data")]
    if {"format", "shape", "data"} <= arrays.keys():
        return [read_matrix(_checked(sparse.load_npz(io.BytesIO(content))), name, origin)]
    for prefix in [key.removesuffix("indptr") for key in arrays if key.endswith("indptr")]:
        *parts, shape = (arrays.pop(prefix + part) for part in _SPARSE_PARTS)
        arrays[prefix.rstrip("._") or name] = _checked(sparse.csr_array(tuple(parts), tuple(shape)))
    tables = []
    for key, array in arrays.items():
        where, title = f"{origin}, array {quoted(key)}", key if len(arrays) > 1 else name
        if array is None:
            tables.append(Table.unread(where, "holds pickled objects"))
        elif _SPLITS.search(key):
            tables.append(Table.unread(where, "marks a split"))
        else:
            tables.append(
                (read_matrix if sparse.issparse(array) else read_array)(array, title, where)
            )
    return tables


def read_matrix_market(file: Opened) -> Table:
    from scipy.io import mminfo, mmread

    name, origin = file.name, file.origin
    content = b"%%" + file.content.lstrip(b"\xef\xbb\xbf%")  # some collections write one sign only
    height, width, entries, layout, _, symmetry = mminfo(io.BytesIO(content))
    limits.check_shape(origin, max(height, entries if layout == "coordinate" else 0), 1)
    if layout == "array":
        limits.check_shape(origin, height, width)
        return read_array(mmread(io.BytesIO(content)), name, origin)
    matrix = abs(m) if np.iscomplexobj(m := mmread(io.BytesIO(content), spmatrix=False)) else m
    return read_matrix(matrix, name, origin, directed=False if symmetry == "symmetric" else None)


def _is_adjacency(rows: np.ndarray, name: str) -> bool:
    if rows.shape[0] != rows.shape[1] or len(rows) < 3 or _FEATURES.search(name):
        return False
    return bool(_LINKS.search(name) or not rows.diagonal().any() or (rows == rows.T).all())


def _array(file: IO[bytes], origin: str) -> np.ndarray | None:
    """None if it is pickled. Its size is checked first: a short header can ask for any memory."""
    npy = np.lib.format
    read_header = {1: npy.read_array_header_1_0}.get(
        npy.read_magic(file)[0], npy.read_array_header_2_0
    )
    shape, _, kind = read_header(file)
    if kind.hasobject:
        return None
    cells, remedy = math.prod(shape), "Load a sample."
    limits.check_limit(origin, cells, limits.MAX_CELLS, "cells", remedy)
    limits.check_limit(origin, cells * kind.itemsize, limits.MAX_BYTES, "bytes", remedy)
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _checked(matrix: Any) -> Any:
    """SciPy trusts a compressed matrix's indices, and would write out of bounds."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix
