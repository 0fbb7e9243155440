"""What every learner shares."""

import warnings
from collections.abc import Hashable
from numbers import Integral
from typing import Any, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import UNKNOWN, encode_labels
from metriclab.errors import InputError
from metriclab.learners.reuse import Reuse
from metriclab.learners.tasks import Tasks
from metriclab.solvers.coupled import CoupledSolution
from metriclab.solvers.dual import Solution
from metriclab.solvers.psd import psd_root
from metriclab.solvers.stochastic import Steps


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learns `metric_`, the M of d²(x, y) = (x − y)ᵀ M (x − y).

    `components_` is an L with LᵀL = M, so Euclidean distance after `transform` is that distance.
    X is used as given. In y, None, NaN and "" mean unknown.
    """

    metric_: Floats
    components_: Floats
    n_components: int | None = None
    _is_clone = False

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "components_")
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.components_.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        copy._is_clone = True
        return copy

    def _check_rows_given(self, rows: ArrayLike | None) -> None:
        """Cross-validation fits clones on parts of X. Nothing else shows that X was cut."""
        if rows is None and self._is_clone:
            raise InputError(
                "Triplets and pairs name rows of the whole table, and cross-validation cuts X. "
                "Also pass rows=np.arange(len(X)), which is cut with it."
            )

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_points(self, X: ArrayLike) -> Floats:
        if _is_plain(X):  # scikit-learn's check takes a tenth of a small fit
            points, self.n_features_in_ = X, X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if self.n_components is not None:
            self._check_counts("n_components")
            if self.n_components > points.shape[1]:
                raise InputError(
                    f"n_components is {self.n_components}, but X has {points.shape[1]} feature(s)."
                )
        return points

    def _check_data(self, X: ArrayLike, y: ArrayLike | None) -> tuple[Floats, Ints]:
        """X as floats, and y as class codes."""
        points = self._check_points(X)
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        codes = np.full(len(points), UNKNOWN) if y is None else encode_labels(y)
        if len(codes) != len(points):
            raise InputError(f"X has {len(points)} rows, but y has {len(codes)} labels.")
        return points, codes

    def _check_tasks(
        self,
        X: ArrayLike,
        y: ArrayLike,
        tasks: ArrayLike | None,
        target: Hashable | None,
        reuse: Reuse | None,
    ) -> Tasks:
        points, codes = self._check_data(X, y)
        seed = as_seed(self.get_params()["random_state"])
        found = (reuse and reuse.tasks) or Tasks.split(points, codes, tasks, target, seed)
        self.tasks_ = found.names
        return found

    def _check_counts(self, *names: str) -> None:
        for name in names:
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")

    def _check_choice(self, name: str, *choices: str) -> None:
        if (value := getattr(self, name)) not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")

    def _set_metric(self, metric: Floats, X: Floats) -> None:
        """With `n_components`, keep the axes along which the embedding of X spreads most."""
        self.metric_, self.components_ = metric, psd_root(metric)
        if self.n_components is not None:
            embedded = (X - X.mean(axis=0)) @ self.components_
            axes = np.linalg.eigh(embedded.T @ embedded)[1].T[::-1][: self.n_components]
            self.components_ = svd_flip(None, axes @ self.components_, u_based_decision=False)[1]
            self.metric_ = self.components_.T @ self.components_

    def _set_evidence(self, solution: Solution | CoupledSolution) -> None:
        self.objective_, self.duality_gap_ = solution.objective, solution.gap
        self.history_, self.n_iter_ = solution.history, len(solution.history)
        self.converged_ = solution.converged
        if not solution.converged:
            warnings.warn(
                f"{type(self).__name__} stopped at a duality gap of {solution.gap:.2g}. "
                "Scale the columns, or raise λ or max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _set_solution(self, solution: Solution, X: Floats) -> None:
        self._set_metric(solution.metric, X)
        self._set_evidence(solution)

    def _set_steps(self, steps: Steps, X: Floats) -> None:
        """Keep the last step of a paper's optimiser, which has no certificate."""
        self._set_metric(steps.metrics[-1], X)
        self.steps_, self.objective_ = steps, float(steps.objectives[-1])
        self.n_iter_, self.duality_gap_, self.converged_ = int(steps.numbers[-1]), np.nan, False


def _is_plain(X: object) -> TypeGuard[Floats]:
    """Whether it is already a finite table of doubles, with two rows or more."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2:
        return False
    return len(X) > 1 and X.size > 0 and bool(np.isfinite(X).all())


def as_seed(random_state: Any) -> int:
    """A whole number for any `random_state` that scikit-learn takes."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
