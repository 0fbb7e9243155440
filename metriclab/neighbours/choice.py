"""Choosing k from the training labels, in the same way for every metric."""

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.neighbours.search import distinct_rows
from metriclab.neighbours.vote import K

CANDIDATES = np.array([1, 3, 5, 7, 10, 15, 21, 31, 45, 64])
FEW_A_CLASS = 20
FEW_A_COLUMN = 3  # a metric on a few columns is too stiff to fit many labels
MAX_QUERIES = 600
MAX_REFERENCE = 10_000


def choose_k(points: Floats, codes: Ints, units: Ints, is_fitted: bool = False) -> int:
    """The k at which rows are best classified by the rows outside their own unit.

    The rows come in random order, and the first are the sample. `is_fitted` says that the points
    were placed with these very labels.
    """
    classes = np.unique(codes, return_inverse=True)[1]
    sizes, most = np.sort(np.bincount(classes)), slice(MAX_REFERENCE)
    ks = CANDIDATES[max(min(len(codes), 2 * sizes[-1]), 2) > CANDIDATES]
    # All rows at one point vote together, so where rows repeat, a small k already hears many.
    if ks[-1] > K:
        places = distinct_rows(points[most])[1]
        ks = ks[ks <= max(CANDIDATES[-1] / np.median(np.bincount(places)[places]), K)]
    accuracies = left_out_accuracies(points[most], classes[most], units[most], ks)
    error = 1 - accuracies[0]
    # A class of m rows can win a vote of 2m − 1. Only on noisy data may the rarest classes lose
    # that chance, and only so many as make up a third of the mistakes.
    smallest = sizes[np.searchsorted(np.cumsum(sizes), error * len(codes) / 3)]
    accuracies, ks = accuracies[ks < 2 * smallest], ks[ks < 2 * smallest]
    # Neighbouring k err alike, so their mean is steadier.
    smooth = np.convolve(
        [accuracies[0], *accuracies, accuracies[-1]], [0.25, 0.5, 0.25], mode="valid"
    )
    # Where they differ by less than noise, k grows with the number of mistakes.
    noise = np.sqrt((error * (1 - error) + 0.01) / min(len(codes), MAX_QUERIES))
    expected = max(2 * np.sqrt(error * len(codes)), 1)
    if is_fitted and len(codes) <= min(FEW_A_CLASS * len(sizes), FEW_A_COLUMN * points.shape[1]):
        # So few labels can all be fitted, and then hide the noise: trust a class's worth of votes.
        smooth, expected, noise = accuracies, max(expected, smallest), 3 * noise
    return int(ks[np.argmax(smooth - 0.3 * noise * np.abs(np.log(ks / expected)))])


def left_out_accuracies(points: Floats, classes: Ints, units: Ints, ks: Ints) -> Floats:
    centred = (points - points.mean(axis=0)) / (points.std() or 1)
    centred, count = centred.astype(np.float32), min(len(points), MAX_QUERIES)
    distances = centred[:count] @ (-2 * centred.T)
    distances += np.vecdot(centred, centred)
    distances[units[:count, None] == units] = np.inf
    found = np.argpartition(distances, ks[-1] - 1, axis=1)[:, : ks[-1]]
    distances = np.take_along_axis(distances, found, axis=1)
    order = np.argsort(distances, axis=1, kind="stable")
    voters = classes[np.take_along_axis(found, order, axis=1)]
    may_vote = np.isfinite(np.take_along_axis(distances, order, axis=1))
    queries = np.arange(count)
    cells = queries[:, None] * (classes.max() + 1) + voters
    if classes.max() > 4 * ks[-1]:
        cells = np.unique(cells, return_inverse=True)[1].reshape(voters.shape)
    winners = []
    for k in ks:
        votes = np.bincount(cells[:, :k].ravel(), may_vote[:, :k].ravel())[cells[:, :k]]
        winners.append(voters[queries, votes.argmax(axis=1)])  # of tied classes, the nearest
    return ((np.array(winners) == classes[:count]) & may_vote[:, 0]).mean(axis=1)
