"""SQLite databases, read-only, with their column types and keys."""

import re
import sqlite3
import struct
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pandas as pd

from metriclab.phrases import quoted
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import check_limit, check_shape, check_table_count
from metriclab.reading.table import Table, composite, name_key

SIGNATURE = b"SQLite format 3\0"

_Key = list[str]
_ForeignKeys = list[tuple[_Key, str, _Key]]  # own columns, the parent table, its columns


def read_database(file: Opened) -> list[Table]:
    origin = file.origin
    with closing(_connect(file.content, file.log)) as database:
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


def _connect(content: bytes, log: Path | bytes | None) -> sqlite3.Connection:
    if isinstance(log, Path):
        return sqlite3.connect(f"{log.resolve().as_uri().removesuffix('-wal')}?mode=ro", uri=True)
    pages = _with_log(content, log or b"")
    pages[18:20] = b"\1\1"  # they may ask for a log, which a database in memory cannot have
    database = sqlite3.connect(":memory:")
    database.deserialize(pages)
    return database


def _with_log(content: bytes, log: bytes) -> bytearray:
    """With the log's committed pages in place. SQLite does this only for files on disk, where an
    upload must not go. The layout is in section 4 of its file format."""
    pages, size, pending = bytearray(content), int.from_bytes(log[8:12]), {}
    for start in range(32, len(log) - 23 - size, 24 + size):
        number, n_pages, salt = struct.unpack_from(">II8s", log, start)
        if salt != log[16:24]:  # left over from an earlier log
            break
        pending[number] = log[start + 24 : start + 24 + size]
        if n_pages:  # a commit
            check_limit(
                "The database", n_pages * size, len(content) + len(log), "bytes", "Copy it again."
            )
            pages += bytes(max(0, n_pages * size - len(pages)))
            for number, page in pending.items():
                if 0 < number <= n_pages:
                    pages[(number - 1) * size : number * size] = page
            pending.clear()
    return pages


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
