"""Build a data set from tables and their schema."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metriclab.arrays import Ints, Texts
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.joining import next_number
from metriclab.data.labels import UNKNOWN
from metriclab.data.report import content_notes
from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading.accounting import schema_notes
from metriclab.reading.categories import Categories, read_categories
from metriclab.reading.features import Columns, FeatureReader, check_expansion
from metriclab.reading.finding import IdFinder
from metriclab.reading.ids import filled_cells, read_ids, row_ids
from metriclab.reading.labels import read_labels
from metriclab.reading.limits import MAX_GRAPH_NODES, check_limit, check_shape
from metriclab.reading.linking import Linker
from metriclab.reading.options import Options
from metriclab.reading.record import as_earlier, begin_record
from metriclab.reading.schema.schema import Schema
from metriclab.reading.sources import Source, find_sources
from metriclab.reading.table import Table, column_with, link_ends


def assemble(
    schema: Schema,
    options: Options,
    like: Mapping[str, Any] | None = None,
    known: Dataset | None = None,
) -> RelationalData | TaskData:
    """With `known`, the old entities that links name are added as rows that hold nothing."""
    return _Assembly(schema, options, like or {}, known).dataset()


class _Assembly:
    """Each step adds to the notes, and to the record that becomes `Dataset.reading`."""

    def __init__(
        self, schema: Schema, options: Options, like: Mapping[str, Any], known: Dataset | None
    ) -> None:
        self.schema, self.options, self.like, self.known = schema, options, like, known
        self.notes = list(schema_notes(schema))
        self.record = begin_record(schema, options)
        self.readers = {
            table: FeatureReader(table, options, like.get("tables", {}).get(table.name, {}))
            for table in schema.roles
        }

    def dataset(self) -> RelationalData | TaskData:
        tasks = self._tasks()
        finder = IdFinder(self.schema, self._ids(tasks), self.options, self.known, self.notes)
        linker = Linker(self.schema, finder, self.options, self.like, self.notes)
        sources = self._link(linker, finder)
        relations, ids = linker.relations(), finder.ids.to_numpy()
        if not len(ids):
            origins = " and ".join(other.origin for other in self.schema.others)
            raise InputError(
                f"There are no links in {origins}. Add rows, with one column in the role 'source' "
                "and one in the role 'target', or add a table of entities."
            )
        if tasks is not None and relations:
            raise InputError(
                "A data set has tasks or relations, not both. Give the role 'ignore' to the task "
                f"column of {sources[0].table.origin}, or leave out {listing(list(relations))}."
            )
        features, labels = self._features(sources, len(ids)), self._labels(sources, len(ids))
        self.record["relations"] = linker.record(relations)
        for table, reader in self.readers.items():
            self.record["tables"][table.name] |= reader.record
            self.notes += reader.notes
        common: dict[str, Any] = {
            "ids": ids,
            "names": self._names(sources, ids),
            "features": pd.DataFrame(features, index=pd.RangeIndex(len(ids))),
            "codes": labels.codes,
            "classes": labels.names,
            "reading": {**self.record, **self.like, "numbered": self.record["numbered"]},
        }
        data: RelationalData | TaskData
        if tasks is None:
            data = RelationalData(**common, relations=relations)
        else:
            data = TaskData(**common, task_codes=tasks.codes, task_names=tasks.names)
        # What training will leave out is settled by the earlier data, if there is any.
        notes = [*self.notes, *labels.notes, *(() if self.like else content_notes(data))]
        return replace(data, notes=tuple(dict.fromkeys(notes)))

    def _tasks(self) -> Categories | None:
        table = self.schema.entities
        if table is None or not (column := column_with(self.schema.roles[table], "task")):
            return None
        cells, tasks = filled_cells(table, column), read_categories(table, column)
        if (blank := tasks.codes == UNKNOWN).any():
            row = int(blank.argmax())
            raise InputError(
                f"{table.where(row)}: {quoted(cells[row].as_py())} names no task. Fill it in, or "
                "remove the row."
            )
        self.notes += tasks.notes
        return tasks

    def _ids(self, tasks: Categories | None) -> pa.ChunkedArray:
        table, others = self.schema.entities, self.schema.others
        if table is None:
            lists = [other.nodes for other in others if other.nodes is not None]
            tallest = max(others, key=lambda other: other.matrix_height or 0)
            height = tallest.matrix_height or 0
            unit, remedy = "rows without any entry", "Remove them, or add a table of entities."
            check_limit(tallest.origin, height - 2 * len(tallest), MAX_GRAPH_NODES, unit, remedy)
            lists.append(row_ids(height))
            listed = pa.chunked_array([chunk for ids in lists for chunk in ids.chunks], pa.string())
            return pa.chunked_array([listed.unique()])
        if not len(table):
            raise InputError(f"{table.origin} has a header but no rows. Add a row for each entity.")
        if column := column_with(self.schema.roles[table], "id"):
            return read_ids(table, column, tasks.codes if tasks else None)
        self.record["numbered"] = self.known is None
        return row_ids(len(table), 0 if self.known is None else next_number(self.known))

    def _link(self, linker: Linker, finder: IdFinder) -> list[Source]:
        """Hand the linker every relation, and find the tables that describe the entities."""
        schema, rows = self.schema, dict[Table, Ints]()
        for table in sorted(schema.roles, key=lambda table: table is not schema.entities):
            roles = schema.roles[table]
            key = column_with(roles, "id")
            if ends := link_ends(roles):
                rows[table] = linker.add_table(table, ends)
            elif table is schema.entities or (schema.describes_entities(table) and not key):
                rows[table] = np.arange(len(table))
            elif key and schema.describes_entities(table):
                if "label" in roles.values():
                    read_ids(table, key)
                rows[table] = finder.rows_of(table, key)
        sources = list(find_sources(schema, rows, len(finder.ids)))
        for source in sources:
            names = linker.add_columns(source)
            self.record["relations_in_cells"] += names
            self._brought_by(source)["relations"] += names
        for source in sources:  # a column of links may have added ids
            source.reach.resize(len(finder.ids), len(source.table))
        return sources

    def _features(self, sources: list[Source], count: int) -> Columns:
        features: Columns = {}
        for source in sources:
            table = source.table
            columns = self.readers[table].read(self.schema.roles[table])
            check_shape("The data set, with its tables joined,", count, len(features | columns))
            if table is self.schema.entities:
                features = (
                    columns
                    if count == len(table)
                    else {c: pd.Series(v) for c, v in columns.items()}
                )
                continue
            for column, values in columns.items():
                is_prefixed = source.prefix or column in features
                name = f"{source.prefix or table.name}.{column}" if is_prefixed else column
                features[name] = source.gather(values)
                self.record["joined_features"][name] = table.name, str(values.dtype)
                self._brought_by(source)["features"].append(name)
        check_expansion(features)
        if self.like:
            return as_earlier(features, self.like, self.schema, self.known is not None, self.notes)
        return features

    def _brought_by(self, source: Source) -> dict[str, list[str]]:
        """What new rows can take over from known rows that have the same parent."""
        brought: dict[str, list[str]] = {"features": [], "relations": []}
        return self.record["parents"].setdefault(source.via, brought) if source.via else brought

    def _names(self, sources: list[Source], ids: Texts) -> Texts:
        for source in sources:
            if column := column_with(self.schema.roles[source.table], "name"):
                names = np.append(source.table.text(column).to_numpy(), "")[source.rows]
                return np.where(names == "", ids, names)
        return ids.copy()

    def _labels(self, sources: list[Source], count: int) -> Categories:
        found = [
            (t, c) for t, roles in self.schema.roles.items() if (c := column_with(roles, "label"))
        ]
        if not found:
            if self.options.bins and not self.like:
                raise InputError(
                    "There is no label to cut into bins. Give a column the role 'label'."
                )
            return Categories(np.full(count, UNKNOWN), ())
        (table, column), *others = found
        if others and others[0][0].name != table.name:
            origins = " and ".join(table.origin for table, _ in found)
            raise InputError(f"{origins} both have a label. Give that role to one column.")
        source = next((source for source in sources if source.table is table), None)
        if source is None:
            raise InputError(
                f"{table.origin} is not joined to the entities, so {quoted(column)} cannot be "
                "their label. Give its column of their ids the role 'id', or choose it as entities."
            )
        if np.diff(source.reach.indptr).max() > 1:
            raise InputError(
                f"An entity has several rows in {table.origin}, so {quoted(column)} gives it no "
                "single class. Choose another label, or other entities."
            )
        numbers, n_bins = self.readers[table].numbers, self.options.bins
        labels, record = read_labels(self.schema, table, column, numbers, n_bins, self.like)
        self.record |= record
        return replace(labels, codes=np.append(labels.codes, UNKNOWN)[source.rows])
