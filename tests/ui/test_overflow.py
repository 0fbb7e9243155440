import os
from functools import partial

import pytest

from metriclab.explore.figures.comparison import Side
from metriclab.ui import overflow
from metriclab.ui.labs import Lab, sample_lab
from metriclab.ui.overflow import here_or_elsewhere


@pytest.fixture(autouse=True)
def uncrowded(monkeypatch):
    monkeypatch.setattr(overflow, "_crowded_until", 0.0)


def while_busy(work):
    with overflow._server_is_scoring:
        return work()


def test_work_leaves_the_server_only_while_it_is_busy_and_returns_if_the_worker_dies():
    assert here_or_elsewhere(os.getpid, os.getpid) == os.getpid()
    assert while_busy(partial(here_or_elsewhere, os.getpid, os.getpid)) != os.getpid()
    assert while_busy(partial(here_or_elsewhere, os.getpid, partial(os._exit, 1))) == os.getpid()


def test_a_worker_gives_the_servers_numbers():
    shared = sample_lab("countries").for_transfer()
    side = Side("", "tml", shared.study.settings(n_labels=33))
    own = Lab(shared.data, "", "", transfer=True)
    shared.fitted(side)  # so that the worker is asked for the other splits only
    remote = while_busy(partial(shared.result, side))
    assert remote.pooled("predicted").tolist() == own.result(side).pooled("predicted").tolist()
