"""What the rows to be predicted lack that the training rows had.

A metric that leans on the neighbours' classes is lost on a row with no labelled neighbour, and
misled on one with far fewer than usual: the few at the edge of a new group are not typical of it.
Such rows are placed by a model that was trained without the context that they lack.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from metriclab.arrays import Bools, Ints
from metriclab.columns.context import LABEL_BLOCKS
from metriclab.columns.pipeline import ColumnPlan
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation
from metriclab.phrases import listing

MAX_PARTIAL_LACKS = 3
ODDS = 3  # how many times as often a gap must occur to count


@dataclass(frozen=True)
class Lack:
    """The empty lack is that of rows like the training rows."""

    relations: tuple[str, ...] = ()  # in which they lack labelled neighbours
    labels: bool = False  # they lack them in every relation
    links: bool = False  # they have no links to speak of

    def __str__(self) -> str:
        if self.links:
            return "rows without links"
        if self.labels:
            return "rows with few or no labelled neighbours"
        if self.relations:
            return f"rows with few or no labelled neighbours in {listing(list(self.relations))}"
        return "rows like the labelled ones"

    @property
    def extent(self) -> tuple[bool, bool, int]:
        return self.links, self.labels, len(self.relations)

    def stands_in_for(self, other: "Lack") -> bool:
        """Whether a model for this lack suits rows with the other better than the main one does."""
        if other.labels:
            return self.labels and self.links >= other.links
        return bool(other.relations) and set(other.relations) <= set(self.relations)

    def allowing(self, plan: ColumnPlan) -> ColumnPlan:
        blocks = (b for b in plan.blocks if not (self.links or (self.labels and b in LABEL_BLOCKS)))
        return replace(plan, blocks=tuple(blocks))


NOTHING, NO_LABELS, NO_LINKS = Lack(), Lack(labels=True), Lack(labels=True, links=True)


@dataclass(frozen=True, eq=False)
class Gaps:
    """For each relation, and last for all together: which rows have no link, and which have
    under a third of the labelled neighbours that their links would lead one to expect."""

    names: list[str]
    flags: Bools  # (2, relations + 1, rows)

    @classmethod
    def of(cls, relations: Mapping[str, Relation], codes: Ints) -> "Gaps":
        flags = np.ones((2, len(relations) + 1, len(codes)), dtype=bool)
        is_labelled = codes != UNKNOWN
        for place, relation in enumerate(relations.values()):
            linked = relation.reached(np.ones(len(codes), dtype=bool))
            few = is_labelled.mean() / ODDS * linked
            flags[:, place] = linked == 0, relation.reached(is_labelled) <= few
        flags[:, -1] = flags[:, :-1].all(axis=1)
        return cls(list(relations), flags)

    def among(self, rows: Ints) -> "GapCounts":
        return GapCounts(self.names, self.flags[:, :, rows].sum(axis=2), len(rows))

    def lacks(self, rows: Ints, usual: "GapCounts") -> dict[Lack, Ints]:
        """The rows, by what they lack. A gap counts only if these rows have it far more often than
        the `usual` ones: else the model has met it in training."""
        thinner, blinder = self.among(rows).exceeds(usual)
        unlinked, blind = self.flags[:, :, rows]
        missed = blind[:-1] & (thinner | blinder)[:-1, None]
        is_alone = blind[-1] & (blinder[-1] | missed.any(axis=0))
        has_no_links = unlinked[-1] & thinner[-1] | is_alone & (unlinked[-1] | thinner.any())
        found = {NO_LINKS: has_no_links, NO_LABELS: is_alone & ~has_no_links}
        missed &= ~(is_alone | has_no_links)
        found[NOTHING] = ~(is_alone | has_no_links | missed.any(axis=0))
        left = missed.any(axis=0)
        while left.any():
            patterns, counts = np.unique(missed[:, left], axis=1, return_counts=True)
            is_last = len(found) == 2 + MAX_PARTIAL_LACKS
            pattern = patterns.any(axis=1) if is_last else patterns[:, counts.argmax()]
            taken = left & (is_last | (pattern == missed.T).all(axis=1))
            lack = Lack(tuple(np.array(self.names, dtype=object)[pattern]))
            found[lack], left = taken | found.get(lack, False), left & ~taken
            if is_last:
                break
        return {lack: rows[chosen] for lack, chosen in found.items() if chosen.any()}


@dataclass(frozen=True, eq=False)
class GapCounts:
    names: list[str]
    counts: Ints  # (2, relations + 1)
    total: int

    def exceeds(self, usual: "GapCounts") -> Bools:
        """Which gaps are much more frequent here, and beyond chance by Fisher's test."""
        from scipy.stats import hypergeom

        here, there = self.counts, usual.counts
        found = here * (usual.total - there) > ODDS * there * (self.total - here)
        both = self.total + usual.total
        chance = hypergeom.sf(here[found] - 1, both, (here + there)[found], self.total)
        # A few rows can never give a very small figure, so it is enough that all have the gap.
        found[found] = chance < np.where(here[found] == self.total, 0.05, 0.002)
        return found
