"""Projected L-BFGS ascent of a concave function on a box.

SciPy's L-BFGS-B takes about as many steps, but works in double precision and spends longer on
each step than the dual takes to evaluate.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas

from metriclab.arrays import Floats

MEMORY = 3
MAX_BACKTRACKS = 12
STRIDE = 2  # times the usual scale, which is timid when a few directions hold most curvature

Memory = tuple[Floats, float, Floats]  # a step, its squared length, and the fall of the gradient


def ascend(
    evaluate: Callable[[Floats], tuple[float, Floats]], point: Floats, upper: Floats
) -> Iterator[Floats]:
    """Yield ever better points of the box [0, upper], until rounding hides all progress.

    `evaluate` gives the value and the gradient; its last call was at the point just yielded.
    """
    value, gradient = evaluate(point)
    yield point
    memory: deque[Memory] = deque(maxlen=MEMORY)
    scale, zero = len(point) ** -0.5, np.zeros_like(point)
    while True:
        free = (point != upper * (gradient > zero)).astype(point.dtype)  # not at the wall it faces
        direction, scale = _quasi_newton_direction(gradient, free, memory, scale)
        for _ in range(MAX_BACKTRACKS):
            trial = np.minimum(np.maximum(point + direction, zero), upper)
            step = trial - point
            slope = float(gradient.dot(step))
            if slope <= 0:
                direction *= 0.3
                continue
            trial_value, trial_gradient = evaluate(trial)
            # By concavity the slope at the far end bounds the gain, when rounding blurs values.
            gain = trial_value - value
            if not gain >= 1e-4 * slope:
                gain = max(gain, float(trial_gradient.dot(step)))
            if gain >= 1e-4 * slope:
                break
            direction *= min(0.5, max(0.1, slope / (2 * (slope - gain))))
        else:
            if not memory:
                return
            memory.clear()
            continue
        memory.append((step, float(step.dot(step)), gradient - trial_gradient))
        point, value, gradient = trial, trial_value, trial_gradient
        yield point


def _quasi_newton_direction(
    gradient: Floats, free: Floats, memory: deque[Memory], scale: float
) -> tuple[Floats, float]:
    """The two-loop recursion on the free coordinates, and the step scale that it found."""
    # On vectors this short, NumPy's own overhead is several times the work.
    dot, add = (blas.sdot, blas.saxpy) if free.dtype == np.float32 else (blas.ddot, blas.daxpy)
    direction, size = gradient * free, len(free)
    used: list[tuple[Floats, Floats, float, float]] = []
    for step, squared_step, change in reversed(memory):
        change = change * free
        curvature, squared = dot(step, change), dot(change, change)
        if curvature <= 1e-3 * (squared * squared_step) ** 0.5 or squared == 0:
            continue
        if not used:
            scale = STRIDE * curvature / squared
        weight = dot(step, direction) / curvature
        direction = add(change, direction, size, -weight)
        used.append((step, change, curvature, weight))
    if memory and not used:
        scale *= 2  # no curvature in sight: stride on
    direction *= scale
    for step, change, curvature, weight in reversed(used):
        direction = add(step, direction, size, weight - dot(change, direction) / curvature)
    direction *= free
    return direction, scale
