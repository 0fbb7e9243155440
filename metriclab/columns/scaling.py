"""Putting features and context on one scale, without a look at the labels."""

from dataclasses import dataclass, field, replace

import numpy as np

from metriclab.arrays import Floats, Ints, Texts

FEATURES = "features"  # the block of the columns that are not context
FEATURE_UNITS = (FEATURES, "neighbours", "diffusion")
ROWS_AT_ONCE = 2**14
ROUNDING = 1e-5  # context is in single precision: a column that varies less is constant


@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps the `kept` columns to weight · z, where z is the standard score, and appends the mixes
    (all columns) · `axes` − `offsets`.

    If `soft`, asinh(2 z) stands for z. Model files of version 1 ask for that.
    """

    kept: Ints
    centres: Floats
    spreads: Floats
    weights: Floats
    soft: bool = False
    axes: Floats = field(default_factory=lambda: np.empty((0, 0)))
    offsets: Floats = field(default_factory=lambda: np.empty(0))
    mix_names: list[str] = field(default_factory=list)

    def apply(self, columns: Floats) -> Floats:
        result = np.empty((len(columns), len(self.kept) + len(self.offsets)))
        for start in range(0, len(columns), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            scores = (np.take(columns[rows], self.kept, axis=1) - self.centres) / self.spreads
            scores = np.arcsinh(2 * scores) if self.soft else scores
            result[rows, : len(self.kept)] = scores * self.weights
            if self.axes.size:
                result[rows, len(self.kept) :] = columns[rows] @ self.axes - self.offsets
        return result

    @property
    def used(self) -> Ints:
        """The columns that have any say."""
        return np.union1d(self.kept, np.flatnonzero(self.axes.any(axis=1)))

    def times(self, factor: float) -> "Scaling":
        weights, axes, offsets = (factor * part for part in (self.weights, self.axes, self.offsets))
        return replace(self, weights=weights, axes=axes, offsets=offsets)

    def names(self, columns: list[str]) -> list[str]:
        return [columns[place] for place in self.kept] + self.mix_names


def plain_scaling(columns: Floats, allowed: Ints, n_features: int) -> Scaling:
    """The first `n_features` columns as they are, and the others standardised."""
    spreads = columns[:, allowed].std(axis=0)
    spreads[(allowed < n_features) | (spreads < ROUNDING)] = 1
    return Scaling(allowed, np.zeros(len(allowed)), spreads, np.ones(len(allowed)))


def even_scaling(sample: Floats, allowed: Ints, blocks: Texts) -> Scaling:
    """A variance of 1 for each column that varies. Where a block is in the features' units, that
    holds on average, and its columns keep their proportions."""
    centres, variances = sample.mean(axis=0, dtype=float), sample.var(axis=0, dtype=float)
    if not len(kept := allowed[variances[allowed] > ROUNDING**2]):
        return plain_scaling(sample, allowed, sample.shape[1])
    for block in FEATURE_UNITS:
        if len(members := kept[blocks[kept] == block]):
            variances[members] = variances[members].mean()
    return Scaling(kept, centres[kept], np.sqrt(variances[kept]), np.ones(len(kept)))
