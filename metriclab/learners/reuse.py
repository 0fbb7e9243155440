"""What a learner may take over from earlier fits on the same rows and columns."""

from dataclasses import dataclass, field
from typing import Any

from metriclab.arrays import Ints
from metriclab.learners.tasks import Tasks
from metriclab.memo import Memo


@dataclass(frozen=True, eq=False)
class Reuse:
    """Experiments pass this to a `fit` that takes `reuse`. It is what makes a slider live."""

    memo: Memo = field(default_factory=lambda: Memo(1))  # for what the learner has drawn
    tasks: Tasks | None = None  # in place of `tasks` and `target`, with the sources' metrics kept
    earlier: Any = None  # a fitted learner to start from
    order: Ints | None = None  # of the rows, for draws that do not follow the file's order
