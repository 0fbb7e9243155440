"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metriclab.errors import InputError
from metriclab.reading.formats.grid import table_from_grid
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import check_shape
from metriclab.reading.options import SEPARATOR_NAMES
from metriclab.reading.table import Table

# With more code pages on offer, a table's few Western accents are often taken for another script.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SPACED_NUMBERS = re.compile(r" *(-?\d[\d.e+-]* +)-?\d[\d.e+-]*\s")
_SNIFFED_LINES = 40
_SNIFFED_CHARACTERS = 10_000
_SAMPLE_BYTES = 2_000_000
_BLOCK_BYTES = 16_000_000


class _StrayQuote(InputError):
    pass


def read_delimited(file: Opened, header: int | None = None, separator: str = "") -> Table:
    """`header` and `separator` are what the format declares; the options overrule them."""
    (content, notes), origin = _as_utf8(file), file.origin
    separator = file.option("separator") or separator or _separator(content, file.suffix)
    separator = SEPARATOR_NAMES.get(separator, separator)
    if separator == " ":
        # Patterns that start with a fixed byte are found several times faster.
        content = re.sub(rb"\n[#%].*", b"\n", b"\n" + content.replace(b"\t", b" "))
        content = re.sub(rb"  +", b" ", content).replace(b"\n ", b"\n")[1:]
    elif (padded_quote := separator.encode() + b' "') in content:
        opening = re.escape(padded_quote) + rb'(?=[^",;\t\r\n])'
        content = re.sub(opening, separator.encode() + b'"', content)
    try:
        grid = _grid(content, separator, origin, quote='"')
    except _StrayQuote:
        if separator != "\t":
            raise
        grid = _grid(content, separator, origin, quote=False)  # few programs quote between tabs
        notes += (f"{origin} has quotes that do not pair up, so all were kept as text.",)
    header = header if file.option("header") is None else file.option("header")
    return table_from_grid(grid, file.name, origin, header, separator=separator, notes=notes)


def decoded(file: Opened) -> str:
    return _as_utf8(file)[0].decode("utf-8-sig")


def _as_utf8(file: Opened) -> tuple[bytes, tuple[str, ...]]:
    content, origin, encoding = file.content, file.origin, file.options.encoding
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


def _separator(content: bytes, suffix: str) -> str:
    lines = _first_lines(content)
    if spaces_too := suffix != ".csv":
        lines = [line for line in lines if line[0] not in "#%"] or lines
    tabs = {line.count("\t") for line in lines}
    # One cell may hold words with spaces between them, but a row hardly starts with such numbers.
    is_spaced = [bool(_SPACED_NUMBERS.match(line)) for line in lines]
    if suffix not in (".tsv", ".tab") and sum(is_spaced) > len(lines) / 2:
        is_aligned = len({len(line.split()) for line in lines}) == 1
        if not re.search("[,;|]", lines[0] + lines[-1]) and (is_aligned or is_spaced[0]):
            return " "
    if suffix in (".tsv", ".tab") or (len(tabs) == 1 and min(tabs) and _is_tabbed(lines[0])):
        return "\t"
    share = max(1, _SNIFFED_CHARACTERS * len(lines) // max(1, sum(map(len, lines))))
    sample = "\n".join(line.rstrip("\n")[:_SNIFFED_CHARACTERS] for line in lines[-share:])
    sample = re.sub(r"[\0'~]", "", sample)  # the sniffer fails on NUL, and takes these for quotes
    marks = [mark for mark in ",;\t|" if mark in sample]
    if spaces_too and marks and not any(mark in lines[0] + lines[-1] for mark in marks):
        marks = []  # they belong to a few cells
    separators = marks or [" "] * spaces_too or [","]
    if len(separators) == 1:
        return separators[0]
    import clevercsv  # slow to import, and most files need no sniffing

    dialect = clevercsv.Detector().detect(sample, delimiters=separators)
    return (dialect and dialect.delimiter) or separators[0]


def _is_tabbed(line: str) -> bool:
    """Whether its tabs part cells, and are not padding or quoted text between commas."""
    return not re.search(r'[,;|][\t"]|"[,;|]|\t[,;|]|\t$', line.rstrip("\n"))


def _grid(content: bytes, separator: str, origin: str, quote: str | bool) -> list[pa.ChunkedArray]:
    """Every row of the file, as columns of text. A row that ends early has nulls after its end."""
    lines = _first_lines(content)
    if not lines:
        return []
    check_shape(origin, 1, max(line.count(separator) for line in lines) + 1)
    dialect: dict[str, Any] = {"delimiter": separator, "quotechar": quote or None}
    widths = Counter(map(len, _rows(reversed(lines), dialect)))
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
            quote_char=quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    last = len(grid) + len(uneven) - 1
    last_text = uneven.get(last) or grid.columns[-1][-1].as_py()
    if quote and re.search(r"[\r\n]", last_text) and content.count(b'"') % 2:
        raise _StrayQuote(f"{origin}, row {last + 1} opens a quote that never closes. Remove it.")
    if uneven:
        grid = _with_rows(grid, uneven, dialect, origin)
    if quote and b'"' in content and len(grid) < content.rstrip().count(b"\n") + 1:
        _check_no_rows_swallowed(grid, separator, width, origin)
    return grid.columns


def _rows(lines: Iterable[str], dialect: dict[str, Any]) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))
    return [next(csv.reader([line], **dialect)) for line in lines]


def _check_no_rows_swallowed(grid: pa.Table, separator: str, width: int, origin: str) -> None:
    """Two stray quotes make one cell of the rows between them: each of its lines is a whole row."""
    for cells in grid.columns:
        rows = np.flatnonzero(np.asarray(pc.match_substring(cells, "\n").fill_null(False)))
        texts = cells.take(rows[:_SNIFFED_LINES]).to_pylist()
        counts = [[line.count(separator) for line in text.split("\n")] for text in texts]
        if counts and width > 1 and all(_are_whole_rows(c, width, separator) for c in counts):
            raise _StrayQuote(
                f"{origin}, row {rows[0] + 1} opens a quote that closes {len(counts[0]) - 1:,} "
                "lines further down, so the rows between would be lost. Remove the stray quotes."
            )


def _are_whole_rows(counts: list[int], width: int, separator: str) -> bool:
    first, *between, last = counts
    is_telling = separator != "," or sum(counts) > 2  # a letter's first line ends in a comma too
    return is_telling and set(between or [first + last]) == {width - 1}


def _with_rows(
    grid: pa.Table, texts: dict[int, str], dialect: dict[str, Any], origin: str
) -> pa.Table:
    """Put the rows of another width back in their places."""
    rows = _rows(texts.values(), dialect)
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
