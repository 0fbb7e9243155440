"""Several files that are one table: one under another, or side by side."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from metriclab.phrases import counted
from metriclab.reading.content import are_numbers, are_whole
from metriclab.reading.formats.matrices import vectors
from metriclab.reading.schema import names
from metriclab.reading.schema.shapes import with_header_as_row
from metriclab.reading.table import Table, name_key


def side_by_side(tables: list[Table]) -> list[Table]:
    """Tables without ids join one of the same length, row by row, as vectors do their names."""
    lengths = {len(table) for table in tables if len(table.columns) > 1 or not table.has_header}
    by_length = defaultdict(list)
    for table in tables:
        is_list = len(table.columns) == len(table.first_row) == 1 and table.has_header
        if is_list and len(table) not in lengths and len(table) + 1 in lengths:
            table = with_header_as_row(table)
        by_length[len(table)].append(table)
    result = []
    for group in by_length.values():
        bare = [table for table in group if len(group) > 1 and _is_bare(table)]
        hosts = sorted((t for t in group if t not in bare), key=lambda t: -len(t.columns))
        widths = [len(table.columns) for table in bare if len(table.columns) > 1]
        if bare and len(set(widths)) == len(widths):  # two of one width are more likely tasks
            group = [_merged(hosts[:1], bare), *hosts[1:]]
        result += group
    return result


def alike(table: Table, tables: list[Table]) -> list[Table]:
    """The tables with its columns; if it is for training, also a test table that lacks one."""
    if table.is_graph or table.has_schema or names.has_own_name(table):
        return [table]
    if len(table.columns) == 1 and not table.has_header and not are_parts([table]):
        return [table]  # two bare lists have nothing to show that they are of one kind
    own, is_split = _keys(table), names.SPLIT.search(table.name)
    return [
        other
        for other in tables
        if (keys := _keys(other)) == own
        or (is_split and names.SPLIT.search(other.name) and len(own - keys) == 1 and keys < own)
    ]


def are_parts(tables: list[Table]) -> bool:
    """Whether their names say that they were cut from one table."""
    return all(names.PART.search(t.name) or names.SPLIT.search(t.name) for t in tables)


def stacked(tables: list[Table], as_tasks: bool) -> Table:
    """One under another. With `as_tasks`, a further column names each row's file."""
    tables = sorted(tables, key=lambda table: not as_tasks and "train" not in table.name.lower())
    widest = max(tables, key=lambda table: len(_keys(table)))
    shared = [c for c in widest.columns if all(c in table.columns for table in tables)]
    titles = [c for c in widest.columns if c in shared or widest.roles.get(c) != "index"]
    parts = [_with_columns(table, titles) for table in tables]
    columns = {}
    for title in titles:
        cells = [part.columns[title] for part in parts]
        if len({column.type for column in cells}) > 1:
            cells = [part.text(title) for part in parts]
        columns[title] = pa.chunked_array([c for part in cells for c in part.chunks], cells[0].type)
    roles = {column: role for column, role in widest.roles.items() if column in columns}
    everywhere = set.intersection(*map(_keys, tables))
    # What the test table lacks is what is to be predicted.
    roles |= {c: "label" for c in titles if name_key(c) not in everywhere if c not in roles}
    if as_tasks:
        task = "source file" if "file" in columns else "file"
        columns[task] = pa.chunked_array([pa.repeat(part.name, len(part)) for part in parts])
        roles[task] = "task"
    origins = [table.origin for table in tables]
    origin = " + ".join(origins if len(tables) < 5 else [origins[0], f"{len(tables) - 1} more"])
    return replace(
        widest,
        origin=origin,
        columns=columns,
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        notes=tuple(note for table in tables for note in table.notes),
        parts=tuple(parts),
        roles=roles,
        typed={},
    )


def _keys(table: Table) -> set[str]:
    indexes = {name_key(column) for column, role in table.roles.items() if role == "index"}
    return table.column_by_key.keys() - indexes


def _with_columns(table: Table, titles: list[str]) -> Table:
    own = {t: t if t in table.columns else table.named(name_key(t)) for t in titles}
    blank = pa.chunked_array([pa.repeat("", len(table))])
    return replace(
        table,
        columns={title: table.columns[c] if c else blank for title, c in own.items()},
        typed={title: table.typed[c] for title, c in own.items() if c in table.typed},
    )


def _is_bare(table: Table) -> bool:
    first, *rest = table.columns
    if set(table.roles.values()) - {"index"} or table.has_schema:
        return False
    if table.has_header:
        return not rest and name_key(first) in (*names.LABELS, *names.LIKELY_LABELS)
    has_ids = are_whole(table, first) and table.is_distinct(first)
    return not rest or not (has_ids or any(not are_numbers(table, c) for c in (first, rest[-1])))


def _merged(hosts: list[Table], bare: list[Table]) -> Table:
    host = hosts[0] if hosts else replace(bare[0], columns={}, typed={}, roles={})
    columns, words = dict(host.columns), set(host.words)
    for table in sorted(bare, key=lambda table: len(table.columns) > 1):
        title = names.SPLIT.sub("", PurePosixPath(table.name).name).strip(" _-.") or table.name
        added = {f"{title} {column}": cells for column, cells in table.columns.items()}
        if len(table.columns) == 1:
            ((column, cells),) = table.columns.items()
            added = {column if table.has_header else title: cells}
        else:
            with suppress(pa.ArrowInvalid):
                numbers = [cells.cast(pa.float64()).to_numpy() for cells in table.columns.values()]
                added = {title: vectors(np.column_stack(numbers))}
        added = {table.origin if c in columns else c: cells for c, cells in added.items()}
        columns |= added
        words |= set(added) if table.words else set()
    tables = hosts + bare
    origin = " + ".join(table.origin for table in tables)
    note = f"{origin} have {counted(len(host), 'row')} each, and were joined row by row."
    return replace(
        host,
        origin=origin,
        columns=columns,
        notes=(*(note for table in tables for note in table.notes), note),
        words=frozenset(words),
        has_header=host.has_header or not hosts,
        first_row=(),
        aliases=tuple(table.name for table in tables),
    )
