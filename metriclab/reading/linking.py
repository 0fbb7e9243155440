"""Relations from tables of links and memberships, and from columns of the entity table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.data.relations import Links, Memberships, Relation
from metriclab.data.spelling import spelling_key
from metriclab.errors import InputError
from metriclab.phrases import counted, listing, quoted
from metriclab.reading.categories import Categories, read_categories
from metriclab.reading.entities import filled_cells
from metriclab.reading.guessing import Roles, column_with
from metriclab.reading.limits import MAX_RELATIONS, check_limit
from metriclab.reading.numbers import NumberReader
from metriclab.reading.table import Table, factorize, is_filled, name_key

_NOWHERE = -1


@dataclass(frozen=True)
class _Pairs:
    """One table's part of one relation."""

    sources: Ints
    targets: Ints | None = None  # for links
    groups: pa.ChunkedArray | None = None  # for memberships
    weights: Floats | None = None
    directed: bool | None = None


class Linker:
    """Collects relations among `ids`, which grow if `unknown_ids` is "add"."""

    def __init__(
        self, entities: Table | None, ids: pa.ChunkedArray, unknown_ids: str, notes: list[str]
    ) -> None:
        self.ids = ids
        self._entities = entities
        self._unknown_ids = unknown_ids if entities is not None else "add"
        self._notes = notes
        self._pairs: dict[tuple[str, bool], list[_Pairs]] = defaultdict(list)

    def add_table(
        self, table: Table, roles: Roles, ends: tuple[str, str], decimal: str | None
    ) -> None:
        is_links = roles[ends[1]] == "target"
        if table.matrix_height is None:
            self._check_header(table, ends)
            filled_cells(table, ends[0])
        sources = self.rows_of(table, ends[0])
        targets = self.rows_of(table, ends[1]) if is_links else sources
        groups = None if is_links else table.text(ends[1])
        weights = self._weights(table, column_with(roles, "weight"), decimal) if is_links else None
        filled = is_filled(table.text(ends[1]))
        if not filled.all():
            self._notes.append(
                f"Dropped {counted(int((~filled).sum()), 'row')} with a blank {quoted(ends[1])}, "
                f"the first at {table.where(int(filled.argmin()))}."
            )
        kept = filled & (sources != _NOWHERE) & (targets != _NOWHERE)
        for name, rows in self._split(table, column_with(roles, "relation")):
            rows = rows[kept[rows]]
            self._pairs[name, is_links].append(
                _Pairs(
                    sources[rows],
                    targets=targets[rows] if is_links else None,
                    groups=None if groups is None else groups.take(rows),
                    weights=None if weights is None else weights[rows],
                    directed=table.directed,
                )
            )

    def add_shared_values(self, table: Table, column: str) -> None:
        """Relate entities that have the same value in a column of their own table."""
        words = read_categories(table, column)
        self._notes += words.notes
        rows = np.flatnonzero(words.codes >= 0)
        groups = pa.chunked_array([words.names], pa.string()).take(words.codes[rows])
        self._pairs[column, False].append(_Pairs(rows, groups=groups))

    def add_pointers(self, table: Table, column: str) -> None:
        """Link each entity to the one whose id stands in a column of its row."""
        targets = self.rows_of(table, column)
        rows = np.flatnonzero(targets != _NOWHERE)
        self._pairs[column, True].append(_Pairs(rows, targets[rows], directed=True))

    def relations(self, directed: Mapping[str, bool]) -> dict[str, Relation]:
        _check_count("The data set", len(self._pairs))
        names = [name for name, is_links in self._pairs if is_links]
        by_key = {name_key(name): name for name in names} | {name: name for name in names}
        chosen = {}
        for name, direction in directed.items():
            if (meant := by_key.get(name, by_key.get(name_key(name)))) is None:
                raise InputError(
                    f"{quoted(name)} is not a relation of links, so it has no direction. "
                    f"Those that have: {listing(names) or 'none'}."
                )
            chosen[meant] = direction
        relations: dict[str, Relation] = {}
        for (name, is_links), parts in sorted(self._pairs.items()):
            if is_links:
                relations[name] = self._links(name, parts, chosen.get(name))
            else:
                name = f"{name} (groups)" if name in names else name
                relations[name] = self._memberships(name, parts)
        return relations

    def rows_of(self, table: Table, column: str) -> Ints:
        """The entity that each cell names; -1 for a blank, or an unknown id that is dropped."""
        if table.matrix_height is not None:
            if table.matrix_height != len(self.ids):
                raise InputError(
                    f"{table.origin} has {table.matrix_height:,} rows, but there are "
                    f"{len(self.ids):,} entities. Give it a row for each, in their order."
                )
            return table.columns[column].to_numpy()
        cells, keys = table.text(column), self._keys(table, column)
        rows = pc.index_in(cells, keys).fill_null(_NOWHERE).to_numpy()
        missing = np.flatnonzero((rows == _NOWHERE) & is_filled(cells))
        if len(missing):
            codes, strangers = factorize(cells.take(missing))
            places = self._other_spellings(table, strangers, keys)
            unknown = places == _NOWHERE
            if unknown.any():
                lost = missing[unknown[codes]]
                places[unknown] = self._unknown(table, column, lost, strangers.filter(unknown))
            rows = rows.copy()
            rows[missing] = places[codes]
        return rows

    def _keys(self, table: Table, column: str) -> pa.ChunkedArray:
        """What a column's cells refer to: the ids, unless a foreign key says otherwise."""
        if column in table.references and self._entities is not None:
            parent, key = map(name_key, table.references[column])
            if parent == name_key(self._entities.name) and key in self._entities.column_by_key:
                own = self._entities.text(self._entities.column_by_key[key])
                return pa.chunked_array(own.chunks + self.ids[len(own) :].chunks, pa.string())
        return self.ids

    def _other_spellings(self, table: Table, strangers: pa.Array, keys: pa.ChunkedArray) -> Ints:
        """Match ids that differ from exactly one entity's only in letter case, or as 7.0 from 7."""
        places = np.full(len(strangers), _NOWHERE)
        if self._entities is None:
            return places
        row_of: dict[str, int] = {}
        for row, text in enumerate(keys.to_pylist()):
            key = spelling_key(text).casefold()
            row_of[key] = _NOWHERE if key in row_of else row
        places[:] = [
            row_of.get(spelling_key(s).casefold(), _NOWHERE) for s in strangers.to_pylist()
        ]
        if matched := strangers.filter(places != _NOWHERE).to_pylist():
            self._notes.append(
                f"{table.origin}: {listing(matched)} matched to ids spelled otherwise."
            )
        return places

    def _unknown(self, table: Table, column: str, rows: Ints, ids: pa.Array) -> Ints | int:
        if self._entities is not None:
            problem = (
                f"{table.where(rows[0])}: the id {quoted(ids[0].as_py())} in {quoted(column)} is "
                f"not in {self._entities.origin} ({counted(len(rows), 'row')} like this)."
            )
            if self._unknown_ids == "refuse":
                raise InputError(
                    f"{problem} Correct the id or the id column, or set the option for unknown "
                    "ids to 'drop' or 'add'."
                )
            if self._unknown_ids == "drop":
                self._notes.append(f"{problem} Dropped.")
                return _NOWHERE
            self._notes.append(f"{problem} Added {counted(len(ids), 'id')} without features.")
        self.ids = pa.chunked_array([*self.ids.chunks, ids])
        return np.arange(len(self.ids) - len(ids), len(self.ids))

    def _check_header(self, table: Table, ends: tuple[str, str]) -> None:
        if table.separator and pc.all(pc.is_in(pa.array(ends), self.ids)).as_py():
            raise InputError(
                f"{table.origin} starts with a link, {listing(list(ends))}, where its header "
                "should be. Add a first row that names the columns source and target."
            )

    def _split(self, table: Table, column: str | None) -> Iterator[tuple[str, Ints]]:
        """Each relation's name and rows. Rows that name none take the table's name."""
        kinds = Categories(np.full(len(table), _NOWHERE), ())
        if column is not None:
            remedy = f"Check that {quoted(column)} names the relation, or ignore that column."
            _check_count(table.origin, pc.count_distinct(table.text(column)).as_py(), remedy)
            kinds = read_categories(table, column)
        self._notes += kinds.notes
        order = np.argsort(kinds.codes.astype(np.int16), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(kinds.codes + 1))[:-1])
        for name, rows in zip((table.name, *kinds.names), parts, strict=True):
            if len(rows) or not len(table):
                yield name, rows

    def _weights(self, table: Table, column: str | None, decimal: str | None) -> Floats | None:
        if column is None:
            return None
        numbers = NumberReader(table, decimal)
        weights = numbers.read(column)
        if weights is None or (weights < 0).any():
            row = 0 if weights is None else int((weights < 0).argmax())
            raise InputError(
                f"{table.where(row)}: the weight {quoted(table.text(column)[row].as_py())} is "
                f"not a number of 0 or more. Correct it, or ignore the column {quoted(column)}."
            )
        self._notes += numbers.notes
        return weights

    def _links(self, name: str, parts: list[_Pairs], directed: bool | None) -> Links:
        sources = np.concatenate([part.sources for part in parts])
        targets = np.concatenate([part.targets for part in parts if part.targets is not None])
        weights = np.concatenate(
            [np.full(len(p.sources), np.nan) if p.weights is None else p.weights for p in parts]
        )
        blank, loops = np.isnan(weights), sources == targets
        weights[blank] = 1
        matrix = sparse.csr_array((weights, (sources, targets)), shape=(len(self.ids),) * 2)
        if blank.all():
            matrix.data[:] = 1
        links = Links.from_matrix(matrix, directed)
        mutual = links.matrix.multiply(links.matrix.T).nnz
        if directed is None and parts[0].directed is not None:
            links = Links(links.matrix, parts[0].directed and mutual < links.matrix.nnz)
        zeros = int(((weights == 0) & ~loops).sum())
        repeats = int((~loops).sum()) - zeros - links.matrix.nnz
        self._note_counts(
            name,
            (int(loops.sum()), "self-link", "dropped"),
            (zeros, "link", "of weight 0 dropped"),
            (0 if blank.all() else int(blank.sum()), "blank weight", "taken as 1"),
            (repeats, "repeated link", "merged" if blank.all() else "merged, weights added"),
            (mutual // 2, "pair", f"listed both ways, {'kept' if links.directed else 'merged'}"),
        )
        return links

    def _memberships(self, name: str, parts: list[_Pairs]) -> Memberships:
        members = np.concatenate([part.sources for part in parts])
        chunks = [c for part in parts if part.groups is not None for c in part.groups.chunks]
        codes, groups = factorize(pa.chunked_array(chunks, pa.string()))
        places = pc.rank(groups).to_numpy().astype(np.int32) - 1  # so that row order has no effect
        cells = np.ones(len(members)), (members, places[codes])
        relation = Memberships.from_matrix(
            sparse.csr_array(cells, (len(self.ids), len(groups))), tuple(groups.sort().to_pylist())
        )
        self._note_counts(name, (len(members) - relation.size, "repeated membership", "merged"))
        return relation

    def _note_counts(self, name: str, *changes: tuple[int, str, str]) -> None:
        if told := [f"{counted(count, noun)} {fate}" for count, noun, fate in changes if count]:
            self._notes.append(f"Relation {quoted(name)}: {'; '.join(told)}.")


def _check_count(where: str, count: int, remedy: str = "Merge or leave out some.") -> None:
    check_limit(where, count, MAX_RELATIONS, "relations", remedy)
