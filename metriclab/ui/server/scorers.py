"""Sharing out the scoring of splits among worker processes, while visitors overlap."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from joblib import cpu_count

from metriclab.ui.server.workers import Workers

T = TypeVar("T")

CROWDED_SECONDS = 10
MAX_SCORERS = 5  # as many as there are folds
TURN_SECONDS = 0.04
TURNS_AT_ONCE = 2  # one runs, and one is ready to, so that the worker never waits for the server


class Scorer:
    """One process. The task that has had the fewest turns goes next, so that one visitor's slow
    setting does not hold up everybody's quick ones."""

    def __init__(self) -> None:
        self.worker = Workers(1)
        self._change, self._running = threading.Condition(), 0
        self._waiting: list[int] = []

    def answers(self, task: Callable[[range], Iterator[T]], splits: range) -> list[T]:
        """`task` yields one answer a split, and must pickle."""
        found: list[T] = []
        for turns_had in range(len(splits)):
            if left := splits[len(found) :]:
                with self._turn(turns_had):
                    found += self.worker.run(partial(_for_one_turn, task, left))
        return found

    @contextmanager
    def _turn(self, turns_had: int) -> Iterator[None]:
        with self._change:
            self._waiting.append(turns_had)
            self._change.wait_for(
                lambda: self._running < TURNS_AT_ONCE and turns_had == min(self._waiting)
            )
            self._waiting.remove(turns_had)
            self._running += 1
            self._change.notify_all()
        try:
            yield
        finally:
            with self._change:
                self._running -= 1
                self._change.notify_all()


def _for_one_turn(task: Callable[[range], Iterator[T]], splits: range) -> list[T]:
    found, end = [], time.monotonic() + TURN_SECONDS
    for answer in task(splits):
        found.append(answer)
        if time.monotonic() > end:
            break
    return found


scorers = [Scorer() for _ in range(min(cpu_count(), MAX_SCORERS))]
_server_is_scoring = threading.Lock()
_crowded_until = 0.0


def shared_out(task: Callable[[range], Iterator[T]], splits: range) -> list[T]:
    """An answer for each split. A split always goes to the same scorer, so its columns are
    computed and kept in one process only."""
    count = len(scorers)
    shares = [own for first in range(count) if (own := splits[first::count])]
    with ThreadPoolExecutor(count) as threads:
        found = list(threads.map(lambda own: scorers[own[0] % count].answers(task, own), shares))
    return [found[place % count][place // count] for place in range(len(splits))]


def here_or_elsewhere(here: Callable[[], T], elsewhere: Callable[[], T]) -> T:
    """Both give the same result. A lone visitor starts no process."""
    global _crowded_until
    is_crowded = time.monotonic() < _crowded_until
    if not is_crowded and _server_is_scoring.acquire(blocking=False):
        try:
            return here()
        finally:
            _server_is_scoring.release()
    # Once visitors overlap, the server keeps its one interpreter for previews and pages.
    _crowded_until = time.monotonic() + CROWDED_SECONDS
    try:
        return elsewhere()
    except BrokenExecutor:
        return here()
