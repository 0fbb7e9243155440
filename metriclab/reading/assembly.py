"""Build a data set from tables and their schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metriclab.arrays import Ints, Texts
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.joining import next_number
from metriclab.data.labels import UNKNOWN
from metriclab.data.report import content_notes
from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading.accounting import schema_notes
from metriclab.reading.categories import Categories, read_categories
from metriclab.reading.features import Columns, FeatureReader, check_expansion, gathered, reach_of
from metriclab.reading.ids import filled_cells, read_ids, row_ids
from metriclab.reading.labels import read_labels
from metriclab.reading.limits import check_shape
from metriclab.reading.linking import Linker
from metriclab.reading.options import FEATURE_ROLES, Options
from metriclab.reading.schema.remembered import remember
from metriclab.reading.schema.schema import Schema, Step
from metriclab.reading.table import Table, column_with, link_ends

_REMEMBERED_OPTIONS = ("decimal", "dates", "encoding", "separator", "header", "unknown_ids")


@dataclass(frozen=True)
class _Source:
    """A table that describes the entities."""

    table: Table
    reach: sparse.csr_array  # 1 where an entity is described by a row
    prefix: str = ""
    via: str = ""  # the column of the entity table that leads to it


def assemble(
    schema: Schema,
    options: Options,
    like: Mapping[str, Any] | None = None,
    known: Dataset | None = None,
) -> RelationalData | TaskData:
    """With `known`, the old entities that links name are added as rows that hold nothing."""
    like, main, notes = like or {}, schema.entities, list(schema_notes(schema))
    ids, tasks = _ids_and_tasks(schema, like, known)
    linker = Linker(schema, ids, options, like, known, notes)
    sources = _sources(schema, linker)
    in_cells = linker.add_columns([(s.table, s.reach, s.prefix) for s in sources])
    ids, relations = linker.ids.to_numpy(), linker.relations()
    if not len(ids):
        origins = " and ".join(other.origin for other in schema.others)
        raise InputError(
            f"There are no links in {origins}. Add rows, with one column in the role 'source' and "
            "one in the role 'target', or add a table of entities."
        )
    for source in sources:
        source.reach.resize(len(ids), len(source.table))

    earlier = like.get("tables", {})
    readers = {
        s.table: FeatureReader(s.table, options, earlier.get(s.table.name, {})) for s in sources
    }
    features, brought = _features(schema, sources, readers, len(ids))
    labels, about_label = _labels(schema, sources, readers, options.bins, like, len(ids))
    records = remember(schema)
    for table, reader in readers.items():
        records[table.name] |= reader.record
        notes += reader.notes
    routes = {source.via: source.prefix for source in sources[::-1] if source.via}
    common: dict[str, Any] = {
        "ids": ids,
        "names": _names(schema, sources, ids),
        "features": pd.DataFrame(
            _in_earlier_order(features, like, schema, len(ids), known, notes),
            index=pd.RangeIndex(len(ids)),
        ),
        "codes": labels.codes,
        "classes": labels.names,
        "reading": {
            "entities": main.name if main is not None else None,
            "roles": schema.roles[main] if main is not None else {},
            "tables": records,
            "options": {name: _plain(getattr(options, name)) for name in _REMEMBERED_OPTIONS},
            "relations": {name: linker.describe(r) for name, r in relations.items()},
            "relations_in_cells": [name for names in in_cells for name in names],
            "joined_features": brought,
            "parents": {
                via: {
                    "features": [f for f, about in brought.items() if about["via"] == via],
                    "relations": [
                        n
                        for s, names in zip(sources, in_cells, strict=True)
                        if s.via == via
                        for n in names
                    ],
                }
                for via in routes
            },
            **about_label,
        }
        | dict(like)
        | {
            "numbered": main is not None
            and "id" not in schema.roles[main].values()
            and known is None
        },
    }
    data: RelationalData | TaskData
    if tasks is None:
        data = RelationalData(**common, relations=relations)
    elif relations:
        raise InputError(
            "A data set has tasks or relations, not both. Give the role 'ignore' to the task "
            f"column of {main and main.origin}, or leave out {listing(list(relations))}."
        )
    else:
        data = TaskData(**common, task_codes=tasks.codes, task_names=tasks.names)
        notes += tasks.notes
    notes += [*labels.notes, *(content_notes(data) if not like else ())]
    return replace(data, notes=tuple(dict.fromkeys(notes)))


def _ids_and_tasks(
    schema: Schema, like: Mapping[str, Any], known: Dataset | None
) -> tuple[pa.ChunkedArray, Categories | None]:
    table = schema.entities
    if table is None:
        listed = [
            c for other in schema.others if other.nodes is not None for c in other.nodes.chunks
        ]
        numbers = row_ids(max(other.matrix_height or 0 for other in schema.others))
        return pa.chunked_array(
            [pa.chunked_array([*listed, *numbers.chunks], pa.string()).unique()]
        ), None
    if not len(table):
        raise InputError(f"{table.origin} has a header but no rows. Add a row for each entity.")
    roles, tasks = schema.roles[table], None
    if column := column_with(roles, "task"):
        cells, tasks = filled_cells(table, column), read_categories(table, column, sort=False)
        if tasks.codes[row := int(tasks.codes.argmin())] == UNKNOWN:
            raise InputError(
                f"{table.where(row)}: {quoted(cells[row].as_py())} names no task. Fill it in, or "
                "remove the row."
            )
    if column := column_with(roles, "id"):
        return read_ids(table, column, tasks.codes if tasks else None), tasks
    return row_ids(len(table), next_number(known) if known is not None else 0), tasks


def _sources(schema: Schema, linker: Linker) -> list[_Source]:
    """The entity table, the tables with more columns for it, and those that keys lead to."""
    rows: dict[Table, Ints] = {}
    for table, roles in schema.roles.items():
        key = column_with(roles, "id")
        if ends := link_ends(roles):
            rows[table] = linker.add_table(table, ends)
        elif table is schema.entities or (schema.describes_entities(table) and not key):
            rows[table] = np.arange(len(table))
        elif key and schema.describes_entities(table):
            if "label" in roles.values():
                read_ids(table, key)
            rows[table] = linker.rows_of(table, key)
    reach: dict[Table | Step, sparse.csr_array] = {
        table: reach_of(places, np.arange(len(table)), (len(linker.ids), len(table)))
        for table, places in rows.items()
        if "source" not in schema.roles[table].values()
    }
    sources = [_Source(t, reach[t]) for t in rows if not link_ends(schema.roles[t])]
    sources.sort(key=lambda source: source.table is not schema.entities)
    for step in schema.steps:
        child, parent, first = step.child, step.parent, step.before or step
        keys = pc.if_else(pc.equal(parent.text(step.key), ""), None, parent.text(step.key))
        places = pc.index_in(child.text(step.column), keys).fill_null(-1).to_numpy()
        hop = reach_of(np.arange(len(child)), places, (len(child), len(parent)))
        reach[step] = (reach[step.before or child] @ hop).sign()
        via = first.column if first.child is schema.entities else ""
        sources.append(_Source(parent, reach[step], step.prefix, via))
    return sources


def _features(
    schema: Schema, sources: list[_Source], readers: dict[Table, FeatureReader], count: int
) -> tuple[Columns, dict[str, dict[str, str]]]:
    """All features, and for those from other tables their type and where they come from."""
    features: Columns = {}
    brought = {}
    for source in sources:
        table = source.table
        columns = readers[table].read(schema.roles[table])
        check_shape("The data set, with its tables joined,", count, len(features) + len(columns))
        for column, values in columns.items():
            if table is schema.entities:
                features[column] = (
                    values if count == len(table) else pd.Series(values).reindex(range(count))
                )
                continue
            name = (
                f"{source.prefix or table.name}.{column}"
                if source.prefix or column in features
                else column
            )
            features[name] = gathered(values, source.reach)
            brought[name] = {"dtype": str(values.dtype), "table": table.name, "via": source.via}
    check_expansion(features)
    return features, brought


def _in_earlier_order(
    features: Columns,
    like: Mapping[str, Any],
    schema: Schema,
    count: int,
    known: Dataset | None,
    notes: list[str],
) -> Columns:
    """The features of a table that is not given again are blank."""
    if not like:
        return features
    main, present = schema.entities, {table.name for table in schema.roles}
    earlier = [
        c for c, role in like["roles"].items() if role in (*FEATURE_ROLES, "relation", "link")
    ]
    if main is not None and (lacking := [c for c in earlier if c not in main.columns]):
        told = f"{main.origin} lacks {listing(lacking)}, which the earlier data has."
        if known is not None and any(like["roles"][c] in FEATURE_ROLES for c in lacking):
            raise InputError(f"{told} Add what is missing; its cells may be blank.")
        notes.append(told)
    absent = {
        f: about for f, about in like["joined_features"].items() if about["table"] not in present
    }
    if unknown := [f for f, about in absent.items() if known is None or not about["via"]]:
        notes.append(f"Left blank, as their tables were not given again: {listing(unknown)}.")
    blank = {
        f: pd.Series(np.nan, range(count)).astype(about["dtype"]) for f, about in absent.items()
    }
    order = [*like["roles"], *like["joined_features"]]
    places = {name: place for place, name in enumerate(order)}
    columns = blank | features
    return {
        f: columns[f]
        for f in sorted(
            columns, key=lambda f: places.get(f, places.get(f.rpartition("[")[0], len(order)))
        )
    }


def _with_role(
    schema: Schema, sources: list[_Source], role: str
) -> Iterator[tuple[Table, str, Ints]]:
    """Each table with such a column, and each entity's row in it; -1 where there is none."""
    for source in sources:
        if column := column_with(schema.roles[source.table], role):
            counts = np.diff(source.reach.indptr)
            if role == "label" and counts.max() > 1:
                raise InputError(
                    f"An entity has several rows in {source.table.origin}, so {quoted(column)} "
                    "gives it no single class. Choose another label, or other entities."
                )
            firsts = np.append(source.reach.indices, -1)[source.reach.indptr[:-1]]
            yield source.table, column, np.where(counts > 0, firsts, -1)


