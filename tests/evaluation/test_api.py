from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import FunctionTransformer

import metriclab
from metriclab.data.labels import hide
from metriclab.evaluation.diagnostics import against_chance, relation_table, strong_ratio
from metriclab.evaluation.multitask import accuracy_per_task
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score, sweep
from metriclab.model.training import train


def accuracies(data, methods=None, **options):
    results = metriclab.evaluate(data, methods, tune=False, **options)
    assert not any(result.error for result in results)
    return [result.accuracy for result in results]


def test_context_and_metric_beat_the_features(countries):
    euclidean, context, learned = accuracies(countries)
    assert euclidean < 0.6 and context > 0.8 and learned > 0.8


def test_transfer_pays_with_few_labels(planted):
    euclidean, alone, transferred = accuracies(planted, ["euclidean", "rdml", "tml"], n_labels=6)
    assert transferred > alone + 0.02 and transferred > euclidean + 0.08


def test_every_method_runs(countries, planted):
    assert (
        min(accuracies(countries, job_of(countries).methods, preset="paper", blocks=("rescal",)))
        > 0.3
    )
    assert min(accuracies(planted, job_of(planted).methods, n_constraints=300)) > 0.7


def test_tuning_can_choose_the_features_alone_and_no_learning(teaching):
    separated = teaching.features.iloc[:, :2].mul(0.01).add(teaching.codes, axis=0)
    tuned = metriclab.fit(replace(teaching, features=separated)).settings
    assert tuned["blocks"] == () and tuned["n_constraints"] == 0


def test_numbers_do_not_depend_on_what_ran_before(countries):
    used = job_of(countries, kept_splits=20)
    for count in (5000, 20):
        score(used, [used.recipe(n_constraints=count, alpha=0.9)])
    metrics = [
        train(job.evidence(0), job.recipe()).model.metric for job in (used, job_of(countries))
    ]
    np.testing.assert_array_equal(*metrics)


def test_a_failing_method_costs_only_its_own_row(teaching):
    spml, mrml = metriclab.evaluate(replace(teaching, relations={}), ["spml", "mrml"], tune=False)
    assert "needs a relation" in spml.error and mrml.accuracy > 0.8


def test_macro_f1_and_the_interval(countries):
    baseline, result = metriclab.evaluate(countries, ["euclidean", "mrml"], tune=False)
    assert result.macro_f1 == pytest.approx(
        f1_score(result.pooled("truth"), result.pooled("predicted"), average="macro")
    )
    differences = result.accuracies - baseline.accuracies
    corrected = 2.7764 * np.sqrt((1 / 5 + 1 / 4) * differences.var(ddof=1))
    assert result.gain_over(baseline) == pytest.approx((differences.mean(), corrected), rel=1e-4)


def test_blank_labels_are_predicted(countries, planted):
    for data, blank in ((countries, np.arange(0, 187, 6)), (planted, np.array([3, 5, 900, 1599]))):
        table = metriclab.predict(replace(data, codes=hide(data.codes, blank)), tune=False)
        assert table["id"].tolist() == data.ids[blank].tolist()
        assert np.mean(table["label"] == data.labels[blank]) >= 0.75
        assert table["confidence"].between(0, 1).all()


def test_the_relation_table_tells_helpful_from_useless(teaching):
    job = job_of(teaching).but(preset="paper")
    before, after = (train(job.evidence(0), job.recipe(m, alpha=0)) for m in ("euclidean", "mrml"))
    table = relation_table(teaching, before, after)
    lift, gain = table["same_class"] - table["chance"], table["after"] - table["before"]
    assert lift["helpful"] > 0.4 and abs(lift["useless"]) < 0.07
    assert gain["helpful"] > 0.05 and gain["misleading"] < 0


def test_only_the_helpful_relation_clears_its_chance_band(teaching):
    table = against_chance(job_of(teaching, transfer=True, kept_splits=10).but(n_labels=4))
    assert list(table.index[table["verdict"] == "helpful"]) == ["helpful"]
    assert table.loc["useless", "verdict"] == "as chance"


def test_mtml_scores_every_task(planted):
    job = job_of(planted).but(n_labels=20, scarce=True)
    table = accuracy_per_task(job, job.recipe("mtml"))
    assert list(table.index) == ["positive", "negative", "unrelated", "target"]
    [result] = score(job, [job.recipe("mtml")])
    shown = [table.loc["target", name][0] for name in ("MTML", "Majority class")]
    assert shown == pytest.approx([result.accuracy, result.majority])


def test_a_dask_cluster_gives_the_same_numbers(countries):
    distributed = pytest.importorskip("distributed")
    job = job_of(countries)

    def numbers(n_jobs):
        swept = sweep([[(job, job.recipe(alpha=alpha))] for alpha in (0.0, 1.0)], n_jobs)
        return [row[0].accuracy for row in swept], accuracies(countries, n_jobs=n_jobs)

    cluster = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.Client(**cluster) as client, joblib.parallel_config(backend="dask"):
        with distributed.get_task_stream(client) as stream:
            remote = numbers(-1)
        assert stream.data
    assert remote == numbers(None)


