"""The metric to expect of a target, given its labels and its correlations with the sources."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from metriclab.arrays import Floats
from metriclab.solvers.relatedness import target_whitening, unit_betweens
from metriclab.solvers.scatter import Profile, Scatter

# How much of the target's class differences trusted sources may explain, and the log odds of each.
EXPLAINED = np.array([0, 0.3, 0.6, 0.8, 0.9, 0.96, 0.98])
EXPLAINED_ODDS = np.array([-4, -4, -4, -4, -4, -2, 0])
SATURATION = 0.3
FLOOR, MAX_FLOOR = 0.1, 3.0


def expected_metric(
    sources: Sequence[Profile], correlations: Floats, target: Scatter, plenty: float = 1.0
) -> Floats:
    """Where the spread inside a class is round, the class means are taken to be drawn from

        B = size · (share · Π₊(Σ ρᵢ Bᵢ) + (1 − share) · I / d),    share ≤ the trust

    with Bᵢ the covariance of source i's class means. The metric follows the directions in which
    the means then probably differ. Unlike rows are at a d² of about 2.

    With `plenty` of labels, neighbours can follow classes that are not one lump each, so the other
    directions keep more weight.
    """
    added, d = np.maximum(correlations, 0) ** 2, len(target.within)
    trust = correlations @ correlations if added.any() else 0.0
    # The sources' few axes outweigh the d others even at a small share, so the odds are steepened.
    trust = trust**3 / (trust**3 + (1 - trust) ** 3)
    white = target_whitening(sources, trust * added / (added.sum() or 1), target)
    blend, axes = np.linalg.eigh(np.tensordot(correlations, unit_betweens(sources, white)[0], 1))
    blend, axes = np.maximum(blend, 0), white @ axes
    blend /= blend.sum() or 1

    seen, noise = axes.T @ target.between @ axes, target.noise
    size = max(seen.trace() - noise * d, 0.2 * seen.trace(), 1e-9)
    shares = trust * EXPLAINED[:, None]
    variances = size * (shares * blend + (1 - shares) / d)
    misfits = np.sum(np.log(variances + noise) + seen.diagonal() / (variances + noise), axis=1)
    chances = softmax(EXPLAINED_ODDS - (len(target.means) - 1) / 2 * misfits)
    kept = chances @ (variances / (variances + noise))

    spreads, directions = np.linalg.eigh(seen * np.outer(kept, kept) + noise * np.diag(kept))
    # The direction that parts the two nearest classes matters as much as any other.
    weights = spreads / (spreads + SATURATION * spreads[-1])
    axes = axes @ directions
    metric = (axes * (weights + min(FLOOR * plenty, MAX_FLOOR) * weights.mean())) @ axes.T
    return metric / (np.vdot(metric, target.between) or metric.trace())
