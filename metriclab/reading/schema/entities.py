"""Which table lists the entities."""

from collections.abc import Mapping

import pyarrow as pa

from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.schema import names
from metriclab.reading.schema.combining import alike, are_parts, stacked
from metriclab.reading.schema.given import given_roles
from metriclab.reading.schema.keys import is_row_number, own_key
from metriclab.reading.table import Table, name_key, share_among

_ENOUGH_ROWS = 20
_COLUMNS_SEARCHED = 10


def entity_table(
    candidates: list[Table],
    tables: list[Table],
    link_ids: pa.Array | None,
    roles: Mapping[str, str],
) -> Table | None:
    """The most likely of the tables that are not links, stacked with those like it."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    scores = {table: _score(table, link_ids, roles) for table in candidates}
    best = max(candidates, key=scores.__getitem__)
    # A table that another names in a column is a kind of thing of its own.
    free = [table for table in candidates if not _is_referred_to(table, tables)]
    families = (alike(table, free) for table in free if best in alike(table, [best]))
    family = max((tables for tables in families if best in tables), key=len, default=[best])
    if link_ids is not None:  # they need each id once
        family = [table for table in family if table is best or not _same_rows(table, best)]
    if len(family) > 1:
        return stacked(family, as_tasks=not are_parts(family))
    *evidence, is_long, is_wide, _ = scores[best]
    rivals = [
        t for t in candidates if scores[t][:-1] == scores[best][:-1] and not _same_rows(t, best)
    ]
    if rivals and is_long and is_wide and not any(evidence[:2]):
        ranked = sorted([best, *rivals], key=lambda t: (not own_key(t), -scores[t][-1]))
        raise Doubt(
            "Several tables could list the entities, the things to classify. Which is it?",
            [Choice(table.name, {"entities": table.name}, table) for table in ranked],
        )
    return best


def _score(table: Table, link_ids: pa.Array | None, roles: Mapping[str, str]) -> tuple[int, ...]:
    """The larger, the more it looks like the list of entities. Earlier items weigh most."""
    columns, key = [c for c in table.columns if not is_row_number(table, c)], own_key(table)
    n_traits = sum(
        2 if table.is_vector(column) else 1
        for column in columns
        if column != key
        and column not in table.references
        and not (names.ID.search(column) or names.NAME.search(column))
        and name_key(column) != names.stem(key or "")  # aisle beside aisle_id is its name
    )
    given = given_roles(roles, [table], table, strict=False)[table]
    # A label that is given in a junction or a lookup is that of the rows which refer to it.
    is_own = len(table.references) < 2 if key is None else len(columns) > 2
    is_told = is_own and any(given[c] in ("label", "task") for c in given if c != key)
    labels = names.LABELS + names.LIKELY_LABELS * (key is not None)  # a log has its categories too
    has_label = "label" in table.roles.values() or table.named(*labels)
    searched = [] if link_ids is None else list(table.columns)[:_COLUMNS_SEARCHED]
    ids = [column for column in searched if table.is_distinct(column, 0.9)]
    linked = max((share_among(link_ids, table.distinct(column)) for column in ids), default=0)
    is_output = "dim_1" in columns or (bool(has_label) and "confidence" in columns)
    return (
        names.has_own_name(table),
        is_told,
        len(table) > 0 and not is_output,
        key is not None or len(columns) > 4 or any(map(table.is_vector, columns)),
        (linked > 0.5) + (linked > 0.99),
        n_traits > 0,
        bool(has_label) and len(columns) > 2,
        len(table) >= _ENOUGH_ROWS,
        n_traits > 1,
        len(table) * max(1, n_traits),
    )


def _is_referred_to(table: Table, tables: list[Table]) -> bool:
    return any(
        names.ID.search(column) and names.is_named_after(column, table)
        for other in tables
        if other is not table and other.columns.keys() != table.columns.keys()
        for column in list(other.columns)[:50]
    )


def _same_rows(table: Table, other: Table) -> bool:
    """Whether both describe the same things, so that either will do."""
    key, other_key = own_key(table), own_key(other)
    if table is other or not key or key != other_key:
        return table is other
    return len(table) == len(other) and share_among(table.distinct(key), other.distinct(key)) == 1
