"""Keys, and the evidence that a column holds another table's.

Names that two columns share are evidence. Whole numbers are evidence only if the keys are so
sparse that chance would not hit them: any count or code is among the keys 1, 2, 3 and so on.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.reading.numbers import holds_numbers
from metriclab.reading.schema import names
from metriclab.reading.table import (
    Table,
    column_with,
    share_matching,
)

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
    for column in filter(None, (table.named("id"), *first_two, *table.roles)):
        is_named = names.ID.search(column) or names.ID_IF_DISTINCT.search(column)
        is_fit = is_named or not share_matching(table.sample(column), r"^-?\d*[.,]\d+$")
        if is_fit and table.is_distinct(column):
            return column
    return None


def is_beyond_chance(values: pa.Array, keys: pa.Array) -> bool:
    """Whether it means anything that these values are among the keys."""
    if not len(values) or share_matching(values, r"^-?\d{1,18}$") < 1:
        return not holds_numbers(pa.chunked_array([values[:200]]))
    numbers, among = whole_numbers(values), whole_numbers(keys)
    low, high = float(numbers.min()), float(numbers.max())
    density = ((among >= low) & (among <= high)).sum() / (high - low + 1)
    hits = np.isin(numbers, among).mean()
    is_unlikely = density < _SPARSE and density ** max(0, len(numbers) - 2) < _CHANCE
    return bool(low > _LARGEST_COUNT or (hits > 0.99 and is_unlikely))


def whole_numbers(values: pa.Array) -> np.ndarray:
    whole = values.filter(pc.match_substring_regex(values, r"^-?\d{1,18}$"))
    return np.asarray(whole.cast(pa.int64()))
