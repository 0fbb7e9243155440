import os
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest

from metriclab.explore.workspace import Workspace
from metriclab.ui.server import projections, workers
from metriclab.ui.server.workers import Workers, here_or_elsewhere, shared_out
from metriclab.ui.workspaces import sample_workspace

POINTS = np.random.default_rng(0).normal(size=(40, 4))


@pytest.fixture(autouse=True)
def pool(monkeypatch):
    monkeypatch.setattr(workers, "_crowded_until", 0.0)
    monkeypatch.setattr(workers, "scorers", both := [Workers(1), Workers(1)])
    monkeypatch.setitem(projections.projectors, "t-SNE", both[0])
    yield both[0]
    for one in both:
        one.stop()


def while_busy(work):
    with workers._server_is_scoring:
        return work()


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("the worker never answered")


def test_work_leaves_the_server_only_while_it_is_busy_and_returns_if_the_worker_dies(pool):
    answers, dies = partial(pool.run, os.getpid), partial(pool.run, partial(os._exit, 1))
    assert here_or_elsewhere(os.getpid, answers) == os.getpid()
    assert while_busy(partial(here_or_elsewhere, os.getpid, answers)) != os.getpid()
    assert while_busy(partial(here_or_elsewhere, os.getpid, dies)) == os.getpid()


def test_a_split_always_goes_to_the_same_worker_which_may_keep_much(pool):
    def owners(splits):
        return {s: pid for own, pid in shared_out(lambda _: os.getpid(), splits) for s in own}

    first = owners(range(5))
    assert list(first) == [0, 2, 4, 1, 3] and len(set(first.values())) == 2
    pool.run(lambda: setattr(sys, "kept", b"x" * 400_000_000) or time.sleep(1.1))
    assert owners(range(1, 5)).items() <= first.items()


def test_a_killed_worker_is_replaced_and_stopping_ends_a_running_task(pool, tmp_path):
    first = psutil.Process(pool.run(os.getpid))
    assert first.nice() >= 10
    first.kill()
    second = psutil.Process(pool.run(os.getpid))
    assert second != first
    mark = tmp_path / "started"
    with ThreadPoolExecutor(1) as thread:
        endless = thread.submit(pool.run, lambda: mark.touch() or time.sleep(3600))
        wait_for(mark.exists)
        pool.stop()
        assert endless.exception(60) and not second.is_running()
    with pytest.raises(BrokenExecutor):
        pool.run(os.getpid)


def test_a_worker_does_not_outlive_a_server_that_was_killed():
    script = "from metriclab.ui.server.workers import *; w = Workers(1, idle=None); "
    script += "print(w.run(os.getpid), flush=True); time.sleep(3600)"
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **quiet) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill()
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_worker_gives_the_servers_numbers_and_an_upload_stays_in_the_server(monkeypatch, pool):
    shared = sample_workspace("countries").for_transfer()
    own = Workspace(shared.data, transfer=True)
    expected = while_busy(partial(own.result, own.experiment(n_labels=33)))
    assert pool._pool is None
    shared.embedding(shared.experiment(n_labels=33))  # the worker gets the other splits only
    monkeypatch.setattr("metriclab.explore.workspace.score", None)  # so only a worker can score
    remote = while_busy(partial(shared.result, shared.experiment(n_labels=33)))
    assert remote.pooled("predicted").tolist() == expected.pooled("predicted").tolist()


def test_a_picture_is_made_once_and_one_that_nobody_waits_for_is_dropped(monkeypatch):
    monkeypatch.setitem(projections._queues, "t-SNE", queue := ThreadPoolExecutor(1))
    monkeypatch.setattr(projections, "STALE_SECONDS", 600)
    queue.submit((gate := threading.Event()).wait)
    picture = projections.request(POINTS, "t-SNE", 3)
    abandoned = projections.request(POINTS + 1, "t-SNE", 2)
    too_few = projections.request(POINTS[:4], "t-SNE", 2)
    abandoned.wanted -= 1200
    gate.set()
    wait_for(too_few.is_over)
    assert picture.answer.shape == (40, 3) and "at least 10 rows" in too_few.answer
    assert projections.request(POINTS.copy(), "t-SNE", 3) is picture and picture.is_over()
    assert abandoned.is_over() and abandoned.started is None
    wait_for(projections.request(POINTS + 1, "t-SNE", 2).is_over)
    assert abandoned.answer.shape == (40, 2)
