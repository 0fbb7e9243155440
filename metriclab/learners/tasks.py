"""Tasks, for the learners that transfer between them. Each learns its own metric only once."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metriclab.arrays import Floats, Ints
from metriclab.constraints.guesses import Guess, guess_labels, with_guessed_pairs
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.constraints.triplets import label_triplets, relation_triplets, stream
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation
from metriclab.errors import InputError
from metriclab.memo import Memo
from metriclab.solvers.dual import solve
from metriclab.solvers.expected import expected_metric
from metriclab.solvers.relatedness import correlations
from metriclab.solvers.scatter import Profile, Scatter

ENOUGH = 15  # labels a class; beyond that, wrong guesses cost more than right ones bring
GUIDANCE = 0.1, 0.8, 4  # that metric's weight in the graph of guesses, from no trust to full


class Task:
    """A task on the columns X, known by the constraints that it gives for any count."""

    def __init__(self, X: Floats, seed: int) -> None:
        self.X, self.seed, self.memo = X, seed, Memo(32)

    def constraints(self, count: int) -> Constraints:
        raise NotImplementedError

    def metric(self, count: int, lam: float) -> Floats:
        """What RDML learns from this task alone."""
        return self.memo((count, lam), lambda: solve(self.constraints(count), lam).metric)


class LabelledTask(Task):
    """Some `rows` of X, with a class code for each. It gives pairs."""

    def __init__(self, X: Floats, rows: Ints, codes: Ints, seed: int) -> None:
        super().__init__(X, seed)
        self.rows, self.codes = rows, codes

    @property
    def labelled_points(self) -> Floats:
        return self.X[self.rows[self.codes != UNKNOWN]]

    def constraints(self, count: int, semi_supervised: bool = False) -> Constraints:
        known = self.codes[self.codes != UNKNOWN]
        pairs = pair_constraints(self.labelled_points, known, count, self.seed)
        return with_guessed_pairs(pairs, self.guess if semi_supervised else None, count, self.seed)

    @cached_property
    def scatter(self) -> Scatter:
        known = self.codes[self.codes != UNKNOWN]
        if (n_classes := len(np.unique(known))) < 2:
            raise InputError(f"A task needs labels of two classes, but one has {n_classes} class.")
        return Scatter.of(self.labelled_points, known)

    @property
    def plenty(self) -> float:
        """1 up to ten labels a class; it grows as their square to a hundred, then as they do."""
        tens = max(len(self.scatter.X) / len(self.scatter.means) / 10, 1)
        return tens * min(tens, 10)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.scatter)

    @cached_property
    def guess(self) -> Guess | None:
        return guess_labels(self.X[self.rows], self.codes, self.seed)


class TripletTask(LabelledTask):
    """Where the sources are relations, the target's labels give triplets too."""

    def constraints(self, count: int, semi_supervised: bool = False) -> Constraints:
        if np.bincount(self.codes[self.codes != UNKNOWN]).max() < 2:
            raise InputError("Triplets need two labelled rows of one class. Use more labels.")
        triplets = label_triplets(self.codes, count, np.random.default_rng(self.seed))
        return mean_triplet_loss(self.X, self.rows[triplets])


class RelationTask(Task):
    """A relation's triplets."""

    def __init__(self, X: Floats, name: str, relation: Relation, seed: int):
        super().__init__(X, seed)
        self.name, self.relation = name, relation

    def constraints(self, count: int) -> Constraints:
        triplets = relation_triplets(self.relation, count, stream(self.seed, self.name))
        return mean_triplet_loss(self.X, triplets)


@dataclass(frozen=True, eq=False)
class Tasks:
    sources: Mapping[str, Task]
    target: LabelledTask
    target_name: str

    @classmethod
    def split(
        cls, X: Floats, codes: Ints, tasks: ArrayLike | None, target: Hashable | None, seed: int
    ) -> "Tasks":
        """Without `tasks` all rows are one task. The default target has the fewest labels; of
        several such, the last by name."""
        names = np.full(len(X), "target") if tasks is None else np.asarray(tasks, dtype=object)
        if names.shape != (len(X),) or pd.isna(names).any():
            raise InputError(f"tasks must name a task for each of the {len(X)} rows.")
        places, distinct = pd.factorize(names)
        parts = {
            name: LabelledTask(X, np.flatnonzero(places == place), codes[places == place], seed)
            for place, name in enumerate(distinct.tolist())
        }
        for name, task in parts.items():
            if (n_classes := len(np.unique(task.codes[task.codes != UNKNOWN]))) < 2:
                raise InputError(
                    f"Task {name!r} needs labels of two classes, but has {n_classes} class."
                )
        if target is None:
            target = max(parts, key=lambda n: (-np.sum(parts[n].codes != UNKNOWN), str(n)))
        if target not in parts:
            raise InputError(f"The target {target!r} is not one of the tasks {list(parts)}.")
        name = next(name for name in parts if name == target)
        return cls(parts, parts.pop(name), name)

    @property
    def names(self) -> list[str]:
        """In the order of Ω: the target is last."""
        return [*self.sources, self.target_name]

    @cached_property
    def profiles(self) -> list[Profile] | None:
        """None where the sources are relations, which have no classes."""
        labelled = [task for task in self.sources.values() if isinstance(task, LabelledTask)]
        if len(labelled) < len(self.sources) or isinstance(self.target, TripletTask):
            return None
        return [task.profile for task in labelled]

    @cached_property
    def correlations(self) -> Floats:
        """From the target's own labels: guessed ones would pass for evidence."""
        return correlations(self.profiles or [], self.target.scatter)

    def expectation(self, row: Floats, semi_supervised: bool) -> tuple[Floats, Guess | None]:
        """The metric to expect at these correlations, and the guesses that went into it."""
        target, profiles = self.target, self.profiles or []

        def expect() -> tuple[Floats, Guess | None]:
            metric = expected_metric(profiles, row, target.scatter, target.plenty)
            if not semi_supervised or target.scatter.freedom > ENOUGH * len(target.scatter.means):
                return metric, None
            trust = float(row @ row)
            guide = metric, float(np.interp(trust, (0, 0.5, 1), GUIDANCE))
            if not (guess := guess_labels(target.X[target.rows], target.codes, target.seed, guide)):
                return metric, None
            points, codes = (part[guess[1] != UNKNOWN] for part in guess)
            # Trusted sources know what the guesses get wrong, so they keep half the say.
            guessed = expected_metric(profiles, row, Scatter.of(points, codes), target.plenty)
            return trust / 2 * metric + (1 - trust / 2) * guessed, guess

        return self._memo((row.tobytes(), semi_supervised), expect)

    @cached_property
    def _memo(self) -> Memo:
        return Memo(4)

    def source_metrics(self, count: int, lam: float) -> Floats:
        width = self.target.X.shape[1]
        return np.reshape([t.metric(count, lam) for t in self.sources.values()], (-1, width, width))


def mean_triplet_loss(X: Floats, triplets: Ints) -> Constraints:
    return Constraints.from_triplets(X, triplets, np.ones(len(triplets)) / max(len(triplets), 1))
