import time

import numpy as np
import pytest

from metriclab.ui.server import projector as module

POINTS = np.random.default_rng(0).normal(size=(40, 4))


@pytest.fixture
def projector():
    started = module.Projector()
    yield started
    started.stop()


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("the worker never answered")


def test_a_killed_worker_is_replaced_and_a_job_nobody_wants_is_dropped(projector):
    job = projector.request(POINTS, "t-SNE", 3)
    abandoned = projector.request(POINTS + 1, "t-SNE", 2)
    abandoned.wanted -= 2 * module.STALE_SECONDS
    wait_for(lambda: job.is_done() or projector._worker)
    projector._worker.kill()
    wait_for(job.is_done)
    assert job.answer.shape == (40, 3)
    assert projector.request(POINTS.copy(), "t-SNE", 3) is job
    too_few = projector.request(POINTS[:4], "UMAP", 2)
    wait_for(too_few.is_done)
    assert "at least 10 rows" in too_few.answer and abandoned.started is None
