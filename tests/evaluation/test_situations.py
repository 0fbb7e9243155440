"""Scores and predictions for the rows that people actually predict."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab.evaluation.request import job_of
from metriclab.neighbours.calibration import reliability
from metriclab.neighbours.vote import vote
from tests.rows import blank, catalogue, share_right


@pytest.fixture(scope="module")
def tracks():
    return catalogue()


def new_artists(tracks):
    return np.flatnonzero(tracks.relations["artist"].matrix.indices % 5 == 0)


def table_of(points, labels):
    return metriclab.load(pd.DataFrame(points).add_prefix("x").assign(label=labels))


def test_blank_groups_are_placed_by_their_features_and_the_score_says_so(tracks):
    data = blank(tracks, new_artists(tracks))
    table = metriclab.predict(data, tune=False)
    plain = metriclab.predict(replace(data, relations={}), "euclidean")
    real = share_right(table, tracks)
    assert real > share_right(plain, tracks) - 0.03
    [shown] = metriclab.evaluate(data, "mrml", tune=False)
    assert "whole new groups of 'artist'" in shown.scored
    for stated in (table.attrs["accuracy"], shown.accuracy, table["confidence"].mean()):
        assert stated == pytest.approx(real, abs=0.1)


def test_random_blanks_keep_their_context_beside_blank_groups(tracks):
    scattered = np.setdiff1d(np.arange(0, len(tracks), 7), new_artists(tracks))
    data = blank(tracks, np.union1d(scattered, new_artists(tracks)))
    table = metriclab.predict(data, tune=False)
    assert share_right(table[table["id"].isin(tracks.ids[scattered])], tracks) > 0.95
    [shown] = metriclab.evaluate(data, "mrml", tune=False)
    assert shown.accuracy == pytest.approx(share_right(table, tracks), abs=0.1)


def test_confidence_is_the_share_that_is_right():
    rng = np.random.default_rng(3)
    labels = rng.integers(4, size=8000)
    truth = table_of(rng.normal(size=(8000, 4)) + 1.3 * np.eye(4)[labels], labels)
    table = metriclab.predict(blank(truth, slice(3000, None)), "euclidean")
    right = (table["label"] == truth.labels[3000:]).to_numpy()
    confidence, real = np.array(reliability(table["confidence"].to_numpy(), right)).T
    assert np.abs(confidence - real).max() < 0.05 and np.ptp(real) > 0.3
    assert table.attrs["accuracy"] == pytest.approx(right.mean(), abs=0.03)
    assert table.attrs["parts"][0]["k"] > 10  # the classes overlap


def test_a_small_class_can_win():
    rng = np.random.default_rng(0)
    labels = np.r_[[0] * 10, 1, 1, [0, 1] * 50]
    truth = table_of(rng.normal(size=(112, 2)) + 20 * labels[:, None], labels)
    assert share_right(metriclab.predict(blank(truth, slice(12, None))), truth) == 1


def test_classes_of_two_rows_are_told_apart():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 5)).repeat(2, axis=0) + rng.normal(0, 0.01, (120, 5))
    data = table_of(points, [f"c{n // 2}" for n in range(120)])
    before, after = metriclab.evaluate(data, ["euclidean", "mrml"], tune=False)
    assert before.k == 1 and min(before.accuracy, after.accuracy) > 0.95


def test_before_gets_its_own_k_and_the_paper_keeps_five():
    digits, settings = metriclab.load_sample("optdigits"), {"n_labels": 6, "target": "1/2"}
    [own], [five], [paper] = (
        metriclab.evaluate(digits, "euclidean", **settings, **more)
        for more in ({}, {"k": 5}, {"preset": "paper"})
    )
    assert (own.k, five.k, paper.k) == (1, 5, 5) and own.accuracy > five.accuracy + 0.03


def test_each_situation_hides_what_it_says(tracks):
    job = job_of(tracks)
    few = job.but(n_labels=30)
    assert len(few.evidence(3).training_rows) == 30 and len(few.held_out) == 10
    for settings, is_linked, sees_labels in (
        ({"holdout": "labels"}, True, True),
        ({"groups": "artist"}, True, False),
        ({"holdout": "entities"}, False, False),
    ):
        evidence, rows = job.but(**settings).evidence(0), job.but(**settings).held_out[0]
        artist = evidence.relations["artist"]
        assert artist.reached(np.ones(len(tracks), bool))[rows].any() == is_linked
        assert artist.reached(evidence.codes >= 0)[rows].any() == sees_labels


def test_a_users_own_split_is_followed(countries, planted):
    train, test = countries.ids[:100], countries.ids[150:]
    before, after = metriclab.evaluate(
        countries, ["euclidean", "mrml"], tune=False, split=(train, test)
    )
    assert after.pooled("rows").tolist() == list(range(150, 187))
    assert job_of(countries).but(split=(train, test)).evidence(0).training_rows.max() == 99
    assert 0 < after.gain_over(before)[1] < 0.4
    own = planted.ids[planted.tasks == "target"]
    [result] = metriclab.evaluate(
        planted, "tml", target="target", tune=False, split=(own[:20], own[20:])
    )
    assert len(result.pooled("rows")) == len(own) - 20
    for split, cause in (
        ((train, train[:1]), "both"),
        ((train, ["XXX"]), "'XXX'"),
        (train, "two lists"),
    ):
        with pytest.raises(metriclab.InputError, match=cause):
            metriclab.evaluate(countries, split=split)


def test_links_alone_get_a_score_and_an_embedding_that_shows_their_communities(teaching):
    relations = {"helpful": teaching.relations["helpful"]}
    data = blank(replace(teaching, features=teaching.features.iloc[:, :0], relations=relations))
    plain, *_, learned = metriclab.evaluate(data)
    assert plain.method == "common_neighbours" and learned.auc > plain.auc + 0.05
    points = metriclab.fit(data).transform(data)
    winners = vote(points[::2], teaching.codes[::2], points[1::2]).winners
    assert np.mean(winners == teaching.codes[1::2]) > 0.7


def test_every_tasks_blanks_are_predicted_and_a_blank_task_borrows_the_classes():
    penguins = metriclab.load_sample("penguins")
    data = blank(penguins, (penguins.tasks == "Chinstrap") | (np.arange(len(penguins)) % 9 == 0))
    table = metriclab.predict(data, tune=False)
    assert set(table["task"]) == set(penguins.task_names) and share_right(table, penguins) > 0.7
    pd.testing.assert_frame_equal(metriclab.fit(data, tune=False).predict(data), table)
    digits = metriclab.load_sample("optdigits")
    with pytest.raises(metriclab.InputError, match="'1/2' has no labels"):
        metriclab.predict(blank(digits, digits.tasks == "1/2"), tune=False)


def test_a_vote_takes_no_room_for_classes_that_get_none():
    points = np.random.default_rng(0).normal(size=(16_000, 3))
    tracemalloc.start()
    vote(points[:8000], np.arange(8000) // 2, points[8000:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 4000 * 8 / 4


def test_the_majority_class_scores_its_share_of_the_data(countries):
    [result] = metriclab.evaluate(countries, "euclidean")
    share = np.bincount(countries.codes).max() / len(countries)
    assert result.majority == pytest.approx(share, abs=0.015)


def test_one_odd_label_does_not_speak_for_a_blank_group():
    """Each club is of one class, and has one member of the other."""
    rng, rows = np.random.default_rng(0), np.arange(1500)
    club, is_odd = rows // 25, rows % 25 == 0
    labels = (club + is_odd) % 2
    entities = pd.DataFrame({"id": rows, "x": labels + rng.normal(0, 0.5, 1500), "label": labels})
    truth = metriclab.load(
        {"entities": entities, "memberships": pd.DataFrame({"id": rows, "group": club})}
    )
    table = metriclab.predict(blank(truth, (club % 5 == 0) & ~is_odd), tune=False)
    assert share_right(table, truth) > 0.75
    assert table.attrs["accuracy"] == pytest.approx(share_right(table, truth), abs=0.1)


def test_a_row_with_no_value_gets_the_largest_class_and_its_share(tmp_path):
    rng, labels = np.random.default_rng(0), np.tile([0, 0, 0, 1, 2, 2], 100)
    points = labels[:, None] + rng.normal(0, 0.1, (600, 2))  # the smallest class is in the middle
    points[570:] = np.nan
    data = blank(truth := table_of(points, labels), slice(540, None))
    metriclab.save_model(metriclab.fit(data, tune=False), tmp_path / "model.npz")
    model = metriclab.load_model(tmp_path / "model.npz")
    for table in (metriclab.predict(data, tune=False), model.predict(data)):
        assert set(table["label"][30:]) == {"0"} and set(table["confidence"][30:]) == {0.5}
        assert table.attrs["accuracy"] == pytest.approx(share_right(table, truth), abs=0.02)
