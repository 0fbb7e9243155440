"""The before and after plots, and their view controls."""

import time

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.arrays import Floats
from metriclab.data.dataset import Dataset
from metriclab.explore.before_after import BeforeAfter, View
from metriclab.explore.experiment import Experiment
from metriclab.explore.plotted import BY_CHANGE, BY_CLASS, BY_VERDICT
from metriclab.explore.workspace import Workspace
from metriclab.ui.server.projections import Picture, request
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence

MAX_COLOUR_COLUMNS = 300


def view_controls(state: PageState, data: Dataset, is_narrow: bool) -> View:
    """A row of controls, in the current container."""
    columns = [f"column: {name}" for name in data.features.columns[:MAX_COLOUR_COLUMNS]]
    relations = list(getattr(data, "relations", ()))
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
    return View(projection, dimensions, colour_by, links_of or None, is_narrow)


class Plots:
    """Draws a `BeforeAfter`. UMAP and t-SNE come from a worker, with PCA shown meanwhile."""

    def __init__(
        self,
        state: PageState,
        workspace: Workspace,
        experiments: tuple[Experiment, Experiment],
        view: View,
    ) -> None:
        self._jobs: list[Picture] = []
        self.pair = BeforeAfter(workspace, experiments, view, state.memory, self._project)

    def draw(self, places: list[DeltaGenerator]) -> None:
        view = f"{self.pair.identity} {self.pair.projection}"
        for place, (key, figure) in zip(places, self.pair.figures().items(), strict=False):
            with place:
                chart(key, figure, view=view, live=True, on_pick=self.pair.select)

    def caption(self) -> None:
        """How to read the plots, and how far to trust them."""
        pair, kept = self.pair, [self.pair.neighbours_kept(side) for side in (0, 1)]
        shown, total = len(pair.plotted.rows), pair.plotted.n_rows
        sample = f"A stratified sample of {shown:,} of {total:,} rows is plotted. " * (
            shown < total
        )
        widened = pair.is_widened * (
            ' "After" is nearly a line, so its points are spread sideways to keep them visible.'
        )
        st.caption(
            f"{sample}Near points are alike; hollow ones had their labels hidden. "
            f"The pictures keep {kept[0]:.0%} and {kept[1]:.0%} of the ten nearest neighbours; "
            f"accuracy uses all dimensions.{widened}"
        )
        if failed := [job.answer for job in self._jobs if isinstance(job.answer, str)]:
            st.warning(f"{sentence(failed[0])} PCA is shown instead.")
        elif pair.projection != pair.view.projection:
            _await_projection(self._jobs, pair.view.projection)

    def _project(self, points: Floats, method: str, dimensions: int) -> Floats | None:
        self._jobs.append(job := request(points, method, dimensions))
        return job.answer if isinstance(job.answer, np.ndarray) else None


@st.fragment(run_every=1)
def _await_projection(jobs: list[Picture], name: str) -> None:
    done = [job.is_over() for job in jobs]
    if all(done):
        st.rerun()
    started = [job.started for job in jobs if job.started]
    status = (
        f"running for {time.monotonic() - min(started):.0f} s" if started else "waiting its turn"
    )
    slow = " In the app's first minute it is still being compiled." if name == "UMAP" else ""
    st.progress(
        (sum(done) + 0.3 * bool(started)) / len(jobs),
        f"{name} is {status}; PCA is shown meanwhile.{slow}",
    )
