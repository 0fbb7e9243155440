"""Find the table in a grid of cells: its header below any title, its rows above any footer."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from metriclab.arrays import Bools, Ints
from metriclab.errors import InputError
from metriclab.phrases import counted, quoted
from metriclab.reading.formats.header import is_header
from metriclab.reading.table import Table, is_filled, tidy

_ROWS_SEARCHED = 50
_MOST_LENGTHS = 3
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def table_from_grid(
    grid: list[pa.ChunkedArray],
    name: str,
    origin: str,
    header_row: int | None,
    separator: str | None = None,
    notes: tuple[str, ...] = (),
    typed: Mapping[int, Bools] | None = None,
) -> Table:
    """`grid` holds columns of text, null where a row ended early. It is emptied, to save memory.

    `header_row` counts from 1; 0 means that there is none, and None that it must be found.
    `typed` marks, by the column's place, the cells that the file types as numbers.
    """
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
    if not header_row:
        # A preamble of any length is passed over by starting near the first full row.
        top = max(0, int((counts[rows] > counts.max() / 2).argmax()) - _ROWS_SEARCHED // 2)
        top += _header_place(_cells(columns, rows[top : top + _ROWS_SEARCHED]))
    elif header_row - 1 in rows:
        top = int(np.searchsorted(rows, header_row - 1))
    else:
        raise InputError(f"{origin}, row {header_row} is empty. Correct the option 'header'.")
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
    # R gives its row names no title. Between commas, the extra cell is more likely a slip.
    is_short = (
        separator in (" ", "\t") and end - top > 2 and len(header) > 1 and list(header)[-1] == width
    )
    if is_short and _start_with_names(columns, rows[top + 1 : end]):
        header, width = dict(zip(header, ["", *header.values()], strict=False)), width + 1
        notes += (f"{origin} has one title too few, so its first column names the rows.",)
    has_header = bool(header_row)
    if header_row is None:
        below = [_select(cells, rows[top + 1 : end]) for cells in columns.values()]
        has_header = is_header(list(header.values()), below)
    rows = rows[top + has_header : end]
    if not has_header and header_row is None and len(np.unique(lengths[rows])) > _MOST_LENGTHS:
        why = "has no header and rows of many lengths. If it is a table, set 'header' to none"
        return Table.unread(origin, why)
    if not has_header:
        header = dict.fromkeys(header, "")
        notes += (f"{origin} has no header row, so its columns are numbered.",)
    if short := int((lengths[rows] <= max((p for p in header if header[p]), default=0)).sum()):
        notes += (f"{origin}: {counted(short, 'row')} ended early; the rest was taken as blank.",)

    titles, first_row, body, masks = [], [], [], []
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
        first_row.append(title)
        body.append(cells)
        masks.append(typed[place][rows] if typed and place in typed else np.zeros(0, dtype=bool))
    named = named_columns(origin, titles, body)
    is_index = has_header and first_row[0] in ("", "Unnamed: 0")  # as pandas writes it
    is_index = is_index and body[0][:3].to_pylist() == ["0", "1", "2"]
    return Table(
        name=name,
        origin=origin,
        columns=named,
        typed={title: mask for title, mask in zip(named, masks, strict=True) if mask.any()},
        row_numbers=rows + 1,
        notes=notes,
        separator=separator,
        has_header=has_header,
        first_row=tuple(first_row),
        roles={titles[0]: "index"} if is_index else {},
    )


def named_columns(
    origin: str, titles: list[str], columns: list[pa.ChunkedArray]
) -> dict[str, pa.ChunkedArray]:
    if 2 <= len(titles) <= 3 and titles[0] == titles[1]:  # the two ends of a link
        titles = [f"{titles[0]} 1", f"{titles[0]} 2", *titles[2:]]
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


def _start_with_names(columns: dict[int, pa.ChunkedArray], body: Ints) -> bool:
    """Whether the rows are full to their end, and each starts with a value of its own."""
    first, *_, last = columns.values()
    is_full = is_filled(_select(last, body)).mean() > 0.9
    return bool(is_full and len(_select(first, body).unique()) == len(body))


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
