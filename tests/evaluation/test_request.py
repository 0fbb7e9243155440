import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import metriclab
from metriclab.evaluation.request import Settings, job_of


@pytest.mark.parametrize(
    ("method", "settings", "named"),
    [
        ("mrml", {"without": ("bordr",)}, "'bordr'"),
        ("mrml", {"blocks": ("degres",)}, "'degres'"),
        ("lmnn", {"lam": 1.0}, "lam does not apply to lmnn"),
        ("mrml", {"lam1": 1.0}, "lam1 does not apply to relational data"),
        ("mrml", {"target": "a"}, "target does not apply"),
        ("mrml", {"alfa": 1.0}, "Did you mean alpha"),
        ("mrml", {"alpha": 2}, "alpha must be 0 to 1"),
        ("mrml", {"n_constraints": 2.5}, "n_constraints must be a whole number"),
        ("mrml", {"lam": "big"}, "lam must be a positive number"),
        ("mrlm", {}, "'mrlm' is not a method"),
        (PCA, {}, "an object with fit and transform"),
    ],
)
@pytest.mark.parametrize("call", [metriclab.evaluate, metriclab.fit, metriclab.predict])
def test_a_setting_that_cannot_apply_is_named(countries, call, method, settings, named):
    with pytest.raises(metriclab.InputError, match=named):
        call(countries, method, **settings)


def test_relational_settings_do_not_apply_to_tasks(planted):
    with pytest.raises(metriclab.InputError, match="alpha does not apply to transfer"):
        metriclab.evaluate(planted, alpha=0.5)


def test_the_typed_keywords_are_those_that_are_declared(countries, planted):
    jobs = job_of(countries), job_of(planted)
    names = {n for job in jobs for m in job.methods for n in job.settings | job.recipe(m).settings}
    assert names - {"preset"} | {"alike", "unlike"} == set(Settings.__annotations__)


@pytest.mark.parametrize("method", ["itml", "lsml", "rdml"])
def test_pair_learners_follow_the_number_of_constraints(countries, method):
    assert metriclab.fit(countries, method, "paper").learner.n_constraints == 200
    assert (
        metriclab.fit(countries, method, tune=False, n_constraints=30).learner.n_constraints == 30
    )


def test_tuning_leaves_alone_what_the_user_set(teaching):
    model = metriclab.fit(teaching, n_constraints=0)
    assert model.settings["n_constraints"] == 0 and model.learner is None
    assert metriclab.fit(teaching, tune=True, alpha=0.9).settings["alpha"] == 0.9


class FirstColumn:
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X[:, :1]


class Broken(FirstColumn):
    def fit(self, X, y):
        return X.colums


def test_any_object_with_fit_and_transform_is_scored(teaching):
    own = [metriclab.LMNN(n_neighbors=7), LinearDiscriminantAnalysis(), FirstColumn(), PCA()]
    before, lmnn, lda, first, pca = metriclab.evaluate(teaching, ["euclidean", *own], "paper")
    assert lmnn.method == "LMNN(n_neighbors=7)" and not hasattr(own[0], "metric_")
    assert lda.accuracy > max(before.accuracy, first.accuracy) + 0.05
    np.testing.assert_allclose(pca.accuracies, before.accuracies)  # a rotation changes nothing


def test_a_programming_error_is_not_a_methods_failure(teaching):
    with pytest.raises(AttributeError, match="colums"):
        metriclab.evaluate(teaching, Broken(), "paper")


def test_data_results_and_models_print_usefully(countries):
    results = metriclab.evaluate(countries, "euclidean")
    model = metriclab.fit(countries, tune=False)
    assert repr(results[0]).startswith(f"Result(euclidean: {results[0].accuracy:.1%}")
    for thing, fact in ((countries, "border"), (results, "majority"), (model, "lam=")):
        assert fact in repr(thing) and len(repr(thing)) < 800 and fact in thing._repr_html_()
