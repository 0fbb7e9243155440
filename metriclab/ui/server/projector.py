"""The queue in front of the one worker process that computes UMAP and t-SNE."""

import atexit
import hashlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from metriclab.arrays import Floats
from metriclab.ui.server.overflow import give_way

KEPT_JOBS = 32
STALE_SECONDS = 5.0  # a waiting job that nobody has asked about for this long is dropped


@dataclass(eq=False)
class Job:
    task: tuple[Floats, str, int] | None
    answer: Floats | str | None = None  # the picture, or why there is none
    started: float | None = None
    wanted: float = field(default_factory=time.monotonic)

    def is_done(self) -> bool:
        """Asking keeps the job in the queue."""
        self.wanted = time.monotonic()
        return self.answer is not None


class Projector:
    def __init__(self) -> None:
        self._jobs: OrderedDict[str, Job] = OrderedDict()
        self._changed = threading.Condition()
        self._worker: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)

    def request(self, points: Floats, method: str, dimensions: int) -> Job:
        """Returns at once. Jobs are keyed on their content, so nobody gets another's picture."""
        key = f"{method} {dimensions} {points.shape} {hashlib.sha256(points.tobytes()).hexdigest()}"
        with self._changed:
            job = self._jobs.setdefault(key, Job((points, method, dimensions)))
            self._jobs.move_to_end(key)
            job.is_done()
            for old in [k for k, kept in self._jobs.items() if kept.task is None][:-KEPT_JOBS]:
                del self._jobs[old]
            if not self._thread.is_alive():
                self._thread.start()
                atexit.register(self.stop)
            self._changed.notify()
        return job

    def stop(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker.wait()

    def _work(self) -> None:
        while True:
            with self._changed:
                job = self._changed.wait_for(self._next_job)
            assert job
            job.started = time.monotonic()
            for _ in range(2):  # a worker that was killed gets one successor
                with suppress(EOFError, OSError, pickle.UnpicklingError, psutil.Error):
                    job.answer = self._ask_worker(job)
                    break
                self.stop()
            else:
                job.answer = (
                    "The projection's process stopped twice; it may have run out of memory."
                )
            job.task = None

    def _next_job(self) -> Job | None:
        for key, job in list(self._jobs.items()):
            if job.task and time.monotonic() - job.wanted > STALE_SECONDS:
                job.answer = "Dropped."  # wakes a page that still waits for it, to ask again
                del self._jobs[key]
        waiting = [job for job in self._jobs.values() if job.task]
        return waiting[0] if waiting else None

    def _ask_worker(self, job: Job) -> Floats | str:
        if self._worker is None or self._worker.poll() is not None:
            # A module, since multiprocessing would run the Streamlit script again in the child.
            command = [sys.executable, "-P", "-m", "metriclab.explore.manifold"]
            one_thread = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=one_thread
            )
            give_way(self._worker.pid)
        assert self._worker.stdin and self._worker.stdout
        pickle.dump(job.task, self._worker.stdin)
        self._worker.stdin.flush()
        return pickle.load(self._worker.stdout)


projector = Projector()
