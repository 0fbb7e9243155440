"""Which rows a plot shows, and how they are marked."""

from functools import cached_property

import numpy as np
import pandas as pd

from metriclab.arrays import Bools, Ints, Texts
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.labels import UNKNOWN
from metriclab.explore.figures.scatter import Group, Marks
from metriclab.explore.figures.style import BLUE, CLASS_COLOURS, GREY, RED, class_colour, plain
from metriclab.explore.projection import neighbours_kept
from metriclab.model.embedding import Embedding
from metriclab.model.folds import stratified_order

MAX_POINTS = 5000
MAX_LINKS = 1500
MAX_STARRED = 200  # more would bury the other points
BY_CLASS, BY_VERDICT, BY_CHANGE = "class", "right or wrong", "neighbourhood change"


class PlottedRows:
    """The rows to plot. Above the limit they are a stratified sample."""

    def __init__(self, data: Dataset, rows: Ints) -> None:
        self.data, self.n_rows = data, len(rows)
        if len(rows) > MAX_POINTS:
            order = stratified_order(data.codes[rows] + 1, data.keys[rows], 0, "plot")
            rows = np.sort(rows[order[:MAX_POINTS]])
        self.rows = rows

    @cached_property
    def hover(self) -> Texts:
        prefix = "row " if isinstance(self.data, TaskData) else ""
        names, labels = (
            self.data.names[self.rows],
            self.data.class_names(self.data.codes[self.rows]),
        )
        texts = [
            f"{prefix}{plain(n)}<br>{plain(label or 'no label')}"
            for n, label in zip(names, labels, strict=True)
        ]
        return np.array(texts, dtype=object)

    def places(self, rows: Ints) -> Ints:
        """Where each of `rows` is in the plot, or −1 if it is not."""
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, -1)

    def held_out(self, embedding: Embedding) -> Bools:
        return (embedding.evidence.codes[self.rows] == UNKNOWN) & (
            self.data.codes[self.rows] != UNKNOWN
        )

    def by_class(self) -> list[Group]:
        return _categories(self.data.codes[self.rows], self.data.classes, "no label")

    def groups(self, colour_by: str, embedding: Embedding, other: Embedding) -> list[Group]:
        """`colour_by` is one of the BY_ names, or "column: " and a feature's name."""
        if colour_by == BY_CLASS:
            return self.by_class()
        if colour_by == BY_CHANGE:
            kept = neighbours_kept(embedding.points(self.rows), other.points(self.rows), None)
            return [Group("share of neighbours changed", np.arange(len(kept)), 1 - kept)]
        if colour_by == BY_VERDICT:
            return self._verdicts(embedding)
        name = colour_by.removeprefix("column: ")
        column = self.data.features[name].iloc[self.rows]
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype("category")
            return _categories(column.cat.codes.to_numpy(), column.cat.categories.tolist(), "blank")
        filled = np.flatnonzero(column.notna())
        blank = [Group("blank", np.flatnonzero(column.isna()), GREY)] if column.hasnans else []
        values = column.to_numpy()[filled].astype(float)
        span = (values.min(), values.max()) if len(values) else (0, 1)
        return [Group(name, filled, values, span), *blank]

    def links(self, name: str | None) -> Ints:
        """A sample of a relation's pairs that have both ends in the plot, as places."""
        relation = (
            self.data.relations.get(name or "") if isinstance(self.data, RelationalData) else None
        )
        if relation is None:
            return np.empty((0, 2), dtype=np.intp)
        shown = relation.among(self.rows)
        if shown.is_trivial:
            return np.empty((0, 2), dtype=np.intp)
        pairs = np.column_stack(shown.draw_pairs(np.random.default_rng(0), 20 * MAX_LINKS))
        return pd.DataFrame(np.sort(pairs)).drop_duplicates().to_numpy()[:MAX_LINKS]

    def spokes(self, row: int, others: Ints) -> Ints:
        """Links from a row to others, as far as they are plotted."""
        pairs = self.places(np.column_stack(np.broadcast_arrays(row, others)))
        return pairs[(pairs >= 0).all(axis=1)]

    def marks(
        self, groups: list[Group], embedding: Embedding, selected: Ints, links: Ints
    ) -> Marks:
        """Training rows stand out if they are few, and else held-out ones. Those are drawn last."""
        places = self.places(selected)
        held, taught = self.held_out(embedding), embedding.evidence.codes[self.rows] != UNKNOWN
        are_few = taught.sum() < min(held.sum(), MAX_STARRED)
        hollow, starred = held & ~are_few, taught & are_few
        last = hollow | starred
        groups = [
            group.reordered(np.argsort(last[group.places], kind="stable")) for group in groups
        ]
        return Marks(self.rows, self.hover, hollow, groups, places[places >= 0], links, starred)

    def _verdicts(self, embedding: Embedding) -> list[Group]:
        held = self.held_out(embedding) & np.isin(self.rows, embedding.evidence.wanted)
        places, right = np.flatnonzero(held), np.empty(0, dtype=bool)
        if len(places):
            ballot = embedding.classify(self.rows[places])
            right = ballot.winners == self.data.codes[self.rows[places]]
        return [
            Group("not scored here", np.flatnonzero(~held), GREY),
            Group("right", places[right], BLUE),
            Group("wrong", places[~right], RED),
        ]


def _categories(codes: Ints, names: list[str] | tuple[str, ...], blank: str) -> list[Group]:
    """A group for each value, or for the most frequent if there are more than colours."""
    present, sizes = np.unique(codes[codes >= 0], return_counts=True)
    shown = np.sort(present[np.argsort(-sizes, kind="stable")[: len(CLASS_COLOURS)]])
    many = len(names) > len(CLASS_COLOURS)
    groups = [
        Group(blank, np.flatnonzero(codes < 0), GREY),
        Group("other", np.flatnonzero((codes >= 0) & ~np.isin(codes, shown)), "#B9BDC4"),
        *(
            Group(str(names[c]), np.flatnonzero(codes == c), class_colour(i if many else c))
            for i, c in enumerate(shown)
        ),
    ]
    return [group for group in groups if len(group.places)]
