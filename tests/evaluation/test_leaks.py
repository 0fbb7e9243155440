from dataclasses import replace

import numpy as np
import pytest

import metriclab
from metriclab.evaluation.experiments import study_of
from metriclab.learners.registry import METHODS


def outcome(study, settings, method, rows):
    trial = study.trial(settings, 0)
    tuned = trial.tune(settings)
    fit = trial.fit(METHODS[method], tuned)
    return tuned, fit.metric.tolist(), trial.classify(fit, rows, tuned.k).shares.tolist()


def with_wrong_labels(data, rows):
    codes = data.codes.copy()
    codes[rows] = np.where(codes[rows] == 0, 1, 0)
    return replace(data, codes=codes)


def test_held_out_labels_change_neither_tuning_nor_metric_nor_prediction(countries):
    study = study_of(countries)
    settings = study.settings()
    rows = study.held_out(settings)[0]
    other = study_of(with_wrong_labels(countries, rows))
    other.folds = study.folds  # stratifying looks at every label, so the split is held fixed
    assert outcome(study, settings, "mrml", rows) == outcome(other, settings, "mrml", rows)


@pytest.mark.parametrize("sample", ["planted_tasks", "three_relations"])
def test_held_out_labels_do_not_reach_transfer(sample):
    data = metriclab.load_sample(sample)
    study = study_of(data, transfer=True)
    settings = study.settings(n_labels=10)
    rows = study.held_out(settings)[0]
    other = study_of(with_wrong_labels(data, rows), transfer=True)
    other.is_held = study.is_held
    assert outcome(study, settings, "tml", rows) == outcome(other, settings, "tml", rows)


@pytest.mark.parametrize("scarce", [False, True])
def test_sources_lose_their_copies_of_the_targets_held_out_rows(scarce):
    digits = metriclab.load_sample("optdigits")
    study = study_of(digits)
    settings = study.settings(target="1/2", scarce=scarce)
    images = [row.tobytes() for row in digits.features.to_numpy()]
    held = {images[row] for row in study.held_out(settings)[0]}
    assert held & {images[row] for row in np.flatnonzero(digits.tasks == "0/1")}
    trial = study.trial(settings, 0)
    for rows in [trial.pool, *(source.rows for source in trial.sources.values())]:
        assert len(rows) and not held & {images[row] for row in rows}


def test_random_labels_score_at_chance(countries):
    codes = np.random.default_rng(0).permutation(len(countries)) % 2
    results = metriclab.evaluate(replace(countries, codes=codes, classes=("a", "b")))
    assert all(abs(result.accuracy - 0.5) < 0.11 for result in results)  # three standard errors
