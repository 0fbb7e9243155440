from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab.data.labels import hide
from metriclab.evaluation.request import job_of
from metriclab.model.training import train
from metriclab.neighbours.vote import vote
from tests.rows import take

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    ("sample", "method", "preset"),
    [
        ("celegans", "mrml", "auto"),
        ("countries", "lfda", "paper"),
        ("countries", "euclidean", "auto"),
        ("optdigits", "rdml", "auto"),
    ],
)
def test_a_saved_model_reproduces_the_embedding(tmp_path, sample, method, preset):
    data = metriclab.load_sample(sample)
    metriclab.save_model(metriclab.fit(data, method, preset, tune=False), tmp_path / "model.npz")
    job = job_of(data).but(preset=preset)
    trained = train(job.evidence(None), job.recipe(method))
    np.testing.assert_allclose(
        metriclab.load_model(tmp_path / "model.npz").transform(data), trained.points(), atol=1e-9
    )


def test_new_linked_entities_land_among_their_class(countries):
    model = metriclab.fit(take(countries, np.arange(150)), tune=False)
    embedding = model.transform(
        replace(countries, codes=hide(countries.codes, np.arange(150, 187)))
    )
    winners = vote(embedding[:150], countries.codes[:150], embedding[150:]).winners
    assert np.mean(winners == countries.codes[150:]) > 0.75


def test_a_version_1_file_gives_the_embedding_that_it_gave(countries):
    features = countries.features.assign(
        half=pd.Categorical(np.where(countries.ids < "M", "A-L", "M-Z"))
    )
    embedding = metriclab.load_model(FIXTURES / "model_v1.npz").transform(
        replace(countries, features=features)
    )
    np.testing.assert_allclose(
        embedding[::20], np.load(FIXTURES / "model_v1_embedding.npy"), atol=1e-4
    )


def test_what_the_data_lacks_is_named(countries):
    model = metriclab.fit(countries, tune=False)
    with pytest.raises(metriclab.InputError, match="'income'"):
        model.transform(replace(countries, features=countries.features.drop(columns="income")))
    with pytest.raises(metriclab.InputError, match="'border'"):
        model.transform(replace(countries, relations={"bordr": countries.relations["border"]}))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"version": 3}, "Upgrade"),
        ({"other": 1}, "not a metriclab model"),
        ({"version": np.array(1, dtype=object)}, "not a metriclab model"),
    ],
)
def test_other_files_are_refused_and_nothing_is_unpickled(tmp_path, arrays, message):
    np.savez(tmp_path / "other.npz", **arrays)
    with pytest.raises(metriclab.InputError, match=message):
        metriclab.load_model(tmp_path / "other.npz")
