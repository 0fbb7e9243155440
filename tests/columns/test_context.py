import numpy as np
import pytest
from scipy import sparse

from metriclab import Links, Memberships, RelationalContext
from metriclab.columns.graph import Graph
from metriclab.columns.regression import relevance


def context_of(data, labels):
    return (
        RelationalContext()
        .fit(data.features, data.labels, data.relations)
        .transform(data.features, labels, data.relations)
    )


def test_no_row_sees_its_own_label(countries):
    original = context_of(countries, countries.labels)
    for row in range(0, len(countries), 12):
        labels = countries.labels
        labels[row] = countries.classes[countries.codes[row] - 1]
        changed = context_of(countries, labels)
        np.testing.assert_array_equal(changed[row], original[row])
        assert not np.array_equal(changed, original)


def test_one_big_group_does_not_give_the_label_away():
    labels = np.random.default_rng(0).integers(2, size=400)
    relations = {"group": Memberships.from_matrix(np.eye(2)[np.arange(400) // 399])}
    columns = RelationalContext().fit_transform(np.empty((400, 0)), labels, relations)
    assert relevance(columns[:399] - columns[:399].mean(axis=0), labels[:399]).max() < 0.05


def test_a_directed_star_by_hand():
    star = Links(sparse.csr_array(([1.0] * 2, ([0, 0], [1, 2])), shape=(4, 4)), directed=True)
    context = RelationalContext()
    values = context.fit_transform([[1.0], [2], [6], [9]], [None, "a", "a", "b"], {"to": star})
    columns = dict(zip(context.get_feature_names_out(), values.T, strict=True))
    np.testing.assert_allclose(np.expm1(columns["degree in to (out)"]), [2, 0, 0, 0], rtol=1e-6)
    np.testing.assert_allclose(np.expm1(columns["degree in to (in)"]), [0, 1, 1, 0], rtol=1e-6)
    np.testing.assert_allclose(columns["neighbours' x0"], [4, 1, 1, 0], rtol=1e-6)
    assert columns["a among to (out)"][0] == pytest.approx((2 - 2 * 2 / 3) / 2.5)


def test_memberships_average_as_their_expanded_links_do():
    rng = np.random.default_rng(0)
    groups = np.eye(6)[rng.integers(6, size=30)]
    values = rng.normal(size=(30, 2))
    implicit = Graph({"g": Memberships.from_matrix(groups)}, 30).average(values)
    explicit = Graph({"g": Links.from_matrix(groups @ groups.T)}, 30).average(values)
    np.testing.assert_allclose(implicit, explicit, atol=1e-5)
