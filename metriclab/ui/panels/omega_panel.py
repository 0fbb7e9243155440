"""Ω, and the tabs that explain it."""

from typing import Any

import numpy as np
import streamlit as st

from metriclab.arrays import Floats
from metriclab.evaluation.diagnostics import N_SHUFFLES, against_chance
from metriclab.evaluation.multitask import accuracy_per_task, per_task_text, similarity_order
from metriclab.evaluation.transfer import RelationTransferJob, TaskJob
from metriclab.explore.figures.curves import band_figure
from metriclab.explore.figures.images import MAX_TASKS, images_figure, metric_images
from metriclab.explore.figures.matrices import (
    distinct_labels,
    metric_figure,
    omega_figure,
    omega_row_figure,
)
from metriclab.explore.figures.style import Figure
from metriclab.model.embedding import Embedding
from metriclab.solvers.omega import correlation_form
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState

FAINT = 0.15
OMEGA_TAB = "Ω"


class OmegaPanel:
    """It is of the last step, whichever the plots show."""

    def __init__(self, state: PageState, overview: Overview) -> None:
        self.state, self.workspace, self.steps = state, overview.pair.workspace, overview.steps
        self.experiment = self.steps[-1]
        self.after = self.workspace.embedding(self.experiment)
        learner = self.after.model.learner
        self.names, self.is_full = list(learner.tasks_), hasattr(learner, "metrics_")
        self.order = (
            similarity_order(learner.omega_) if self.is_full else np.arange(len(self.names))
        )
        self.raw = False
        with overview.below, st.container(key="omega_row"):
            words, strip = st.columns([2, 3], vertical_alignment="center", gap="xsmall")
        self._worth = words.container(gap=None)
        if len(self.names) > 1:
            heading = "Ω: how much each source counts for the target"
            self._worth.text(self._reading(*self._cell) if self._cell else heading)
            with strip:
                figure = self.figures(self.after)["omega_row"]
                chart(
                    "omega_row", figure, view=str(self.names), live=True, on_pick=self._pick_source
                )

    def figures(self, embedding: Embedding) -> dict[str, Figure]:
        omega, names = embedding.model.learner.omega_, [self.names[i] for i in self.order]
        ordered, marked = omega[np.ix_(self.order, self.order)], list(map(names.index, self._cell))
        figures = {"omega": omega_figure(ordered, names, self.raw, 400, not self.is_full, marked)}
        if len(names) > 1:
            figures["omega_row"] = omega_row_figure(omega, self.names, self._cell)
        return figures

    def show_worth(self) -> None:
        """The scores with Ω learned, with all sources alike and as edited. This takes a while."""
        after, workspace = self.experiment, self.workspace
        if self.is_full or len(self.names) < 2:
            return
        given = after.settings["omega"]
        omegas = {"learned": "learned", "all alike": "alike"}
        omegas |= {} if given in omegas.values() else {"edited": given}
        results = {
            title: workspace.result(after.but(omega=omega, semi_supervised=False))
            for title, omega in omegas.items()
        }
        scores = (
            f"{title} **{'failed' if result.error else format(result.accuracy, '.1%')}**"
            for title, result in results.items()
        )
        self._worth.caption(
            f"With Ω {', '.join(scores)}.",
            help="Held-out accuracy without unlabelled rows. Set Ω in the sidebar.",
        )

    def show_images(self) -> None:
        after, features = self.after, self.workspace.data.features
        nearest = np.argsort(-after.model.learner.omega_[-1, :-1], kind="stable")
        shown = [-1, *nearest[: MAX_TASKS - 1]]
        images = metric_images(features, after.columns.values, [self._metrics[i] for i in shown])
        chart("images", images_figure(images, [self.names[i] for i in shown]))
        st.caption(
            "Each column is a task's metric: the target first, then the sources from the most "
            "related down. The top image shows which pixels count. In those below, two rows are "
            "far apart if one has more ink on blue and the other on orange. Two classes need only "
            "one such direction, so their second is blank or faint."
        )

    def show_omega(self) -> None:
        """The whole of Ω, beside the metrics of one cell's two tasks."""
        model = self.after.model
        closest = self.names[int(np.argmax([*model.learner.omega_[-1, :-1], -np.inf]))]
        matrix, *places = st.columns([4, 3, 3])
        hint = "Raw entries are tiny; correlations divide them by √(Ωᵢᵢ Ωⱼⱼ)."
        self.raw = self.state.toggle("raw", "Show Ω raw", False, help=hint)
        with matrix:
            figure = self.figures(self.after)["omega"]
            chart("omega", figure, view=str(self.names), live=True, on_pick=self._pick)
            if self._cell:
                st.text(self._reading(*self._cell))
        for side, name in enumerate(self._cell or [self.names[-1], closest]):
            metric = self._metrics[self.names.index(name)]
            title = f"M of {distinct_labels(self.names, 28)[self.names.index(name)]}"
            with places[side]:
                chart(f"task_{side}", metric_figure(metric, model.column_names, title, 400, True))
        zeros = "" if self.is_full else " In TML, Ω between two sources is zero by assumption."
        st.caption(
            "Blue means that two tasks' metrics agree, and orange that one is subtracted."
            f"{zeros} Click a cell to see its two metrics."
        )

    def show_chance(self) -> None:
        job = self.experiment.job.but(n_labels=None)
        assert isinstance(job, RelationTransferJob)
        if not job.source_names:
            st.info("Choose at least one relation as a source.")
            return
        with st.spinner("Shuffling each relation…"):
            table = self.workspace.extras(("chance", job), lambda: against_chance(job))
        plot, verdicts = st.columns([3, 2])
        with plot:
            bands = table[["low", "high"]].to_numpy()
            chart("bands", band_figure(job.source_names, table["correlation"].to_numpy(), bands))
        verdicts.dataframe(table[["correlation", "verdict"]].round(2).rename_axis("relation"))
        st.caption(
            f"Metrics overlap by chance, so the grey band is the range that {N_SHUFFLES} shuffled "
            "copies of each relation reach, each with its own context columns. Only a relation "
            "above its band counts as helpful. This is TML's Ω over many draws of many labels, so "
            "the sliders do not change it."
        )

    def show_per_task(self) -> None:
        workspace, after, job = self.workspace, self.experiment, self.experiment.job
        assert isinstance(job, TaskJob)
        with st.spinner("Scoring every task…"):
            table = workspace.extras(
                ("per task", after), lambda: accuracy_per_task(job, after.recipe)
            )
        st.dataframe(per_task_text(table.iloc[self.order]))
        st.caption(
            "Held-out accuracy when every task has as few labels, ± its standard deviation over "
            "the draws. A task that has no more labels than that has only one draw, and no ±. "
            "Similar tasks stand together."
        )

    @property
    def _metrics(self) -> list[Floats]:
        model = self.after.model
        if self.is_full:
            return list(model.learner.metrics_)
        return [*model.learner.source_metrics_, model.metric]

    @property
    def _cell(self) -> list[str]:
        """The two tasks of the cell that was clicked, if there is one."""
        cell = self.state.memory.get("cell", [])
        return cell if set(cell) <= set(self.names) else []

    def _reading(self, first: str, second: str) -> str:
        places = self.names.index(first), self.names.index(second)
        value = correlation_form(self.after.model.learner.omega_)[places]
        if first == second:
            return f"{first} with itself: always 1."
        if not self.is_full and self.names[-1] not in (first, second):
            return f"{first} and {second}: 0, as TML assumes of two sources."
        kind = (
            "agree" if value > FAINT else "offset each other" if value < -FAINT else "share little"
        )
        return f"{first} and {second}: {value:+.2f}. Their metrics {kind}."

    def _pick(self, cells: list[Any]) -> None:
        if cells:
            self.state.memory["cell"] = [self.names[self.order[place]] for place in cells[0]]

    def _pick_source(self, cells: list[Any]) -> None:
        if cells:
            self.state.memory["cell"] = [self.names[-1], self.names[cells[0][1]]]
            st.session_state["tab"] = OMEGA_TAB
