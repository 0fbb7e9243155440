import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import config_context
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from metriclab import ColumnEncoder, InputError
from metriclab.columns.likeness import likenesses
from metriclab.locations import SAMPLE_FOLDER


@pytest.fixture(scope="module")
def nouns():
    return pd.read_csv(SAMPLE_FOLDER / "nouns" / "entities.csv")


@pytest.fixture(scope="module")
def mixed(nouns):
    """Every kind of block: lone numbers, counts, categories and text."""
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(0.05, (270, 80))).add_prefix("count ")
    return counts.assign(
        income=rng.lognormal(10, 1.5, 270),
        town=pd.Categorical(rng.choice(["Brest", "Nantes", "Rennes"], 270)),
        text=nouns["definition"][::8].to_numpy(),
    )


def test_it_passes_scikit_learns_checks():
    check_estimator(ColumnEncoder(), on_skip=None)


def test_pandas_output_has_the_names(mixed):
    with config_context(transform_output="pandas"):
        encoder = ColumnEncoder()
        table = encoder.fit_transform(mixed)
    assert list(table) == encoder.names_ and table.columns.is_unique


@pytest.mark.parametrize("preset", ["auto", "paper"])
@pytest.mark.parametrize("width", [8, 400])
def test_sparse_input_gives_what_dense_input_gives(preset, width):
    X = sparse.random_array((60, width), density=0.06, rng=0, format="csr")
    expected = ColumnEncoder(preset).fit_transform(X.toarray())
    np.testing.assert_allclose(ColumnEncoder(preset).fit_transform(X), expected, atol=1e-8)


def test_definitions_alone_tell_nouns_apart(nouns):
    encoder = ColumnEncoder().fit(nouns[["definition"]])
    X = encoder.transform(nouns)
    order = np.random.default_rng(0).permutation(len(X))
    assert cross_val_score(KNeighborsClassifier(), X[order], nouns["label"][order]).mean() > 0.85
    assert any("fish" in name for name in encoder.names_[:5])


def test_short_strings_stay_categories():
    table = pd.DataFrame({"town": ["New York", "Le Mans", "San Jose"] * 10})
    assert ColumnEncoder().fit(table).names_[0] == "town = Le Mans"


def test_blank_and_unknown_texts_are_placed(mixed):
    encoder = ColumnEncoder().fit(mixed)
    for texts in ([None, None], ["zzz", ""], [1.0, np.nan]):
        assert np.isfinite(encoder.transform(mixed[:2].assign(text=texts))).all()


def test_a_pair_is_explained_in_words_and_values(mixed):
    pair = mixed[:2].assign(text=["a small fish", "a large fish"], town=["Brest", "Nantes"])
    [(shared, differs)] = likenesses(ColumnEncoder().fit(mixed), pair)
    assert "fish" in shared and {"not small", "large", "not town = Brest"} <= set(differs)


@pytest.mark.parametrize("n_flags", [55, 60, 400])
@pytest.mark.parametrize("share", [0.5, 0.03])
def test_one_number_among_many_flags_keeps_its_column(n_flags, share):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((200, n_flags)) < share)
    table = table.assign(income=rng.lognormal(10, 1.5, 200), score=rng.random(200))
    assert {"log income", "score"} <= set(ColumnEncoder().fit(table).names_)


def test_the_state_restores_it_and_holds_no_rare_word(mixed):
    table = mixed.assign(text=mixed["text"].mask(mixed.index == 0, "a fish called Wanda"))
    encoder = ColumnEncoder().fit(table)
    header, arrays = encoder.state()
    restored = ColumnEncoder.from_state(json.loads(text := json.dumps(header)), arrays)
    np.testing.assert_array_equal(restored.transform(table), encoder.transform(table))
    assert restored.names_ == encoder.names_ and "fish" in text and "wanda" not in text.lower()


def test_row_order_makes_no_difference(mixed):
    forward, backward = (ColumnEncoder().fit(t).transform(mixed) for t in (mixed, mixed[::-1]))
    np.testing.assert_allclose(pdist(forward), pdist(backward), atol=1e-6)


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_many_categories_are_never_dense(preset):
    rng = np.random.default_rng(0)
    hidden = rng.integers(2, size=(9000, 1))
    table = pd.DataFrame(rng.integers(19, size=(9000, 100)) + hidden).astype("category")
    tracemalloc.start()
    X = ColumnEncoder(preset).fit_transform(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 9000 * 2000 * 8 / 2
    assert abs(np.corrcoef(X[:, 0], hidden[:, 0])[0, 1]) > 0.8


def test_bad_input_is_named():
    with pytest.raises(InputError, match="'best'"):
        ColumnEncoder("best").fit(np.eye(3))
    with pytest.raises(InputError, match="Two columns"):
        ColumnEncoder().fit(pd.DataFrame(np.eye(2), columns=["a", "a"]))


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_column_makes_no_difference(unit):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])
    scaled = ColumnEncoder().fit_transform(table * [unit, 1])
    np.testing.assert_allclose(scaled, ColumnEncoder().fit_transform(table))


@pytest.mark.parametrize(("known", "is_one"), [(["M", "F"], True), (["M", "F", "f"], False)])
def test_a_later_code_may_differ_in_case_unless_case_has_meaning(known, is_one):
    encoder = ColumnEncoder().fit(pd.DataFrame({"sex": known * 9}))
    old, new = (encoder.transform(pd.DataFrame({"sex": [code]})) for code in "Mm")
    assert (old == new).all() == is_one
