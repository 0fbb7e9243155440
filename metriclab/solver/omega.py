"""The exact Ω steps, and the penalties that remain of tr(Σ̃ Ω⁻¹ Σ̃ᵀ) once Ω is optimal.

Metrics come stacked, in an array of shape (tasks, features, features).
"""

from typing import Protocol

import numpy as np
from scipy.optimize import brentq

from metriclab.arrays import Floats
from metriclab.solver.psd import psd_root

_EDGE = 1e-12


class Coupling(Protocol):
    def omega(self, metrics: Floats) -> Floats:
        """The Ω that minimises tr(Σ̃ Ω⁻¹ Σ̃ᵀ) for these metrics."""

    def value(self, metrics: Floats) -> float:
        """That minimum."""

    def prox(self, metrics: Floats, step: float) -> Floats:
        """The T that minimises ‖T − metrics‖² + step · value(T)."""


class SourceCoupling:
    """TML: k fixed sources S = (vec Σ₁ … vec Σ_k), unrelated to each other, and one target σ.

    With h² = k + ‖β‖² and r = ‖σ − Sβ‖, the trace is ‖S‖² h² / (1 − s) + r² / s, and

        Ω = [[a I, a β], [a βᵀ, s + a ‖β‖²]],   a = (1 − s) / h²

    For a given s the best β is a ridge regression, which leaves one convex search over s.
    """

    def __init__(self, sources: Floats) -> None:
        self._k = len(sources)
        columns = sources.reshape(self._k, sources.shape[-1] ** 2).T
        self._basis, self._singular, self._rotation = np.linalg.svd(columns, full_matrices=False)
        self._size = float(np.linalg.norm(columns))

    def omega(self, metrics: Floats) -> Floats:
        rotated, s, h, _ = self._optimum(metrics, 0.0)
        beta = self._rotation.T @ rotated
        a = (1 - s) / h**2 if self._k else 0.0
        omega = a * np.eye(self._k + 1)
        omega[-1, :-1] = omega[:-1, -1] = a * beta
        omega[-1, -1] = 1 - self._k * a
        return omega

    def value(self, metrics: Floats) -> float:
        _, _, h, r = self._optimum(metrics, 0.0)
        return (self._size * h + r) ** 2

    def prox(self, metrics: Floats, step: float) -> Floats:
        rotated, s, _, _ = self._optimum(metrics, step)
        blend = (self._basis @ (self._singular * rotated)).reshape(metrics.shape)
        return (s * metrics + step * blend) / (s + step)

    def _optimum(self, metrics: Floats, step: float) -> tuple[Floats, float, float, float]:
        """β (in the basis of the SVD), s, h and r, when r² is divided by s + step."""
        inside = self._basis.T @ metrics.ravel()
        outside = float(np.sum((metrics.ravel() - self._basis @ inside) ** 2))

        def regress(s: float) -> tuple[Floats, float, float, float]:
            ridge = self._size**2 * (s + step) / (1 - s) + 1e-300
            rotated = self._singular * inside / (self._singular**2 + ridge)
            misfit = inside - self._singular * rotated
            return (
                rotated,
                s,
                (self._k + rotated @ rotated) ** 0.5,
                (outside + misfit @ misfit) ** 0.5,
            )

        def slope(s: float) -> float:
            _, _, h, r = regress(s)
            return self._size * h * (s + step) - r * (1 - s)

        if slope(_EDGE) >= 0:
            return regress(_EDGE)
        if slope(1 - _EDGE) <= 0:
            return regress(1 - _EDGE)
        return regress(brentq(slope, _EDGE, 1 - _EDGE))


class FullCoupling:
    """MTML: Ω = (Σ̃ᵀΣ̃)^½ / its trace, which leaves the squared nuclear norm of Σ̃."""

    def omega(self, metrics: Floats) -> Floats:
        root = psd_root(_gram(metrics))
        return root / root.trace() if root.any() else np.eye(len(root)) / len(root)

    def value(self, metrics: Floats) -> float:
        return float(psd_root(_gram(metrics)).trace() ** 2)

    def prox(self, metrics: Floats, step: float) -> Floats:
        """Lower every singular value by one threshold: `step` times the sum of what remains."""
        squares, vectors = np.linalg.eigh(_gram(metrics))
        singular = np.sqrt(np.maximum(squares, 1e-300))
        counts = np.arange(1, len(singular) + 1)
        threshold = np.max(step * np.cumsum(singular[::-1]) / (1 + step * counts))
        shrink = np.maximum(1 - threshold / singular, 0)
        return np.tensordot((vectors * shrink) @ vectors.T, metrics, axes=1)


def correlation_form(omega: Floats) -> Floats:
    """Ωᵢⱼ / √(Ωᵢᵢ Ωⱼⱼ)."""
    scales = np.sqrt(np.maximum(omega.diagonal(), 1e-300))
    return np.clip(omega / scales / scales[:, None], -1, 1)


def _gram(metrics: Floats) -> Floats:
    flat = metrics.reshape(len(metrics), -1)
    return flat @ flat.T
