"""How links teach: they tell the likely class of unlabelled rows, which then give triplets."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from metriclab.arrays import Floats, Ints
from metriclab.neighbours.search import nearest, nearest_others
from metriclab.neighbours.vote import K, vote

MAX_KNOWN = 4000
CHECKED_ROWS = 500
N_ROUNDS = 4
UNSURE = 0.1  # the share of the guesses that is dropped


def guess_classes(X: Floats, codes: Ints, known: Ints, unknown: Ints) -> Ints | None:
    """`codes`, with guesses for the `unknown` rows, from an X that holds their context.
    Of many `known` rows, the first are used.

    Each class's centre moves to the mean of the rows nearest to it, so that the many unlabelled
    rows correct a few odd labelled ones. Where classes do not gather round centres, the nearest
    labels vote.
    """
    known = known[:MAX_KNOWN]
    present, classes = np.unique(codes[known], return_inverse=True)
    if not 1 < len(present) < len(known):
        return None
    points = X[np.concatenate([known, unknown])]
    places, lead = _gather(normalize(points - points.mean(axis=0)), classes)
    checked = np.arange(len(known))[:CHECKED_ROWS]
    beside = nearest_others(points[: len(known)], checked, 1)[:, 0]
    guesses, lead = places[len(known) :], lead[len(known) :]
    if np.sum(places[checked] == classes[checked]) < np.sum(classes[beside] == classes[checked]):
        ballot = vote(X[known], classes, X[unknown], min(K, int(np.median(np.bincount(classes)))))
        guesses, lead = ballot.winners, ballot.share
    guessed, sure = codes.copy(), lead >= np.quantile(lead, UNSURE)
    guessed[unknown[sure]] = present[guesses[sure]]
    return guessed


def _gather(points: Floats, classes: Ints) -> tuple[Ints, Floats]:
    """k-means, in which the first rows keep their `classes`. Gives each row's nearest centre, and
    its lead over the next."""
    members = classes
    for _ in range(N_ROUNDS):
        marks = sparse.csr_array((np.ones(len(members)), (members, np.arange(len(members)))))
        centres = marks @ points[: len(members)] / np.bincount(members)[:, None]
        places, distances = nearest(points, centres, 2)
        members = np.concatenate([classes, places[len(classes) :, 0]])
    return places[:, 0], distances[:, 1] - distances[:, 0]
