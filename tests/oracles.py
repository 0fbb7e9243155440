"""The same problems, stated for CVXPY."""

import cvxpy as cp
import numpy as np


def hinge_loss(constraints, metric):
    left, right = constraints.left, constraints.right
    matrices = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
    return constraints.weights @ cp.pos(constraints.margins - matrices @ cp.vec(metric, order="C"))


def metric_problem(constraints, lam, centre=0.0):
    metric = cp.Variable((constraints.left.shape[1],) * 2, PSD=True)
    objective = hinge_loss(constraints, metric) + lam / 2 * cp.sum_squares(metric - centre)
    return cp.Problem(cp.Minimize(objective)), metric


def joint_tml(constraints, sources, lam1, lam2):
    """The slides' problem over the metric and Ω together: its optimum, and that Ω."""
    k, d = len(sources), sources.shape[1]
    metric, omega = cp.Variable((d, d), PSD=True), cp.Variable((k + 1, k + 1), PSD=True)
    stacked = cp.vstack([sources.reshape(k, -1), cp.vec(metric, order="C")[None, :]])
    structure = [cp.trace(omega) == 1, omega[:k, :k] == omega[0, 0] * np.eye(k)]
    objective = hinge_loss(constraints, metric) + lam1 / 2 * cp.sum_squares(metric)
    objective += lam2 / 2 * cp.matrix_frac(stacked, omega)
    return cp.Problem(cp.Minimize(objective), structure).solve(cp.CLARABEL), omega.value


def joint_mtml(tasks, lam1, lam2):
    metrics = [cp.Variable((task.left.shape[1],) * 2, PSD=True) for task in tasks]
    stacked = cp.vstack([cp.vec(metric, order="C") for metric in metrics])
    omega = cp.Variable((len(tasks),) * 2, PSD=True)
    objective = sum(map(hinge_loss, tasks, metrics)) + lam1 / 2 * cp.sum_squares(stacked)
    objective += lam2 / 2 * cp.matrix_frac(stacked, omega)
    return cp.Problem(cp.Minimize(objective), [cp.trace(omega) == 1]).solve(
        cp.CLARABEL
    ), omega.value
