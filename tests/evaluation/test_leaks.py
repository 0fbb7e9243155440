from dataclasses import replace

import numpy as np
import pytest

import metriclab
from metriclab.evaluation.request import job_of
from metriclab.evaluation.tuning import Tuner
from metriclab.model.training import train


def outcome(job):
    evidence = job.evidence(0).cases[0]
    tuned = Tuner(evidence)(job.recipe())
    embedding = train(evidence, tuned)
    return (
        tuned,
        embedding.model.metric.tolist(),
        embedding.classify(job.held_out[0]).signs.tolist(),
    )


def with_wrong_labels(data, rows):
    codes = data.codes.copy()
    codes[rows] = np.where(codes[rows] == 0, 1, 0)
    return replace(data, codes=codes)


def on_the_same_split(job, data):
    """Stratifying looks at every label, so the split is held fixed."""
    other = replace(job, cache=type(job.cache)(data))
    other.cache.splits = job.cache.splits
    return other


def test_held_out_labels_change_neither_tuning_nor_metric_nor_prediction(countries):
    job = job_of(countries)
    assert outcome(job) == outcome(
        on_the_same_split(job, with_wrong_labels(countries, job.held_out[0]))
    )


@pytest.mark.parametrize("sample", ["planted_tasks", "three_relations"])
def test_held_out_labels_do_not_reach_transfer(sample):
    job = job_of(metriclab.load_sample(sample), transfer=True).but(n_labels=10)
    assert outcome(job) == outcome(
        on_the_same_split(job, with_wrong_labels(job.data, job.held_out[0]))
    )


@pytest.mark.parametrize("scarce", [False, True])
def test_sources_lose_their_copies_of_the_targets_held_out_rows(scarce):
    digits = metriclab.load_sample("optdigits")
    job = job_of(digits).but(target="1/2", scarce=scarce)
    images = [row.tobytes() for row in digits.features.to_numpy()]
    held = {images[row] for row in job.held_out[0]}
    assert held & {images[row] for row in np.flatnonzero(digits.tasks == "0/1")}
    tasks = job.evidence(0).tasks
    for task in [tasks.target, *tasks.sources.values()]:
        assert len(task.rows) and not held & {images[row] for row in task.rows}


def test_random_labels_score_at_chance(countries):
    codes = np.random.default_rng(0).permutation(len(countries)) % 2
    results = metriclab.evaluate(replace(countries, codes=codes, classes=("a", "b")))
    assert all(abs(result.accuracy - 0.5) < 0.11 for result in results)  # three standard errors


@pytest.mark.parametrize(
    "settings", [{"holdout": "entities"}, {"holdout": "entities", "n_labels": 18}]
)
def test_the_links_of_new_rows_change_nothing_that_is_learned(countries, settings):
    job = job_of(countries).but(**settings)
    held, border = job.held_out[0], countries.relations["border"]
    rewired = border.cut(np.isin(np.arange(187), held) * np.arange(1, 188)).matrix.tolil()
    rewired[held, held[::-1] // 2] = 1
    relations = countries.relations | {"border": metriclab.Links.from_matrix(rewired, False)}
    assert outcome(job) == outcome(job_of(replace(countries, relations=relations)).but(**settings))


def test_hidden_links_change_nothing_that_is_learned(countries):
    job = job_of(countries).but(holdout="links")
    left = job.evidence(0).relations
    assert all(left[name].size < relation.size for name, relation in countries.relations.items())
    never_there = job_of(replace(countries, relations=left, codes=np.full(187, -1)))
    learned = [
        train(e, job.recipe()).points() for e in (job.evidence(0), never_there.evidence(None))
    ]
    np.testing.assert_array_equal(*learned)
