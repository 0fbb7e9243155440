"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from metriclab.errors import InputError
from metriclab.reading.formats.grid import table_from_grid
from metriclab.reading.limits import check_shape
from metriclab.reading.table import Table

# With more code pages on offer, a table's few Western accents are often taken for another script.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SNIFFED_LINES = 40
_SNIFFED_CHARACTERS = 10_000
_SAMPLE_BYTES = 2_000_000
_BLOCK_BYTES = 16_000_000


def read_delimited(content: bytes, name: str, origin: str, encoding: str | None) -> Table:
    content, notes = _as_utf8(content, origin, encoding)
    separator = _separator(content, spaces_too=".csv" not in origin.lower())
    if separator == " ":
        content = re.sub(rb"(?m)^[#%].*|^ +| +(?= )", b"", content)
    elif (padded_quote := separator.encode() + b' "') in content:
        opening = re.escape(padded_quote) + rb'(?=[^",;\t\r\n])'
        content = re.sub(opening, separator.encode() + b'"', content)
    return table_from_grid(_grid(content, separator, origin), name, origin, separator, notes)


def as_utf8_text(content: bytes, origin: str, encoding: str | None) -> str:
    return _as_utf8(content, origin, encoding)[0].decode("utf-8-sig")


def _as_utf8(content: bytes, origin: str, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    if encoding is None:
        guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        if (encoding := guess["encoding"]) is None:
            raise InputError(
                f"{origin} does not look like text. Save it as 'CSV UTF-8', or set the option "
                "'encoding'."
            )
        if encoding in ("ascii", "utf-8"):
            return content, ()
    note = f"{origin} was read as {encoding}. If letters look wrong, set the option 'encoding'."
    try:
        return content.decode(encoding).encode(), () if "utf" in encoding.lower() else (note,)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{origin} cannot be read as {encoding!r} text ({error}). Save it as 'CSV UTF-8', or "
            "correct the option 'encoding'."
        ) from error


def _first_lines(content: bytes) -> list[str]:
    text = io.StringIO(content[:_SAMPLE_BYTES].decode("utf-8-sig", "ignore"), newline=None)
    return list(islice(filter(str.strip, text), _SNIFFED_LINES))


def _separator(content: bytes, spaces_too: bool) -> str:
    lines = _first_lines(content)
    share = max(1, _SNIFFED_CHARACTERS * len(lines) // max(1, sum(map(len, lines))))
    sample = "\n".join(line.rstrip("\n")[:_SNIFFED_CHARACTERS] for line in lines[-share:])
    sample = re.sub(r"[\0'~]", "", sample)  # the sniffer fails on NUL, and takes these for quotes
    separators = [mark for mark in ",;\t|" if mark in sample] or [" "] * spaces_too or [","]
    if len(separators) == 1:
        return separators[0]
    import clevercsv  # slow to import, and most files need no sniffing

    dialect = clevercsv.Detector().detect(sample, delimiters=separators)
    return (dialect and dialect.delimiter) or separators[0]


def _grid(content: bytes, separator: str, origin: str) -> list[pa.ChunkedArray]:
    """Every row of the file, as columns of text. A row that ends early has nulls after its end."""
    lines = _first_lines(content)
    if not lines:
        return []
    check_shape(origin, 1, max(line.count(separator) for line in lines) + 1)
    widths = Counter(map(len, csv.reader(reversed(lines), delimiter=separator)))
    width = widths.most_common(1)[0][0]
    check_shape(origin, content.count(b"\n") or content.count(b"\r"), width)

    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    grid = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # Arrow numbers the rows that it sets aside only when it reads on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    last = len(grid) + len(uneven) - 1
    last_text = uneven.get(last) or grid.columns[-1][-1].as_py()
    if re.search(r"[\r\n]", last_text) and content.count(b'"') % 2:
        raise InputError(f"{origin}, row {last + 1} opens a quote that never closes. Remove it.")
    return (_with_rows(grid, uneven, separator, origin) if uneven else grid).columns


def _with_rows(grid: pa.Table, texts: dict[int, str], separator: str, origin: str) -> pa.Table:
    """Put the rows of another width back in their places."""
    rows = [next(csv.reader([text], delimiter=separator)) for text in texts.values()]
    width, height = max(map(len, rows)), len(grid) + len(rows)
    check_shape(origin, height, width)
    uneven = {
        str(place): pa.array(
            [row[place] if place < len(row) else None for row in rows], pa.string()
        )
        for place in range(width)
    }
    order = np.concatenate([np.delete(np.arange(height), list(texts)), list(texts)])
    return pa.concat_tables([grid, pa.table(uneven)], promote_options="default").take(
        order.argsort()
    )
