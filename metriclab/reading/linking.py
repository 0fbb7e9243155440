"""Relations from tables of links and memberships, and from columns of the entity table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.data.relations import Links, Memberships, Relation, seems_directed
from metriclab.data.spelling import spelling_key
from metriclab.errors import InputError
from metriclab.phrases import counted, listing, quoted
from metriclab.reading.categories import Categories, read_categories
from metriclab.reading.finding import NOWHERE, IdFinder
from metriclab.reading.ids import filled_cells
from metriclab.reading.limits import MAX_RELATIONS, check_limit
from metriclab.reading.lists import holds_lists, split_names
from metriclab.reading.numbers import NumberReader
from metriclab.reading.options import Options
from metriclab.reading.schema.schema import Schema
from metriclab.reading.sources import Source
from metriclab.reading.table import Table, column_with, factorize, is_filled, name_key


class NoSuchLinks(InputError):
    def __init__(self, name: str, others: Sequence[str] = ()) -> None:
        self.name = name
        super().__init__(
            f"{quoted(name)} is not a relation of links, so it has no direction. "
            f"Those that have: {listing(list(others)) or 'none'}."
        )


@dataclass(frozen=True)
class _Pairs:
    """One table's part of one relation."""

    sources: Ints
    targets: Ints | None = None  # for links
    groups: pa.ChunkedArray | None = None  # for memberships
    weights: Floats | None = None
    directed: bool | None = None


