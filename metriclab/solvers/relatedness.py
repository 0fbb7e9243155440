"""Ω from evidence: how far the target's labels bear each source out.

The paper's Ω step always finds some blend of the sources, related or not, so one λ₂ is too weak
for the one case and too strong for the other. Here each source must beat chance first.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp

from metriclab.arrays import Floats, Ints
from metriclab.solvers.scatter import SHRINKAGE, Profile, Scatter, whitening

DOUBT = 3.2  # the log odds against a source, before the labels are seen
MATCH_BONUS = 6.0  # the most that it adds to the log odds to lie among a source's rows
MATCH_MOST = 8.0
DISTINCT = 7.0  # the separation from which classes are clusters; a lump cut in two has 3.5
TAILS = 10  # degrees of freedom of Student's t, so that one odd row decides nothing
SHORTLIST = 16
MATCHED_ROWS = 200
REGRESSION_ROWS = 4  # the degrees of freedom at which the regression gets half the say
RIDGE = 0.1
ROUND = 0.15
GUESS_ROWS = 20, 50  # what a guess at the spread inside a class is worth, untrusted and trusted


def correlations(sources: Sequence[Profile], target: Scatter) -> Floats:
    """The target's correlation ρᵢ with each source. Σ ρᵢ² is the trust in them all, from 0 to 1."""
    if not sources:
        return np.zeros(0)
    log_odds, heard = np.full(len(sources), -np.inf), _shortlist(sources, target)
    log_odds[heard] = evidence([sources[place] for place in heard], target)
    log_odds = np.clip(log_odds - DOUBT - np.log(len(sources)) / 2, -30, 30)
    trust, chances = expit(2 * logsumexp(log_odds)), expit(log_odds)
    shares = chances / chances.sum()
    # The odds say which sources to add. Only a regression can say which to subtract.
    fitted = _regress(sources, target, target_whitening(sources, trust * shares, target))
    say = target.freedom / (target.freedom + REGRESSION_ROWS)
    return trust**0.5 * _unit((1 - say) * np.sqrt(shares) + say * _unit(fitted))


def evidence(sources: Sequence[Profile], target: Scatter) -> Floats:
    """For each source, the log of how much likelier the labels are if it is related than if not.

    It is the better of two kinds: the target's classes part along the source's axes, or two of
    them lie where two of the source's do. Only the second can speak with one row a class.
    """
    centres = np.array([source.centre for source in sources])
    centre, d = centres.mean(axis=0), centres.shape[1]
    pooled = np.mean([source.covariance for source in sources], axis=0)
    pooled += (centres - centre).T @ (centres - centre) / len(sources)
    pooled = (1 - SHRINKAGE) * pooled + max(SHRINKAGE * pooled.trace() / d, 1e-12) * np.eye(d)
    step = 1 + len(target.X) // MATCHED_ROWS
    rows = np.argsort(target.classes, kind="stable")[::step]
    X, starts = target.X[rows], np.unique(target.classes[rows], return_index=True)[1]
    anywhere = _log_density(X, centre[None], whitening(pooled))

    # The more rows there are to tell whether the classes part, the less a match may add.
    found, most = [], MATCH_MOST / (1 + target.freedom / MATCH_MOST)
    for source in sources:
        axes = source.axes
        own = _log_density(X @ axes, source.means @ axes, np.eye(axes.shape[1]))
        other = _log_density(X @ axes, centre[None] @ axes, whitening(axes.T @ pooled @ axes))
        on_axes = _best_match(np.add.reduceat(own - other, starts))
        own = _log_density(X, source.means, source.whitening)
        overall = _best_match(np.add.reduceat(own - anywhere, starts))
        # Rows of the source's own kind match it under any labels, so that counts for little, and
        # only if its classes are clusters.
        bonus = MATCH_BONUS * np.log2(min(max(source.separations[-1] / DISTINCT, 1), 2))
        parting = _parting(source, target)
        found.append(np.clip(min(overall, on_axes + bonus), parting, parting + most))
    return np.array(found)


