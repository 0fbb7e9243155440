"""Find the entity that a cell names, and deal with the ids that name none."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Ints
from metriclab.data.dataset import Dataset
from metriclab.data.spelling import spelling_key
from metriclab.errors import InputError
from metriclab.phrases import counted, listing, quoted
from metriclab.reading.options import Options
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Table, factorize, is_filled, without_blanks

NOWHERE = -1


class IdFinder:
    """`ids` grow by the ids of `known` that are named, and by unknown ids that are added."""

    def __init__(
        self,
        schema: Schema,
        ids: pa.ChunkedArray,
        options: Options,
        known: Dataset | None,
        notes: list[str],
    ) -> None:
        self.ids = ids
        self._schema, self._unknown_ids, self._notes = schema, options.unknown_ids, notes
        self._known = None if known is None else pa.chunked_array([known.ids], pa.string())
        lists = [schema.entities.origin] if schema.entities is not None else []
        if known is not None and known.reading.get("entities", "") is not None:
            lists.append("the known data")
        self._listed_in = " or ".join(lists)  # nowhere, if the links alone give the entities

    def rows_of(self, table: Table, column: str) -> Ints:
        """The entity that each cell names; -1 for a blank, or an unknown id that is dropped."""
        main = self._schema.entities
        if table.matrix_height is not None:
            if table.matrix_height != (count := len(self.ids if main is None else main)):
                raise InputError(
                    f"{table.origin} has {table.matrix_height:,} rows, but there are "
                    f"{count:,} entities. Give it a row for each, in their order."
                )
            return table.columns[column].to_numpy()
        cells, keys = table.text(column), self._keys(table, column)
        rows = pc.index_in(cells, keys).fill_null(NOWHERE).to_numpy()
        missing = np.flatnonzero((rows == NOWHERE) & is_filled(cells))
        if not len(missing):
            return rows
        codes, strangers = factorize(cells.take(missing))
        places = np.full(len(strangers), NOWHERE)
        if self._known is not None:
            old = self._matches(table, strangers, self._known)
            found, positions = np.unique(old[old != NOWHERE], return_inverse=True)
            places[old != NOWHERE] = self._appended(self._known.take(found).combine_chunks())[
                positions
            ]
        if main is not None:
            rest = places == NOWHERE
            places[rest] = self._matches(table, strangers.filter(rest), keys)
        if (unknown := places == NOWHERE).any():
            lost = missing[unknown[codes]]
            places[unknown] = self._unknown(table, column, lost, strangers.filter(unknown))
        rows = rows.copy()
        rows[missing] = places[codes]
        return rows

    def _keys(self, table: Table, column: str) -> pa.ChunkedArray:
        """What a column's cells refer to: the ids, unless a foreign key says otherwise."""
        parent, key = self._schema.lookup(table, column) or (None, "")
        if parent is None or parent is not self._schema.entities:
            return self.ids
        own = without_blanks(parent.text(key))
        return pa.chunked_array(own.chunks + self.ids[len(own) :].chunks, pa.string())

    def _matches(self, table: Table, strangers: pa.Array, keys: pa.ChunkedArray) -> Ints:
        """Exact matches, or ids that differ from just one key in letter case, or as 7.0 from 7."""
        places = pc.index_in(strangers, keys).fill_null(NOWHERE).to_numpy().astype(np.intp)
        if not (rest := places == NOWHERE).any():
            return places
        row_of: dict[str, int] = {}
        for row, text in enumerate(keys.to_pylist()):
            key = spelling_key(text or "").casefold()
            row_of[key] = NOWHERE if key in row_of else row
        texts = strangers.filter(rest).to_pylist()
        places[rest] = [row_of.get(spelling_key(text).casefold(), NOWHERE) for text in texts]
        if matched := strangers.filter(rest & (places != NOWHERE)).to_pylist():
            note = f"{table.origin}: {listing(matched)} matched to ids spelled otherwise."
            self._notes.append(note)
        return places

    def _unknown(self, table: Table, column: str, rows: Ints, ids: pa.Array) -> Ints | int:
        if self._listed_in:
            problem = (
                f"{table.where(rows[0])}: the id {quoted(ids[0].as_py())} in {quoted(column)} is "
                f"not in {self._listed_in} ({counted(len(rows), 'row')} like this)."
            )
            choice = self._unknown_ids or table.unknown_ids
            if choice == "refuse":
                raise InputError(
                    f"{problem} Correct the id or the id column, or set the option for unknown "
                    "ids (unknown_ids, --unknown-ids) to 'drop' or 'add'."
                )
            if choice == "drop":
                self._notes.append(f"{problem} Dropped.")
                return NOWHERE
            self._notes.append(f"{problem} Added {counted(len(ids), 'id')} without features.")
        self.ids = pa.chunked_array([*self.ids.chunks, ids])
        return np.arange(len(self.ids) - len(ids), len(self.ids))

    def _appended(self, ids: pa.Array) -> Ints:
        """The rows of these ids, which are added where they have none yet."""
        fresh = ids.filter(pc.invert(pc.is_in(ids, self.ids)))
        self.ids = pa.chunked_array([*self.ids.chunks, fresh])
        return np.asarray(pc.index_in(ids, self.ids))
