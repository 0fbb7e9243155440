"""The papers' own optimisers. They are there to be watched: neither certifies its answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.solvers.psd import project_psd
from metriclab.threads import single_blas_thread

BATCH_SIZE = 10
LEARNING_RATE = 0.01
RECORDED_STEPS = 60


@dataclass(frozen=True, eq=False)
class Steps:
    """Snapshots of a run, dense at its start, where the metric moves most."""

    numbers: Ints
    metrics: Floats  # (snapshots, features, features)
    objectives: Floats


def subgradient_descent(
    constraints: Constraints, lam: float, centre: Floats, n_steps: int, seed: int
) -> Steps:
    """MRML's mini-batch descent from the identity, with steps of 1 / λt, as in SPML."""

    def iterates() -> Iterator[Floats]:
        metric: Floats = np.eye(len(centre))
        total = constraints.weights.sum()
        batches = np.random.default_rng(seed).choice(
            len(constraints), (n_steps, BATCH_SIZE), p=constraints.weights / total
        )
        yield metric
        for step, rows in enumerate(batches, start=1):
            batch = constraints[rows]
            pull = batch.combine((batch.values(metric) < batch.margins) * total / BATCH_SIZE)
            metric = project_psd(metric - (lam * (metric - centre) - pull) / (lam * step))
            yield metric

    return _record(iterates(), n_steps, constraints, lam, centre)


def online_descent(
    pairs: Constraints, lam: float, centre: Floats, n_steps: int, seed: int
) -> Steps:
    """TML's online rule: start at the centre, and step by η on each pair that lies on the wrong
    side of d² = 1. It sees λ only through its start, so it does not approach the optimum."""

    def iterates() -> Iterator[Floats]:
        metric = project_psd(centre)
        yield metric
        for row in np.random.default_rng(seed).integers(len(pairs), size=n_steps):
            difference, sign = pairs.right[row], 1 - pairs.margins[row]
            if sign * (1 - difference @ metric @ difference) <= 0:
                metric = metric - sign * LEARNING_RATE * np.outer(difference, difference)
                metric = project_psd(metric) if sign > 0 else metric
            yield metric

    return _record(iterates(), n_steps, pairs, lam, centre)


@single_blas_thread()
def _record(
    iterates: Iterator[Floats], n_steps: int, constraints: Constraints, lam: float, centre: Floats
) -> Steps:
    numbers = np.unique(np.geomspace(1, n_steps + 1, RECORDED_STEPS).round().astype(int)) - 1
    wanted = set(numbers.tolist())
    metrics = np.stack([metric for step, metric in enumerate(iterates) if step in wanted])
    return Steps(
        numbers, metrics, np.array([constraints.objective(m, lam, centre) for m in metrics])
    )
