"""Relational context: what the relations know about each entity, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from metriclab.arrays import Floats, Ints
from metriclab.columns.graph import Graph
from metriclab.columns.shares import MAX_CLASSES, class_marks, class_shares
from metriclab.context.rescal import rescal_factors
from metriclab.data.keys import lots
from metriclab.data.labels import encode_labels, labelled_rows
from metriclab.data.relations import Links, as_relations
from metriclab.errors import InputError
from metriclab.memo import Memo

BLOCKS = ("degrees", "neighbours", "diffusion", "position", "classes", "propagation")
LABEL_BLOCKS = ("classes", "propagation")  # those that come from labels
N_POSITIONS = 64
MAX_CHANNELS = 100
MAX_SHARE_COLUMNS = 100


class RelationalContext(BaseEstimator):
    """Builds these blocks of columns from X, the known labels and the relations:

    - `degrees`: the log degree overall, of the neighbours, and in each relation
    - `neighbours`: the neighbours' mean of each column of X
    - `diffusion`: the rows of X, smoothed over eight hops and brought to unit length
    - `position`: only without labels; random codes of the neighbours, smoothed in the same way,
      so that entities in one part of the network get like codes
    - `classes`: the neighbours' class shares, overall and in each relation
    - `propagation`: class shares two hops away, and propagated over six hops
    - `rescal`: `rank` RESCAL factors, which are comparable within one call only

    Label-derived columns are cross-fitted: no row sees its own label. Above 50 classes they hold
    a code of the classes, and not a column for each. X may have no columns.

    `fit` fixes which columns there are; `transform` computes them for a whole data set. Given
    the data set's `keys`, the result does not depend on the order of the rows.
    """

    keyed_ = True  # False in a model file of version 1

    def __init__(
        self, blocks: Sequence[str] = BLOCKS, rank: int = 10, random_state: int = 0
    ) -> None:
        self.blocks = blocks
        self.rank = rank
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None, relations: Mapping[str, Any]) -> Self:
        self._lay_out(X, y, relations, Memo(0))
        return self

    def fit_transform(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        relations: Mapping[str, Any],
        keys: Ints | None = None,
        kept: Memo | None = None,
    ) -> Floats:
        """`kept` holds what needs no labels, for further calls that differ only in `y`."""
        kept = kept or Memo(0)
        return self._compute(X, y, relations, self._lay_out(X, y, relations, kept), keys, kept)

    def transform(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        relations: Mapping[str, Any],
        keys: Ints | None = None,
    ) -> Floats:
        if missing := [name for name in self.directions_ if name not in relations]:
            raise InputError(f"The data lacks the relation {missing[0]!r}, which the model needs.")
        n = np.shape(X)[0]
        checked = as_relations({name: relations[name] for name in self.directions_}, n)
        for name, relation in checked.items():
            if isinstance(relation, Links):
                checked[name] = replace(relation, directed=self.directions_[name])
        return self._compute(X, y, relations, Graph(checked, n), keys, Memo(0))

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        return np.array(self.names_, dtype=object)

    def _lay_out(
        self, X: ArrayLike, y: ArrayLike | None, relations: Mapping[str, Any], kept: Memo
    ) -> Graph:
        if unknown := set(self.blocks) - {*BLOCKS, "rescal"}:
            raise InputError(f"There is no context block {unknown.pop()!r}; there are {BLOCKS}.")
        n, n_features = np.shape(X)
        useful = {name: r for name, r in as_relations(relations, n).items() if not r.is_trivial}
        self.directions_ = {name: bool(relation.directed) for name, relation in useful.items()}
        graph = kept("graph", lambda: Graph(useful, n))
        reach = {title: np.count_nonzero(c.degrees) for title, c in graph.channels.items()}
        widest = sorted(reach, key=lambda title: -reach[title])[:MAX_CHANNELS]
        self.channels_ = widest if len(widest) > 1 else []
        labels = np.empty(0) if y is None else np.asarray(y)[labelled_rows(encode_labels(y))]
        frequent = (
            pd.Series(labels).value_counts(sort=False).sort_values(ascending=False, kind="stable")
        )
        self.classes_ = frequent.index.tolist() if len(frequent) > 1 else []

        features = (
            X.columns if isinstance(X, pd.DataFrame) else [f"x{i}" for i in range(n_features)]
        )
        shown, sharing = self.classes_[: self._n_shown], self._sharing_channels
        if len(self.classes_) > MAX_CLASSES:
            shown = [f"class code {number + 1}" for number in range(MAX_CLASSES)]
        names = {
            "degrees": [
                "degree",
                "neighbours' degree",
                *(f"degree in {c}" for c in self.channels_),
            ],
            "neighbours": [f"neighbours' {feature}" for feature in features],
            "diffusion": [f"smoothed {feature}" for feature in features],
            "position": [f"position {n + 1}" for n in range(0 if self.classes_ else N_POSITIONS)],
            "classes": [f"{c} among {view}" for view in ("neighbours", *sharing) for c in shown],
            "propagation": [
                f"{c} {view}" for view in ("two hops away", "propagated") for c in shown
            ],
            "rescal": [f"RESCAL {number + 1}" for number in range(self.rank)],
        }
        chosen = [block for block in names if block in self.blocks and useful]
        self.names_ = [name for block in chosen for name in names[block]]
        self.column_blocks_ = [block for block in chosen for _ in names[block]]
        return graph

    @property
    def _n_shown(self) -> int:
        """Of two classes, the share of one says it all."""
        return 1 if len(self.classes_) == 2 else min(len(self.classes_), MAX_CLASSES)

    @property
    def _sharing_channels(self) -> list[str]:
        return self.channels_[: MAX_SHARE_COLUMNS // np.clip(len(self.classes_), 1, MAX_CLASSES)]

    def _compute(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        relations: Mapping[str, Any],
        graph: Graph,
        keys: Ints | None,
        kept: Memo,
    ) -> Floats:
        n, blocks = np.shape(X)[0], set(self.column_blocks_)
        if unmatched := set(self.channels_) - set(graph.channels):
            raise InputError(f"{unmatched.pop()!r} is not the kind of relation that was fitted.")
        keys = np.arange(n) if keys is None else keys
        parts: list[Floats] = [np.empty((n, 0), np.float32)]
        if "degrees" in blocks:
            overall = np.log1p(sum(channel.degrees for channel in graph.channels.values()))
            parts += [overall, graph.average(overall)]
            parts += [np.log1p(graph.channels[title].degrees) for title in self.channels_]
        features = partial(np.ascontiguousarray, X, dtype=np.float32)
        if "neighbours" in blocks:
            parts.append(kept("neighbours", lambda: graph.average(features())))
        if "diffusion" in blocks:
            parts.append(kept("diffusion", lambda: _directions(graph.smooth(features()))))
        if "position" in blocks:
            drawn = lots(keys, self.random_state, "position").astype("<u8")
            signs = np.unpackbits(drawn.view(np.uint8).reshape(n, -1), axis=1) - np.float32(0.5)
            near = graph.smooth(graph.average(signs))
            parts.append(_directions(near - near.mean(axis=0)))
        if blocks & {"classes", "propagation"}:
            codes = pd.Index(self.classes_).get_indexer([None] * n if y is None else y)
            channels = [graph.channels[title] for title in self._sharing_channels]
            shares = class_shares(
                graph,
                channels,
                codes,
                class_marks(self.classes_),
                self.random_state,
                keys if self.keyed_ else None,
            )
            for block, views in (("classes", shares[:, :-2]), ("propagation", shares[:, -2:])):
                if block in blocks:
                    parts.append(views[:, :, : self._n_shown].reshape(n, -1))
        if "rescal" in blocks:
            used = as_relations({name: relations[name] for name in self.directions_}, n)
            found = kept("rescal", lambda: rescal_factors(used, self.rank, self.random_state))
            factors = found.astype(np.float32)
            parts.append(np.pad(factors, [(0, 0), (0, self.rank - factors.shape[1])]))
        return np.column_stack(parts)


def _directions(rows: Floats) -> Floats:
    """A smoothed row's length mostly tells its degree, which has columns of its own."""
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return rows
