from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab import Judgement
from tests.rows import blank, catalogue, share_right


def with_mistakes(data, count):
    rows, codes = (
        np.random.default_rng(0).choice(len(data), count, replace=False),
        data.codes.copy(),
    )
    codes[rows] = (codes[rows] + 1) % len(data.classes)
    return replace(data, codes=codes), rows


def test_wrong_labels_come_first_with_the_right_class_and_the_evidence():
    tracks = catalogue()
    noisy, rows = with_mistakes(tracks, 30)
    table = metriclab.review(noisy)
    found = table.head(30)[table.head(30)["id"].isin(tracks.ids[rows])]
    assert len(table) == len(tracks) and len(found) >= 24
    assert share_right(found.assign(label=found["suggested"]), tracks) > 0.9
    assert f"({found['suggested'].iloc[0]})" in found["neighbours"].iloc[0]
    settled = metriclab.review(noisy, judgements=[Judgement("label", found["id"][:1], "0")])
    assert found["id"].iloc[0] not in set(settled["id"])


def test_every_task_is_reviewed():
    penguins = metriclab.load_sample("penguins")
    noisy, rows = with_mistakes(penguins, 10)
    table = metriclab.review(noisy)
    assert set(table["task"]) == set(penguins.task_names)
    assert table.head(40)["id"].isin(penguins.ids[rows]).sum() >= 6


def test_the_first_rows_to_label_cover_every_cluster_and_later_ones_skip_those_covered():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(6), [300, 100, 30, 20, 10, 10])
    points = 20 * np.column_stack([np.cos(clusters), np.sin(clusters)]) + rng.normal(size=(470, 2))
    truth = metriclab.load(pd.DataFrame(points).add_prefix("x").assign(label=clusters))
    first = metriclab.label_next(blank(truth), 6)
    assert set(truth.codes[truth.rows_of(first["id"].tolist())]) == set(range(6))
    later = metriclab.label_next(blank(truth, ~np.isin(np.arange(470), [0, 300, 400, 430])), 2)
    assert set(truth.codes[truth.rows_of(later["id"].tolist())]) == {4, 5}
    assert metriclab.label_next(truth).empty


def test_suggested_links_are_new_plausible_and_scored(teaching):
    data = replace(teaching, relations={"helpful": teaching.relations["helpful"]})
    table = metriclab.suggest_links(data, relation="helpful", count=40)
    first, second = (data.rows_of(table[end].tolist()) for end in ("source", "target"))
    assert len(table) == 40 and not data.relations["helpful"].joins(first, second).any()
    assert np.mean(data.codes[first] == data.codes[second]) > 0.7
    [scored] = metriclab.evaluate(data, "mrml", holdout="links")
    assert table.attrs["auc"] == pytest.approx(scored.auc)
    assert set(metriclab.suggest_links(data, data.ids[3])["source"]) == {data.ids[3]}
    with pytest.raises(metriclab.InputError, match="'helpfull'"):
        metriclab.suggest_links(data, relation="helpfull")
