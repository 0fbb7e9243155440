"""The before and after plots, their view controls and their linked selection."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.arrays import Floats, Ints
from metriclab.data.dataset import RelationalData
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.transfer import TransferStudy
from metriclab.explore.figures.comparison import BY_CHANGE, BY_CLASS, BY_VERDICT, Fitted, Side
from metriclab.explore.figures.scatter import Marks, embedding_figure
from metriclab.explore.figures.style import Figure
from metriclab.explore.projection import frame, neighbours_kept, principal_view
from metriclab.ui.labs import Lab
from metriclab.ui.projector import Job, projector
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence

HEIGHT = 400
MAX_COLOUR_COLUMNS = 300


@dataclass(frozen=True)
class View:
    projection: str
    dimensions: int
    colour_by: str
    links_of: str | None


def view_controls(state: PageState, lab: Lab) -> View:
    """A row of controls, in the current container."""
    columns = [f"column: {name}" for name in lab.data.features.columns[:MAX_COLOUR_COLUMNS]]
    relations = list(lab.data.relations) if isinstance(lab.data, RelationalData) else []
    projection = state.choice(
        st.segmented_control,
        "projection",
        "Projection",
        ["PCA", "UMAP", "t-SNE"],
        "PCA",
        help="PCA is instant. UMAP and t-SNE follow once the sliders rest.",
    )
    dimensions = state.choice(
        st.segmented_control,
        "dimensions",
        "Axes",
        [2, 3],
        2,
        format_func="{}D".format,
        help="Drag a 3D plot to turn it.",
    )
    colour_by = state.choice(
        st.selectbox,
        "colour",
        "Colour by",
        [BY_CLASS, BY_VERDICT, BY_CHANGE, *columns],
        BY_CLASS,
        width=185,
        help="Right or wrong is for the held-out points.",
    )
    links_of = ""
    if relations:
        links_of = state.choice(
            st.selectbox,
            "links",
            "Draw links",
            ["", *relations],
            "",
            format_func=lambda name: name or "none",
            width=130,
            help="Up to 1,500 pairs of one relation.",
        )
    return View(projection, dimensions, colour_by, links_of or None)


class Explorer:
    """Both sides are fitted on the first split, so the hollow points were never trained on."""

    def __init__(
        self,
        state: PageState,
        lab: Lab,
        view: View,
        before: Side,
        after: Side,
        scored: list[Side],
        narrow: bool,
    ) -> None:
        self.scored_sides, self._narrow = scored, narrow
        self.memory, self.lab, self.view = state.memory, lab, view
        self.before, self.after = lab.fitted(before), lab.fitted(after)
        self.scene = lab.scene(after.settings)
        self._links = lab.extras(("links", view.links_of), lambda: self.scene.links(view.links_of))
        self._start = self.after.fit
        self._identity = f"{id(lab)} {after.settings.target} {view.dimensions}"
        self.jobs: list[Job] = []
        self.projection, self.pictures = self._project()

    @property
    def selected(self) -> Ints:
        return np.array(self.memory.get("selected", []), dtype=np.intp)

    @property
    def task_names(self) -> list[str]:
        """In the order of Ω's rows."""
        study, settings = self.lab.study, self.after.side.settings
        assert isinstance(study, TransferStudy)
        return [*study.source_names(settings), study.target(settings)]

    def select(self, rows: list[Any]) -> None:
        valid = [row for row in rows if isinstance(row, int) and 0 <= row < len(self.lab.data)]
        self.memory["selected"] = sorted(set(valid))

    def marks(self, fitted: Fitted, other: Fitted) -> Marks:
        groups = self.scene.groups(self.view.colour_by, fitted, other)
        return self.scene.marks(groups, fitted, self.selected, self._links)

    def figures(self) -> dict[str, Figure]:
        return {
            "before": self._figure(
                "Before", self.before, self.after, self.pictures[0], self.projection
            ),
            "after": self._figure(
                "After", self.after, self.before, self.pictures[1], self.projection
            ),
        }

    def draw(self, places: list[DeltaGenerator]) -> None:
        view = f"{self._identity} {self.projection}"
        for place, (key, figure) in zip(places, self.figures().items(), strict=False):
            with place:
                chart(key, figure, view=view, live=True, on_pick=self.select)

    def preview(self, settings: Settings) -> tuple[dict[str, Figure], Fitted]:
        """The after plot at other settings, from a warm start. It is always by PCA."""
        after = self.lab.fitted(replace(self.after.side, settings=settings), self._start)
        self._start = after.fit
        picture = self._follow(self._principal(after), self._reference)
        figures = {"after": self._figure("After", after, self.before, picture, "PCA")}
        return figures, after

    def caption(self) -> None:
        """How to read the plots, and how far to trust them."""
        kept = list(map(self._share_kept, (self.before, self.after), self.pictures))
        shown, total = len(self.scene.rows), self.scene.n_rows
        sample = (
            f"A stratified sample of {shown:,} of {total:,} rows is plotted. "
            if shown < total
            else ""
        )
        st.caption(
            f"{sample}Near points are alike; hollow ones had their labels hidden. "
            f"The pictures keep {kept[0]:.0%} and {kept[1]:.0%} of the ten nearest neighbours; "
            "accuracy uses all dimensions."
        )
        if failed := [job.answer for job in self.jobs if isinstance(job.answer, str)]:
            st.warning(f"{sentence(failed[0])} PCA is shown instead.")
        elif self.projection != self.view.projection:
            _await_projection(self.jobs, self.view.projection)

    def _share_kept(self, fitted: Fitted, picture: Floats) -> float:
        key = "kept", self.lab.key(fitted.side), self.projection, self.view.dimensions
        return self.lab.extras(
            key, lambda: float(neighbours_kept(fitted.fit.embed(self.scene.rows), picture).mean())
        )

    def _project(self) -> tuple[str, list[Floats]]:
        self._reference = frame(self._principal(self.before))
        if self.view.projection != "PCA":
            self.jobs = [
                projector.request(
                    f.fit.embed(self.scene.rows), self.view.projection, self.view.dimensions
                )
                for f in (self.before, self.after)
            ]
            done = [job.answer for job in self.jobs if isinstance(job.answer, np.ndarray)]
            if len(done) == 2:
                before = frame(done[0], self._reference)
                return self.view.projection, [before, frame(done[1], before)]
        return "PCA", [self._reference, self._follow(self._principal(self.after), self._reference)]

    def _principal(self, fitted: Fitted) -> Floats:
        return principal_view(fitted.fit.embed(self.scene.rows), self.view.dimensions)

    def _follow(self, picture: Floats, before: Floats) -> Floats:
        """Align with `before` at first, then with the last picture, so a nudge cannot mirror."""
        context = self._identity, before[:3].round(6).tobytes()
        last_context, last = self.memory.get("last_picture", (None, before))
        picture = frame(picture, last if last_context == context else before)
        self.memory["last_picture"] = context, picture
        return picture

    def _figure(
        self, when: str, fitted: Fitted, other: Fitted, picture: Floats, projection: str
    ) -> Figure:
        title = f"{when}: {fitted.side.title}"
        return embedding_figure(
            picture, self.marks(fitted, other), title, projection, HEIGHT, self._narrow
        )


@st.fragment(run_every=1)
def _await_projection(jobs: list[Job], name: str) -> None:
    done = [job.is_done() for job in jobs]
    if all(done):
        st.rerun()
    started = [job.started for job in jobs if job.started]
    status = (
        f"running for {time.monotonic() - min(started):.0f} s" if started else "waiting its turn"
    )
    slow = " Its first run compiles code, which can take a minute." if name == "UMAP" else ""
    st.progress(
        (sum(done) + 0.3 * bool(started)) / len(jobs),
        f"{name} is {status}; PCA is shown meanwhile.{slow}",
    )
