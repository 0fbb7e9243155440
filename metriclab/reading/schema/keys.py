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
    References,
    Table,
    column_with,
    name_key,
    share_among,
    share_matching,
)

MOST = 0.8  # of a column's values must be keys; the rest are then slips to be named
_CHANCE = 1e-4
_COLUMNS_SEARCHED = 60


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
    if share_matching(values, r"^-?\d{1,18}$") < 1:
        return not holds_numbers(pa.chunked_array([values[:200]]))
    numbers, among = whole_numbers(values), whole_numbers(keys)
    low, high = float(numbers.min()), float(numbers.max())
    density = ((among >= low) & (among <= high)).sum() / (high - low + 1)
    hits = np.isin(numbers, among).mean()
    return bool(
        low > 10_000 or (hits > 0.99 and density ** (len(numbers) - 2) < _CHANCE and density < 0.7)
    )


def whole_numbers(values: pa.Array) -> np.ndarray:
    whole = values.filter(pc.match_substring_regex(values, r"^-?\d{1,18}$"))
    return np.asarray(whole.cast(pa.int64()))


def parents_of(table: Table, tables: list[Table], keys: dict[Table, str | None]) -> References:
    """The declared foreign keys; else the columns that hold the key of one of `tables`."""
    if table.has_schema or table.references:
        by_name = {other.name: other for other in tables}
        return {
            column: (name, by_name[name].named(name_key(key)) or key if name in by_name else key)
            for column, (name, key) in table.references.items()
        }
    found: References = {}
    for parent in tables:
        if parent is table or not (key := keys.get(parent)) or len(parent.columns) < 2:
            continue
        for column in list(table.columns)[:_COLUMNS_SEARCHED]:
            if column == keys.get(table) or table.is_vector(column):
                continue
            is_same = name_key(column) == name_key(key) != "id" and table.has_header
            is_named = is_same or names.is_named_after(column, parent)
            if not (is_named or names.ID.search(column) or not holds_numbers(table.sample(column))):
                continue
            values, among = table.distinct(column), parent.distinct(key)
            if share_among(values, among) >= MOST and (
                is_named or (column not in found and is_beyond_chance(values, among))
            ):
                found[column] = parent.name, key
    return found
