"""What every learner owes scikit-learn, and the awkward inputs that each must take."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

from metriclab import MRML, MTML, RDML, TML, InputError
from metriclab.learners.itml import ITML
from metriclab.learners.ldml import LDML
from metriclab.learners.lfda import LFDA
from metriclab.learners.lmnn import LMNN
from metriclab.learners.lsml import LSML
from metriclab.learners.nca import NCA
from metriclab.learners.spml import SPML

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class ChainSPML(SPML):
    """SPML with each row linked to the next, for callers that pass no relations."""

    def draw(self, X, codes, relations, *others):
        return super().draw(X, codes, {"next": sparse.eye_array(len(X), k=1)}, *others)


FROM_LABELS = [MRML, RDML, TML, MTML, LDML, ITML, LSML, LFDA, LMNN, NCA]
every_learner = pytest.mark.parametrize("Learner", [*FROM_LABELS, ChainSPML])
every_label_learner = pytest.mark.parametrize("Learner", FROM_LABELS)

X, y = (part[::3] for part in load_iris(return_X_y=True))
X = StandardScaler().fit_transform(X)
rng = np.random.default_rng(0)
BINARY = rng.integers(2, size=(150, 2))
AWKWARD = {
    "repeated rows": (BINARY, BINARY[:, 0] ^ (rng.random(150) < 0.2)),
    "each class one repeated row": (np.eye(3)[y], y),
    "all rows alike": (np.full((20, 3), 0.1), np.arange(20) % 2),
    "a class of one": (X, np.r_[7, y[1:]]),
    "a class of two": (X, np.r_[7, 7, y[2:]]),
    "a constant column": (np.column_stack([X, np.full(len(X), 0.1)]), y),
    "collinear columns": (np.column_stack([X, X[:, 0] + X[:, 1]]), y),
    "12 rows and 30 features": (rng.normal(size=(12, 30)), np.arange(12) % 3),
    "one feature": (X[:, 2:3], y),
    "4 rows": (X[[0, 1, 30, 31]], [0, 0, 1, 1]),
    "far-apart classes": (X + 1000 * y[:, None], y),
}


@every_learner
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_checks(Learner):
    learner = Learner()
    if "n_constraints" in learner.get_params():
        learner.set_params(n_constraints=50)
    for estimator, check in estimator_checks_generator(learner):
        if check.func.__name__ != "check_array_api_input":  # it skips unless SciPy is set up for it
            check(estimator)


@every_learner
def test_a_clone_learns_the_same_metric(Learner):
    fitted = Learner().fit(X, y)
    copy = clone(fitted)
    assert not hasattr(copy, "metric_")
    np.testing.assert_array_equal(copy.fit(X, y).metric_, fitted.metric_)


@every_label_learner
def test_beats_euclidean_distance_in_a_pipeline(Learner):
    labels = np.arange(120) % 2
    noisy = np.random.default_rng(0).normal(size=(120, 5)) * [0.3, 2, 2, 2, 2]
    noisy[:, 0] += 1.5 * labels
    pipeline = make_pipeline(Learner(), KNeighborsClassifier())
    euclidean = cross_val_score(KNeighborsClassifier(), noisy, labels, cv=2).mean()
    assert cross_val_score(pipeline, noisy, labels, cv=2).mean() > euclidean + 0.05


@every_learner
def test_data_frames_keep_their_index_and_have_their_columns_checked(Learner):
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X))[::-1])
    learner = Learner().set_output(transform="pandas")
    embedded = learner.fit_transform(frame, pd.Series(y, index=frame.index, dtype="category"))
    assert embedded.index.equals(frame.index)
    assert_allclose(embedded, Learner().fit_transform(X, y), atol=1e-6)
    with pytest.raises(ValueError, match="feature names"):
        learner.transform(frame[list("dcba")])


@every_label_learner
@pytest.mark.parametrize("names", [["virginica", "NA", "setosa"], [1, -1, 0]], ids=str)
def test_class_names_make_no_difference(Learner, names):
    assert_allclose(Learner().fit(X, [names[c] for c in y]).metric_, Learner().fit(X, y).metric_)


@every_label_learner
def test_rows_with_unknown_labels_are_ignored(Learner):
    padded, labels = np.vstack([100 * X[:3], X]), [None, np.nan, "", *y]
    assert_allclose(Learner().fit(padded, labels).metric_, Learner().fit(X, y).metric_)


@every_learner
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_inputs_give_a_valid_metric(Learner, case):
    learner = Learner()
    if Learner in (RDML, TML, MTML):
        # Their small λ on unscaled columns would use up every round, which takes seconds.
        learner.set_params(max_iter=400 if Learner is RDML else 20)
        warnings.simplefilter("ignore", ConvergenceWarning)
    learner.fit(*AWKWARD[case])
    metric, size = learner.metric_, np.abs(learner.metric_).max()
    assert np.isfinite(metric).all()
    assert_allclose(learner.components_.T @ learner.components_, metric, atol=1e-9 * size)
    assert size > 0 or case == "all rows alike" or Learner is ChainSPML


@every_label_learner
@pytest.mark.parametrize(
    "labels", [["a"] * 50, [None] * 50, ["a", None] * 25], ids=["one", "none", "half"]
)
def test_fewer_than_two_classes_names_the_cause(Learner, labels):
    with pytest.raises(InputError, match="two classes"):
        Learner().fit(X, labels)


@pytest.mark.parametrize("Learner", [ITML, LSML, LFDA, LMNN, NCA])
def test_classes_of_one_row_each_name_the_cause(Learner):
    with pytest.raises(InputError, match="two labelled rows"):
        Learner().fit(X, np.arange(len(X)))


@pytest.mark.parametrize("Learner", [ITML, LSML, LFDA, LMNN, NCA, LDML])
@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_overall_scale_changes_only_the_size_of_the_metric(Learner, scale):
    scaled, plain = Learner().fit(X * scale, y).metric_, Learner().fit(X, y).metric_
    assert_allclose(scaled / scaled.trace(), plain / plain.trace(), atol=1e-6)


@pytest.mark.parametrize(
    ("Learner", "name", "value"),
    [
        (ITML, "gamma", 0),
        (LSML, "weight", np.nan),
        (LFDA, "n_neighbors", 0),
        (LMNN, "mu", 0),
        (LMNN, "lam", -1),
        (NCA, "max_rows", 0.5),
        (LDML, "push", 1),
    ],
)
def test_a_bad_setting_is_named(Learner, name, value):
    with pytest.raises(InputError, match=name):
        Learner(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    "learner", [ITML(), LSML(), LFDA(), LMNN(), LDML(), NCA(max_rows=300)], ids=repr
)
def test_memory_does_not_grow_as_the_square_of_the_rows(learner):
    labels = np.arange(6000) % 2
    points = np.random.default_rng(0).normal(size=(6000, 3)) + 2 * labels[:, None]
    tracemalloc.start()
    learner.fit(points, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6  # the distances inside one class would take 72 MB


@every_learner
def test_n_components_keeps_the_widest_axes_of_the_embedding(Learner):
    cut = Learner(n_components=2).fit(X, y)
    widest = PCA(2).fit(Learner().fit_transform(X, y)).explained_variance_
    assert_allclose(cut.transform(X).var(axis=0, ddof=1), widest, atol=1e-9)
    assert_allclose(cut.components_.T @ cut.components_, cut.metric_)
    assert len(cut.get_feature_names_out()) == 2
    for count in (0, 5):
        with pytest.raises(InputError, match="n_components"):
            Learner(n_components=count).fit(X, y)
