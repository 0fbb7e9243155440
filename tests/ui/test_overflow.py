import os
from functools import partial

import pytest

from metriclab.explore.workspace import Workspace
from metriclab.ui.server import overflow
from metriclab.ui.server.overflow import here_or_elsewhere
from metriclab.ui.workspaces import sample_workspace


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


def test_a_worker_gives_the_servers_numbers(monkeypatch):
    shared = sample_workspace("countries").for_transfer()
    own = Workspace(shared.data, transfer=True)
    expected = own.result(own.experiment(n_labels=33))
    shared.embedding(shared.experiment(n_labels=33))  # the worker gets the other splits only
    monkeypatch.setattr("metriclab.explore.workspace.score", None)  # so only a worker can score
    remote = while_busy(partial(shared.result, shared.experiment(n_labels=33)))
    assert remote.pooled("predicted").tolist() == expected.pooled("predicted").tolist()
