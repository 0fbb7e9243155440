"""From how sure a vote looks to the probability that it is right."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from metriclab.arrays import Bools, Floats

N_BINS = 4
PRIOR = np.array([0.0, 0.3, 0.5, 0.5])  # the intercept, then a weight for each of a ballot's signs
STIFFNESS = np.array([0.2, 2.0, 2.0, 2.0])


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic regression of being right on a ballot's signs, fitted to held-out rows."""

    weights: Floats = field(default_factory=PRIOR.copy)
    n_checked: int = 0  # held-out answers
    accuracy: float | None = None  # to expect, from those
    curve: list[list[float]] = field(default_factory=list)  # (confidence, share right) by quartile

    @classmethod
    def fit(cls, signs: Floats, right: Bools) -> "Calibration":
        """The weights are pulled towards PRIOR, which stands where there are few answers."""
        from scipy.optimize import minimize

        if not len(right):
            return cls()
        X = np.column_stack([np.ones(len(signs)), signs])

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds, pull = X @ weights, STIFFNESS * (weights - PRIOR)
            value = np.sum(np.logaddexp(0, odds) - right * odds) + pull @ (weights - PRIOR) / 2
            return value, (expit(odds) - right) @ X + pull

        weights = minimize(loss, PRIOR, jac=True, method="L-BFGS-B").x
        curve = reliability(expit(X @ weights), right)
        # Laplace's rule, so that a few right answers do not promise 100%.
        return cls(weights, len(right), float((right.sum() + 1) / (len(right) + 2)), curve)

    def __call__(self, signs: Floats) -> Floats:
        return expit(self.weights[0] + signs @ self.weights[1:])


def reliability(confidence: Floats, right: Bools) -> list[list[float]]:
    """The mean confidence and the share that is right, in each quartile of confidence."""
    bins = np.array_split(np.argsort(confidence, kind="stable"), min(N_BINS, len(right)))
    return [[float(confidence[rows].mean()), float(right[rows].mean())] for rows in bins]
