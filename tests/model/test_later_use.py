"""A saved model, on rows that it has not seen."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import metriclab
from metriclab.neighbours.vote import vote
from tests.rows import blank, catalogue, share_right, take


def saved(data, folder, *arguments):
    metriclab.save_model(metriclab.fit(data, *arguments, tune=False), folder / "model.npz")
    return metriclab.load_model(folder / "model.npz")


@pytest.fixture(scope="module")
def tracks():
    return catalogue(250)


@pytest.fixture(scope="module")
def later(tracks, tmp_path_factory):
    """Old rows, their model, and the rows of artists that came later."""
    is_new = tracks.relations["artist"].matrix.indices % 3 == 0
    old = take(tracks, np.flatnonzero(~is_new))
    return old, saved(old, tmp_path_factory.mktemp("later")), take(tracks, np.flatnonzero(is_new))


def by_features(old, new):
    winners = vote(old.features.to_numpy(), old.codes, new.features.to_numpy()).winners
    return np.mean(winners == new.codes)


def test_it_gives_the_table_of_predict(tracks, tmp_path):
    rows = np.arange(len(tracks))
    data = blank(tracks, (tracks.relations["artist"].matrix.indices % 5 == 0) | (rows % 9 == 0))
    pd.testing.assert_frame_equal(
        saved(data, tmp_path).predict(data), metriclab.predict(data, tune=False)
    )


@pytest.mark.parametrize("has_links", [False, True])
@pytest.mark.parametrize("has_known", [False, True])
def test_new_rows_do_no_worse_than_their_features_and_share_the_space(later, has_links, has_known):
    old, model, new = later
    given, known = (
        blank(new if has_links else replace(new, relations={})),
        old if has_known else None,
    )
    table = model.predict(given, known)
    assert table["id"].tolist() == new.ids.tolist()
    assert share_right(table, new) > by_features(old, new) - 0.01
    assert table["confidence"].mean() == pytest.approx(share_right(table, new), abs=0.1)
    winners = vote(model.transform(old), old.codes, model.transform(given, known)).winners
    assert np.mean(winners == new.codes) > by_features(old, new) - 0.02


def test_one_new_row_is_placed_as_it_is_among_many(later):
    _, model, new = later
    alone = blank(replace(new, relations={}))
    np.testing.assert_allclose(model.transform(take(alone, [5]))[0], model.transform(alone)[5])


def test_the_same_files_without_labels_keep_a_useful_embedding(countries, tmp_path):
    model = saved(countries, tmp_path)
    winners = vote(
        model.transform(countries), countries.codes, model.transform(blank(countries))
    ).winners
    assert np.mean(winners == countries.codes) > 0.65


def test_row_order_changes_no_embedding(countries, tmp_path):
    model, order = saved(countries, tmp_path), np.random.default_rng(0).permutation(187)
    shuffled = model.transform(take(countries, order))
    np.testing.assert_allclose(shuffled, model.transform(countries)[order], atol=1e-4)


def test_it_follows_curved_classes_and_holds_no_row(tmp_path):
    X, y = make_moons(1000, noise=0.15, random_state=0)
    moons = metriclab.load(pd.DataFrame(X, columns=["a", "b"]).assign(label=y))
    old, new = take(moons, np.arange(500)), take(moons, np.arange(500, 1000))
    model = saved(old, tmp_path)
    assert share_right(model.predict(blank(new)), new) > 0.96
    apart = np.linalg.norm(model.exemplars.points[:, None] - model.transform(old), axis=2)
    assert len(model.exemplars.points) <= 100 and apart.min() > 0


def test_a_version_1_model_refuses_rows_that_it_would_misplace(countries):
    model = metriclab.load_model(Path(__file__).parents[1] / "fixtures" / "model_v1.npz")
    data = replace(
        countries, features=countries.features.assign(half=pd.Categorical(["A-L"] * 187))
    )
    with pytest.raises(metriclab.InputError, match="neighbours' labels"):
        model.transform(blank(data))
    assert share_right(model.predict(blank(data, slice(0, None, 6))), countries) > 0.7


def test_a_pickled_model_predicts_alike_and_takes_no_rows_along(later):
    old, saved_model, new = later
    content = pickle.dumps(metriclab.fit(old, tune=False))
    assert old.ids[200].encode() not in content
    pd.testing.assert_frame_equal(
        pickle.loads(content).predict(blank(new)), saved_model.predict(blank(new))
    )


PETS = pd.DataFrame({"wags": [True, False] * 20, "label": ["dog", "cat"] * 20})
PETS.insert(0, "weight", [f"{3 + n % 7}.5 kg" for n in range(40)])
PETS.insert(0, "coat", ["smooth", "smooth", "curly", "curly", "shaggy"] * 8)


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return saved(metriclab.load(PETS), tmp_path_factory.mktemp("pets"))


def test_categories_may_come_in_another_spelling(pets):
    respelled = PETS.assign(coat=PETS["coat"].str.upper(), wags=PETS["wags"].astype(int))
    old, new = (pets.transform(metriclab.load(t, like=pets.reading)) for t in (PETS, respelled))
    np.testing.assert_allclose(new, old)


@pytest.mark.parametrize("weight", ["3500 g", "35%"])
def test_another_unit_is_refused(pets, weight):
    with pytest.raises(metriclab.InputError, match="has it in kg"):
        metriclab.load(PETS.assign(weight=weight), like=pets.reading)


@pytest.mark.parametrize("given", [["Dog", "Cat"], ["wolf", "cat"], ["wolf", None]])
def test_a_few_new_labels_do_not_replace_what_the_model_knows(pets, given):
    new = metriclab.load(PETS[:8].assign(label=given + [None] * 6), like=pets.reading)
    assert pets.predict(new)["label"].tolist()[-4:] == ["dog", "cat"] * 2


def test_a_bare_table_is_refused_with_the_remedy(pets):
    for use in (pets.predict, pets.transform):
        with pytest.raises(metriclab.InputError, match=r"like=model\.reading"):
            use(PETS)
