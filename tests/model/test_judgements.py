from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab import Judgement
from metriclab.data.writing import table_bytes
from metriclab.explore.verdicts import satisfied
from metriclab.explore.workspace import Workspace
from metriclab.neighbours.search import nearest_others
from metriclab.reading.files import File
from metriclab.reading.judgements import read_judgements


def one_telling_column(n_classes, seed):
    rng = np.random.default_rng(seed)
    classes, X = rng.integers(n_classes, size=500), rng.normal(size=(500, 16))
    X[:, 11] += 5 * classes
    table = pd.DataFrame(X).add_prefix("x").assign(id=[f"r{n}" for n in range(500)])
    return metriclab.load(table, labelled=False), classes, rng.permutation(500)[:120].reshape(60, 2)


@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_sixty_pairs_find_the_one_telling_column(n_classes):
    data, classes, pairs = one_telling_column(n_classes, seed=n_classes + 10)
    same, unjudged = classes[pairs[:, 0]] == classes[pairs[:, 1]], np.setdiff1d(range(500), pairs)
    model = metriclab.fit(data, alike=data.ids[pairs[same]], unlike=data.ids[pairs[~same]])
    before, after = (
        np.mean(classes[nearest_others(points, unjudged, 10)] == classes[unjudged, None])
        for points in (metriclab.fit(data, "euclidean").transform(data), model.transform(data))
    )
    assert before < 0.88 and after > 0.9 and model.learner.converged_


def test_one_judgement_is_heard_among_many_labels_and_links(countries):
    workspace = Workspace(countries)
    judged = (Judgement("alike", ["ISL", "NER"]), Judgement("unlike", ["NOR", "SWE"]))
    before, after = (workspace.embedding(workspace.experiment(judgements=j)) for j in ((), judged))
    assert not np.any(satisfied(countries, judged, before))
    assert np.all(satisfied(countries, judged, after))
    assert after.columns is before.columns  # so it costs only the solver's time


@pytest.mark.parametrize("settings", [{}, {"n_labels": 18, "holdout": "entities"}])
def test_a_judged_row_is_never_scored_and_the_others_stay_in_their_splits(countries, settings):
    judged = [Judgement("label", ["ISL", "NOR"], "nordic"), Judgement("unlike", ["FRA", "JPN"])]
    rows = countries.rows_of(["ISL", "NOR", "FRA", "JPN"])
    [plain] = metriclab.evaluate(countries, "euclidean", **settings)
    results = metriclab.evaluate(countries, tune=False, judgements=judged, **settings)
    for result in results:
        assert not result.error
        for split, usual in zip(result.splits, plain.splits, strict=True):
            assert split.rows.tolist() == np.setdiff1d(usual.rows, rows).tolist()


def test_classes_given_by_hand_teach_data_that_had_none():
    data, classes, _ = one_telling_column(2, seed=0)
    judged = [Judgement("label", data.ids[classes == c][:12], f"kind {c}") for c in (0, 1)]
    table = metriclab.predict(data, judgements=judged, tune=False)
    truth = pd.Series(classes, data.ids).map("kind {}".format)
    assert len(table) == 476 and np.mean(table["label"] == truth[table["id"]].to_numpy()) > 0.95
    assert (data.codes == -1).all()


def test_tuning_never_drops_the_judgements(teaching):
    separated = replace(teaching, features=teaching.features.mul(0.01).add(teaching.codes, axis=0))
    assert metriclab.fit(separated, alike=[teaching.ids[:2]]).learner is not None


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_downloaded_table_reads_back(suffix):
    judged = (Judgement("alike", ["007", "@u7"]), Judgement("label", ["1.0"], "=Côte"))
    content = table_bytes(metriclab.judgement_table(judged), suffix)
    assert read_judgements(File(f"judgements{suffix}", content)) == judged


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"alike": [("FRA", "XXX")]}, "No row has the id 'XXX'"),
        ({"alike": ["FRA", "DEU"]}, "two different ids"),
        ({"unlike": [("FRA", "FRA")]}, "two different ids"),
        ({"judgements": pd.DataFrame({"id": ["FRA"]})}, "'judgement' is missing"),
        ({"alike": [("FRA", "DEU")], "method": "lmnn"}, "teach MRML"),
    ],
)
def test_a_judgement_that_cannot_be_used_is_named(countries, settings, cause):
    with pytest.raises(metriclab.InputError, match=cause):
        metriclab.fit(countries, **settings)
