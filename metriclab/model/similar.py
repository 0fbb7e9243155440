"""The rows that are most like one row or a phrase, and what makes them so."""

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.likeness import likenesses
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.relations import Memberships
from metriclab.errors import InputError
from metriclab.phrases import counted

MAX_NAMED = 4
MAX_EXPLAINED = 50


def nearest_rows(points: Floats, query: Floats, k: int, but: int | None = None) -> pd.Series:
    """The distances of the k nearest rows, indexed by row."""
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number, 1 or more, not {k!r}.")
    rough = np.vecdot(points, points) - 2 * (points @ query)
    rows = np.argpartition(rough, k + 1)[: k + 2] if len(rough) > k + 2 else np.arange(len(rough))
    rows = np.sort(rows[rows != but])
    distances = pd.Series(np.linalg.norm(points[rows] - query, axis=1), rows)
    return distances.sort_values(kind="stable").head(k)


def similar_table(
    data: Dataset, encoder: ColumnEncoder, found: pd.Series, query: int | pd.DataFrame
) -> pd.DataFrame:
    """`id`, `name`, `distance`, `label`, `shared` and `differs` for the rows that were found for a
    row of the data, or for the features of a phrase."""
    rows = found.index.to_numpy()
    explained, shared, differs = rows[:MAX_EXPLAINED], [""] * len(rows), [""] * len(rows)
    if isinstance(query, pd.DataFrame):
        own, ties = query, [[] for _ in explained]  # type: ignore[var-annotated]
    else:
        own, ties = data.features.iloc[[query]], _ties(data, query, explained)
    features = pd.concat([own, data.features.iloc[explained]], ignore_index=True)
    for place, likeness in enumerate(likenesses(encoder, features, words_only=own is query)):
        shared[place] = "; ".join(likeness.shared[:MAX_NAMED] + ties[place][:MAX_NAMED])
        differs[place] = "; ".join(likeness.differs[:MAX_NAMED])
    table = {
        "id": data.ids[rows],
        "name": data.names[rows],
        "distance": found.to_numpy(),
        "label": data.class_names(data.codes[rows]),
        **({"task": data.tasks[rows]} if isinstance(data, TaskData) else {}),
        "shared": shared,
        "differs": differs,
    }
    return pd.DataFrame(table, index=rows)


def phrase_features(data: Dataset, encoder: ColumnEncoder, phrase: str) -> pd.DataFrame:
    """A row that has the phrase in every column of text, and nothing else."""
    if not encoder.texts_:
        raise InputError("The data has no column of free text, so a phrase cannot be placed.")
    row = data.features.iloc[:0].reindex([0]).assign(**dict.fromkeys(encoder.texts_, phrase))
    if not likenesses(encoder, pd.concat([row, row]), words_only=True)[0].shared:
        raise InputError("None of those words occurs often enough in the data. Try others.")
    return row


def _ties(data: Dataset, row: int, others: Ints) -> list[list[str]]:
    """For each of the others: the groups and links that it shares with the row."""
    ties: list[list[str]] = [[] for _ in others]
    for name, relation in data.relations.items() if isinstance(data, RelationalData) else ():
        both = relation.matrix[others].multiply(relation.matrix[[row]]).tocsr()
        if isinstance(relation, Memberships):
            for place, group in zip(*both.nonzero(), strict=True):
                named = relation.group_names
                ties[place].append(f"{name}: {named[group]}" if named else name)
            continue
        own = np.full(len(others), row)
        is_linked = relation.matrix[others, own] + relation.matrix[own, others] > 0
        for place, common in enumerate(np.diff(both.indptr)):
            if is_linked[place] or common:
                through = f"{counted(common, 'neighbour')} in {name}"
                ties[place].append(f"a link in {name}" if is_linked[place] else through)
    return ties
