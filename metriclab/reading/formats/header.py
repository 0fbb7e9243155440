"""Whether the first row of a table names its columns, or is a row like the others."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.reading.numbers import NUMBER_GAPS, holds_numbers, is_number
from metriclab.reading.table import name_key

_COLUMNS_ASKED = 15  # at each end
_ROWS_ASKED = 200
_PLAIN_TITLES = {"id", "name", "label", "class", "source", "target", "from", "to", "group"}


def is_header(titles: list[str], body: list[pa.ChunkedArray]) -> bool:
    """A word above numbers makes a header. Numbers above numbers, and words that come again
    further down, make a row of data."""
    numbers = [float(title.replace(",", ".")) for title in titles if _is_plain_number(title)]
    if len(numbers) > 2 and [t for t in titles if t] == [str(n) for n in range(len(numbers))]:
        return True  # a data frame's default column names
    words = [title for title in titles if title and not is_number(title)]
    if not words and titles[0]:
        return False
    is_series = len(numbers) > 5 and (np.diff(numbers) > 0).all()  # years, or wavelengths
    if is_series or _PLAIN_TITLES & set(map(name_key, words)):
        return True

    counts_up = len(numbers) > 1 and (np.diff(numbers) == 1).all()
    like_data, asked = 0, 0
    places = range(len(titles))
    for place in sorted({*places[:_COLUMNS_ASKED], *places[-_COLUMNS_ASKED:]}):
        title, first = titles[place], body[place][:_ROWS_ASKED]
        if not title or not len(first) or title.lower() in NUMBER_GAPS.to_pylist():
            continue
        asked += 1
        if is_number(title):
            # It speaks for an id beside it too.
            like_data += (1 if counts_up else 2) * _fits(title, first)
            continue
        if holds_numbers(first) and not _recurs(title, [body[place]]):
            return True
        if len(body) > 3:
            like_data += _recurs(title, [body[place]])
        else:  # a class that comes often, or an id that comes again at the other end of a link
            is_telling = first.to_pylist().count(title) > 1 or _is_numbered_alike(title, first)
            others = body[:place] + body[place + 1 :]
            like_data += 2 if is_telling or _recurs(title, others) else _recurs(title, body)
    return like_data <= asked / 2


def _is_plain_number(text: str) -> bool:
    return text.lstrip("+-").replace(",", ".").replace(".", "", 1).isdecimal()


def _recurs(title: str, columns: list[pa.ChunkedArray]) -> bool:
    return any(pc.index(cells, title).as_py() >= 0 for cells in columns)


def _is_numbered_alike(title: str, cells: pa.ChunkedArray) -> bool:
    """As n0 is to n1 and n2."""
    shapes = pc.replace_substring_regex(pa.array([title, *cells.to_pylist()]), r"\d+", "0")
    return any(map(str.isdigit, title)) and len(shapes.unique()) == 1


def _fits(title: str, cells: pa.ChunkedArray) -> bool:
    """Whether a number lies near those below it, as a year above sales does not."""
    texts = [title, *cells.to_pylist()]
    values = np.array([float(t.replace(",", ".")) for t in texts if _is_plain_number(t)])
    if len(values) < 2 or not _is_plain_number(title):
        return holds_numbers(cells)
    low, high = values[1:].min(), values[1:].max()
    return bool(2 * low - high - 1 <= values[0] <= 2 * high - low + 1)
