"""Generated data sets whose truth is known."""

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.arrays import Floats
from metriclab.data.dataset import RelationalData, TaskData
from metriclab.data.relations import Links

LINKS_EACH = 3


def three_relations(n: int = 300, seed: int = 0) -> RelationalData:
    """Three classes that differ in `signal 1` and `signal 2` only.

    `helpful` links classmates, `useless` links at random, and `misleading` links entities that
    are close in `decoy 1` and `decoy 2`, which say nothing of the class.
    """
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % 3
    angles = 2 * np.pi * codes / 3
    signal = 2 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(size=(n, 2))
    decoy, noise = rng.normal(size=(n, 2)), rng.normal(size=(n, 6))
    names = ["signal 1", "signal 2", "decoy 1", "decoy 2", *(f"noise {i}" for i in range(1, 7))]

    def link_lowest(costs: Floats) -> Links:
        np.fill_diagonal(costs, np.inf)
        ends = np.arange(n).repeat(LINKS_EACH), np.argsort(costs)[:, :LINKS_EACH].ravel()
        return Links(sparse.csr_array((np.ones(n * LINKS_EACH), ends), shape=(n, n)), False)

    ids = np.array([f"e{row}" for row in range(n)], dtype=object)
    return RelationalData(
        ids=ids,
        names=ids,
        features=pd.DataFrame(np.hstack([signal, decoy, noise]), columns=names),
        codes=codes,
        classes=("A", "B", "C"),
        relations={
            "helpful": link_lowest(rng.random((n, n)) * np.where(codes == codes[:, None], 1, 20)),
            "useless": link_lowest(rng.random((n, n))),
            "misleading": link_lowest(np.sum((decoy - decoy[:, None]) ** 2, axis=2)),
        },
    )


def planted_tasks(n_each: int = 400, seed: int = 0) -> TaskData:
    """The target's classes differ in u, `positive`'s in u and v, `negative`'s in v, and
    `unrelated`'s in w. So the target's metric is about positive's minus negative's."""
    rng = np.random.default_rng(seed)
    axes = {"target": [0], "positive": [0, 1], "negative": [1], "unrelated": [2]}
    names = ["u", "v", "w", *(f"noise {i}" for i in range(1, 8))]
    points = rng.normal(size=(len(axes), n_each, len(names)))
    codes = np.zeros((len(axes), n_each), dtype=np.intp)
    for task, used in enumerate(axes.values()):
        codes[task] = np.arange(n_each) % 2 ** len(used)
        for bit, axis in enumerate(used):
            sides = 2 * (codes[task] >> bit & 1) - 1
            points[task, :, axis] = 0.9 * sides + 0.45 * points[task, :, axis]
    ids = np.arange(codes.size).astype(str).astype(object)
    return TaskData(
        ids=ids,
        names=ids,
        features=pd.DataFrame(points.reshape(codes.size, -1), columns=names),
        codes=codes.ravel(),
        classes=("A", "B", "C", "D"),
        task_codes=np.arange(len(axes)).repeat(n_each),
        task_names=tuple(axes),
    )
