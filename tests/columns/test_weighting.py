import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import metriclab
from metriclab.columns.pipeline import ColumnPipeline
from metriclab.columns.regression import regress
from metriclab.columns.weighting import MAX_COLUMNS
from tests.rows import blank


def table(X, labels, links=None):
    entities = pd.DataFrame(X).add_prefix("x").assign(id=range(len(X)))
    parts = {"entities": entities if labels is None else entities.assign(label=labels.astype(str))}
    if links is not None:
        parts["relations"] = pd.DataFrame(links, columns=["source", "target"])
    return metriclab.load(parts)


def untuned(data, *methods):
    return [result.accuracy for result in metriclab.evaluate(data, methods, tune=False)]


def stored_names(data):
    """The learned columns' names, once they are known to survive a file."""
    fitted = metriclab.fit(data, tune=False).pipeline
    header, arrays = fitted.state()
    opened = ColumnPipeline.from_state(fitted.encoder, json.loads(json.dumps(header)), arrays, 0)
    np.testing.assert_array_equal(opened.transform(data), fitted.transform(data))
    return opened.names


@pytest.mark.parametrize("n_rows", [20, 200])
def test_the_regression_is_a_ridge_that_fades_a_useless_block(n_rows):
    rng = np.random.default_rng(0)
    classes, Z = np.arange(n_rows) % 3, rng.normal(size=(n_rows, 40))
    Z[:, :3] += 4 * np.eye(3)[classes]
    Z -= Z.mean(axis=0)
    fit = regress(Z, classes, np.repeat([0, 1], [5, 35]))
    assert fit.variances[:3].min() > 50 * fit.variances[5:].mean()

    Y, roots = np.eye(3)[classes] - np.bincount(classes) / n_rows, np.sqrt(fit.variances)
    noise = (fit.variances[0] * Z[:, 0] @ (Y - Z @ fit.coefficients) / fit.coefficients[0])[0]
    ridge = Ridge(noise, fit_intercept=False).fit(Z * roots, Y)
    np.testing.assert_allclose(fit.coefficients, (ridge.coef_ * roots).T, atol=1e-8)


@pytest.mark.parametrize("n_flags", [55, 60, 200])
def test_one_number_is_found_among_many_flags(n_flags):
    rng = np.random.default_rng(0)
    income = rng.lognormal(10, 1, 500)
    X = np.column_stack([rng.integers(2, size=(500, n_flags)), income])
    assert untuned(table(X, income > np.median(income)), "mrml")[0] > 0.9


@pytest.mark.parametrize("kind", ["numbers", "flags", "rare flags"])
def test_one_column_is_found_among_hundreds_of_its_kind(kind):
    X = np.random.default_rng(0).normal(size=(400, 400))
    X = {"numbers": X, "flags": 1 * (X > 0), "rare flags": 1 * (X > 1.2)}[kind]
    data = table(X, X[:, 123] > 0)
    assert untuned(data, "mrml")[0] > 0.95
    assert "x123" in stored_names(data)


@pytest.mark.parametrize("n_noisy", [0, 30])
def test_two_columns_that_only_tell_together_are_kept(n_noisy):
    X = np.random.default_rng(0).normal(size=(600, 3 + n_noisy))
    labels = X[:, 0] * X[:, 1] > 0
    X[:, 2] += 0.5 * labels
    assert untuned(table(X, labels), "mrml")[0] > 0.9


def test_plain_features_stay_where_no_weighting_sees_the_pattern():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 4)) + 0.1 * rng.normal(size=(600, 4))
    labels = X[:, :3].round().sum(axis=1) % 2 == 1
    X[:, 3] += 0.5 * labels
    assert untuned(table(X, labels), "mrml")[0] > 0.97


@pytest.mark.parametrize("n_classes", [30, 80])
def test_links_tell_many_classes_apart(n_classes):
    rng, n = np.random.default_rng(0), 12 * n_classes
    labels, sources = np.arange(n) // 12, np.arange(n).repeat(5)
    inside = 12 * labels[sources] + rng.integers(12, size=5 * n)
    targets = np.where(rng.random(5 * n) < 0.8, inside, rng.integers(n, size=5 * n))
    data = table(rng.normal(size=(n, 3)), labels, np.column_stack([sources, targets]))
    assert untuned(data, "mrml")[0] > 0.95
    assert any("score" in name for name in stored_names(data))


def test_without_labels_the_last_feature_and_the_context_count():
    rng = np.random.default_rng(0)
    X, links = rng.normal(size=(300, 55)), rng.integers(300, size=(900, 2))
    scaling = metriclab.fit(table(X, None, links)).pipeline.scaling
    reach = np.linalg.norm(scaling.axes, axis=1)
    assert len(scaling.mix_names) == MAX_COLUMNS and len(reach) > 3 * 55 and reach.min() > 0.05


def test_context_adds_columns_and_never_weighs_them(countries):
    for settings in ({"method": "context"}, {"method": "mrml", "n_constraints": 0}):
        model = metriclab.fit(countries, tune=False, **settings)
        spreads = dict(zip(model.column_names, model.transform(countries).std(axis=0), strict=True))
        assert len(spreads) == 4 + len(model.pipeline.context.names_)
        assert spreads["life_expectancy"] == pytest.approx(spreads["log area_km2"])
    assert "score for america" in metriclab.fit(countries, tune=False).column_names


def test_diffusion_by_hand():
    path = sparse.csr_array(np.eye(4, k=1))
    X, linked = np.arange(8.0).reshape(4, 2) - 3, np.eye(4) + path + path.T
    step = linked / np.sqrt(np.outer(linked.sum(0), linked.sum(0)))
    smoothed = sum(np.linalg.matrix_power(0.9 * step, hops) for hops in range(9)) @ X
    found = metriclab.RelationalContext(["diffusion"]).fit_transform(X, None, {"next": path})
    expected = smoothed / np.linalg.norm(smoothed, axis=1, keepdims=True)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_features_that_few_labels_never_fault_are_not_mixed_with_context():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    data = table(rng.normal(labels, 0.01)[:, None], labels, rng.integers(200, size=(600, 2)))
    model = metriclab.fit(
        blank(data, slice(12, None)), tune=False, blocks=("degrees", "neighbours")
    )
    assert model.column_names == ["x0"]
