"""The exact Ω steps, and the penalties that remain of tr(Σ̃ Ω⁻¹ Σ̃ᵀ) once Ω is optimal.

Metrics come stacked, in an array of shape (tasks, features, features).
"""

from typing import Protocol

import numpy as np
from scipy.optimize import brentq

from metriclab.arrays import Floats
from metriclab.solvers.psd import psd_root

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
        self._size, self._squares = float(np.linalg.norm(columns)), self._singular**2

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
        beyond = metrics.ravel() - self._basis @ inside
        outside, aligned = float(beyond @ beyond), self._singular * inside
        # For a few sources, plain floats are faster than NumPy's calls.
        axes = list(zip(self._squares.tolist(), aligned.tolist(), inside.tolist(), strict=True))

        def regress(s: float) -> tuple[float, float, float]:
            ridge = self._size**2 * (s + step) / (1 - s) + 1e-300
            h2, r2 = float(self._k), outside
            for square, along, part in axes:
                h2 += (along / (square + ridge)) ** 2
                r2 += (part * ridge / (square + ridge)) ** 2
            return ridge, h2**0.5, r2**0.5

        def slope(s: float) -> float:
            _, h, r = regress(s)
            return self._size * h * (s + step) - r * (1 - s)

        low, high = _EDGE, 1 - _EDGE
        s = low if slope(low) >= 0 else high if slope(high) <= 0 else brentq(slope, low, high)
        ridge, h, r = regress(s)
        return aligned / (self._squares + ridge), s, h, r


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


def omega_of(correlations: Floats, variance: float) -> Floats:
    """TML's Ω with these correlations between the sources and the target, and this last entry."""
    if not (k := len(correlations)):
        return np.ones((1, 1))
    scales = np.sqrt([*[(1 - variance) / k] * k, variance])
    omega = np.eye(k + 1)
    omega[-1, :-1] = omega[:-1, -1] = correlations
    return omega * np.outer(scales, scales)


def _gram(metrics: Floats) -> Floats:
    flat = metrics.reshape(len(metrics), -1)
    return flat @ flat.T
