"""Newton's method for the learners that stay near the identity in LogDet divergence.

    minimise over M ≻ 0:   tr M − log det M − d  +  loss(q),    q = the vᵀ M v of given vectors v

Each step is taken in the coordinates where the current M is the identity. There the Hessian of
−log det is the identity too, so a few conjugate gradients find the step, and one small
eigendecomposition keeps M positive definite.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metriclab.arrays import Floats

MAX_CONJUGATE_GRADIENTS = 50
FORCING = 0.3  # the share of the gradient that a Newton step may leave unsolved
STEP_LENGTHS = 0.5 ** np.arange(40)


class Loss(NamedTuple):
    """A sum of convex terms. Term t depends on q[:, t], and has a Hessian of rank one."""

    value: float
    slopes: Floats  # shaped as q
    bends: Floats  # the Hessian of term t is the outer square of bends[:, t]


@dataclass(frozen=True, eq=False)
class LogDetSolution:
    metric: Floats
    objective: float
    n_iter: int
    converged: bool


def solve_logdet(
    vectors: Floats, loss: Callable[[Floats], Loss], tol: float, max_iter: int
) -> LogDetSolution:
    """`vectors` has shape (vectors a term, terms, features). Stops once a Newton step promises
    less than `tol` of the objective."""
    identity = np.eye(vectors.shape[-1])
    factor, log_det = identity, 0.0  # M = factor · factorᵀ
    current = loss(np.vecdot(vectors, vectors))
    objective, n_iter, converged = current.value, 0, False
    while not converged and n_iter < max_iter:
        n_iter += 1
        gradient = factor.T @ factor - identity + _scatter(vectors, current.slopes)
        step = _newton_step(vectors, current.bends, gradient)
        promised = -float(np.vdot(gradient, step))
        converged = promised <= tol * objective + 1e-12
        eigenvalues, axes = np.linalg.eigh(step)
        turned, turned_factor = vectors @ axes, factor @ axes
        squares, traces = turned**2, np.sum(turned_factor**2, axis=0)
        for length in STEP_LENGTHS:
            # 1 + s to first order, but always positive.
            logs = np.arcsinh(length * eigenvalues)
            stretch = np.exp(logs)
            trial = loss(squares @ stretch)
            reached = float(traces @ stretch - log_det - logs.sum()) - len(identity) + trial.value
            if reached <= objective - 0.1 * length * promised:
                break
        else:
            break
        vectors, factor = turned * np.sqrt(stretch), turned_factor * np.sqrt(stretch)
        current, objective, log_det = trial, reached, log_det + logs.sum()
    return LogDetSolution(factor @ factor.T, objective, n_iter, converged)


def _scatter(vectors: Floats, weights: Floats) -> Floats:
    """Σ weight · v vᵀ."""
    flat = vectors.reshape(-1, vectors.shape[-1])
    return (flat.T * weights.ravel()) @ flat


def _newton_step(vectors: Floats, bends: Floats, gradient: Floats) -> Floats:
    """Conjugate gradients on Hessian · step = −gradient."""
    curved = bends.any(axis=0)
    vectors, bends = vectors[:, curved], bends[:, curved]
    step, residual = np.zeros_like(gradient), -gradient
    direction, size = residual, np.vdot(residual, residual)
    enough = FORCING**2 * size
    for _ in range(MAX_CONJUGATE_GRADIENTS):
        if size <= enough:
            break
        changes = np.vecdot(vectors @ direction, vectors)
        image = direction + _scatter(vectors, bends * (bends * changes).sum(axis=0))
        length = size / np.vdot(direction, image)
        step, residual = step + length * direction, residual - length * image
        size, previous = np.vdot(residual, residual), size
        direction = residual + size / previous * direction
    return step
