"""A learner of each kind, added from outside the package."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import metriclab
from metriclab import Method, Parameter
from metriclab.explore.workspace import Workspace
from metriclab.ui.widgets.controls import parameter_sliders

POWER = Parameter("power", "Power", "How hard it weighs.", 0.0, (0, 2), tried=(1.0,))


class Weights(BaseEstimator):
    """Weighs each column by how much less it differs within `pairs` than overall."""

    def __init__(self, power=0.0):
        self.power = power

    def weigh(self, X, first, second):
        self.weights_ = (X.var(axis=0) / np.mean((X[first] - X[second]) ** 2, axis=0)) ** self.power
        return self

    def transform(self, X):
        return X * self.weights_


class FromLabels(Weights):
    def fit(self, X, y):
        return self.weigh(X, *np.nonzero(y[:, None] == y))


class FromRelations(Weights):
    def fit(self, X, y, relations):
        return self.weigh(X, *relations["helpful"].matrix.nonzero())


class FromTasks(Weights):
    def fit(self, X, y, tasks, target):
        assert target == "target" and np.sum(~np.isnan(y[tasks == target])) == 6
        rows = np.flatnonzero(tasks == "positive")
        return FromLabels.fit(self, X[rows], y[rows])


@pytest.fixture(autouse=True)
def registered():
    for kind, learner in (
        ("labels", FromLabels),
        ("relations", FromRelations),
        ("tasks", FromTasks),
    ):
        metriclab.register(Method(f"own_{kind}", "Own", kind, learner, [POWER]))
    yield
    for kind in ("labels", "relations", "tasks"):
        del metriclab.METHODS[f"own_{kind}"]


@pytest.mark.parametrize("kind", ["labels", "relations", "tasks"])
def test_it_is_scored_by_name_and_follows_its_parameter(teaching, planted, kind):
    data, settings = (
        (planted, {"n_labels": 6, "target": "target"}) if kind == "tasks" else (teaching, {})
    )
    [off], [on] = (
        metriclab.evaluate(data, f"own_{kind}", "paper", power=power, **settings)
        for power in (0, 2)
    )
    assert on.accuracy > off.accuracy + 0.02


def test_tuning_the_slider_and_the_cache_follow_the_declaration(teaching):
    tuned = metriclab.fit(teaching, "own_labels", tune=True, blocks=(), weighted=False)
    assert tuned.settings["power"] == 1
    workspace = Workspace(teaching)
    own = workspace.experiment("own_labels")
    slider = parameter_sliders(workspace, workspace.experiment(), every_method=True)[-1]
    assert (slider.name, slider.stops[-1]) == ("power", 2)
    assert own.but(alpha=0.7) == own != own.but(power=1)


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(metriclab.InputError, match="built-in"):
        metriclab.register(Method("mrml", "Mine", "labels", FromLabels))
