"""What a model votes with when it is given too few labelled rows: means, since it holds no rows."""

from dataclasses import dataclass, field

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.prototypes import gather
from metriclab.neighbours.search import nearest
from metriclab.neighbours.vote import Ballot, vote

MAX_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Exemplars:
    points: Floats
    codes: Ints
    k: int = 1
    calibration: Calibration = field(default_factory=Calibration)
    # For a substitute: where each lies in the main model's space, and how offsets carry over.
    anchors: Floats | None = None
    bridge: Floats | None = None

    @classmethod
    def of(
        cls, points: Floats, codes: Ints, budget: int, in_main_space: Floats | None = None
    ) -> "Exemplars":
        averaging, classes = gather(points, codes, budget)
        means = averaging @ points
        if in_main_space is None or not len(classes):
            return cls(means, classes)
        anchors, (groups, rows) = averaging @ in_main_space, averaging.nonzero()
        offsets, wanted = points[rows] - means[groups], in_main_space[rows] - anchors[groups]
        scatter = offsets.T @ offsets
        ridge = (scatter.trace() / len(rows) or 1) * np.eye(len(scatter))
        bridge = np.linalg.solve(scatter + ridge, offsets.T @ wanted)
        return cls(means, classes, anchors=anchors, bridge=bridge)

    def classify(self, points: Floats, k: int | None = None) -> Ballot:
        return vote(self.points, self.codes, points, k or self.k)

    def carry_over(self, points: Floats) -> Floats:
        """Into the main model's space, beside the nearest exemplar of the class that wins."""
        assert self.anchors is not None and self.bridge is not None
        near, _ = nearest(points, self.points, self.k)
        is_winner = self.codes[near] == self.classify(points).winners[:, None]
        chosen = near[np.arange(len(near)), is_winner.argmax(axis=1)]
        return self.anchors[chosen] + (points - self.points[chosen]) @ self.bridge
