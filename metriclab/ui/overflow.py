"""Scoring in other processes while the server's own is busy, so that a class can use every core."""

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor

T = TypeVar("T")

MAX_WORKERS = 8
IDLE_SECONDS = 120

_server_is_scoring = threading.Lock()


def here_or_elsewhere(here: Callable[[], T], elsewhere: Callable[[], T]) -> T:
    """Both give the same result; `elsewhere` must pickle. A lone visitor starts no process."""
    if _server_is_scoring.acquire(blocking=False):
        try:
            return here()
        finally:
            _server_is_scoring.release()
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
