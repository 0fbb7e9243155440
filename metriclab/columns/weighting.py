"""The first half of a learned metric: the labels weigh the columns, and mix them into scores.

The result is narrow enough for a full metric to be learned on it while a slider moves.
"""

from collections.abc import Sequence

import numpy as np

from metriclab.arrays import Floats, Ints, Texts
from metriclab.columns.regression import joint_relevance, regress
from metriclab.columns.scaling import FEATURES, Scaling, even_scaling
from metriclab.neighbours.vote import K, vote

MAX_COLUMNS = 64
MAX_SCORES = 48
COLUMNS_OVER_SCORES = 1.5  # in variance
CONTRAST = 0.5  # 1 would weigh columns as the regression does, and 0 all alike
FEW_LABELS = 60  # at which the labels' weights count as much as the features' own scale
NEGLIGIBLE = 0.02  # of the heaviest column's variance
CHECK_FOLDS = 5
CHECK_ROWS = 1500
ENOUGH_CHECKED = 600
NEARLY_NEVER = 0.1

Mix = tuple[Floats, Floats]  # a weight for each column, and (columns, scores) coefficients


def learn_weighting(
    sample: Floats,
    labelled: Floats,
    codes: Ints,
    class_names: Sequence[str],
    allowed: Ints,
    blocks: Texts,
    titles: Sequence[str],
) -> Scaling:
    """The most telling of the `allowed` columns, and a score for each class, with a variance of 1
    on average. `sample` holds rows of any kind, and `labelled` those of `codes`, shuffled.
    `blocks` names each column's block, and `titles` the column.

    Where the plain features classify held-back labels better, they are the answer. Without two
    classes to tell apart, all columns count alike.
    """
    even = even_scaling(sample, allowed, blocks)
    overall = even.apply(sample)
    variances, blocks = overall.var(axis=0), blocks[even.kept]
    present, classes = np.unique(codes, return_inverse=True)
    weights: Floats = np.ones(len(blocks))
    axes: Floats = np.empty((len(blocks), 0))
    names = []
    if 1 < len(present) < len(codes) and variances.all() and len(blocks):
        Z = even.apply(labelled)
        if _features_do_better(Z, classes, blocks, variances):
            weights = 1.0 * (blocks == FEATURES)
        else:
            weights, axes = _weigh(Z, classes, blocks, variances)
            names = [f"score for {class_names[code]}" for code in present[: axes.shape[1]]]
            if len(present) > MAX_SCORES:
                names = [f"class score {number + 1}" for number in range(axes.shape[1])]
    elif len(blocks) > MAX_COLUMNS:
        weights, axes = 0 * weights, _principal_axes(overall, MAX_COLUMNS)
        heaviest = even.kept[np.abs(axes).argmax(axis=0)]
        names = [f"mix {number}, led by {titles[c]}" for number, c in enumerate(heaviest, 1)]

    kept = np.flatnonzero(weights)
    total = weights**2 @ variances + (overall @ axes).var(axis=0).sum()
    mixes = np.zeros((sample.shape[1], len(names)))
    mixes[even.kept] = axes / even.spreads[:, None]
    chosen = even.kept[kept], even.centres[kept], even.spreads[kept], weights[kept]
    scaling = Scaling(*chosen, False, mixes, even.centres @ mixes[even.kept], names)
    return scaling.times(np.sqrt((len(kept) + len(names)) / (total or 1)))


def _weigh(Z: Floats, classes: Ints, blocks: Texts, variances: Floats) -> Mix:
    """The scores carry what is linear. The columns beside them let neighbours find the rest."""
    Z = Z - Z.mean(axis=0)
    fit = regress(Z, classes, np.unique(blocks, return_inverse=True)[1])
    joint = joint_relevance(Z, classes, fit)
    linear = _shares(np.array([fit.explained, joint.sum()]))[0]
    shares = linear * _shares(fit.variances**CONTRAST * variances) + (1 - linear) * _shares(joint)
    doubt = 1 / (1 + (len(Z) / FEW_LABELS) ** 2)
    shares = (1 - doubt) * shares + doubt * _shares(variances * (blocks == FEATURES))
    shares[np.argsort(-shares, kind="stable")[MAX_COLUMNS:]] = 0
    shares[shares < NEGLIGIBLE * shares.max()] = 0
    weights = np.sqrt(COLUMNS_OVER_SCORES * (1 + doubt) * _shares(shares) / variances)

    axes = fit.coefficients
    if axes.shape[1] == 2:  # of two classes, the score of one says it all
        axes = axes[:, :1]
    elif axes.shape[1] > MAX_SCORES:
        axes = np.transpose(np.linalg.qr(axes.T, mode="r"))
        axes = axes @ _principal_axes(Z @ axes, MAX_SCORES)
    return weights, axes * np.sqrt(linear / ((Z @ axes).var(axis=0).sum() + 1e-30))


def _features_do_better(Z: Floats, classes: Ints, blocks: Texts, variances: Floats) -> bool:
    """Whether the features alone get more held-back labels right. It stops once that is plain."""
    Z, classes = Z[:CHECK_ROWS], classes[:CHECK_ROWS]
    features = Z[:, blocks == FEATURES]
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    rows = np.argsort(firsts[places], kind="stable")  # dealt out class by class
    lead = disputed = checked = missed = 0
    for fold in range(CHECK_FOLDS if features.size else 0):
        hidden = rows[fold::CHECK_FOLDS]
        shown = np.setdiff1d(rows, hidden)
        present, known = np.unique(classes[shown], return_inverse=True)
        if not len(hidden) or len(present) < 2:
            continue
        weights, axes = _weigh(Z[shown], known, blocks, variances)
        weighted = np.hstack([Z[:, weights > 0] * weights[weights > 0], Z @ axes])
        k = int(np.clip(np.median(np.bincount(known)) // 2, 1, K))
        plain, learned = (
            present[vote(space[shown], known, space[hidden], k, signs=False).winners]
            == classes[hidden]
            for space in (features, weighted)
        )
        lead += int(plain.sum() - learned.sum())
        disputed, checked = disputed + np.sum(plain != learned), checked + len(hidden)
        missed += int(np.sum(~plain))
        if lead**2 > 6 * disputed or checked >= ENOUGH_CHECKED:
            break
    # Features that are nearly always right leave nothing to gain, so they also win a tie.
    return lead > 0 or (lead == 0 and missed < NEARLY_NEVER * checked)


def _principal_axes(Z: Floats, count: int) -> Floats:
    centred = Z - Z.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]


def _shares(amounts: Floats) -> Floats:
    return amounts / (amounts.sum() or 1)
