"""SQLite databases, read-only, with their primary and foreign keys."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

from metriclab.phrases import quoted
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.limits import check_shape, check_table_count
from metriclab.reading.table import Table

SIGNATURE = b"SQLite format 3\0"


def read_database(content: bytes, origin: str, path: Path | None) -> list[Table]:
    with closing(_connect(content, path)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        # Views and virtual tables run code of the file's choosing, which need not end.
        names = [
            name
            for (name,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
                "AND name NOT GLOB 'sqlite_*'"
            )
        ]
        check_table_count(origin, len(names))
        return [_table(database, name, f"{origin}, table {quoted(name)}") for name in names]


def _connect(content: bytes, path: Path | None) -> sqlite3.Connection:
    if path is not None and Path(f"{path}-wal").exists():  # the newest rows are in that log
        return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    database = sqlite3.connect(":memory:")
    # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
    database.deserialize(content[:18] + b"\1\1" + content[20:])
    return database


def _table(database: sqlite3.Connection, name: str, origin: str) -> Table:
    columns = [row[0] for row in database.execute("SELECT name FROM pragma_table_info(?)", [name])]
    (count,) = database.execute(f"SELECT count(*) FROM {_identifier(name)}").fetchone()
    check_shape(origin, count, len(columns))
    rows = database.execute(
        f"SELECT {', '.join(map(_identifier, columns))} FROM {_identifier(name)}"
    ).fetchall()
    foreign_keys = database.execute(
        'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?) '
        "GROUP BY id HAVING count(*) = 1",
        [name],
    ).fetchall()
    key = _primary_key(database, name)
    return read_frame(
        pd.DataFrame(rows, columns=columns, dtype=object),
        name,
        origin,
        roles={key: "id"} if key else {},
        references={
            column: (parent, parent_column or _primary_key(database, parent))
            for column, parent, parent_column in foreign_keys
        },
    )


def _primary_key(database: sqlite3.Connection, table: str) -> str:
    """The key's column, or "" if there is none or it spans several."""
    key = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table]).fetchall()
    return key[0][0] if len(key) == 1 else ""


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
