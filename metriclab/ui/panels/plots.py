"""The before and after plots, and their view controls."""

import time
from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.arrays import Floats
from metriclab.data.dataset import Dataset
from metriclab.explore.before_after import BeforeAfter, View
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.scatter import legend_entries
from metriclab.explore.plotted import BY_CHANGE, BY_CLASS, BY_VERDICT
from metriclab.explore.wheel import WHEEL, wheel_classes
from metriclab.explore.workspace import Workspace
from metriclab.ui.server.projections import Picture, request
from metriclab.ui.widgets.live import chart, legend
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence

MAX_COLOUR_COLUMNS = 300


def view_controls(state: PageState, workspace: Workspace, experiment: Experiment) -> View:
    """A row of controls, in the current container."""
    has_wheel = len(wheel_classes(workspace.first_split(experiment.job))) > 0
    projection = state.choice(
        st.segmented_control,
        "projection",
        "Projection",
        [*[WHEEL] * has_wheel, "PCA", "UMAP", "t-SNE"],
        "PCA",
        help="Classes and PCA follow the sliders live. UMAP and t-SNE follow once they rest.",
    )
    with st.popover("View", icon=":material/tune:"):
        return _rare_controls(state, workspace.data, projection)


def _rare_controls(state: PageState, data: Dataset, projection: str) -> View:
    columns = [f"column: {name}" for name in data.features.columns[:MAX_COLOUR_COLUMNS]]
    relations, dimensions = list(getattr(data, "relations", ())), 2
    if projection != WHEEL:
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
        resets=["hidden"],
        width=260,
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
            help="Up to 1,500 pairs of one relation.",
        )
    return View(projection, dimensions, colour_by, links_of or None)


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

    def draw(self, places: Sequence[DeltaGenerator], below: DeltaGenerator) -> None:
        pair = self.pair
        view = f"{pair.identity} {pair.view.projection}"
        for place, (key, figure) in zip(places, pair.figures().items(), strict=False):
            with place:
                chart(key, figure, view=view, live=True, on_pick=pair.select)
        marks = pair.marks(1)
        with below:
            legend(legend_entries(marks), marks.key, pair.toggle)

    def caption(self) -> None:
        """How to read the plots, and how far to trust them."""
        pair, plotted = self.pair, self.pair.plotted
        notes = []
        if plotted.n_rows < len(pair.experiment.job.rows):
            notes.append(
                "The plots show one draw of the labels, and the rows that it is scored on."
            )
        if len(plotted.rows) < plotted.n_rows:
            count = f"{len(plotted.rows):,} of {plotted.n_rows:,}"
            notes.append(f"A stratified sample of {count} rows is plotted.")
        if pair.projections[0] == WHEEL:
            notes.append(
                "Each point is pulled towards the classes whose labelled rows are nearest to it, "
                "so a good distance sends each colour to its own corner."
            )
        else:
            kept = [pair.neighbours_kept(side) for side in (0, 1)]
            notes.append(
                "Near points are alike; far outliers are drawn on the edge. A picture flattens the "
                f"distance: of a row's ten nearest neighbours, these two show {kept[0]:.0%} and "
                f"{kept[1]:.0%} as such."
            )
        if pair.is_widened:
            notes.append('"After" is nearly a line, so its points are spread sideways.')
        st.caption(" ".join(notes))
        if failed := [job.answer for job in self._jobs if isinstance(job.answer, str)]:
            st.warning(f"{sentence(failed[0])} PCA is shown instead.")
        elif set(pair.projections) != {pair.view.projection}:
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
