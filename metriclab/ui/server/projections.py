"""UMAP and t-SNE for the pages, computed by workers while the sliders stay live."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from metriclab.arrays import Floats
from metriclab.explore.manifold import manifold_view
from metriclab.memo import Memo
from metriclab.ui.server.workers import Workers

STALE_SECONDS = 5.0  # a waiting job that nobody has asked about for this long is dropped

# UMAP's one worker stays, since each new one would compile again.
projectors = {"UMAP": Workers(1, niceness=15, idle=None), "t-SNE": Workers(2)}
_queues = {method: ThreadPoolExecutor(workers.count) for method, workers in projectors.items()}
_pictures = Memo(64)


@dataclass(eq=False)
class Picture:
    answer: Floats | str | None = None  # the points, or why there are none
    started: float | None = None
    is_queued: bool = False
    wanted: float = field(default_factory=time.monotonic)

    def is_over(self) -> bool:
        """Whether it is ready or was dropped. Asking keeps it in the queue."""
        self.wanted = time.monotonic()
        return not self.is_queued


def request(points: Floats, method: str, dimensions: int) -> Picture:
    """Returns at once. Pictures are keyed on their content, so nobody gets another's."""
    key = method, dimensions, points.shape, hashlib.sha256(points.tobytes()).digest()
    picture = _pictures(key, Picture)
    if picture.is_over() and picture.answer is None:
        picture.is_queued = True
        _queues[method].submit(_compute, picture, points, method, dimensions)
    return picture


def compile_umap() -> None:
    """It takes most of a minute, which is best spent before anybody waits for it."""
    request(np.random.default_rng(0).normal(size=(40, 4)), "UMAP", 2)


def _compute(picture: Picture, points: Floats, method: str, dimensions: int) -> None:
    try:
        if time.monotonic() - picture.wanted < STALE_SECONDS:
            picture.started = time.monotonic()
            task = partial(manifold_view, points, method, dimensions)
            picture.answer = projectors[method].run(task)
    except ValueError as error:
        picture.answer = str(error)
    except Exception as error:  # a page waits for this thread, and would ask again for ever
        picture.answer = f"{method} failed: {error}."
    finally:
        picture.is_queued = False
