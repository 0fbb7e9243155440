"""Two experiments side by side: their aligned pictures, and one selection in both."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.explore.answers import situation
from metriclab.explore.experiment import Experiment
from metriclab.explore.explanation import explain
from metriclab.explore.figures.curves import measure
from metriclab.explore.figures.scatter import Marks, embedding_figure
from metriclab.explore.figures.slide import slide_figure
from metriclab.explore.figures.style import Figure
from metriclab.explore.finding import Finder
from metriclab.explore.plotted import BY_CLASS
from metriclab.explore.projection import (
    frame,
    is_thin,
    neighbours_kept,
    principal_view,
    readable_view,
)
from metriclab.explore.wheel import WHEEL, wheel_classes, wheel_view
from metriclab.explore.workspace import Workspace
from metriclab.model.embedding import Embedding

HEIGHT = 375
SIDES = "before", "after"

Projector = Callable[[Floats, str, int], Floats | None]  # None while the picture is not ready


@dataclass(frozen=True)
class View:
    projection: str = "PCA"
    dimensions: int = 2
    colour_by: str = BY_CLASS
    links_of: str | None = None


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
        start: Embedding | None = None,
    ) -> None:
        self.workspace, self.view, self.memory = workspace, view, memory
        self.experiments, self.experiment = experiments, experiments[1]
        self.before = workspace.embedding(experiments[0])
        self.after = self._start = workspace.embedding(self.experiment, start)
        job = self.experiment.job
        self.data = job.data  # with the labels that were given by hand
        self.plotted = workspace.plotted(job)
        self.identity = f"{id(workspace)} {job.settings.get('target')} {view.dimensions}"
        self._links = workspace.extras(
            ("links", self.plotted, view.links_of), lambda: self.plotted.links(view.links_of)
        )
        self._corners = job.data.class_names(wheel_classes(self.after.evidence)).tolist()
        self._live = self
        self._quick = WHEEL if view.projection == WHEEL and self._corners else "PCA"
        self._reference = self._quick_picture(self.before, None)
        self.projections, self.pictures = self._project(project)

    @property
    def selected(self) -> Ints:
        return np.array(self.memory.get("selected", []), dtype=np.intp)

    def select(self, rows: list[Any]) -> None:
        count = len(self.workspace.data)
        self.memory["selected"] = sorted({r for r in rows if isinstance(r, int) and 0 <= r < count})

    def toggle(self, group: str) -> None:
        """Hide a legend's entry in both plots, or show it again."""
        self.memory["hidden"] = self.memory.get("hidden", frozenset()) ^ {group}

    def find(self, text: str) -> Ints:
        """Among all the rows, plotted or not."""
        job = self.experiment.job
        key = "finder", job.settings.get("target")
        return self.workspace.extras(key, lambda: Finder(job.data, job.rows))(text)

    def marks(self, side: int, preview: Embedding | None = None) -> Marks:
        """One selected row is joined to the neighbours that vote on it."""
        embeddings = self.before, preview or self.after
        embedding, other, links = embeddings[side], embeddings[1 - side], self._links
        if len(self.selected) == 1:
            row = int(self.selected[0])
            if voting := explain(self.workspace, self.experiments[side], row):
                links = np.vstack([links, self.plotted.spokes(row, voting.neighbours)])
        groups = self.plotted.groups(self.view.colour_by, embedding, other)
        marks = self.plotted.marks(groups, embedding, self.selected, links)
        return replace(marks, hidden=self.memory.get("hidden", ()), corners=self._corners)

    def figures(self, titled: bool = False) -> dict[str, Figure]:
        """`titled` figures have a title and a legend each, and can stand alone."""
        return {
            key: embedding_figure(
                self.pictures[side],
                self.marks(side),
                f"{key.title()}: {self.experiments[side].title}" * titled,
                self.projections[side],
                HEIGHT,
                legend=titled,
            )
            for side, key in enumerate(SIDES)
        }

    def slide(self) -> Figure:
        """Both plots with their scores, to stand alone. Of a 3D view it takes two axes."""
        job, marks = self.experiment.job, [self.marks(side) for side in (0, 1)]
        plots = [
            embedding_figure(picture[:, :2], own, "", projection)
            for picture, own, projection in zip(self.pictures, marks, self.projections, strict=True)
        ]
        headings, notes = [side.title for side in self.experiments], [marks[1].key]
        results = [self.workspace.result(side) for side in self.experiments if job.is_scored]
        if results and not any(result.error for result in results):
            for side, result in enumerate(results):
                headings[side] += f": {result.accuracy:.1%} ± {100 * result.std:.1f}"
            notes.insert(0, f"{measure(results[1])} ± standard deviation; {results[1].extent}.")
        title = self.workspace.title + f": {situation(job)}" * job.is_scored
        return slide_figure(plots, headings, title, "  ".join(notes))

    def preview(self, **changes: Any) -> tuple[dict[str, Figure], Embedding]:
        """The plots that other settings change, from a warm start. UMAP and t-SNE do not follow."""
        live, wanted = self._live, self.experiment.but(**changes)
        if wanted.job.n_labels != live.experiment.job.n_labels:
            sides = self.experiments[0].but(n_labels=wanted.job.n_labels), wanted
            self._live = BeforeAfter(
                self.workspace, sides, self.view, self.memory, None, live._start
            )
            return self._live.figures(), self._live.after
        live._start = after = self.workspace.embedding(wanted, live._start)
        picture, marks = live._follow(after), live.marks(1, after)
        return {"after": embedding_figure(picture, marks, "", live._quick, HEIGHT, False)}, after

    def neighbours_kept(self, side: int) -> float:
        """The share of the ten nearest neighbours that a picture, 0 or 1, shows as such."""

        def share() -> float:
            points = (self.before, self.after)[side].points(self.plotted.rows)
            return float(neighbours_kept(points, self.pictures[side]).mean())

        key = "kept", self.experiments[side], self.projections[side], self.view.dimensions
        return self.workspace.extras(key, share)

    @property
    def is_widened(self) -> bool:
        """Whether "after" is nearly a line, and is drawn wider than it is."""
        points = self.after.points(self.plotted.rows)
        return self.projections[1] == "PCA" and is_thin(principal_view(points))

    def _project(self, project: Projector | None) -> tuple[list[str], list[Floats]]:
        """Each side shows the quick picture until its own slow one is ready."""
        names, pictures = [self._quick] * 2, [self._reference, self._follow(self.after)]
        if project and (name := self.view.projection) not in ("PCA", WHEEL):
            for side, embedding in enumerate((self.before, self.after)):
                slow = project(embedding.points(self.plotted.rows), name, self.view.dimensions)
                if slow is not None:
                    names[side], pictures[side] = name, frame(slow, pictures[0])
        return names, pictures

    def _quick_picture(self, embedding: Embedding, like: Floats | None) -> Floats:
        rows = self.plotted.rows
        if self._quick == WHEEL:
            return wheel_view(embedding, rows)
        columns = embedding.columns.values[rows]
        return frame(readable_view(embedding.points(rows), columns, self.view.dimensions), like)

    def _follow(self, embedding: Embedding) -> Floats:
        """Align with "before" at first, then with the last picture, so a nudge cannot mirror."""
        context = self.identity, self._reference.shape, self._reference[:3].round(6).tobytes()
        last_context, last = self.memory.get("last_picture", (None, None))
        picture = self._quick_picture(
            embedding, last if last_context == context else self._reference
        )
        self.memory["last_picture"] = context, picture
        return picture
