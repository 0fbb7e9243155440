"""The threads are real ones: threadpoolctl minds which of them sets a limit."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from metriclab.threads import single_blas_thread


def counts():
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    # CVXPY's SCS loads a BLAS that is built without threads.
    return {pool["num_threads"] for pool in pools if pool.get("threading_layer") != "disabled"}


@pytest.fixture
def workers():
    """Two live threads, with BLAS at three threads whatever the machine or the environment."""
    with ThreadPoolExecutor(1) as setter:  # it ends, and so leaves BLAS to any thread
        limit = setter.submit(threadpool_limits, 3, "blas").result()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        yield first, second
    with limit:
        pass


def enter(worker, context):
    worker.submit(context.__enter__).result()
    return lambda: worker.submit(context.__exit__, None, None, None).result()


def test_fits_that_overlap_give_the_threads_back(workers):
    leave_first, leave_second = (enter(worker, single_blas_thread()) for worker in workers)
    leave_first()
    assert workers[1].submit(counts).result() == {1}
    leave_second()
    assert workers[0].submit(counts).result() == workers[1].submit(counts).result() == {3}


def test_a_fit_that_outlasts_another_librarys_limit_does_not_bring_it_back(workers):
    leave_theirs = enter(workers[0], workers[0].submit(threadpool_limits, 1, "blas").result())
    leave_ours = enter(workers[1], single_blas_thread())
    leave_theirs()
    leave_ours()
    assert workers[0].submit(counts).result() == {3}