class Linker:
    """Collects relations. Those of earlier files, in `like`, keep their names and directions."""

    def __init__(
        self,
        schema: Schema,
        finder: IdFinder,
        options: Options,
        like: Mapping[str, Any],
        notes: list[str],
    ) -> None:
        self._schema, self._finder, self._options, self._notes = schema, finder, options, notes
        self._earlier: Mapping[str, Any] = like.get("relations", {})
        self._pairs: dict[tuple[str, bool], list[_Pairs]] = defaultdict(list)

    def add_table(self, table: Table, ends: tuple[str, str]) -> Ints:
        """Add a table of links or memberships, and return each row's first entity."""
        roles = self._schema.roles[table]
        is_links = roles[ends[1]] == "target"
        if table.matrix_height is None:
            self._check_header(table, ends)
            if ends[0] not in table.references:  # a database's key may be null
                filled_cells(table, ends[0])
        sources = self._finder.rows_of(table, ends[0])
        targets = self._finder.rows_of(table, ends[1]) if is_links else sources
        weights = self._weights(table, column_with(roles, "weight")) if is_links else None
        kinds = list(self._split(table, column_with(roles, "relation")))
        for end in [ends[1]] if is_links else [c for c in roles if roles[c] == "group"]:
            filled = is_filled(table.text(end))
            if not filled.all():
                self._notes.append(
                    f"Dropped {counted(int((~filled).sum()), 'row')} with a blank {quoted(end)}, "
                    f"the first at {table.where(int(filled.argmin()))}."
                )
            kept = filled & (sources != NOWHERE) & (targets != NOWHERE)
            for name, rows in kinds:
                rows = rows[kept[rows]]
                if not is_links:
                    pairs = _Pairs(sources[rows], groups=table.text(end).take(rows))
                    self._add(name if end == ends[1] else f"{name}.{end}", pairs)
                    continue
                for signed, part in _by_sign(name, rows, weights):
                    strengths = None if weights is None else abs(weights[part])
                    pairs = _Pairs(sources[part], targets[part], None, strengths, table.directed)
                    self._add(signed, pairs)
        return sources

    def add_columns(self, source: Source) -> list[str]:
        """Relate entities by the columns of a table that describes them. Returns the names."""
        table, names = source.table, []
        for column, role in self._schema.roles[table].items():
            if role not in ("relation", "link"):
                continue
            rows, items = self._items(table, column)
            if role == "link":
                targets = self._finder.rows_of(items, column)
                found = targets != NOWHERE
                pairs = _Pairs(rows[found], targets[found], directed=True)
            else:
                entities, places = source.reach[:, rows].nonzero()
                groups = self._groups(items, column).take(places)
                found = is_filled(groups)
                pairs = _Pairs(entities[found], groups=groups.filter(found))
            is_taken = table is not self._schema.entities and (column, False) in self._pairs
            names.append(
                self._add(f"{source.prefix or table.name}.{column}" if is_taken else column, pairs)
            )
        return names

    def relations(self) -> dict[str, Relation]:
        nobody = np.arange(0, dtype=np.int32)
        for name, earlier in self._earlier.items():
            plain = name.removesuffix(" (groups)")
            key = plain if plain in self._earlier else name, earlier["links"]
            self._pairs[key].append(_Pairs(nobody, nobody))
        _check_count("The data set", len(self._pairs))
        names = [name for name, is_links in self._pairs if is_links]
        by_key = {name_key(name): name for name in names} | {name: name for name in names}
        chosen = {name: earlier["directed"] for name, earlier in self._earlier.items()}
        for name, direction in self._options.directed.items():
            if (meant := by_key.get(name, by_key.get(name_key(name)))) is None:
                raise NoSuchLinks(name, names)
            chosen[meant] = direction
        relations: dict[str, Relation] = {}
        for (name, is_links), parts in sorted(self._pairs.items()):
            if is_links:
                relations[name] = self._links(name, parts, chosen.get(name))
            else:
                name = f"{name} (groups)" if name in names else name
                relations[name] = self._memberships(name, parts)
        return relations

    @staticmethod
    def record(relations: Mapping[str, Relation]) -> dict[str, dict[str, bool]]:
        return {
            name: {"links": isinstance(relation, Links), "directed": bool(relation.directed)}
            for name, relation in relations.items()
        }

    def _add(self, name: str, pairs: _Pairs) -> str:
        if name not in self._earlier:
            name = next((n for n in self._earlier if spelling_key(n) == spelling_key(name)), name)
        self._pairs[name, pairs.groups is None].append(pairs)
        return name

    def _items(self, table: Table, column: str) -> tuple[Ints, Table]:
        """A table with a row for each item of the column's lists, and the row that it is from."""
        if column in self._schema.references.get(table, {}) or not holds_lists(table, column):
            return np.arange(len(table)), table
        rows, cells = split_names(table, column)
        numbers = table.row_numbers[rows]
        return rows, replace(table, columns={column: cells}, row_numbers=numbers, parts=())

    def _groups(self, table: Table, column: str) -> pa.ChunkedArray:
        if column in self._schema.references.get(table, {}):
            return table.text(column)  # keys are exact
        words = read_categories(table, column)
        self._notes += words.notes
        return pa.chunked_array([[*words.names, ""]], pa.string()).take(
            words.codes % (len(words.names) + 1)
        )

    def _check_header(self, table: Table, ends: tuple[str, str]) -> None:
        if (
            table.separator
            and table.has_header
            and pc.all(pc.is_in(pa.array(ends), self._finder.ids)).as_py()
        ):
            raise InputError(
                f"{table.origin} starts with a link, {listing(list(ends))}, where its header "
                "should be. Add a first row that names the columns source and target, or set the "
                "option 'header' to none."
            )

    def _split(self, table: Table, column: str | None) -> Iterator[tuple[str, Ints]]:
        """Each relation's name and rows. Rows that name none take the table's name."""
        kinds = Categories(np.full(len(table), NOWHERE), ())
        if column is not None:
            remedy = f"Check that {quoted(column)} names the relation, or ignore that column."
            kinds = read_categories(
                table, column, check=lambda n: _check_count(table.origin, n, remedy)
            )
        self._notes += kinds.notes
        order = np.argsort(kinds.codes.astype(np.int16), kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(kinds.codes + 1))[:-1])
        for name, rows in zip((table.name, *kinds.names), parts, strict=True):
            if len(rows) or not len(table):
                yield name, rows

    def _weights(self, table: Table, column: str | None) -> Floats | None:
        if column is None:
            return None
        numbers = NumberReader(table, self._options.decimal)
        weights = numbers.read(column)
        if weights is None:
            raise InputError(
                f"{table.where(0)}: the weight {quoted(table.text(column)[0].as_py())} is not a "
                f"number. Correct it, or give the column {quoted(column)} the role 'ignore'."
            )
        if negative := int((weights < 0).sum()):
            self._notes.append(
                f"{table.origin}: the negative weights, in {counted(negative, 'row')}, form a "
                "relation of their own."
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
        matrix = sparse.csr_array((weights, (sources, targets)), shape=(len(self._finder.ids),) * 2)
        if blank.all():
            matrix.data[:] = 1
        listed = Links.from_matrix(matrix, directed=False).matrix
        returned = listed.T.tocsr().multiply(listed.sign())  # each link's weight the other way
        unequal = (
            0 if blank.all() else (returned - listed.multiply(returned.sign())).count_nonzero()
        )
        if directed is None and parts[0].directed is not None:
            directed = parts[0].directed and (returned.nnz < listed.nnz or unequal > 0)
        elif directed is None:
            directed = seems_directed(listed.nnz, returned.nnz)
        links = Links(listed, directed)
        fate = "kept" if links.directed else "merged"
        # Equal weights are one link written twice. If most differ, each way has its own share.
        if not links.directed and unequal > returned.nnz / 2:
            links, fate = Links(listed + returned, False), "merged, weights added"
        elif not links.directed and unequal:
            fate = "merged, the larger weight kept"
        zeros = int(((weights == 0) & ~loops).sum())
        repeats = int((~loops).sum()) - zeros - links.matrix.nnz
        self._note_counts(
            name,
            (int(loops.sum()), "self-link", "dropped"),
            (zeros, "link", "of weight 0 dropped"),
            (0 if blank.all() else int(blank.sum()), "blank weight", "taken as 1"),
            (repeats, "repeated link", "merged" if blank.all() else "merged, weights added"),
            (returned.nnz // 2, "pair", f"listed both ways, {fate}"),
        )
        return links

    def _memberships(self, name: str, parts: list[_Pairs]) -> Memberships:
        members = np.concatenate([part.sources for part in parts])
        chunks = [c for part in parts if part.groups is not None for c in part.groups.chunks]
        codes, groups = factorize(pa.chunked_array(chunks, pa.string()))
        places = pc.rank(groups).to_numpy().astype(np.int32) - 1  # so that row order has no effect
        cells = np.ones(len(members)), (members, places[codes])
        relation = Memberships.from_matrix(
            sparse.csr_array(cells, (len(self._finder.ids), len(groups))),
            tuple(groups.sort().to_pylist()),
        )
        self._note_counts(name, (len(members) - relation.size, "repeated membership", "merged"))
        return relation

    def _note_counts(self, name: str, *changes: tuple[int, str, str]) -> None:
        if told := [f"{counted(count, noun)} {fate}" for count, noun, fate in changes if count]:
            self._notes.append(f"Relation {quoted(name)}: {'; '.join(told)}.")


def _by_sign(name: str, rows: Ints, weights: Floats | None) -> Iterator[tuple[str, Ints]]:
    """Distrust is not a weak kind of trust, so negative links are a relation of their own."""
    if weights is None:
        yield name, rows
        return
    negative = weights[rows] < 0
    if not (len(rows) and negative.all()):
        yield name, rows[~negative]
    if negative.any():
        yield f"{name} (negative)", rows[negative]


def _check_count(where: str, count: int, remedy: str = "Merge or leave out some.") -> None:
    check_limit(where, count, MAX_RELATIONS, "relations", remedy)
