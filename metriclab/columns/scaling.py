"""Putting features and context on one scale, each column by its relevance to the labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import labelled_rows

MAX_COLUMNS = 48
FIT_ROWS = 50_000
ROUNDING = 1e-5  # context is in single precision: a column that varies less is constant


@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps the `kept` columns to weight · asinh(2 z) if `soft`, else to weight · z, where z is the
    standard score. The asinh keeps a few extreme rows from setting the scale."""

    kept: Ints
    centres: Floats
    spreads: Floats
    weights: Floats
    soft: bool

    def apply(self, columns: Floats) -> Floats:
        scores = np.take(columns, self.kept, axis=1).astype(np.float64, copy=False)
        scores -= self.centres
        scores /= self.spreads / 2 if self.soft else self.spreads
        if self.soft:
            np.arcsinh(scores, out=scores)
        scores *= self.weights
        return scores


def plain_scaling(columns: Floats, allowed: Ints, n_features: int) -> Scaling:
    """The first `n_features` columns as they are, and the others standardised."""
    spreads = columns[:, allowed].std(axis=0)
    spreads[(allowed < n_features) | (spreads < ROUNDING)] = 1
    return Scaling(allowed, np.zeros(len(allowed)), spreads, np.ones(len(allowed)), soft=False)


def relevance_scaling(columns: Floats, allowed: Ints, codes: Ints, seed: int) -> Scaling:
    """The most relevant columns, each with a variance in proportion to its relevance, 1 on
    average. Without labels, all count alike."""
    rows = np.arange(len(codes))
    if len(rows) > FIT_ROWS:
        rng, labelled = np.random.default_rng(seed), labelled_rows(codes)
        rows = np.union1d(
            rng.choice(rows, FIT_ROWS // 2), rng.permutation(labelled)[: FIT_ROWS // 2]
        )
    sample = columns[rows]
    centres, spreads = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float)
    if not len(varied := allowed[spreads[allowed] > ROUNDING]):
        return plain_scaling(columns, allowed, columns.shape[1])
    soft = Scaling(varied, centres[varied], spreads[varied], np.ones(len(varied)), True).apply(
        sample
    )
    scores = relevance(soft, codes[rows])
    scores = scores if scores.any() else np.ones(len(scores))
    best = np.sort(np.argsort(-scores, kind="stable")[:MAX_COLUMNS])
    best = best[scores[best] > 0.003 * scores.max()]
    weights = np.sqrt(scores[best] / scores[best].mean()) / soft[:, best].std(axis=0)
    return Scaling(varied[best], centres[varied[best]], spreads[varied[best]], weights, soft=True)


def relevance(columns: Floats, codes: Ints) -> Floats:
    """Adjusted η²: the share of each column's variance that the classes explain beyond chance."""
    rows = labelled_rows(codes)
    _, classes, sizes = np.unique(codes[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        return np.zeros(columns.shape[1])
    centred = columns[rows] - columns[rows].mean(axis=0)
    sums = sparse.csr_array((np.ones(len(rows)), (classes, np.arange(len(rows))))) @ centred
    explained = (sums**2 / sizes[:, None]).sum(axis=0) / ((centred**2).sum(axis=0) + 1e-9)
    return np.maximum(1 - (1 - explained) * (len(rows) - 1) / (len(rows) - len(sizes)), 0)
