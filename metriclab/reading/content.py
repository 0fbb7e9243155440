"""What the cells of a column look like. Every guess starts from this."""

import pyarrow.compute as pc

from metriclab.reading.lists import list_kind
from metriclab.reading.numbers import holds_numbers
from metriclab.reading.table import WHOLE, Table, share_matching
from metriclab.reading.times import time_kind


def content(table: Table, column: str) -> str:
    """One of "numbers", "vector", "names" (lists of them), "date", "duration" and "words"."""
    if column not in table.contents:
        cells = table.sample(column)
        is_numbers = not table.is_vector(column) and holds_numbers(cells)
        kind = "numbers" if is_numbers else list_kind(table, column) or time_kind(cells)
        table.contents[column] = kind or "words"
    return table.contents[column]


def are_numbers(table: Table, column: str) -> bool:
    return content(table, column) == "numbers"


def are_whole(table: Table, column: str) -> bool:
    return share_matching(table.sample(column), WHOLE) == 1


def are_measured(table: Table, column: str) -> bool:
    """Some are fractions, so they are neither keys nor classes."""
    return share_matching(table.sample(column), r"^-?\d*[.,]\d*[1-9]\d*$") > 0


def words_each(table: Table, column: str) -> float:
    counts = pc.count_substring_regex(table.sample(column)[:300], r"\S*\pL{2}\S*")
    return pc.mean(counts).as_py() or 0.0
