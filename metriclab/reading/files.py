"""Open whatever `load` is given: paths, archives, uploads and objects in memory."""

import bz2
import gzip
import io
import os
import re
import sys
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading.formats.dispatch import FORMAT_NAMES, SUFFIXES, read_format
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.matrices import read_array, read_matrix
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import UnpackingAllowance, check_table_count
from metriclab.reading.options import Options
from metriclab.reading.table import Table

_NOT_DATA = re.compile(
    r"(.*/)?([.~]|__macosx/|thumbs\.db$|((readme|licen[cs]e|source|notes?|citation)\b|.*readme)"
    r"[^/]*txt$)",
    re.IGNORECASE,
)
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open}


@dataclass(frozen=True)
class File:
    """A file in memory. Its name gives the format, and is never opened as a path."""

    name: str
    content: bytes


def read_tables(source: Any, options: Options) -> list[Table]:
    """Every table in `source`, and one without columns for each thing that is not read."""
    if isinstance(source, Mapping):
        parts = [(str(name), part) for name, part in source.items()]
    else:
        parts = [("", part) for part in (source if isinstance(source, list | tuple) else [source])]
    check_table_count("The data set", len(parts))
    logs = {part.name: part.content for _, part in parts if isinstance(part, File)}
    tables = [
        table
        for place, (name, part) in enumerate(parts, start=1)
        for table in _read_part(part, name, place, options, logs)
    ]
    names = Counter(table.name for table in tables if table.columns)
    check_table_count("The data set", names.total())
    if not names:
        told = " ".join(note for table in tables for note in table.notes) or "No table was given."
        raise InputError(f"{told} Name at least one table with data, saved as {FORMAT_NAMES}.")
    name, count = names.most_common(1)[0]
    if count > 1:
        origins = " and ".join(table.origin for table in tables if table.name == name)
        raise InputError(f"{origins} share the name {quoted(name)}. Rename or leave out one.")
    return tables


def files_read(path: str | os.PathLike[str]) -> list[Path]:
    """The files that `load` opens when it is given this path."""
    files = _data_files(Path(path).expanduser())
    return files + [log for file in files if (log := Path(f"{file}-wal")).exists()]


def table_name(file_name: str) -> str:
    """What the options call the table in this file."""
    return _stem_and_suffix(file_name)[0]


def _data_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if _is_data(file.name) and file.is_file())


def _read_part(
    part: Any, name: str, place: int, options: Options, logs: Mapping[str, bytes]
) -> list[Table]:
    if isinstance(part, pd.Series):
        part = part.to_frame(name or part.name)
    if isinstance(part, pd.api.extensions.ExtensionArray):  # the `values` of a column of text
        part = part.to_numpy()
    if isinstance(part, pd.DataFrame):
        name = name or f"table {place}"
        return [read_frame(part, name, f"Data frame {quoted(name)}")]
    if sparse.issparse(part) or isinstance(part, np.ndarray):
        name = name or f"matrix {place}"
        read = read_matrix if sparse.issparse(part) else read_array
        return [read(part, name, f"Matrix {quoted(name)}")]
    if "networkx" in sys.modules and isinstance(part, sys.modules["networkx"].Graph):
        from metriclab.reading.formats.graphs import read_graph

        name = name or f"graph {place}"
        return read_graph(part, name, f"Graph {quoted(name)}")
    if isinstance(part, File):
        is_log = _owner(part.name) in logs.keys() - {part.name}
        return [] if is_log else _read_file(part, options, name, None, logs.get(f"{part.name}-wal"))
    if isinstance(part, str | os.PathLike):
        return list(_read_path(Path(part).expanduser(), name, options))
    raise InputError(
        f"Cannot load a {type(part).__name__}. Give paths, data frames, arrays, NetworkX graphs "
        "or SciPy sparse matrices, alone or in a list or a dict."
    )


