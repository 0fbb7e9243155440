"""Find the table in a grid of cells: its header below any title, its rows above any footer."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Ints
from metriclab.errors import InputError
from metriclab.phrases import counted, quoted
from metriclab.reading.numbers import is_number
from metriclab.reading.table import Table, is_filled, tidy

_ROWS_SEARCHED = 50
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def table_from_grid(
    grid: list[pa.ChunkedArray],
    name: str,
    origin: str,
    separator: str | None = None,
    notes: tuple[str, ...] = (),
) -> Table:
    """`grid` holds columns of text, null where a row ended early. It is emptied, to save memory."""
    lengths = sum(np.asarray(column.is_valid(), dtype=np.int32) for column in grid)
    columns, counts = {}, np.zeros(len(grid[0]) if grid else 0, dtype=np.int32)
    for place in range(len(grid)):
        cells = tidy(grid.pop(0))
        filled = is_filled(cells)
        if filled.any():
            columns[place] = cells
            counts += filled
    rows = np.flatnonzero(counts)
    if not len(rows):
        return Table(name=name, origin=origin, columns={}, row_numbers=rows)

    lengths = np.asarray(lengths)
    top = _header_place(_cells(columns, rows[:_ROWS_SEARCHED]))
    end = len(rows) - _footer_length(rows[top:], counts, lengths, len(columns))
    end -= end - top > 3 and _ends_in_totals(columns, rows[top + 1 : end])
    for side, skipped in (("above", rows[:top]), ("below", rows[end:])):
        if len(skipped):
            start = quoted(next(filter(None, _cells(columns, skipped[:1])[0])))
            notes += (
                f"{origin}: skipped {counted(len(skipped), 'row')} {side} the table: {start}.",
            )

    header = dict(zip(columns, _cells(columns, rows[top : top + 1])[0], strict=True))
    width = lengths[rows[top]]
    has_header = _is_header(header, columns, rows[top + 1 : end])
    rows = rows[top + has_header : end]
    if not has_header:
        header = dict.fromkeys(header, "")
        notes += (f"{origin} has no header row, so its columns are numbered.",)
    if short := int((lengths[rows] <= max((p for p in header if header[p]), default=0)).sum()):
        notes += (f"{origin}: {counted(short, 'row')} ended early; the rest was taken as blank.",)

    titles, body = [], []
    for place, title in header.items():
        cells = _select(columns.pop(place), rows)
        if not title and not (filled := is_filled(cells)).any():
            continue
        if place >= width:
            raise InputError(
                f"{origin}, row {rows[filled.argmax()] + 1} has more cells than the header. Put "
                f"quotes round any value that contains {separator!r}, or name every column."
            )
        titles.append(" ".join(title.split()) or f"column {place + 1}")
        body.append(cells)
    return Table(
        name=name,
        origin=origin,
        columns=named_columns(origin, titles, body),
        row_numbers=rows + 1,
        notes=notes,
        separator=separator,
        has_header=has_header,
    )


def named_columns(
    origin: str, titles: list[str], columns: list[pa.ChunkedArray]
) -> dict[str, pa.ChunkedArray]:
    for title, count in Counter(titles).most_common(1):
        if count > 1:
            raise InputError(
                f"{origin} has {count} columns named {quoted(title)}. Rename or remove all but one."
            )
    return dict(zip(titles, columns, strict=True))


def _select(cells: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    is_one_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return cells.slice(rows[0], len(rows)) if is_one_run else cells.take(rows)


def _cells(columns: dict[int, pa.ChunkedArray], rows: Ints) -> list[tuple[str, ...]]:
    return list(zip(*(_select(cells, rows).to_pylist() for cells in columns.values()), strict=True))


def _header_place(rows: list[tuple[str, ...]]) -> int:
    """The first row that spans the table. Titles and group headings fill only a few cells."""
    filled = np.array([[bool(cell) for cell in row] for row in rows])
    # Counted from the fullest row on, since titles can outnumber the rows of a small table.
    used = filled[filled.sum(axis=1).argmax() :].mean(axis=0) >= 0.5
    used &= filled.sum(axis=0) > 1
    if not used.any():
        return 0
    filled, width = filled[:, used], used.sum()
    counts = filled.sum(axis=1)
    spans = (counts > max(2, width / 2)) | (filled[:, -1] & (counts >= width - 1))
    return int(spans.argmax())


def _is_header(header: dict[int, str], columns: dict[int, pa.ChunkedArray], body: Ints) -> bool:
    """A first row is data if each of its cells is a number or comes again further down."""
    titles = [title for title in header.values() if title]
    if len(titles) > 2 and titles == [str(place) for place in range(len(titles))]:
        return True  # a data frame's default column names
    words = [(place, title) for place, title in header.items() if title and not is_number(title)]
    if len(words) > 1 and len(titles) > 3:
        return True
    ends = list(columns)[:2]  # in an edge list, an id may come again in either column
    return not all(
        any(
            pc.index(_select(columns[other], body), word).as_py() >= 0
            for other in (ends if place in ends else [place])
        )
        for place, word in words
    )


def _footer_length(rows: Ints, counts: Ints, lengths: Ints, width: int) -> int:
    """Last rows of one cell each are remarks, if they are set apart or have no separators."""
    if width <= 2:
        return 0
    last_full = np.flatnonzero(counts[rows] > 1).max(initial=0)
    tail = rows[last_full + 1 :]
    is_remark = (np.diff(rows[last_full:]) > 1) | (lengths[tail] == 1)
    return len(tail) - int(is_remark.argmax()) if last_full and is_remark.any() else 0


def _ends_in_totals(columns: dict[int, pa.ChunkedArray], body: Ints) -> bool:
    """A last row called Total counts as one if a number in it is its column's sum."""
    last = _cells(columns, body[-1:])[0]
    if not _TOTAL.fullmatch(next(filter(None, last))):
        return False
    for cells in columns.values():
        texts = [text.replace(",", ".") for text in _select(cells, body).to_pylist() if text]
        if len(texts) > 2 and all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) for text in texts):
            values = np.array(texts, dtype=float)
            if np.isclose(values[:-1].sum(), values[-1], rtol=1e-3):
                return True
    return False
