"""Projected L-BFGS ascent of a concave function on a box.

SciPy's L-BFGS-B takes about as many steps, but works in double precision and spends longer on
each step than the dual takes to evaluate.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from metriclab.arrays import Floats

MEMORY = 4
MAX_BACKTRACKS = 12


def ascend(
    evaluate: Callable[[Floats], tuple[float, Floats]], point: Floats, upper: Floats
) -> Iterator[Floats]:
    """Yield ever better points of the box [0, upper], until rounding hides all progress.

    `evaluate` gives the value and the gradient; its last call was at the point just yielded.
    """
    value, gradient = evaluate(point)
    yield point
    memory: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    scale = len(point) ** -0.5
    while True:
        free = np.where(gradient > 0, point < upper, point > 0).astype(point.dtype)
        direction, scale = _quasi_newton_direction(gradient, free, memory, scale)
        length = 1.0
        for _ in range(MAX_BACKTRACKS):
            trial = np.minimum(np.maximum(point + length * direction, 0), upper)
            step = trial - point
            slope = float(gradient @ step)
            if slope <= 0:
                length *= 0.3
                continue
            trial_value, trial_gradient = evaluate(trial)
            # By concavity the slope at the far end bounds the gain, when rounding blurs values.
            gain = max(trial_value - value, float(trial_gradient @ step))
            if gain >= 1e-4 * slope:
                break
            length *= min(0.5, max(0.1, slope / (2 * (slope - gain))))
        else:
            if not memory:
                return
            memory.clear()
            continue
        memory.append((step, gradient - trial_gradient))
        point, value, gradient = trial, trial_value, trial_gradient
        yield point


def _quasi_newton_direction(
    gradient: Floats, free: Floats, memory: deque[tuple[Floats, Floats]], scale: float
) -> tuple[Floats, float]:
    """The two-loop recursion on the free coordinates, and the step scale that it found."""
    direction = gradient * free
    used: list[tuple[Floats, Floats, float, float]] = []
    for step, change in reversed(memory):
        change = change * free
        curvature, squared = float(step.dot(change)), float(change.dot(change))
        if curvature <= 1e-3 * (squared * float(step.dot(step))) ** 0.5 or squared == 0:
            continue
        if not used:
            scale = curvature / squared
        weight = float(step.dot(direction)) / curvature
        direction -= weight * change
        used.append((step, change, curvature, weight))
    if memory and not used:
        scale *= 2  # no curvature in sight: stride on
    direction *= scale
    for step, change, curvature, weight in reversed(used):
        direction += (weight - float(change.dot(direction)) / curvature) * step
    return direction * free, scale
