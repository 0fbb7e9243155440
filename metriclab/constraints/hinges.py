"""Hinge constraints on a metric, in factored form."""

from dataclasses import dataclass, replace

import numpy as np

from metriclab.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Constraints:
    """The loss Σ_t c_t · max(0, b_t − ⟨A_t, M⟩), with A_t the symmetric part of u_t v_tᵀ."""

    left: Floats  # u, (count, features)
    right: Floats  # v
    margins: Floats  # b
    weights: Floats  # c

    @classmethod
    def from_triplets(cls, X: Floats, triplets: Ints, weights: Floats) -> "Constraints":
        """Rows of (anchor, near, far) ask for d²(anchor, far) − d²(anchor, near) ≥ 1."""
        anchors = X[triplets[:, 0]]
        near, far = anchors - X[triplets[:, 1]], anchors - X[triplets[:, 2]]
        return cls(far + near, far - near, np.ones(len(triplets)), weights)

    @classmethod
    def from_pairs(cls, X: Floats, pairs: Ints, same: Bools) -> "Constraints":
        """The mean of max(0, 1 − y (1 − d²)), with y = +1 for the same class and −1 if not."""
        signs = np.where(same, 1.0, -1.0)
        differences = X[pairs[:, 0]] - X[pairs[:, 1]]
        weights = np.full(len(pairs), 1 / len(pairs))
        return cls(-signs[:, None] * differences, differences, 1 - signs, weights)

    def __len__(self) -> int:
        return len(self.margins)

    def __getitem__(self, rows: Ints | Bools) -> "Constraints":
        return Constraints(
            self.left[rows], self.right[rows], self.margins[rows], self.weights[rows]
        )

    def __add__(self, other: "Constraints") -> "Constraints":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Constraints(*map(np.concatenate, pairs))

    def blend(self, other: "Constraints", share: float) -> "Constraints":
        """Both sets, with `share` of the weight on the other."""
        own, others = (1 - share) * self.weights, share * other.weights
        return replace(self, weights=own) + replace(other, weights=others)

    def values(self, metric: Floats) -> Floats:
        """⟨A_t, M⟩ for every t."""
        return np.vecdot(self.left @ metric, self.right)

    def combine(self, multipliers: Floats) -> Floats:
        """Σ_t a_t A_t."""
        product = (self.left.T * multipliers) @ self.right
        return (product + product.T) / 2

    def loss(self, metric: Floats) -> float:
        return float(self.weights @ np.maximum(self.margins - self.values(metric), 0))

    def objective(self, metric: Floats, lam: float, centre: Floats | float = 0.0) -> float:
        """The loss plus (λ/2) ‖M − M₀‖²."""
        return self.loss(metric) + lam / 2 * float(np.sum((metric - centre) ** 2))
