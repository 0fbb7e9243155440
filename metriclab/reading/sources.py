"""The tables that describe the entities, and which of their rows describe which entity."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metriclab.arrays import Ints
from metriclab.reading import limits
from metriclab.reading.schema.schema import Schema, Step
from metriclab.reading.table import Table, link_ends, without_blanks


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    reach: sparse.csr_array  # 1 where an entity is described by a row
    prefix: str = ""  # of its features' names
    via: str = ""  # the column of the entity table that leads to it

    @property
    def rows(self) -> Ints:
        """Each entity's first row; -1 where it has none."""
        firsts = np.append(self.reach.indices, -1)[self.reach.indptr[:-1]]
        return np.where(np.diff(self.reach.indptr) > 0, firsts, -1)

    def gather(self, values: Any) -> Any:
        """For each entity: the mean, the most frequent value, or all the text of its rows."""
        if isinstance(values, np.ndarray):
            known = ~np.isnan(values)
            counts = self.reach @ known.astype(float)
            return self.reach @ np.where(known, values, 0) / np.where(counts > 0, counts, np.nan)
        if isinstance(values, pd.Categorical):
            return self._most_frequent(values)
        return self._all_text(values)

    def _most_frequent(self, values: pd.Categorical) -> pd.Categorical:
        shape = len(values), max(1, len(values.categories))
        counts = (self.reach @ _leading(np.arange(len(values)), values.codes, shape)).tocoo()
        order = np.lexsort((counts.col, -counts.data, counts.row))
        rows, firsts = np.unique(counts.row[order], return_index=True)
        codes = np.full(self.reach.shape[0], -1)
        codes[rows] = counts.col[order][firsts]
        return pd.Categorical.from_codes(codes, values.categories).remove_unused_categories()

    def _all_text(self, values: Any) -> Any:
        texts = pa.table({"": values})[0].cast(pa.large_string()).fill_null("").combine_chunks()
        size = int(np.asarray(pc.binary_length(texts))[self.reach.indices].sum())
        where, remedy = f"The text of {self.table.origin}, joined,", "Give it the role 'ignore'."
        limits.check_limit(where, size, limits.MAX_JOINED_TEXT, "bytes", remedy)
        starts = self.reach.indptr.astype(np.int64)
        lists = pa.LargeListArray.from_arrays(starts, texts.take(self.reach.indices))
        joined = pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
        return without_blanks(pc.utf8_trim_whitespace(joined)).to_pandas().array


def find_sources(schema: Schema, entity_rows: Mapping[Table, Ints], count: int) -> Iterator[Source]:
    """The entity table, the tables with more columns for it, and those that keys lead to.

    `entity_rows` gives the entity of each row in the tables that name one.
    """
    reach: dict[Table | Step, sparse.csr_array] = {}
    for table, rows in entity_rows.items():
        is_source = not link_ends(schema.roles[table])
        if is_source or any(step.child is table for step in schema.steps):
            reach[table] = _leading(rows, np.arange(len(table)), (count, len(table)))
        if is_source:
            yield Source(table, reach[table])
    for step in schema.steps:
        child, parent, first = step.child, step.parent, step.before or step
        keys = without_blanks(parent.text(step.key))
        places = pc.index_in(child.text(step.column), keys).fill_null(-1).to_numpy()
        hop = _leading(np.arange(len(child)), places, (len(child), len(parent)))
        reach[step] = (reach[step.before or child] @ hop).sign().sorted_indices()
        via = first.column if first.child is schema.entities else ""
        yield Source(parent, reach[step], step.prefix, via)


def _leading(starts: Ints, ends: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """1 where a start leads to an end. A negative place leads nowhere."""
    kept = (starts >= 0) & (ends >= 0)
    return sparse.csr_array((np.ones(kept.sum()), (starts[kept], ends[kept])), shape).sign()
