from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab.evaluation.request import job_of
from tests.rows import take


def fold_of(data, **settings):
    folds = job_of(data).but(**settings).held_out
    return {data.ids[row]: fold for fold, rows in enumerate(folds) for row in rows}


def test_folds_follow_ids_and_seed_but_not_order_or_another_rows_label(countries):
    usual, codes = fold_of(countries), countries.codes.copy()
    largest, second = np.argsort(-np.bincount(codes))[:2]
    codes[np.argmax(codes == largest)] = second
    assert fold_of(take(countries, np.arange(187)[::-1])) == usual
    assert fold_of(replace(countries, codes=codes)) == usual != fold_of(countries, seed=1)


@pytest.mark.parametrize(
    ("sample", "method"),
    [("countries", "context"), ("countries", "lfda"), ("countries", "mrml"), ("penguins", "tml")],
)
def test_row_order_changes_no_score(sample, method):
    data = metriclab.load_sample(sample)
    shuffled = take(data, np.random.default_rng(0).permutation(len(data)))
    [one], [other] = (metriclab.evaluate(d, method, tune=False) for d in (data, shuffled))
    np.testing.assert_array_equal(one.accuracies, other.accuracies)


def test_labels_drawn_from_the_same_seed_do_not_meet_the_folds():
    n, rng = 1000, np.random.default_rng(1)
    labels = np.random.default_rng(0).integers(10, size=n)
    mates = [(a, b) for a in range(n) for b in rng.choice(np.flatnonzero(labels == labels[a]), 3)]
    entities = pd.DataFrame({"id": range(n), "x": rng.normal(size=n), "label": labels})
    links = pd.DataFrame(mates, columns=["source", "target"])
    data = metriclab.load({"entities": entities, "relations": links})
    assert metriclab.evaluate(data, "mrml", tune=False)[0].accuracy > 0.95


def test_copies_stay_on_one_side():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(200, 5))).add_prefix("x")
    copies = pd.concat([noise.assign(label=rng.choice(list("abcd"), 200))] * 6, ignore_index=True)
    assert metriclab.evaluate(metriclab.load(copies), "euclidean")[0].accuracy < 0.35


def test_equal_rows_of_coarse_features_are_not_copies():
    flags = pd.DataFrame(np.random.default_rng(0).integers(2, size=(600, 6))).add_prefix("x")
    data = metriclab.load(flags.assign(label=np.where(flags.sum(axis=1) % 2, "odd", "even")))
    assert metriclab.evaluate(data, "euclidean", k=1)[0].accuracy > 0.95
