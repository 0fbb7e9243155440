"""How a task's classes lie: the spread inside them, and the spread between their means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from metriclab.arrays import Floats, Ints

SHRINKAGE = 0.1  # the least share of a source's spread that is taken to be round
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Scatter:
    """Labelled rows, of at least two classes."""

    X: Floats
    classes: Ints  # numbered from 0, with none left out
    means: Floats
    within: Floats  # the sum of squares around the class means
    between: Floats  # the covariance of the class means
    noise: float  # how much of the covariance within a class is in `between` by chance

    @classmethod
    def of(cls, X: Floats, codes: Ints) -> "Scatter":
        X, classes = X.astype(np.float64), pd.factorize(codes)[0]
        sizes = np.bincount(classes)
        means = np.zeros((len(sizes), X.shape[1]))
        np.add.at(means, classes, X / sizes[classes, None])
        shares = sizes / len(X)
        residuals, offsets = X - means[classes], means - shares @ means
        unlike = 1 - float(shares @ shares)  # the share of pairs that are of two classes
        between = (offsets.T * shares) @ offsets / unlike
        noise = (len(sizes) - 1) / len(X) / unlike
        return cls(X, classes, means, residuals.T @ residuals, between, noise)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of `within`: none if each class has one row."""
        return len(self.X) - len(self.means)

    @cached_property
    def variance(self) -> float:
        """Of one column inside a class. With one row a class, half of all variance is assumed."""
        total = self.within.trace() / self.freedom if self.freedom else self.between.trace() / 2
        return float(max(total, 1e-6 * self.between.trace(), _TINY)) / len(self.within)


class Profile:
    """A source, summed up by its discriminant axes.

    Along each of `axes` the variance inside a class is 1, and that of the class means is its
    entry of `separations`. Both are cleared of what chance would give.
    """

    def __init__(self, scatter: Scatter) -> None:
        self.means, self.centre = scatter.means, scatter.X.mean(axis=0)
        centred, d = scatter.X - self.centre, len(self.centre)
        self.covariance = centred.T @ centred / len(centred)
        share = max(SHRINKAGE, d / (d + scatter.freedom))
        self.within = (1 - share) * scatter.within / max(scatter.freedom, 1)
        self.within += share * scatter.variance * np.eye(d)
        rank = min(len(self.means) - 1, d)
        ratios, axes = eigh(scatter.between, self.within)
        self.axes = axes[:, -rank:]
        self.separations = np.maximum(ratios[-rank:] - scatter.noise * d / rank, 0)
        loadings = self.within @ self.axes
        self.between = (loadings * self.separations) @ loadings.T

    @cached_property
    def whitening(self) -> Floats:
        return whitening(self.within)

    @cached_property
    def elsewhere(self) -> Floats:
        """The projection on the directions that the axes leave out; on all, if they leave none."""
        (d, rank), basis = self.axes.shape, np.linalg.qr(self.axes)[0]
        return np.eye(d) - basis @ basis.T * (rank < d)

    @cached_property
    def metric(self) -> Floats:
        """Each axis counts by the share of its variance that lies between the classes."""
        return (self.axes * (self.separations / (1 + self.separations))) @ self.axes.T


def whitening(covariance: Floats) -> Floats:
    """A triangular A with Aᵀ · covariance · A = I."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).T
