"""The two kinds of data set: entities with relations, and rows split into tasks."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Ints, Texts
from metriclab.data.keys import keys_of
from metriclab.data.labels import label_names
from metriclab.data.relations import Relation
from metriclab.data.spelling import without_zeros
from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.printing import Summarised


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Dataset(Summarised):
    """What both kinds hold. Treat it as read-only; `dataclasses.replace` makes a changed copy."""

    ids: Texts
    names: Texts  # for display; the ids where there are no names
    features: pd.DataFrame  # numbers as float64, categories, and free text as str; NaN for a gap
    codes: Ints  # each row's place in `classes`, or labels.UNKNOWN
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()  # what reading filled, dropped or merged
    reading: dict[str, Any] = field(default_factory=dict)  # for `load(like=...)`; holds no rows

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def labels(self) -> Texts:
        """Each row's class, or None where it is unknown: an estimator's `y`."""
        return self.class_names(self.codes)

    def class_names(self, codes: Ints) -> Texts:
        return label_names(codes, self.classes)

    def rows_of(self, ids: Sequence[object]) -> Ints:
        """Where each of these ids stands."""
        if not self._index.is_unique:
            raise InputError("The same id stands in several tasks, so it does not name one row.")
        texts = (text if text in self._index else without_zeros(text) for text in map(str, ids))
        rows = self._index.get_indexer(pd.Index(list(texts), dtype=object))
        if (rows < 0).any():
            raise InputError(f"No row has the id {quoted(str(ids[rows.argmin()]))}.")
        return rows

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.ids, dtype=object)

    @cached_property
    def keys(self) -> Ints:
        """A number for each row that follows from its id. Splits are drawn from these."""
        return keys_of(self.ids)

    @cached_property
    def digest(self) -> str:
        """A hash of all the content, to key caches on."""
        digest = hashlib.sha256()
        for part in self._content():
            is_array = isinstance(part, np.ndarray)
            digest.update(part.tobytes() if is_array else repr(part).encode())
        return digest.hexdigest()

    def _summary(self) -> dict[str, str]:
        return {
            "Rows": f"{len(self):,}, of which {np.sum(self.codes >= 0):,} have a label",
            "Classes": self._listed(self.classes),
            "Features": self._listed(self.features),
        }

    def _content(self) -> Iterator[Any]:
        yield self.ids.tolist(), self.names.tolist(), self.classes, list(self.features)
        yield self.codes
        for _, column in self.features.items():
            yield pd.util.hash_pandas_object(column, index=False).to_numpy()


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RelationalData(Dataset):
    """Entities and the relations between them, as `metriclab.load` returns them.

    Attributes
    ----------
    ids, names, labels : arrays
        An entry for each row. A label that is not known is None.
    features : data frame
    relations : dict of Links or Memberships
        By name. Each has a `size`: its number of links or memberships.

    Examples
    --------
    >>> list(metriclab.load_sample("countries").relations)
    ['border', 'same_currency', 'same_language']
    """

    relations: dict[str, Relation] = field(default_factory=dict)

    def _summary(self) -> dict[str, str]:
        return super()._summary() | {"Relations": self._listed(self.relations)}

    def _content(self) -> Iterator[Any]:
        yield from super()._content()
        for name, relation in self.relations.items():
            yield name, type(relation).__name__, relation.directed
            yield from (relation.matrix.indptr, relation.matrix.indices, relation.matrix.data)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class TaskData(Dataset):
    """Rows that belong to several tasks, as `metriclab.load` returns them.

    Attributes
    ----------
    ids, names, labels, tasks : arrays
        An entry for each row. A label that is not known is None.
    features : data frame

    Examples
    --------
    >>> metriclab.load_sample("wine_quality").task_names
    ('red', 'white')
    """

    task_codes: Ints  # each row's place in `task_names`
    task_names: tuple[str, ...]

    @property
    def tasks(self) -> Texts:
        """Each row's task."""
        return np.array(self.task_names, dtype=object)[self.task_codes]

    @cached_property
    def keys(self) -> Ints:
        return keys_of(self.tasks, self.ids)

    def _summary(self) -> dict[str, str]:
        return super()._summary() | {"Tasks": self._listed(self.task_names)}

    def _content(self) -> Iterator[Any]:
        yield from super()._content()
        yield from (self.task_names, self.task_codes)
