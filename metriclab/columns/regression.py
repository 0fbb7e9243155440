"""Ridge regression from columns to classes, with each block's penalty found from the data.

    Y = Z W + noise of variance σ²,    the entries of W's row j have a prior variance of v_j

Y marks each row's class. Inside a block, v follows the columns' relevance. The blocks' levels and
σ² follow MacKay's updates of the evidence, so a block that adds nothing fades without validation.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints

N_UPDATES = 4
LEAST_RELEVANCE = 0.02  # a column that says nothing alone may still correct another
PAIRED_ROWS = 2000
PAIRED_COLUMNS = 128
PAIRED_CLASSES = 4


@dataclass(frozen=True, eq=False)
class Regression:
    coefficients: Floats  # W, (columns, classes)
    variances: Floats  # v
    explained: float  # the share of Y's variance


def regress(Z: Floats, classes: Ints, blocks: Ints) -> Regression:
    """Z is centred. `classes` and `blocks` number the rows and the columns from 0, without gaps."""
    n, sizes, widths = len(Z), np.bincount(classes), np.bincount(blocks)
    sums, total, n_targets = _class_sums(Z, classes), n - sizes @ sizes / n, len(sizes) - 1
    # Rotated to at most min(rows, columns) rows, A and T give the same W as Z and Y.
    if n <= Z.shape[1]:
        A, T = Z, np.eye(len(sizes))[classes] - sizes / n
    else:
        spectrum, axes = np.linalg.eigh(Z.T @ Z)
        roots = np.sqrt(np.maximum(spectrum, 1e-9 * n))[:, None]
        A, T = roots * axes.T, axes.T @ sums.T / roots
    beyond = max(total - np.vdot(T, T), 0)

    shape = relevance(Z, classes) + LEAST_RELEVANCE
    noise = total / n / n_targets / 2
    levels = noise / len(widths) / np.bincount(blocks, shape)
    for _ in range(N_UPDATES):
        variances = levels[blocks] * shape
        solved = np.linalg.inv((A * variances) @ A.T + noise * np.eye(len(A))) @ A
        W = variances[:, None] * (solved.T @ T)
        determined = variances * np.einsum("ij,ij->j", A, solved)
        unexplained = beyond + np.sum((T - A @ W) ** 2)
        noise = (unexplained / max(n - 1 - determined.sum(), 1) + 1e-4 * total / n) / n_targets
        size = np.bincount(blocks, np.vecdot(W, W) / shape) / n_targets
        levels = size / np.maximum(np.bincount(blocks, determined), 1e-9) + 1e-12
    return Regression(W, variances, 1 - unexplained / total)


def relevance(Z: Floats, classes: Ints) -> Floats:
    """Adjusted η²: the share of each centred column's variance that the classes explain beyond
    chance."""
    n, sizes = len(Z), np.bincount(classes)
    between = (_class_sums(Z, classes) ** 2 / sizes[:, None]).sum(axis=0)
    explained = between / (np.einsum("ij,ij->j", Z, Z) + 1e-9)
    return np.maximum(1 - (1 - explained) * (n - 1) / max(n - len(sizes), 1), 0)


def joint_relevance(Z: Floats, classes: Ints, fit: Regression) -> Floats:
    """For each of the first columns, the share of Y's variance that its product with the best
    partner explains, beyond the regression and beyond the luckiest of so many pairs."""
    left = residuals(Z, classes, fit, PAIRED_CLASSES)[:PAIRED_ROWS]
    paired = Z[:PAIRED_ROWS, :PAIRED_COLUMNS].astype(np.float32)
    squares, gains = paired**2, np.zeros(Z.shape[1])
    for residual in left.T.astype(np.float32):
        # Each pair's own noise is measured, since products of rare values have heavy tails.
        noise = (squares.T * residual**2) @ squares + 1e-9
        chi_squared = ((paired.T * residual) @ paired) ** 2 / noise
        beyond_luck = chi_squared.max(axis=1) - luckiest(chi_squared.size)
        gains[: len(noise)] += np.maximum(beyond_luck, 0) * np.mean(residual**2)
    return gains / (np.vdot(left, left) + 1e-9) * (1 - fit.explained)


def residuals(Z: Floats, classes: Ints, fit: Regression, most: int) -> Floats:
    """What the regression leaves of Y, for the `most` largest classes."""
    sizes = np.bincount(classes)
    largest = np.argsort(-sizes, kind="stable")[: min(most, 1 if len(sizes) == 2 else len(sizes))]
    left = (classes[:, None] == largest) - Z @ fit.coefficients[:, largest]
    return left - left.mean(axis=0)


def luckiest(n_tests: int) -> float:
    """A χ² that the best of so many useless columns seldom reaches."""
    return float(2 * np.log(20 * n_tests))


def _class_sums(Z: Floats, classes: Ints) -> Floats:
    return sparse.csr_array((np.ones(len(Z)), (classes, np.arange(len(Z))))) @ Z
