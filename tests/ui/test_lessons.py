"""What each lesson tells the student to expect is what its numbers do."""

import numpy as np
import pytest

from metriclab.solvers.omega import correlation_form
from metriclab.ui.lessons import alpha, fitting, transfer
from metriclab.ui.workspaces import sample_workspace


def accuracies(open_page, lesson, **link):
    page = open_page("learn", lesson=str(lesson), **{name: str(v) for name, v in link.items()})
    assert not page.app.warning
    return [float(score.split("%")[0]) for score in page.scores.values()]


def test_the_tilt_helps_one_way_only(open_page):
    assert accuracies(open_page, 1, tilt=-0.98)[1] > 95
    assert accuracies(open_page, 1, tilt=0.98)[1] < 60


def test_alpha_helps_at_first_and_harms_with_other_relations(open_page):
    from_labels = accuracies(open_page, 3)[1]
    assert accuracies(open_page, 3, alpha=0.8)[1] > from_labels + 10
    for relation in ("useless", "misleading"):
        assert accuracies(open_page, 3, alpha=0.8, relation=relation)[1] < from_labels - 5
    for relation, features in (("helpful", slice(2)), ("misleading", slice(2, 4))):
        metric = sample_workspace(alpha.SAMPLE).embedding(alpha._side(relation, 0.8)).model.metric
        assert metric.diagonal()[features].sum() > 0.6 * metric.trace()


def test_lambda_eases_overfitting_and_constraints_cure_it():
    start, eased, overdone, cured = (
        fitting._triplet_accuracies(*setting).mean(axis=0)
        for setting in ((0.01, 100), (3, 100), (100, 100), (0.01, 1000))
    )
    assert eased[0] < start[0] - 0.03 and eased[1] > max(start[1], overdone[1]) + 0.02
    assert np.ptp(cured) < np.ptp(start) / 2
    workspace = sample_workspace(fitting.SAMPLE)
    near, far = (
        fitting._steps(lam, 1000).objectives[-1]
        / workspace.embedding(fitting._side(lam, 1000)).model.learner.objective_
        for lam in (1, 0.01)
    )
    assert far > 2 * near


def test_transfer_pays_with_few_labels_and_omega_finds_the_signs(open_page):
    alone, helped, _ = accuracies(open_page, 5, n_labels=6)
    assert helped > alone + 3
    workspace = sample_workspace(transfer.SAMPLE)
    for side in (transfer._side("tml", 100, 1), transfer._side("tml", 6, 0.01)):
        gain, _ = workspace.result(side).gain_over(workspace.result(side.using("rdml")))
        assert gain == pytest.approx(0, abs=0.01)
    few, many = (
        correlation_form(workspace.embedding(transfer._side("tml", n, 1)).model.learner.omega_)[-1]
        for n in (10, 100)
    )
    assert many[0] > few[0] > 0 > few[1] > many[1] and abs(few[2]) < 0.1
