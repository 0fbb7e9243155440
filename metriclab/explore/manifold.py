"""UMAP and t-SNE. Run as a module, it is the worker that computes them for the app.

They stay outside the server: UMAP takes most of a minute to compile on first use, and concurrent
calls abort the process.
"""

import pickle
import sys
import warnings
from contextlib import suppress

import numpy as np

from metriclab.arrays import Floats
from metriclab.explore.projection import principal_view
from metriclab.neighbours.search import nearest

MIN_POINTS = 10


def manifold_view(points: Floats, method: str, dimensions: int) -> Floats:
    """Both start from the principal components, so that like embeddings give like pictures."""
    if len(points) < MIN_POINTS or not np.ptp(points, axis=0).any():
        raise ValueError(f"{method} needs at least {MIN_POINTS} rows that are not all alike.")
    points = points / points.std()
    start = principal_view(points, dimensions)
    start = start / start[:, 0].std() + 1e-3 * np.random.default_rng(0).normal(size=start.shape)
    if method == "UMAP":
        from umap import UMAP

        count = min(15, len(points) - 1)
        rows, distances = nearest(points, points, count)
        known = rows.astype(np.int32), np.sqrt(distances).astype(np.float32)
        layout = UMAP(
            count,
            dimensions,
            init=start,
            n_epochs=200,
            precomputed_knn=known,
            random_state=0,
            n_jobs=1,
        )
    else:
        from sklearn.manifold import TSNE

        perplexity = min(30, (len(points) - 1) / 3)
        layout = TSNE(
            dimensions, perplexity=perplexity, init=1e-4 * start, max_iter=500, random_state=0
        )
    return np.asarray(layout.fit_transform(points), dtype=float)


def serve() -> None:
    """Answer each job on standard input with a picture or a message, until the server is gone."""
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            # The only writer is the server that started this process; no user's bytes come here.
            job = pickle.load(sys.stdin.buffer)
            answer: Floats | str
            try:
                answer = manifold_view(*job)
            except ValueError as error:
                answer = str(error)
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    serve()