def _read_path(path: Path, name: str, options: Options) -> Iterator[Table]:
    try:
        paths = _data_files(path)
        if path.is_dir():
            listed = sorted(file.name + "/" * file.is_dir() for file in path.iterdir())
            yield from _passed_over(str(path), listed, [file.name for file in paths])
            name = ""
        for path in paths:
            allowance = UnpackingAllowance(path.name, path.stat().st_size)
            file, log = File(path.name, path.read_bytes()), Path(f"{path}-wal")
            yield from _read_file(file, options, name, allowance, log if log.exists() else None)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def _read_file(
    file: File,
    options: Options,
    name: str,
    allowance: UnpackingAllowance | None,
    log: Path | bytes | None,
) -> list[Table]:
    content, (stem, suffix) = file.content, _stem_and_suffix(file.name)
    allowance = allowance or UnpackingAllowance(file.name, len(content))
    try:
        if unpack := _UNPACKERS.get(PurePosixPath(file.name).suffix.lower()):
            stream = unpack(io.BytesIO(content))
            allowance.spend(stream.seek(allowance.left + 1))  # measures without keeping
            stream.seek(0)
            content = stream.read()
        if suffix in (".zip", ".tar", ".tgz"):
            return list(_read_archive(File(file.name, content), allowance, options))
        opened = Opened(content, suffix, name or stem, file.name, options, allowance, log)
        tables = read_format(opened) if content or suffix not in SUFFIXES else []
    except InputError:
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        cause = quoted(" ".join(str(error).split()))
        raise InputError(
            f"{file.name} is damaged, or is not what its name says ({cause}). Save it again."
        ) from error
    if tables is None:
        return [Table.unread(file.name, "is not in a format that can be read")]
    if not any(table.columns or table.notes for table in tables):
        raise InputError(f"{file.name} is empty. Export it again, or leave it out.")
    return tables


def _read_archive(file: File, allowance: UnpackingAllowance, options: Options) -> Iterator[Table]:
    """Members are read into memory, and no further than the size that they declare."""
    members: dict[str, tuple[int, Callable[[], Any]]]
    if file.name.lower().endswith(".zip"):
        zipped = zipfile.ZipFile(io.BytesIO(file.content))
        items = (item for item in zipped.infolist() if not item.is_dir())
        members = {item.filename: (item.file_size, partial(zipped.open, item)) for item in items}
    else:
        tar = tarfile.TarFile(fileobj=io.BytesIO(file.content))
        members = {
            item.name.removeprefix("./"): (item.size, partial(tar.extractfile, item))
            for item in tar
            if item.isfile()
        }
    names = sorted(filter(_is_data, members))
    yield from _passed_over(file.name, sorted(members), names)
    wanted = {name: members[name] for name in members if _owner(name) in names}
    allowance.spend(sum(size for size, _ in wanted.values()))
    contents = {name: opened().read(size) for name, (size, opened) in wanted.items()}
    for name in names:
        log = contents.get(f"{name}-wal")
        yield from _read_file(File(name, contents.pop(name)), options, "", allowance, log)


def _passed_over(where: str, listed: list[str], read: list[str]) -> Iterator[Table]:
    check_table_count(where, len(read))
    others = [name for name in listed if _owner(name) not in read]
    if not read:
        raise InputError(
            f"{where} holds no data file{', only ' + listing(others) if others else ''}. Name a "
            f"folder or zip that holds the tables themselves, saved as {FORMAT_NAMES}."
        )
    if others:
        yield Table.unread(listing(others, most=200), "(no data, or not in a known format)")


def _owner(name: str) -> str:
    """The database that one of SQLite's companions belongs to; any other name as it is."""
    return re.sub("-(wal|shm)$", "", name)


def _stem_and_suffix(name: str) -> tuple[str, str]:
    path = PurePosixPath(re.sub(r"(?i)\.(gz|bz2)$", "", name))
    suffix = path.suffix.lower()
    if path.stem == "out" and suffix not in SUFFIXES:  # KONECT's out.dolphins
        return suffix[1:] or path.stem, suffix
    # In cora.edges and cora.node_labels, the ending is what tells the files apart.
    is_telling = suffix in (".nodes", ".labels", ".node_labels")
    return f"{path.stem} {suffix[1:]}" if is_telling else path.stem, suffix


def _is_data(name: str) -> bool:
    is_known = _stem_and_suffix(name)[1] in SUFFIXES or PurePosixPath(name).stem == "out"
    return is_known and not _NOT_DATA.match(name.removeprefix("./"))