def test_a_sweep_scores_its_baseline_once_and_gives_evaluates_numbers(countries):
    job, alphas = job_of(countries), (0.0, 1.0)
    grid = [[(job, job.recipe(m, alpha=a)) for m in ("euclidean", "mrml")] for a in alphas]
    (first, low), (again, high) = sweep(grid)
    alone = [metriclab.evaluate(countries, ["mrml"], alpha=alpha)[0] for alpha in alphas]
    assert again is first
    for swept, expected in zip((low, high), alone, strict=True):
        np.testing.assert_array_equal(swept.pooled("predicted"), expected.pooled("predicted"))


def test_the_strong_pull_keeps_a_metric_where_labels_are_weak():
    data = metriclab.load_sample("three_relations")
    job = job_of(replace(data, codes=np.random.default_rng(0).permutation(data.codes)), True)
    job = job.but(n_labels=100)
    recipe = job.recipe(n_constraints=300, lam1=0.05)
    full, safe = score(job, [recipe.but(ratio=r) for r in (1.0, strong_ratio(job, recipe))])
    assert "λ₂" in full.error and safe.error is None


class TestAwkwardData:
    def test_a_huge_column_changes_nothing(self, countries):
        scaled = countries.features.assign(income=countries.features["income"] * 1e6)
        assert accuracies(replace(countries, features=scaled)) == accuracies(countries)

    def test_class_names_change_nothing(self, countries):
        renamed = replace(countries, codes=5 - countries.codes)
        assert accuracies(renamed, preset="paper") == accuracies(countries, preset="paper")

    def test_links_alone_are_enough(self, countries):
        featureless = replace(countries, features=countries.features.iloc[:, :0])
        assert accuracies(featureless)[2] > 0.75

    def test_useless_columns_are_dropped_and_gaps_filled(self, countries):
        income = countries.features["income"]
        odd = countries.features.assign(
            constant=1.0,
            empty=np.nan,
            gaps=income.where(income > 2000),
            text=pd.Categorical(countries.ids),
        )
        encoder = metriclab.ColumnEncoder().fit(odd)
        assert len(encoder.names_) == 5 and encoder.notes_[0].endswith(
            "'constant', 'empty', 'text'."
        )
        assert np.isfinite(encoder.transform(odd)).all()

    @pytest.mark.parametrize(("n_rows", "n_features"), [(4, 2), (12, 30), (12, 100), (30, 1)])
    @pytest.mark.parametrize("preset", ["auto", "paper"])
    def test_tiny_tables_run(self, n_rows, n_features, preset):
        codes = np.r_[np.arange(n_rows - 1) % 2, 2 if n_rows > 4 else 1]  # a class of one
        values = np.random.default_rng(0).normal(size=(n_rows, n_features)) + 3 * codes[:, None]
        data = metriclab.load(pd.DataFrame(values).add_prefix("x").assign(label=codes))
        assert all(0 <= result.accuracy <= 1 for result in metriclab.evaluate(data, preset=preset))

    @pytest.mark.parametrize(
        ("codes", "cause"),
        [
            ([0] * 187, "only one class"),
            ([-1] * 187, "no labels"),
            ([0, 1, 1] + [-1] * 184, "3 labelled rows"),
        ],
    )
    def test_the_cause_is_named(self, countries, codes, cause):
        with pytest.raises(metriclab.InputError, match=cause):
            metriclab.evaluate(replace(countries, codes=np.array(codes)), holdout="labels")

    def test_a_vanished_metric_is_reported_not_scored(self, countries):
        [result] = metriclab.evaluate(countries, ["mrml"], "paper", lam=1e12)
        assert "vanished" in result.error and np.isnan(result.accuracy)


def test_one_label_a_class_is_enough_to_predict():
    table = pd.DataFrame({"size": [1.5, 9.5, 2.5, 8.5], "label": ["s", "l", None, None]})
    assert metriclab.predict(metriclab.load(table))["label"].tolist() == ["s", "l"]


def test_the_default_target_is_a_task_that_can_be_scored():
    table = pd.DataFrame(
        {"size": np.arange(40) % 2 + np.arange(40) / 99, "task": list("aabb") * 10}
    )
    table["label"] = pd.Series(["s", "l"] * 20).where(table["task"] == "b")
    assert "'b'" in metriclab.evaluate(metriclab.load(table), "euclidean")[0].scored


def test_an_own_estimator_that_gives_gaps_is_that_methods_failure(countries):
    [result] = metriclab.evaluate(countries, FunctionTransformer(lambda X: X * np.nan), tune=False)
    assert "finite numbers" in result.error
