import gc
import weakref

import pytest

from metriclab.evaluation.request import job_of
from metriclab.model import evidence
from metriclab.model.training import train


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("holdout", ["labels", "entities"])
def test_a_splits_columns_are_freed_as_soon_as_it_is_dropped(countries, no_collector, holdout):
    job = job_of(countries).but(holdout=holdout)

    def columns(split):
        return weakref.ref(train(job.evidence(split).cases[0], job.recipe()).columns)

    first, last = columns(0), columns(1)
    assert first() is None and last() is not None
    job = None
    assert last() is None


def test_nothing_is_guessed_beside_very_many_labels(countries, monkeypatch):
    monkeypatch.setattr(evidence, "ENOUGH_LABELS", 50)
    few, many = (job_of(countries).but(n_labels=n).evidence(0) for n in (49, 50))
    assert few.guessed is not None and many.guessed is None
