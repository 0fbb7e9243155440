"""UMAP and t-SNE. Calling UMAP from two threads at once aborts the process."""

import numpy as np

from metriclab.arrays import Floats
from metriclab.errors import InputError
from metriclab.explore.projection import principal_view
from metriclab.neighbours.search import nearest, nearest_others

MIN_POINTS = 10
PERPLEXITY = 30


def manifold_view(points: Floats, method: str, dimensions: int) -> Floats:
    """Both start from the principal components, so that like embeddings give like pictures."""
    if len(points) < MIN_POINTS or not np.ptp(points, axis=0).any():
        raise InputError(f"{method} needs at least {MIN_POINTS} rows that are not all alike.")
    points = points / points.std()
    start = principal_view(points, dimensions)
    start = start / start[:, 0].std() + 1e-3 * np.random.default_rng(0).normal(size=start.shape)
    return np.array((_umap if method == "UMAP" else _tsne)(points, start), dtype=float)


def _umap(points: Floats, start: Floats) -> Floats:
    from umap import UMAP

    count = min(15, len(points) - 1)
    rows, distances = nearest(points, points, count)
    known = rows.astype(np.int32), np.sqrt(distances).astype(np.float32)
    layout = UMAP(count, start.shape[1], init=start, n_epochs=200, precomputed_knn=known)
    return layout.set_params(random_state=0, n_jobs=1).fit_transform(points)


def _tsne(points: Floats, start: Floats) -> Floats:
    from openTSNE import TSNE, affinity, nearest_neighbors

    count = min(3 * PERPLEXITY, len(points) - 1)
    rows = nearest_others(points, np.arange(len(points)), count)
    distances = np.column_stack([np.linalg.norm(points[r] - points, axis=1) for r in rows.T])
    known = nearest_neighbors.PrecomputedNeighbors(np.ascontiguousarray(rows), distances)
    affinities = affinity.PerplexityBasedNN(knn_index=known, perplexity=count / 3)
    # A coarser tree and half the usual steps keep as many neighbours in the picture.
    layout = TSNE(start.shape[1], early_exaggeration_iter=100, n_iter=250, theta=0.8)
    return layout.fit(affinities=affinities, initialization=1e-4 * start)
