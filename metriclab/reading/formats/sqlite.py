"""SQLite databases, read-only, with their column types and keys."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pandas as pd

from metriclab.phrases import quoted
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.limits import check_shape, check_table_count
from metriclab.reading.table import Table, composite, name_key

SIGNATURE = b"SQLite format 3\0"

_Key = list[str]
_ForeignKeys = list[tuple[_Key, str, _Key]]  # own columns, the parent table, its columns


def read_database(content: bytes, origin: str, log: Path | bytes | None) -> list[Table]:
    """`log` is the write-ahead log, which holds the newest rows: its path, or its content."""
    with _opened(content, log) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        database.text_factory = lambda text: text.decode(errors="replace")
        listed = database.execute(
            "SELECT name, rootpage > 0 FROM sqlite_master WHERE type IN ('table', 'view') "
            "AND name NOT GLOB 'sqlite_*'"
        ).fetchall()
        names = [name for name, is_stored in listed if is_stored]
        check_table_count(origin, len(names))
        foreign = {name: _foreign_keys(database, name, names) for name in names}
        tables = [_table(database, name, origin, foreign) for name in names]
    # These run code of the file's choosing, which need not end.
    views = [f"{origin}, {quoted(name)}" for name, is_stored in listed if not is_stored]
    return tables + [Table.unread(view, "is a view or a virtual table") for view in views]


@contextmanager
def _opened(content: bytes, log: Path | bytes | None) -> Iterator[sqlite3.Connection]:
    if isinstance(log, bytes):  # SQLite applies a log only from disk
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "data").write_bytes(content)
            Path(folder, "data-wal").write_bytes(log)
            with _opened(content, Path(folder, "data-wal")) as database:
                yield database
    elif log is not None:
        address = log.resolve().as_uri().removesuffix("-wal")
        with closing(sqlite3.connect(f"{address}?mode=ro", uri=True)) as database:
            yield database
    else:
        with closing(sqlite3.connect(":memory:")) as database:
            # Bytes 18 and 19 may ask for a log, which a database in memory cannot have.
            database.deserialize(content[:18] + b"\1\1" + content[20:])
            yield database


def _table(
    database: sqlite3.Connection, name: str, file: str, foreign: dict[str, _ForeignKeys]
) -> Table:
    origin = f"{file}, table {quoted(name)}"
    types = dict(database.execute("SELECT name, type FROM pragma_table_xinfo(?)", [name]))
    (count,) = database.execute(f"SELECT count(*) FROM {_identifier(name)}").fetchone()
    check_shape(origin, count, len(types))
    selected = ", ".join(map(_identifier, types))
    rows = database.execute(f"SELECT {selected} FROM {_identifier(name)}").fetchall()
    words = [column for column, kind in types.items() if re.search("(?i)char|text|clob", kind)]
    table = read_frame(pd.DataFrame(rows, columns=list(types), dtype=object), name, origin, words)

    def title(key: _Key) -> str:
        return "+".join(table.named(name_key(column)) or column for column in key)

    primary, own = _primary_key(database, name), [columns for columns, _, _ in foreign[name]]
    wanted = [key for keys in foreign.values() for _, parent, key in keys if parent == name]
    if len(primary) > 1 and not wanted and all(any(c in key for key in own) for c in primary):
        primary = []  # a junction's key only repeats its references
    composites = {title(k): [title([c]) for c in k] for k in (primary, *own, *wanted) if len(k) > 1}
    made = {key: composite([table.columns[c] for c in parts]) for key, parts in composites.items()}
    references = {title(key): (parent, "+".join(to)) for key, parent, to in foreign[name]}
    parts = [c for key in composites if key in references for c in composites[key]]
    return replace(
        table,
        columns=made | table.columns,
        composites=composites,
        roles={c: "ignore" for c in parts if c not in references}
        | ({title(primary): "id"} if primary else {}),
        references=references,
        # A database that was filled from CSV files declares no foreign keys, yet has some.
        has_schema=any(foreign.values()),
    )


def _foreign_keys(database: sqlite3.Connection, table: str, names: list[str]) -> _ForeignKeys:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
    spelled, keys = {name.lower(): name for name in names}, []
    for _, rows in groupby(database.execute(query, [table]).fetchall(), key=lambda row: row[0]):
        _, parents, own, other = map(list, zip(*rows, strict=True))
        parent = spelled.get(parents[0].lower(), parents[0])
        keys.append((own, parent, other if all(other) else _primary_key(database, parent)))
    return keys[::-1]


def _primary_key(database: sqlite3.Connection, table: str) -> _Key:
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [name for (name,) in database.execute(query, [table])]


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
