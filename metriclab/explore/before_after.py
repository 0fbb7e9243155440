"""Two experiments side by side: their aligned pictures, and one selection in both."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.scatter import Marks, embedding_figure
from metriclab.explore.figures.style import Figure
from metriclab.explore.plotted import BY_CLASS
from metriclab.explore.projection import (
    frame,
    is_thin,
    neighbours_kept,
    principal_view,
    readable_view,
)
from metriclab.explore.workspace import Workspace
from metriclab.model.embedding import Embedding

HEIGHT = 400

Projector = Callable[[Floats, str, int], Floats | None]  # None while the picture is not ready


@dataclass(frozen=True)
class View:
    projection: str = "PCA"
    dimensions: int = 2
    colour_by: str = BY_CLASS
    links_of: str | None = None
    is_narrow: bool = False


class BeforeAfter:
    """Both are trained on the first split, so the hollow points were never trained on.

    `memory` lasts from one of these to the next, and holds the selection and the last picture.
    """

    def __init__(
        self,
        workspace: Workspace,
        experiments: tuple[Experiment, Experiment],
        view: View,
        memory: MutableMapping[str, Any],
        project: Projector | None = None,
    ) -> None:
        self.workspace, self.view, self.memory = workspace, view, memory
        self.experiments, self.experiment = experiments, experiments[1]
        self.before, self.after = map(workspace.embedding, experiments)
        self.plotted = workspace.plotted(self.experiment.job)
        self.identity = f"{id(self.plotted)} {view.dimensions}"
        self._links = workspace.extras(
            ("links", view.links_of), lambda: self.plotted.links(view.links_of)
        )
        self._start, self._reference = self.after, frame(self._principal(self.before))
        self.projection, self.pictures = self._project(project)

    @property
    def selected(self) -> Ints:
        return np.array(self.memory.get("selected", []), dtype=np.intp)

    def select(self, rows: list[Any]) -> None:
        count = len(self.workspace.data)
        self.memory["selected"] = sorted({r for r in rows if isinstance(r, int) and 0 <= r < count})

    def marks(self, embedding: Embedding, other: Embedding) -> Marks:
        groups = self.plotted.groups(self.view.colour_by, embedding, other)
        return self.plotted.marks(groups, embedding, self.selected, self._links)

    def figures(self) -> dict[str, Figure]:
        return {
            "before": self._figure(0, self.before, self.after, self.pictures[0], self.projection),
            "after": self._figure(1, self.after, self.before, self.pictures[1], self.projection),
        }

    def preview(self, **changes: Any) -> tuple[dict[str, Figure], Embedding]:
        """The after plot at other settings, from a warm start. It is always by PCA."""
        self._start = after = self.workspace.embedding(self.experiment.but(**changes), self._start)
        picture = self._follow(self._principal(after))
        return {"after": self._figure(1, after, self.before, picture, "PCA")}, after

    def neighbours_kept(self, side: int) -> float:
        """The share of the ten nearest neighbours that a picture, 0 or 1, shows as such."""

        def share() -> float:
            points = (self.before, self.after)[side].points(self.plotted.rows)
            return float(neighbours_kept(points, self.pictures[side]).mean())

        key = "kept", self.experiments[side], self.projection, self.view.dimensions
        return self.workspace.extras(key, share)

    @property
    def is_widened(self) -> bool:
        """Whether "after" is nearly a line, and is drawn wider than it is."""
        points = self.after.points(self.plotted.rows)
        return self.projection == "PCA" and is_thin(principal_view(points))

    def _project(self, project: Projector | None) -> tuple[str, list[Floats]]:
        if project and self.view.projection != "PCA":
            first, second = (
                project(e.points(self.plotted.rows), self.view.projection, self.view.dimensions)
                for e in (self.before, self.after)
            )
            if first is not None and second is not None:
                first = frame(first, self._reference)
                return self.view.projection, [first, frame(second, first)]
        return "PCA", [self._reference, self._follow(self._principal(self.after))]

    def _principal(self, embedding: Embedding) -> Floats:
        rows = self.plotted.rows
        columns = embedding.columns.values[rows]
        return readable_view(embedding.points(rows), columns, self.view.dimensions)

    def _follow(self, picture: Floats) -> Floats:
        """Align with "before" at first, then with the last picture, so a nudge cannot mirror."""
        context = self.identity, self._reference[:3].round(6).tobytes()
        last_context, last = self.memory.get("last_picture", (None, None))
        picture = frame(picture, last if last_context == context else self._reference)
        self.memory["last_picture"] = context, picture
        return picture

    def _figure(
        self, side: int, embedding: Embedding, other: Embedding, picture: Floats, projection: str
    ) -> Figure:
        title = f"{('Before', 'After')[side]}: {self.experiments[side].title}"
        marks = self.marks(embedding, other)
        return embedding_figure(picture, marks, title, projection, HEIGHT, self.view.is_narrow)