def _names(schema: Schema, sources: list[_Source], ids: Texts) -> Texts:
    for table, column, rows in _with_role(schema, sources, "name"):
        names = np.append(table.text(column).to_numpy(), "")[rows]
        return np.where(names == "", ids, names)
    return ids.copy()


def _labels(
    schema: Schema,
    sources: list[_Source],
    readers: dict[Table, FeatureReader],
    n_bins: int | None,
    like: Mapping[str, Any],
    count: int,
) -> tuple[Categories, dict[str, Any]]:
    for table, column, rows in _with_role(schema, sources, "label"):
        labels, about = read_labels(schema, table, column, readers[table].numbers, n_bins, like)
        return replace(labels, codes=np.append(labels.codes, UNKNOWN)[rows]), about
    for table, roles in schema.roles.items():
        if stray := column_with(roles, "label"):
            raise InputError(
                f"{table.origin} is not joined to the entities, so {quoted(stray)} cannot be "
                "their label. Give its column of their ids the role 'id', or choose it as entities."
            )
    if n_bins and not like:
        raise InputError("There is no label to cut into bins. Give a column the role 'label'.")
    return Categories(np.full(count, UNKNOWN), ()), {}


def _plain(option: Any) -> Any:
    return dict(option) if isinstance(option, Mapping) else option
