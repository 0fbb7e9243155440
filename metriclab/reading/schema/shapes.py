"""Bring single tables into the shape that roles can describe: a row a thing, or a row a link."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metriclab.arrays import Floats
from metriclab.reading.content import are_numbers, are_whole
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.matrices import read_matrix
from metriclab.reading.numbers import NumberReader
from metriclab.reading.schema import names
from metriclab.reading.schema.keys import are_numbered
from metriclab.reading.table import Table, as_text, is_filled, name_key, share_among, share_matching

_FEW_CODES = 20


def with_bare_columns_read(table: Table, alone: bool) -> Table:
    """Two columns without a header may be labels, groups, or links below a line of counts."""
    if table.has_header or table.roles or len(table.columns) not in (2, 3) or len(table) < 2:
        return table
    table = _without_counts(table)
    first, second, *rest = table.columns
    if alone or rest or not _holds_codes(table, first, second):
        return table
    if not table.is_distinct(first):
        return replace(table, roles={first: "id", second: "group"})
    is_links = names.LINK_TABLE.search(table.name) and not names.LABEL_TABLE.search(table.name)
    return table if is_links else replace(table, roles={first: "id", second: "label"})


def with_whole_keys(table: Table) -> Table:
    """pandas writes a key as 7.0 if its column has a gap."""
    whole = {
        column: pc.replace_substring_regex(cells, r"\.0$", "")
        for column, cells in table.columns.items()
        if (names.ID.search(column) or names.ANOTHER_ENTITY.search(name_key(column)))
        and cells.type == pa.string()
        and column not in table.words
        and share_matching(table.sample(column), r"^\d+\.0$") == 1
        and not is_filled(cells).all()
    }
    return replace(table, columns=table.columns | whole) if whole else table


def with_header_as_row(table: Table) -> Table:
    """For a first row that looked like a header, and proved to be data."""
    pairs = enumerate(zip(table.first_row, table.columns.values(), strict=True), start=1)
    return replace(
        table,
        columns={
            f"column {place}": pa.chunked_array([[cell], *as_text(cells).chunks], pa.string())
            for place, (cell, cells) in pairs
        },
        row_numbers=np.append(table.row_numbers[0] - 1 if len(table) else 1, table.row_numbers),
        has_header=False,
        typed={},
    )


def links_from_square(table: Table, decimal: str | None) -> Table | None:
    """The same ids across the top and down the side; or no ids, and an empty diagonal."""
    if table.is_graph or table.has_schema or names.has_own_name(table) or len(table) < 2:
        return None
    first, *titles = columns = list(table.columns)
    if len(titles) == len(table) and set(titles) == set(table.distinct(first).to_pylist()):
        ids = np.array(table.text(first).to_pylist(), dtype=object)
        cells = _numbers(table, list(ids), decimal)
    elif len(columns) == len(table) > 3:
        cells = _numbers(table, columns, decimal)
        if cells is None or cells.diagonal().any():
            return None
        if not table.has_header:
            return read_matrix(sparse.coo_array(cells), table.name, table.origin)
        if not (cells == cells.T).all() and not names.LINK_TABLE.search(table.name):
            return None
        ids = np.array(columns, dtype=object)
    else:
        return None
    if cells is None:
        return None
    sources, targets = np.nonzero(cells)
    ends = {"source": ids[sources], "target": ids[targets], "weight": cells[sources, targets]}
    links = read_frame(pd.DataFrame(ends), table.name, table.origin, roles={c: c for c in ends})
    note = f"{table.origin} is square, with the same ids on both sides, so its cells are links."
    return replace(
        links,
        row_numbers=table.row_numbers[sources],
        notes=(*table.notes, note),
        nodes=pa.chunked_array([ids], pa.string()),
    )


def _numbers(table: Table, columns: list[str], decimal: str | None) -> Floats | None:
    if any(not are_numbers(table, c) for c in columns[:3]):
        return None
    reader = NumberReader(table, decimal)
    values = [part for column in columns if (part := reader.read(column)) is not None]
    return np.nan_to_num(np.column_stack(values)) if len(values) == len(columns) else None


def _without_counts(table: Table) -> Table:
    """A list of links may open with the number of its nodes and of its links."""
    first, second, *_ = table.columns
    counts = [text for cells in table.columns.values() if (text := as_text(cells[:1])[0].as_py())]
    nodes, links = (counts[0], counts[-1]) if counts else ("", "")
    if not (nodes.isdecimal() and links.isdecimal()) or len(table) < 5:
        return table
    if len(table) - 1 not in (int(links), 2 * int(links)) or not are_whole(table, first):
        return table
    ids = pa.chunked_array([*table.text(first)[1:].chunks, *table.text(second)[1:].chunks]).unique()
    if not len(ids) <= int(nodes) <= 2 * len(ids):
        return table
    note = f"{table.where(0)} was taken as the counts of nodes and links, not as a link."
    return replace(table.without_first(1), notes=(*table.notes, note))


def _holds_codes(table: Table, first: str, second: str) -> bool:
    """Whether the second column has a few values of its own, not ids like the first."""
    if names.LABEL_TABLE.search(table.name) and table.is_distinct(first):
        return True
    if len(table.sample(second).unique()) > 500:  # settled without hashing a million links
        return False
    codes, ids = table.distinct(second), table.distinct(first)
    if not 0 < 3 * len(codes) <= len(ids):
        return False
    if not are_whole(table, second):
        return not are_numbers(table, second) and not share_among(codes, ids)
    return are_numbered(codes) or (len(codes) <= _FEW_CODES and share_among(codes, ids) < 1)
