"""Constraints from pairs that a person judged.

Each says that one pair is nearer than another: d²(far pair) − d²(near pair) ≥ 1. So they need no
threshold, and go through the same solver as triplets.
"""

from typing import NamedTuple

import numpy as np

from metriclab.arrays import Bools, Floats, Ints
from metriclab.constraints.hinges import Constraints

WEIGHT = 3.0  # of one judged pair, where all labels and links together weigh 1
MAX_WEIGHT = 300.0
MAX_CONTRASTS = 1500
MAX_EFFORT = 400.0
N_RANDOM = 500
HALF_TRUST = 5  # pairs at which the prior has half its strength


class Judged(NamedTuple):
    scales: Floats  # of the columns; the constraints are on the scaled ones
    constraints: Constraints
    trust: float  # from 0 to 1: how far the judgements overrule Euclidean distance

    @classmethod
    def of(cls, X: Floats, pairs: Ints, alike: Bools, order: Ints, seed: int) -> "Judged":
        rng = np.random.default_rng([seed, 2])
        drawn = order[rng.integers(len(X), size=(2 * N_RANDOM, 2))]
        near, far, random = (X[p[:, 0]] - X[p[:, 1]] for p in (pairs[alike], pairs[~alike], drawn))
        scales = _scales(near, far, random)
        constraints = _contrasts(near * scales, far * scales, random * scales, rng)
        return cls(scales, constraints, len(pairs) / (len(pairs) + HALF_TRUST))


def _scales(near: Floats, far: Floats, random: Floats) -> Floats:
    """A few pairs cannot fix a whole matrix, but they can single out columns: those in which alike
    rows differ less than others do, by more than two standard errors. The total variance stays."""
    usual = np.mean(random**2, axis=0) + 1e-12
    within = (np.sum(near**2, axis=0) + usual) / (len(near) + 1)
    n_usual = max(len(near), 1)  # random pairs count for as much as the alike ones
    between = (np.sum(far**2, axis=0) + n_usual * usual) / (len(far) + n_usual)
    error = np.sqrt(2 * (len(near) / (len(near) + 1) ** 2 + len(far) / (len(far) + n_usual) ** 2))
    scales = np.maximum(between / within * np.exp(-2 * error), 1)
    return scales * np.sqrt(usual.sum() / (usual @ scales**2))


def _contrasts(near: Floats, far: Floats, random: Floats, rng: np.random.Generator) -> Constraints:
    """Alike pairs are set against unlike ones. Random pairs stand in where those are scarce."""
    count, n_pairs = len(near) * len(far), len(near) + len(far)
    total = min(WEIGHT * n_pairs, MAX_WEIGHT)
    chosen = np.arange(count) if count <= MAX_CONTRASTS else rng.integers(count, size=MAX_CONTRASTS)
    first, second = np.divmod(chosen, max(len(far), 1))
    contrasts = _nearer(near[first], far[second], np.full(len(chosen), total / max(len(chosen), 1)))
    turns = near[np.arange(max(N_RANDOM, len(near)) if len(near) else 0) % max(len(near), 1)]
    weight = total / n_pairs * len(near) / (1 + len(far)) / max(len(turns), 1)
    contrasts += _nearer(turns, np.resize(random, turns.shape), np.full(len(turns), weight))
    # Set against random pairs, an unlike pair that lies close would shrink every distance. So it
    # asks for the usual distance, and the harder the closer it lies.
    usual, lengths = np.vecdot(random, random).mean(), np.vecdot(far, far)
    effort = np.clip(usual / np.maximum(lengths, 1e-12), 1, MAX_EFFORT**0.5) ** 2
    return contrasts + _nearer(0 * far, far / 2**0.5, total / n_pairs / (1 + len(near)) * effort)


def _nearer(near: Floats, far: Floats, weights: Floats) -> Constraints:
    return Constraints(far + near, far - near, np.ones(len(weights)), weights)
