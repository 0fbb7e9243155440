"""Scoring in other processes while the server's own is busy, so that a class can use every core."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor

T = TypeVar("T")

MAX_WORKERS = 8
IDLE_SECONDS = 120
CROWDED_SECONDS = 10

_server_is_scoring = threading.Lock()
_crowded_until = 0.0


def here_or_elsewhere(here: Callable[[], T], elsewhere: Callable[[], T]) -> T:
    """Both give the same result; `elsewhere` must pickle. A lone visitor starts no process."""
    global _crowded_until
    is_crowded = time.monotonic() < _crowded_until
    if not is_crowded and _server_is_scoring.acquire(blocking=False):
        try:
            return here()
        finally:
            _server_is_scoring.release()
    # Once visitors overlap, the server keeps its one interpreter for previews and pages.
    _crowded_until = time.monotonic() + CROWDED_SECONDS
    workers = get_reusable_executor(
        min(cpu_count(), MAX_WORKERS), timeout=IDLE_SECONDS, initializer=give_way
    )
    try:
        return workers.submit(elsewhere).result()
    except BrokenExecutor:
        return here()


def give_way(pid: int | None = None) -> None:
    """Lower a worker's priority, so that previews come first."""
    psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
