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
from metriclab.ui.server import projections, scorers
from metriclab.ui.server.scorers import Scorer, here_or_elsewhere, shared_out
from metriclab.ui.workspaces import sample_workspace

POINTS = np.random.default_rng(0).normal(size=(40, 4))


@pytest.fixture(autouse=True)
def pool(monkeypatch):
    monkeypatch.setattr(scorers, "_crowded_until", 0.0)
    monkeypatch.setattr(scorers, "scorers", both := [Scorer(), Scorer()])
    monkeypatch.setitem(projections.projectors, "t-SNE", both[0].worker)
    yield both[0].worker
    for one in both:
        one.worker.stop()


def while_busy(work):
    with scorers._server_is_scoring:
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
        return shared_out(lambda own: ((split, os.getpid()) for split in own), splits)

    splits, pids = zip(*(first := owners(range(5))), strict=True)
    assert splits == (0, 1, 2, 3, 4) and pids[0] == pids[2] == pids[4] != pids[1] == pids[3]
    pool.run(lambda: setattr(sys, "kept", b"x" * 400_000_000) or time.sleep(1.1))
    assert owners(range(1, 5)) == first[1:]


def test_a_task_that_has_had_no_turn_passes_one_that_has_had_many(monkeypatch):
    monkeypatch.setattr(scorers, "TURNS_AT_ONCE", 1)
    scorer, order = Scorer(), []

    def take_turn(turns_had):
        with scorer._turn(turns_had):
            order.append(turns_had)

    with ThreadPoolExecutor(3) as threads, scorer._turn(0):
        for count, turns_had in enumerate([7, 3, 0], 1):
            threads.submit(take_turn, turns_had)
            wait_for(lambda count=count: len(scorer._waiting) == count)
    assert order == [0, 3, 7]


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
    script = "from metriclab.ui.server.workers import *; import time; w = Workers(1, idle=None); "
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
