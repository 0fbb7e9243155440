import numpy as np
import pytest

import metriclab
from metriclab.constraints.teachers import guess_classes
from metriclab.constraints.triplets import GUESSES, draw_triplets
from metriclab.data.labels import hide
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score
from metriclab.neighbours.vote import vote


def share_guessed_right(X, truth, n_known):
    known, unknown = np.split(np.arange(len(X)), [n_known])
    guessed = guess_classes(X, hide(truth, unknown), known, unknown)
    np.testing.assert_array_equal(guessed[known], truth[known])
    return np.mean((guessed == truth)[unknown][guessed[unknown] >= 0])


def test_unlabelled_rows_correct_a_few_labels():
    truth = np.arange(600) % 3
    X = np.random.default_rng(0).normal(size=(600, 30)) + 3 * np.eye(30)[truth]
    by_vote = np.mean(vote(X[:9], truth[:9], X[9:], 3).winners == truth[9:])
    assert by_vote < 0.8 and share_guessed_right(X, truth, 9) > 0.93


def test_classes_without_a_centre_are_guessed_by_their_neighbours():
    X = np.random.default_rng(0).normal(size=(600, 2))
    assert share_guessed_right(X, 1 * (X[:, 0] * X[:, 1] > 0), 200) > 0.9


def test_guessed_triplets_count_towards_alpha_and_extend(teaching):
    X, codes = teaching.features.to_numpy(), hide(teaching.codes, np.arange(30, 300))
    large, small = (
        draw_triplets(X, codes, teaching.relations, total, 0, True, teaching.codes)
        for total in (3000, 101)
    )
    np.testing.assert_array_equal(large.first(101).rows, small.rows)
    anchor, near, far = teaching.codes[large.rows[large.origins == GUESSES]].T
    assert len(anchor) == 1500 and (anchor == near).all() and (anchor != far).all()
    totals = np.bincount(large.origins - GUESSES, large.weights(0.5))
    assert totals == pytest.approx([0.35, 0.5, 0.05, 0.05, 0.05])


def test_links_teach_the_metric_for_new_nouns():
    job = job_of(metriclab.load_sample("nouns"), kept_splits=3).but(n_labels=24, holdout="entities")
    recipes = [job.recipe("euclidean"), job.recipe(alpha=0), job.recipe()]
    plain, alone, taught = score(job, recipes, splits=range(len(job.held_out))[-3:])
    assert taught.accuracy > max(plain.accuracy, alone.accuracy) + 0.1
