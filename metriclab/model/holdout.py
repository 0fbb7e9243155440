"""Ways to hold out labelled rows so that they resemble the rows to be predicted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Ints
from metriclab.data.communities import community_keys
from metriclab.data.relations import Relation
from metriclab.model.lack import Gaps, Lack
from metriclab.phrases import listing


@dataclass(frozen=True)
class Holdout:
    """The empty holdout hides labels alone."""

    grouped: tuple[str, ...] = ()  # relations whose groups are held out whole
    severed: tuple[str, ...] = ()  # relations in which held-out rows lose their links

    @classmethod
    def like(cls, rows: Ints, lack: Lack, gaps: Gaps) -> "Holdout":
        """The holdout that gives labelled rows the lack that these rows have."""
        lacking = gaps.names if lack.labels else lack.relations
        unlinked = dict(zip(gaps.names, gaps.flags[0][:-1, rows].mean(axis=1), strict=True))
        grouped = tuple(name for name in lacking if unlinked[name] <= 0.5 and not lack.links)
        return cls(grouped, tuple(name for name in lacking if name not in grouped))

    def __str__(self) -> str:
        if self.grouped:
            return f"whole new groups of {listing(list(self.grouped))}"
        if self.severed:
            return f"new rows without their links in {listing(list(self.severed))}"
        return "rows with their links"

    def units(self, relations: Mapping[str, Relation], keys: Ints, copies: Ints) -> Ints:
        """One key for all the rows that are held out together."""
        if not self.grouped:
            return copies
        return community_keys([relations[name] for name in self.grouped], keys, copies)

    def hide_links(self, relations: Mapping[str, Relation], rows: Ints) -> dict[str, Relation]:
        """The relations as they are while `rows` are held out."""
        left = dict(relations)
        for names, sides_of_rows in ((self.grouped, 1), (self.severed, 1 + np.arange(len(rows)))):
            for name in names:
                sides = np.zeros(left[name].n_entities, dtype=np.intp)
                sides[rows] = sides_of_rows
                left[name] = left[name].cut(sides)
        return left
