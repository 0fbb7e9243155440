"""The server's worker processes. They run at low priority, so that previews come first."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import ClassVar, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from tqdm import tqdm

T = TypeVar("T")

IDLE_SECONDS = 120
# One thread a worker, and no imports from the folder that the app was started in.
ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "PYTHONSAFEPATH"), "1")


class Workers:
    """Up to `count` processes, started on first use. Unlike `multiprocessing`, loky does not run
    the Streamlit script again in each."""

    every: ClassVar[list["Workers"]] = []

    def __init__(self, count: int, niceness: int = 10, idle: float | None = IDLE_SECONDS) -> None:
        self.count = min(count, cpu_count())
        self._options = {"timeout": idle, "initargs": (os.getpid(), niceness), "env": ENVIRONMENT}
        self._pool: ProcessPoolExecutor | None = None
        self._lock, self._is_stopped = threading.Lock(), False
        self.every.append(self)

    def run(self, task: Callable[[], T]) -> T:
        """A worker that is killed gets one successor. If that dies too, `BrokenExecutor`."""
        broken = None
        for _ in range(2):
            with suppress(BrokenExecutor):
                with self._lock:
                    if self._is_stopped:
                        break
                    if self._pool is None or self._pool is broken:
                        self._pool = ProcessPoolExecutor(
                            self.count, initializer=_enter, **self._options
                        )
                    broken = self._pool  # unless it answers
                    answer = self._pool.submit(task)
                return answer.result()
        raise BrokenExecutor("its process stopped twice, and may have run out of memory")

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def _enter(server: int, niceness: int) -> None:
    def leave_with_the_server() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(server).wait()
        os._exit(0)

    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which stops us
    warnings.simplefilter("ignore")
    # loky would take a worker's bounded caches for a leak, and replace it with a cold one.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    tqdm.set_lock(threading.RLock())  # UMAP's would be a semaphore, which a killed worker leaks
    threading.Thread(target=leave_with_the_server, daemon=True).start()