def target_whitening(sources: Sequence[Profile], weights: Floats, target: Scatter) -> Floats:
    """For the spread inside the target's classes: its own rows, added to a guess that counts as
    some rows more. The guess is the sources' spread by their weights, and round for the rest."""
    trust, d = weights.sum(), len(target.within)
    guess = max(1 - trust, 1e-6) * target.variance * np.eye(d)
    guess += sum(weight * source.within for weight, source in zip(weights, sources, strict=True))
    rows = np.interp(trust, (0, 1), GUESS_ROWS)
    return whitening((rows * guess + target.within) / (rows + target.freedom))


def unit_betweens(sources: Sequence[Profile], white: Floats) -> tuple[Floats, Floats]:
    """Each source's whitened covariance of class means, at a norm of 1; and the norms."""
    betweens = white.T @ np.reshape([s.between for s in sources], (-1, *white.shape)) @ white
    norms = np.linalg.norm(betweens, axis=(1, 2)) + 1e-12
    return betweens / norms[:, None, None], norms


def _shortlist(sources: Sequence[Profile], target: Scatter) -> Ints:
    """Of many sources, those under whose metrics the target's classes part best."""
    metrics = np.array([source.metric for source in sources])
    own = np.einsum("kij,kij->k", metrics, [source.within for source in sources])
    within = REGRESSION_ROWS * own + np.tensordot(metrics, target.within, 2) + 1e-12
    return np.argsort(-np.tensordot(metrics, target.between, 2) / within)[:SHORTLIST]


def _regress(sources: Sequence[Profile], target: Scatter, white: Floats) -> Floats:
    """The target's covariance of class means on the sources', apart from a round part."""
    units, norms = unit_betweens(sources, white)
    units -= np.trace(units, axis1=1, axis2=2)[:, None, None] * np.eye(len(white)) / len(white)
    flat, wanted = units.reshape(len(units), -1), (white.T @ target.between @ white).ravel()
    ridge = np.diag(RIDGE + (target.noise / norms) ** 2)
    return np.linalg.solve(flat @ flat.T + ridge, flat @ wanted)


def _parting(source: Profile, target: Scatter) -> float:
    """A random-effects likelihood ratio: along the source's axes the classes part as the source's
    do, against only as much as they part in the other directions."""
    if not target.freedom:
        return 0.0
    contrasts, axes, rank = len(target.means) - 1, source.axes, source.axes.shape[1]
    within = axes.T @ target.within @ axes
    # A few rows cannot tell the shape of a spread, so it is drawn towards a round one.
    within += (ROUND * within.trace() * (rank - 1) / rank / target.freedom + 1e-9) * np.eye(rank)
    between = axes.T @ target.between @ axes * contrasts / target.noise

    def likelihood(separations: Floats) -> float:
        growth = 1 + separations / target.noise
        misfit = np.linalg.slogdet(within + between / np.sqrt(np.outer(growth, growth)))[1]
        return float(-contrasts * np.log(growth).sum() - (len(target.X) - 1) * misfit) / 2

    apart, spread = (np.vdot(source.elsewhere, part) for part in (target.between, target.within))
    average = max(apart * target.freedom / (spread + 1e-12) - target.noise, 0)
    return likelihood(source.separations) - likelihood(np.full(rank, average))


def _log_density(X: Floats, centres: Floats, white: Floats) -> Floats:
    """Of each row under Student's t around each centre, up to a constant."""
    squares = cdist(X @ white, centres @ white, "sqeuclidean")
    return np.log(white.diagonal()).sum() - (TAILS + len(white)) / 2 * np.log1p(squares / TAILS)


def _best_match(ratios: Floats) -> float:
    """Two of the target's classes (rows) on two of the source's (columns), less the log of the
    number of ways to choose them."""
    (ours, theirs), (row, column) = ratios.shape, divmod(int(ratios.argmax()), ratios.shape[1])
    if min(ours, theirs) < 2:
        return -np.inf
    best, ways = ratios[row, column], ours * (ours - 1) * theirs * (theirs - 1) / 2
    ratios[row] = ratios[:, column] = -np.inf
    return float(best + ratios.max() - np.log(ways))


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1)
