"""Open whatever `load` is given, and hand each part to the reader of its format."""

import gzip
import io
import os
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from scipy import sparse

from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.formats import sqlite
from metriclab.reading.formats.delimited import read_delimited
from metriclab.reading.formats.frames import read_frame, read_parquet
from metriclab.reading.formats.matrices import read_matrix
from metriclab.reading.limits import UnpackingAllowance, check_table_count
from metriclab.reading.table import Table

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".data", ".edges", ".edgelist")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_GRAPHS = (".graphml", ".gml", ".net", ".paj", ".pajek")
_DATABASES = (".sqlite", ".sqlite3", ".db")
_FORMATS = (*_DELIMITED, *_WORKBOOKS, *_GRAPHS, *_DATABASES, ".parquet", ".pq")
_NOT_DATA = re.compile(r"[.~]|(readme|licen[cs]e|source|notes?|citation)\b.*txt$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    """A file in memory. Its name gives the format, and is never opened as a path."""

    name: str
    content: bytes


def read_tables(source: Any, encoding: str | None = None) -> list[Table]:
    """Every table in `source`, which is anything that `load` takes."""
    if isinstance(source, Mapping):
        parts = [(str(name), part) for name, part in source.items()]
    else:
        parts = [("", part) for part in (source if isinstance(source, list | tuple) else [source])]
    check_table_count("The data set", len(parts))
    tables = [
        table
        for place, (name, part) in enumerate(parts, start=1)
        for table in _read_part(part, name, place, encoding)
    ]
    check_table_count("The data set", len(tables))
    if not tables:
        raise InputError("No table was given. Name at least one file with a header row and data.")
    name, count = Counter(table.name for table in tables).most_common(1)[0]
    if count > 1:
        origins = " and ".join(table.origin for table in tables if table.name == name)
        raise InputError(f"{origins} share the name {quoted(name)}. Rename or leave out one.")
    return tables


def files_read(path: str | os.PathLike[str]) -> list[Path]:
    """The files that `load` opens when it is given this path."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if _is_data(file.name) and file.is_file())


def _read_part(part: Any, name: str, place: int, encoding: str | None) -> list[Table]:
    if isinstance(part, pd.DataFrame):
        name = name or f"table {place}"
        return [read_frame(part, name, f"Data frame {quoted(name)}")]
    if sparse.issparse(part):
        name = name or f"matrix {place}"
        return [read_matrix(part, name, f"Matrix {quoted(name)}")]
    if "networkx" in sys.modules and isinstance(part, sys.modules["networkx"].Graph):
        from metriclab.reading.formats.graphs import read_graph

        name = name or f"graph {place}"
        return read_graph(part, name, f"Graph {quoted(name)}")
    if isinstance(part, File):
        return _read_file(part, name, UnpackingAllowance(part.name, len(part.content)), encoding)
    if isinstance(part, str | os.PathLike):
        return list(_read_path(Path(part).expanduser(), name, encoding))
    raise InputError(
        f"Cannot load a {type(part).__name__}. Give paths, data frames, NetworkX graphs or SciPy "
        "sparse matrices, alone or in a list or a dict."
    )


def _read_path(path: Path, name: str, encoding: str | None) -> Iterator[Table]:
    try:
        paths = files_read(path)
        if path.is_dir():
            _check_contents(str(path), len(paths))
            name = ""
        for path in paths:
            allowance = UnpackingAllowance(path.name, path.stat().st_size)
            yield from _read_file(
                File(path.name, path.read_bytes()), name, allowance, encoding, path
            )
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def _read_file(
    file: File,
    name: str,
    allowance: UnpackingAllowance,
    encoding: str | None,
    path: Path | None = None,
) -> list[Table]:
    try:
        if file.name.lower().endswith(".zip"):
            return _read_zip(file, allowance, encoding)
        tables = _read_format(file, name, allowance, encoding, path)
    except InputError:
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        cause = quoted(" ".join(str(error).split()))
        raise InputError(
            f"{file.name} is damaged, or is not what its name says ({cause}). Save it again."
        ) from error
    if not any(table.columns for table in tables):
        raise InputError(f"{file.name} is empty. Export it again, or leave it out.")
    return tables


def _read_zip(file: File, allowance: UnpackingAllowance, encoding: str | None) -> list[Table]:
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        members = [
            item for item in archive.infolist() if _is_data(PurePosixPath(item.filename).name)
        ]
        members.sort(key=lambda member: member.filename)
        _check_contents(file.name, len(members))
        allowance.spend(sum(member.file_size for member in members))
        tables = []
        for member in members:
            with archive.open(member) as stream:  # no more than it declares, whatever it holds
                inner = File(member.filename, stream.read(member.file_size))
            tables += _read_file(inner, "", allowance, encoding)
        return tables


def _read_format(
    file: File, name: str, allowance: UnpackingAllowance, encoding: str | None, path: Path | None
) -> list[Table]:
    content, origin = file.content, file.name
    if origin.lower().endswith(".gz"):
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            allowance.spend(stream.seek(allowance.left + 1))  # measures without keeping
        content = gzip.decompress(content)
    stem, suffix = _stem_and_suffix(origin)
    name = name or stem
    if content.startswith(sqlite.SIGNATURE):
        return sqlite.read_database(content, origin, path)
    if suffix in _WORKBOOKS:
        from metriclab.reading.formats.excel import read_workbook

        return read_workbook(content, name, origin, allowance)
    if suffix in _GRAPHS:
        from metriclab.reading.formats.graphs import read_graph_file

        return read_graph_file(content, suffix, name, origin, encoding)
    if suffix in (".parquet", ".pq"):
        return [read_parquet(content, name, origin, allowance)]
    if suffix in (*_DELIMITED, ""):
        return [read_delimited(content, name, origin, encoding)]
    raise InputError(
        f"{origin} is not in a format that can be read. Save it as CSV, TSV, Excel, Parquet, "
        "SQLite, GraphML, GML or Pajek."
    )


def _stem_and_suffix(name: str) -> tuple[str, str]:
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", name))
    return path.stem, path.suffix.lower()


def _is_data(name: str) -> bool:
    is_thumbnail_cache = name.lower() == "thumbs.db"
    return _stem_and_suffix(name)[1] in _FORMATS and not (
        _NOT_DATA.match(name) or is_thumbnail_cache
    )


def _check_contents(where: str, count: int) -> None:
    check_table_count(where, count)
    if not count:
        raise InputError(
            f"{where} holds no data file. Name a folder or zip that holds the tables themselves, "
            "such as entities.csv."
        )
