"""One data set from an old one and new rows that may link to it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.arrays import Bools, Ints
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Links, Memberships, Relation
from metriclab.data.spelling import united_names
from metriclab.errors import InputError
from metriclab.phrases import quoted


def join(old: Dataset, new: Dataset) -> RelationalData | TaskData:
    """The old rows in their places, followed by the new ones.

    A new row with an old id replaces that row, unless it has neither features nor a label: then
    it only stands for the old row in links. Relations, groups, classes and tasks join by name.
    """
    places = joined_rows(old, new)
    count = max(len(old), int(places.max(initial=-1)) + 1)
    taken = (places >= len(old)) | ~is_placeholder(new)
    picks = np.arange(count)  # each joined row's place in the old and new rows, end to end
    picks[places[taken]] = len(old) + np.flatnonzero(taken)

    ids, names = new.ids, new.names
    if _is_numbered(new):
        ids = (next_number(old) + np.arange(len(new))).astype(str).astype(object)
        names = np.where(names == new.ids, ids, names)
    classes, codes = _united(old.classes, old.codes, new.classes, new.codes)
    common: dict[str, Any] = {
        "ids": np.concatenate([old.ids, ids])[picks],
        "names": np.concatenate([old.names, names])[picks],
        "features": _features(old.features, new.features, picks),
        "codes": codes[picks],
        "classes": classes,
        "notes": new.notes,
        "reading": old.reading or new.reading,
    }
    if isinstance(old, TaskData) and isinstance(new, TaskData):
        tasks, codes = _united(old.task_names, old.task_codes, new.task_names, new.task_codes)
        return TaskData(**common, task_names=tasks, task_codes=codes[picks])
    before, after = (getattr(data, "relations", {}) for data in (old, new))
    # What a row's own cells said of it, such as its album, goes with the row that is replaced.
    in_cells, stays = new.reading.get("relations_in_cells", ()), picks[: len(old)] < len(old)
    relations = {}
    for name in before | after:
        rows = np.flatnonzero(stays | (name not in in_cells))
        relations[name] = _relation(name, before.get(name), rows, after.get(name), places, count)
    joined = RelationalData(**common, relations=relations)
    for via, brought in new.reading.get("parents", {}).items():
        joined = _with_known_parents(joined, picks >= len(old), via, brought)
    return joined


def joined_rows(old: Dataset, new: Dataset) -> Ints:
    """Where each row of `new` stands in `join(old, new)`."""
    if isinstance(old, TaskData) != isinstance(new, TaskData):
        raise InputError(
            "Only one of the two data sets has tasks. Give both a task column, or neither."
        )
    places = np.full(len(new), -1)
    if not _is_numbered(new):
        row_of = {key: row for row, key in enumerate(_keys(old))}
        places[:] = [row_of.get(key, -1) for key in _keys(new)]
    places[places < 0] = len(old) + np.arange((places < 0).sum())
    return places


def is_placeholder(data: Dataset) -> Bools:
    """The rows that have neither features nor a label, such as ids that only links name."""
    return (data.codes == UNKNOWN) & data.features.isna().to_numpy(bool).all(axis=1)


def _with_known_parents(
    data: RelationalData, is_new: Bools, via: str, brought: dict[str, list[str]]
) -> RelationalData:
    """A new track of a known album has that album's artist and features, without its table."""
    if via not in data.relations:
        return data
    members, groups = data.relations[via].matrix.nonzero()
    donor_of = np.full(data.relations[via].matrix.shape[1], -1)
    donor_of[groups[~is_new[members]]] = members[~is_new[members]]
    found = is_new[members] & (donor_of[groups] >= 0)
    donors = np.arange(len(data))
    donors[members[found]] = donor_of[groups[found]]
    features, relations = data.features.copy(deep=False), dict(data.relations)
    for name in features.columns.intersection(brought["features"]):
        own = features[name]
        features[name] = own.where(own.notna(), own.array[donors])
    for name in relations.keys() & brought["relations"]:
        matrix = relations[name].matrix
        rows = np.where(np.diff(matrix.indptr) > 0, np.arange(len(data)), donors)
        relations[name] = replace(relations[name], matrix=matrix[rows])
    return replace(data, features=features, relations=relations)


def _is_numbered(data: Dataset) -> bool:
    """Row numbers are no ids: row 0 of one file is not row 0 of another."""
    return bool(data.reading.get("numbered"))


def next_number(old: Dataset) -> int:
    """The id of the first new row, if new rows have no ids of their own."""
    return max([len(old), *(int(text) + 1 for text in map(str, old.ids) if text.isdecimal())])


def _keys(data: Dataset) -> Iterable[Any]:
    return zip(data.tasks, data.ids, strict=True) if isinstance(data, TaskData) else data.ids


def _united(
    old: Iterable[str], old_codes: Ints, new: Iterable[str], new_codes: Ints
) -> tuple[tuple[str, ...], Ints]:
    names, places = united_names(old, new)
    return names, np.concatenate([old_codes, np.append(places, UNKNOWN)[new_codes]])


def _features(old: pd.DataFrame, new: pd.DataFrame, picks: Ints) -> pd.DataFrame:
    columns = {}
    for name in dict.fromkeys([*old, *new]):
        first, second = (
            frame[name] if name in frame else pd.Series(np.nan, frame.index) for frame in (old, new)
        )
        kind = (first if name in old else second).dtype
        if kind == "category":
            first, second = _as_categories(first), _as_categories(second)
            names, codes = _united(
                first.cat.categories, first.cat.codes, second.cat.categories, second.cat.codes
            )
            columns[name] = pd.Categorical.from_codes(codes[picks], pd.Index(names))
            continue
        try:
            both = pd.concat([first.astype(kind), second.astype(kind)])
        except (TypeError, ValueError):
            raise InputError(
                f"Column {quoted(str(name))} holds numbers in the old rows and text in the new. "
                "Correct its cells."
            ) from None
        columns[name] = both.array[picks]
    return pd.DataFrame(columns, index=pd.RangeIndex(len(picks)))


def _as_categories(column: pd.Series) -> pd.Series:
    """A few new rows may hold only those categories that look like numbers."""
    return column.astype("category").cat.rename_categories(
        lambda value: f"{value:.15g}" if isinstance(value, float) else value
    )


def _relation(
    name: str, old: Relation | None, kept: Ints, new: Relation | None, places: Ints, count: int
) -> Relation:
    if old is not None and new is not None and type(old) is not type(new):
        raise InputError(
            f"Relation {quoted(name)} is links in one data set and groups in the other. Rename one."
        )
    first = old or new
    assert first is not None
    groups, columns, width = None, places, count
    if isinstance(first, Memberships):
        groups, columns = united_names(_group_names(old), _group_names(new))
        width = len(groups)
    matrix = sparse.csr_array((count, width))
    if old is not None:
        cells = old.matrix[kept].tocoo()
        matrix = sparse.csr_array((cells.data, (kept[cells.row], cells.col)), matrix.shape)
    if new is not None:
        cells = new.matrix.tocoo()
        added = sparse.csr_array(
            (cells.data, (places[cells.row], columns[cells.col])), matrix.shape
        )
        matrix = matrix.maximum(added)  # a link that both list is one link
    if isinstance(first, Links):
        return replace(first, matrix=matrix)
    return Memberships.from_matrix(matrix, groups)


def _group_names(relation: Relation | None) -> Iterable[str]:
    """Groups without names are known by their columns' numbers."""
    if not isinstance(relation, Memberships):
        return ()
    return relation.group_names or map(str, range(relation.matrix.shape[1]))
