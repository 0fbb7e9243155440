"""Ω, and the tabs that explain it."""

from typing import Any

import numpy as np
import streamlit as st

from metriclab.arrays import Floats
from metriclab.evaluation.diagnostics import N_SHUFFLES, against_chance
from metriclab.evaluation.multitask import accuracy_per_task, per_task_text, similarity_order
from metriclab.evaluation.transfer import RelationTransferJob, TaskJob, TransferJob
from metriclab.explore.before_after import HEIGHT
from metriclab.explore.figures.curves import accuracy_curves, band_figure
from metriclab.explore.figures.images import MAX_TASKS, images_figure, metric_images
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.style import Figure
from metriclab.model.embedding import Embedding
from metriclab.solvers.omega import correlation_form
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState

FAINT = 0.15
CURVE_LABELS = (4, 6, 10, 20, 50, 100, 200)


class OmegaPanel:
    def __init__(self, state: PageState, overview: Overview) -> None:
        self.state, self.workspace, self.steps = state, overview.pair.workspace, overview.steps
        self.experiment = self.steps[-1]  # whichever step the plots show
        self.after = self.workspace.embedding(self.experiment)
        learner = self.after.model.learner
        self.names, self.is_full, omega = (
            learner.tasks_,
            hasattr(learner, "metrics_"),
            learner.omega_,
        )
        self.order = similarity_order(omega) if self.is_full else np.arange(len(omega))
        with st.sidebar:
            self.raw = state.toggle(
                "raw",
                "Show Ω raw",
                False,
                help="Raw entries are tiny; correlations divide them by √(Ωᵢᵢ Ωⱼⱼ).",
            )
        chart("omega", self.figure(self.after), view=str(self.names), live=True, on_pick=self._pick)
        if self._cell:
            st.text(self._reading(*self._cell), width="stretch")
        self._worth = st.container()

    def figure(self, embedding: Embedding) -> Figure:
        omega = embedding.model.learner.omega_[np.ix_(self.order, self.order)]
        names = [self.names[i] for i in self.order]
        marked = [names.index(name) for name in self._cell]
        return omega_figure(omega, names, self.raw, HEIGHT - 60, not self.is_full, marked)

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

    def show_tasks(self) -> None:
        """Two tasks' metrics side by side."""
        model = self.after.model
        closest = self.names[int(np.argmax([*model.learner.omega_[-1, :-1], -np.inf]))]
        zeros = "" if self.is_full else " In TML, Ω between two sources is zero by assumption."
        st.caption(
            "In Ω, blue means that two tasks' metrics agree, and orange that one is subtracted."
            f"{zeros} Click a cell to see its two metrics here."
        )
        pair = self._cell or [self.names[-1], closest]
        for side, (place, name) in enumerate(zip(st.columns(2), pair, strict=True)):
            metric = self._metrics[self.names.index(name)]
            with place:
                chart(
                    f"task_{side}", metric_figure(metric, model.column_names, f"M of {name}", 400)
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

    def show_curve(self) -> None:
        workspace, after = self.workspace, self.experiment
        assert isinstance(after.job, TransferJob)
        sides = self.steps
        least = after.job.fewest_labels
        counts = [count for count in CURVE_LABELS if least <= count <= after.job.max_labels]
        bar, results = st.progress(0.0), []
        for count in counts:
            results.append([workspace.result(side.but(n_labels=count)) for side in sides])
            bar.progress(len(results) / len(counts))
        bar.empty()
        chart(
            "curve",
            accuracy_curves(counts, results, "target labels", True, [s.title for s in sides]),
        )
        st.caption("At the present λ₁ and λ₂. Where the curves meet, transfer has stopped paying.")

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
            st.session_state["tab"] = "Two tasks"
