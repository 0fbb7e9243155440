"""RESCAL (Nickel, Tresp and Kriegel, ICML 2011), by alternating least squares.

    minimise over A and the R_z:   Σ_z ‖X_z − A R_z Aᵀ‖²  +  λ (‖A‖² + Σ_z ‖R_z‖²)

X_z is relation z's adjacency; for memberships, the number of groups that two entities share. It
is only ever multiplied by A, and only on the entities that the relation touches.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.data.relations import Links, Memberships, Relation
from metriclab.errors import InputError
from metriclab.threads import single_blas_thread

RIDGE = 0.1
POWER_STEPS = 4
DAMPING = 0.7
MAX_SWEEPS = 50
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class _Slice:
    """A relation among the `entities` that it touches, and its transpose if that differs."""

    entities: Ints
    forward: Relation
    backward: Relation | None

    @classmethod
    def of(cls, relation: Relation) -> "_Slice":
        if isinstance(relation, Memberships):
            entities = np.flatnonzero(np.diff(relation.matrix.indptr))
            return cls(entities, Memberships(relation.matrix[entities]), None)
        entities = np.union1d(*relation.adjacency.nonzero())
        links = relation.adjacency[entities][:, entities]
        backward = Links(links.T.tocsr(), directed=True) if relation.directed else None
        return cls(entities, Links(links, relation.directed), backward)

    def multiply(self, A: Floats) -> tuple[Floats, Floats]:
        """X A and Xᵀ A, on `entities`."""
        rows = A[self.entities]
        product = self.forward.sum_neighbours(rows)
        return product, self.backward.sum_neighbours(rows) if self.backward else product


@single_blas_thread()
def rescal_factors(relations: Mapping[str, Relation], rank: int, seed: int = 0) -> Floats:
    """A, of shape (entities, min(rank, entities)). Empty and complete relations are left out, and
    an entity that no other relation touches gets zeros."""
    if not relations:
        raise InputError("RESCAL needs at least one relation.")
    if rank < 1:
        raise InputError(f"The rank must be at least 1, not {rank}.")
    n = next(iter(relations.values())).matrix.shape[0]
    slices = [_Slice.of(relation) for relation in relations.values() if not relation.is_trivial]
    if not slices:
        return np.zeros((n, min(rank, n)))
    A = _leading_subspace(slices, np.random.default_rng(seed).normal(size=(n, min(rank, n))))
    objective = np.inf
    for _ in range(MAX_SWEEPS):
        previous, (A, objective) = objective, _sweep(slices, A)
        if abs(previous - objective) <= TOLERANCE * abs(objective):
            break
    return A


def _leading_subspace(slices: list[_Slice], A: Floats) -> Floats:
    """Power steps on Σ_z (X_z X_zᵀ + X_zᵀ X_z), in which no relation can cancel another."""
    for _ in range(POWER_STEPS):
        image = np.zeros_like(A)
        for part in slices:
            outward, inward = part.multiply(A)
            image[part.entities] += part.forward.sum_neighbours(inward)
            image[part.entities] += (part.backward or part.forward).sum_neighbours(outward)
        A = np.linalg.qr(image).Q
    return A


def _sweep(slices: list[_Slice], A: Floats) -> tuple[Floats, float]:
    """The next A, and the objective at this one less the constant Σ ‖X_z‖². With G = AᵀA:

    R_z solves G R G + λ R = Aᵀ X_z A
    A ← Σ_z (X_z A R_zᵀ + X_zᵀ A R_z) · (Σ_z (R_z G R_zᵀ + R_zᵀ G R_z) + λ I)⁻¹
    """
    gram, axes = np.linalg.eigh(A.T @ A)
    A = A @ axes  # the objective is the same, and G is now diagonal
    numerator, denominator = np.zeros_like(A), np.zeros_like(axes)
    explained, cores = 0.0, np.zeros_like(axes)
    for part in slices:
        outward, inward = part.multiply(A)
        projected = A[part.entities].T @ outward
        R = projected / (np.outer(gram, gram) + RIDGE)
        explained += float(np.vdot(projected, R))
        cores += R**2
        numerator[part.entities] += outward @ R.T + inward @ R
        denominator += (R * gram) @ R.T + (R.T * gram) @ R
    updated = numerator @ np.linalg.inv(denominator + RIDGE * np.eye(len(gram)))
    # Stretching a column of A and shrinking the R_z to match changes only the penalty. The plain
    # update takes hundreds of sweeps to find that balance, and without damping it can cycle.
    balance = ((cores + cores.T).sum(axis=1) / np.maximum(gram, 1e-12)) ** (1 / 6)
    return (A + DAMPING * (updated - A)) * balance, RIDGE * float(gram.sum()) - explained
