import numpy as np
import pytest

import metriclab
from tests.rows import take


@pytest.fixture(scope="module")
def nouns():
    data = take(metriclab.load_sample("nouns"), np.arange(0, 2160, 4))
    return data, metriclab.fit(data, tune=False)


def test_they_are_the_nearest_rows_of_the_embedding_and_say_what_they_share(countries, tmp_path):
    model = metriclab.fit(countries, tune=False)
    points, row = model.transform(countries), countries.rows_of(["DEU"])[0]
    distances = np.linalg.norm(points - points[row], axis=1)
    metriclab.save_model(model, tmp_path / "model.npz")
    for asked in (model, metriclab.load_model(tmp_path / "model.npz")):
        found = asked.similar(countries, "DEU", k=50)
        np.testing.assert_allclose(found["distance"], np.sort(distances)[1:51], atol=1e-4)
    shared = found.set_index("id").loc["AUT", "shared"]
    assert "a link in border" in shared and "same_currency: EUR" in shared
    assert "lower population" in found.set_index("id").loc["AUT", "differs"]


def test_a_phrase_finds_rows_by_their_words(nouns):
    data, model = nouns
    found = model.similar(data, phrase="a large bird with long legs", k=5)
    assert found["label"].mode()[0] == "bird" and found["shared"].str.contains("bird").any()


def test_what_cannot_be_asked_is_named(nouns, countries):
    data, model = nouns
    for query, cause in (
        ({"id": "nobody"}, "No row"),
        ({"phrase": "qqqq"}, "None of those"),
        ({}, "either"),
    ):
        with pytest.raises(metriclab.InputError, match=cause):
            model.similar(data, **query)
    with pytest.raises(metriclab.InputError, match="no column of free text"):
        metriclab.fit(countries, "euclidean").similar(countries, phrase="rich")
