"""Build a data set from tables whose columns have roles."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Ints
from metriclab.data.dataset import RelationalData, TaskData
from metriclab.data.labels import UNKNOWN
from metriclab.data.report import content_notes
from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading.categories import Categories, bin_numbers, read_categories
from metriclab.reading.entities import filled_cells, read_features, read_ids, read_names, row_ids
from metriclab.reading.guessing import Roles, column_with
from metriclab.reading.layout import Layout, link_ends
from metriclab.reading.linking import Linker
from metriclab.reading.numbers import NumberReader
from metriclab.reading.options import UNKNOWN_ID_CHOICES
from metriclab.reading.table import Table, name_key

_MOST_BINS = 100


def assemble(
    layout: Layout,
    *,
    directed: Mapping[str, bool] | None = None,
    bins: int | None = None,
    decimal: str | None = None,
    unknown_ids: str = "refuse",
) -> RelationalData | TaskData:
    _check_options(bins, decimal, unknown_ids)
    table, roles = layout.entities, layout.roles
    notes = list(_layout_notes(layout))
    tasks = None
    if table is None:
        ids = row_ids(max(other.matrix_height or 0 for other in layout.others))
        features = pd.DataFrame()
    else:
        if not len(table):
            raise InputError(f"{table.origin} has a header but no rows. Add a row for each entity.")
        tasks = _tasks(table, column_with(roles, "task"))
        ids = read_ids(table, column_with(roles, "id"), tasks.codes if tasks else None)
        numbers = NumberReader(table, decimal)
        features = read_features(table, roles, numbers, notes)
        notes += numbers.notes

    linker = Linker(table, ids, unknown_ids, notes)
    _add_relations(linker, layout, decimal)
    labels = _labels(linker, layout, bins, decimal)
    relations = linker.relations(directed or {})
    all_ids = linker.ids.to_numpy()
    if not len(all_ids):
        origins = " and ".join(other.origin for other in layout.others)
        raise InputError(
            f"There are no links in {origins}. Add rows, with one column in the role 'source' and "
            "one in the role 'target', or add a table of entities."
        )
    names = all_ids.copy()
    if table is not None:
        names[: len(table)] = read_names(table, column_with(roles, "name"), names[: len(table)])
    common: dict[str, Any] = {
        "ids": all_ids,
        "names": names,
        "features": features.reindex(pd.RangeIndex(len(all_ids))),
        "codes": labels.codes,
        "classes": labels.names,
    }
    data: RelationalData | TaskData
    if tasks is None:
        data = RelationalData(**common, relations=relations)
    elif relations:
        raise InputError(
            "A data set has tasks or relations, not both. Give the role 'ignore' to the task "
            f"column of {table and table.origin}, or leave out {listing(list(relations))}."
        )
    else:
        data = TaskData(**common, task_codes=tasks.codes, task_names=tasks.names)
        notes += tasks.notes
    return replace(data, notes=(*notes, *labels.notes, *content_notes(data)))


def _check_options(bins: int | None, decimal: str | None, unknown_ids: str) -> None:
    if bins is not None and bins not in range(2, _MOST_BINS + 1):
        raise InputError(f"The number of bins must be from 2 to {_MOST_BINS}, not {bins!r}.")
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if unknown_ids not in UNKNOWN_ID_CHOICES:
        choices = listing(list(UNKNOWN_ID_CHOICES))
        raise InputError(f"unknown_ids must be one of {choices}, not {unknown_ids!r}.")


def _tasks(table: Table, column: str | None) -> Categories | None:
    if column is None:
        return None
    cells = filled_cells(table, column)
    tasks = read_categories(table, column, sort=False)
    row = int(tasks.codes.argmin())
    if tasks.codes[row] == UNKNOWN:
        raise InputError(
            f"{table.where(row)}: {quoted(cells[row].as_py())} names no task. Fill it in, or "
            "remove the row."
        )
    return tasks


def _add_relations(linker: Linker, layout: Layout, decimal: str | None) -> None:
    for table, roles in layout.others.items():
        if ends := link_ends(roles):
            linker.add_table(table, roles, ends, decimal)
    if layout.entities is not None:
        for column, role in layout.roles.items():
            if role == "relation":
                linker.add_shared_values(layout.entities, column)
            elif role == "link":
                linker.add_pointers(layout.entities, column)


def _labels(linker: Linker, layout: Layout, bins: int | None, decimal: str | None) -> Categories:
    """Each entity's class, from the entity table or else from a table of ids and labels."""
    rows: Ints
    if layout.entities is not None and (column := column_with(layout.roles, "label")):
        table, rows = layout.entities, np.arange(len(layout.entities))
    else:
        for table, roles in layout.others.items():
            if (column := column_with(roles, "label")) and (key := column_with(roles, "id")):
                read_ids(table, key)
                rows = linker.rows_of(table, key)
                break
        else:
            if bins:
                raise InputError(
                    "There is no label to cut into bins. Give a column the role 'label'."
                )
            return Categories(np.full(len(linker.ids), UNKNOWN), ())
    if bins is None:
        labels = _with_looked_up_names(read_categories(table, column), table, column, layout)
    else:
        values = NumberReader(table, decimal).read(column)
        if values is None or np.isnan(values).all():
            raise InputError(
                f"{table.origin}: the label {quoted(column)} does not hold numbers, so it cannot "
                "be cut into bins. Leave that option out."
            )
        labels = bin_numbers(values, bins)
    codes = np.full(len(linker.ids), UNKNOWN)
    codes[rows[rows >= 0]] = labels.codes[rows >= 0]
    return replace(labels, codes=codes)


def _with_looked_up_names(
    labels: Categories, table: Table, column: str, layout: Layout
) -> Categories:
    """A label that is a foreign key takes its class names from the table that it refers to."""
    parent, key = map(name_key, table.references.get(column, ("", "")))
    for lookup in layout.others:
        columns = lookup.column_by_key
        if name_key(lookup.name) == parent and {key, "name"} <= columns.keys():
            keys, names = (lookup.text(columns[part]).to_pylist() for part in (key, "name"))
            name_of = dict(zip(keys, names, strict=True))
            renamed = tuple(name_of.get(code) or code for code in labels.names)
            if len(set(renamed)) == len(renamed):
                order = np.argsort(renamed)
                codes = np.append(order.argsort(), UNKNOWN)[labels.codes]
                return replace(labels, codes=codes, names=tuple(sorted(renamed)))
    return labels


def _layout_notes(layout: Layout) -> Iterator[str]:
    if layout.entities is None:
        yield "No table lists the entities, so they are the ids in the links, without features."
    else:
        yield from _table_notes(layout.entities, layout.roles)
    for table, roles in layout.others.items():
        used = set(roles.values()) - {"ignore"}
        if link_ends(roles) or {"id", "label"} <= used:
            yield from _table_notes(table, roles)
        else:
            yield (
                f"Left out {table.origin}: no columns were found that join it to the entities. To "
                "use it, give two the roles 'source' and 'target', or 'id' and 'group'."
            )


def _table_notes(table: Table, roles: Roles) -> Iterator[str]:
    """What reading changed, and the roles that the columns' names do not already tell."""
    yield from table.notes
    columns_of: dict[str, list[str]] = {}
    for column, role in roles.items():
        if role not in ("feature", name_key(column)):
            columns_of.setdefault(role, []).append(column)
    if columns_of:
        told = "; ".join(f"{role}: {listing(columns)}" for role, columns in columns_of.items())
        yield f"Roles in {table.origin}: {told}."
