"""Cross-fitted class shares among an entity's neighbours, near and far.

Labelled rows are dealt into folds by their keys alone. A row's shares are computed with its whole
fold hidden, so its own label cannot come back to it through a two-step path or a group's mean.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.columns.graph import Channel, Graph
from metriclab.data.keys import lots
from metriclab.data.labels import UNKNOWN, labelled_rows

MAX_CLASSES = 50  # that get a column each
N_FOLDS = 10
LARGE = 50_000  # entities, above which half as many folds hide few enough labels
N_HOPS = 6
DECAY = 0.8
CELLS_AT_ONCE = 2**25


def class_marks(classes: Sequence[object]) -> Floats:
    """The row that stands for each class. It sums to 1, so a sum of marks counts its labels.

    Few classes have a column each. Many share the columns, in a pattern that follows from the name
    alone. Such patterns are nearly orthogonal, so like mixes of classes still give like sums.
    """
    if len(classes) <= MAX_CLASSES:
        return np.eye(len(classes), dtype=np.float32)
    noise = b"".join(hashlib.shake_128(str(name).encode()).digest(MAX_CLASSES) for name in classes)
    marks = np.frombuffer(noise, np.uint8).reshape(len(classes), -1).astype(np.float32)
    return marks / marks.sum(axis=1, keepdims=True)


def class_shares(
    graph: Graph,
    channels: Sequence[Channel],
    codes: Ints,
    marks: Floats,
    seed: int,
    keys: Ints | None,
) -> Floats:
    """Each class's share less its overall share, of shape (entities, views, classes).

    The views are: all neighbours, each of `channels`, two hops away, and propagated. Shares shrink
    towards zero where few labels are in reach.
    """
    n, labelled, n_classes = len(codes), labelled_rows(codes), marks.shape[1]
    n_folds = N_FOLDS if n <= LARGE else N_FOLDS // 2
    if keys is None:  # a model file of version 1 deals by position
        folds = np.random.default_rng(seed).integers(n_folds, size=n)
    else:
        folds = (lots(keys, seed, "cross-fitting") % n_folds).astype(np.int64)
    folds[codes == UNKNOWN] = n_folds
    shares = np.zeros((n, len(channels) + 3, n_classes), np.float32)

    def fill(batch: Ints) -> None:
        seen: Floats = np.zeros((n, len(batch), n_classes), np.float32)
        for place, fold in enumerate(batch):
            shown = labelled[folds[labelled] != fold]
            seen[shown, place] = marks[codes[shown]]
        counts = seen.sum(axis=0)
        overall = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        rows = np.flatnonzero(np.isin(folds, batch))
        places = np.searchsorted(batch, folds[rows])

        def own(sums: Floats) -> Floats:
            """Of the sums for every fold, each row's."""
            return sums.reshape(-1, n_classes).take(rows * len(batch) + places, axis=0)

        def put(view: int, sums: Floats, damping: float) -> None:
            """`damping` is the weight of labels at which the shares count half."""
            total = sums.sum(axis=1, keepdims=True)
            shares[rows, view] = (sums - total * overall[places]) / (total + damping)

        seen = seen.reshape(n, -1)
        for view, channel in enumerate(channels, 1):
            put(view, own(channel.relation.sum_neighbours(seen)), 0.5)
        propagated = own(seen := graph.average(seen))
        put(0, propagated * graph.strength[rows, None], 0.5)
        for distance in range(1, N_HOPS):
            hop = own(seen := graph.average(seen))
            propagated += DECAY**distance * hop
            if distance == 1:
                put(-2, hop, 0.02)
        put(-1, propagated, 0.02)

    present = np.unique(folds)
    n_batches = min(1 + n * n_classes * len(present) // CELLS_AT_ONCE, len(present))
    for batch in np.array_split(present, n_batches):
        fill(batch)
    return shares
