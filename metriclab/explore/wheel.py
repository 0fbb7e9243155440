"""A picture for many classes, of which two principal axes can separate only three or four.

Each class has a corner, and a row is pulled towards the classes whose training rows are near it
(RadViz, of Hoffman et al. 1997). It uses no held-out label, and is the same for every metric.
"""

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.explore.projection import ASPECT
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.neighbours.search import nearest

WHEEL = "Classes"
CLASS_COUNTS = range(3, 13)
N_PULLING = 3  # the nearest rows of each class
MAX_REFERENCE = 400  # rows of each class
SHARPNESS = 3.2


def wheel_classes(evidence: Evidence) -> Ints:
    """The classes that get a corner: none if there are too few or too many."""
    classes = np.unique(evidence.codes[evidence.training_rows])
    return classes if len(classes) in CLASS_COUNTS else classes[:0]


def corners(count: int) -> Floats:
    angles = 2 * np.pi * np.arange(count) / count
    return 0.9 * np.column_stack([ASPECT * np.sin(angles), np.cos(angles)])


def wheel_view(embedding: Embedding, rows: Ints) -> Floats:
    evidence, points = embedding.evidence, embedding.points(rows)
    known, distances = evidence.training_rows, []
    for code in wheel_classes(evidence):
        members = known[evidence.codes[known] == code][:MAX_REFERENCE]
        found, squared = nearest(points, embedding.points(members), N_PULLING + 1)
        # A training row does not pull itself, unless it is all that its class has.
        counts = (members[found] != rows[:, None]) | (len(members) == 1)
        counts &= counts.cumsum(axis=1) <= N_PULLING
        distances.append(np.average(squared, axis=1, weights=counts))
    excess = np.column_stack(distances)
    excess -= excess.min(axis=1, keepdims=True)
    pulls = np.exp(-SHARPNESS * excess / (np.median(excess.mean(axis=1)) or 1))
    return pulls @ corners(len(distances)) / pulls.sum(axis=1, keepdims=True)
