"""Keys, and the evidence that a column holds another table's.

Names that two columns share are evidence. Whole numbers are evidence only if the keys are so
sparse that chance would not hit them: any count or code is among the keys 1, 2, 3 and so on.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.reading.content import are_measured
from metriclab.reading.numbers import holds_numbers
from metriclab.reading.table import WHOLE, Table, column_with, share_among, share_matching

MOST = 0.8  # of a column's values must be keys; the rest are then slips to be named
_CHANCE = 1e-4
_SPARSE = 0.7  # the share of the numbers in a range that are keys
_LARGEST_COUNT = 10_000  # that is likely to be the smallest in its column


def own_key(table: Table) -> str | None:
    """The declared key, else a distinct column among the first two that is fit to be one."""
    if declared := column_with(table.roles, "id"):
        return declared
    if table.has_schema:
        return None
    first_two = [column for column in table.columns if table.roles.get(column) != "index"][:2]
    indexes = [c for c in table.roles if not is_row_number(table, c)]
    for column in filter(None, (table.named("id"), *first_two, *indexes)):
        if table.is_distinct(column) and not are_measured(table, column):
            return column
    return None


def is_row_number(table: Table, column: str) -> bool:
    """As in the index that pandas writes."""
    return table.roles.get(column) == "index" and table.sample(column)[:2].to_pylist() == ["0", "1"]


def refers(values: pa.Array, keys: pa.Array, is_named: bool) -> bool:
    """Whether a column holds these keys. `is_named` if its name says so."""
    return share_among(values, keys) >= MOST and (is_named or _is_beyond_chance(values, keys))


def _is_beyond_chance(values: pa.Array, keys: pa.Array) -> bool:
    """Whether it means anything that these values are among the keys."""
    if not len(values) or share_matching(values, WHOLE) < 1:
        return not holds_numbers(pa.chunked_array([values[:200]]))
    numbers, among = whole_numbers(values), whole_numbers(keys)
    low, high = float(numbers.min()), float(numbers.max())
    density = ((among >= low) & (among <= high)).sum() / (high - low + 1)
    hits = np.isin(numbers, among).mean()
    is_unlikely = density < _SPARSE and density ** max(0, len(numbers) - 2) < _CHANCE
    return bool(low > _LARGEST_COUNT or (hits > 0.99 and is_unlikely))


def are_numbered(values: pa.Array) -> bool:
    """As codes are: from 0 or 1, with hardly a gap."""
    return set(values.to_pylist()) <= set(map(str, range(-1, len(values) + 2)))


def whole_numbers(values: pa.Array) -> np.ndarray:
    whole = values.filter(pc.match_substring_regex(values, WHOLE))
    return np.asarray(whole.cast(pa.int64()))
