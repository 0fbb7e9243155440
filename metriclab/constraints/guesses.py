"""Pairs of unlabelled rows, from labels spread over a nearest-neighbour graph."""

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.data.labels import UNKNOWN, labelled_rows
from metriclab.neighbours.search import nearest_others

MAX_UNLABELLED = 600
MAX_LABELLED = 2000
N_NEIGHBOURS = 10
N_HOPS = 30
MAX_CUT = 0.15  # of the edges that a random labelling would cut
UNSURE = 0.05
SHARE = 0.9

Guess = tuple[Floats, Ints]  # rows of X, and their known or guessed classes


def guess_labels(
    X: Floats, codes: Ints, seed: int, guide: tuple[Floats, float] | None = None
) -> Guess | None:
    """Classes for a sample of the unlabelled rows, or None unless they follow clear clusters.

    Where the guessed classes cut many edges of the graph, guesses do more harm than good. A
    `guide` is a metric and a weight: its distances are added to the graph's, at that share.
    """
    rng = np.random.default_rng(seed)
    known = labelled_rows(codes)
    unknown = rng.permutation(np.flatnonzero(codes == UNKNOWN))[:MAX_UNLABELLED]
    if len(unknown) <= N_NEIGHBOURS or len(known) > MAX_LABELLED:
        return None
    points = X[np.concatenate([known, unknown])]
    n, space = len(points), points
    if guide is not None:
        spreads, axes = np.linalg.eigh(guide[0])
        guided = points @ axes * np.sqrt(np.maximum(spreads, 0))
        stretch = guide[1] * points.var(axis=0).sum() / (guided.var(axis=0).sum() or 1)
        space = np.hstack([points, stretch**0.5 * guided])
    neighbours = nearest_others(space, np.arange(n), N_NEIGHBOURS).ravel()
    edges = sparse.csr_array(
        (np.ones(len(neighbours)), (np.arange(n).repeat(N_NEIGHBOURS), neighbours)), (n, n)
    )
    walk = sparse.diags_array(1 / (edges + edges.T).sum(axis=1)) @ (edges + edges.T)

    classes = np.unique(codes[known], return_inverse=True)[1]
    one_hot = np.eye(classes.max() + 1)
    shares = one_hot[classes].mean(axis=0)
    scores = sources = np.pad(one_hot[classes] - shares, [(0, len(unknown)), (0, 0)])
    for _ in range(N_HOPS):
        scores = sources + walk @ scores
    # Standard scores keep a class whose labels sit in a dense spot from taking every row.
    scores = (scores - scores.mean(axis=0)) / (2 * scores.std(axis=0)) + shares
    guesses = scores.argmax(axis=1)

    members = one_hot[guesses]
    cut = 1 - np.vdot(members, walk @ members) / n
    if cut >= MAX_CUT * (1 - np.sum(members.mean(axis=0) ** 2)):
        return None
    lead = np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    guesses[lead < np.quantile(lead[len(known) :], UNSURE)] = UNKNOWN
    guesses[: len(known)] = classes
    return points, guesses


def with_guessed_pairs(
    pairs: Constraints, guess: Guess | None, count: int, seed: int
) -> Constraints:
    return pairs if guess is None else pairs.blend(pair_constraints(*guess, count, seed), SHARE)
