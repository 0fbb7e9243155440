"""Ω, and the tabs that explain it."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.evaluation.diagnostics import N_SHUFFLES, chance_band
from metriclab.evaluation.multitask import accuracy_per_task, similarity_order
from metriclab.evaluation.transfer import TaskJob, TransferJob
from metriclab.explore.before_after import HEIGHT
from metriclab.explore.figures.curves import accuracy_curves, band_figure
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.style import Figure
from metriclab.model.embedding import Embedding
from metriclab.solvers.omega import correlation_form
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState

CURVE_LABELS = (4, 6, 10, 20, 50, 100, 200)


class OmegaPanel:
    def __init__(self, state: PageState, overview: Overview) -> None:
        self.state, self.pair, self.scored = state, overview.pair, overview.scored
        pair, self.names = overview.pair, overview.pair.after.model.learner.tasks_
        self.is_full = hasattr(pair.after.model.learner, "metrics_")
        omega = pair.after.model.learner.omega_
        self.order = similarity_order(omega) if self.is_full else np.arange(len(omega))
        place = st.container()
        self.raw = state.toggle(
            "raw",
            "Raw Ω",
            False,
            help="Raw entries are tiny; correlations divide them by √(Ωᵢᵢ Ωⱼⱼ).",
        )
        with place:
            chart(
                "omega",
                self.figure(pair.after),
                view=str(self.names),
                live=True,
                on_pick=self._pick,
            )

    def figure(self, embedding: Embedding) -> Figure:
        omega = embedding.model.learner.omega_[np.ix_(self.order, self.order)]
        names = [self.names[i] for i in self.order]
        return omega_figure(omega, names, self.raw, HEIGHT - 40, target_last=not self.is_full)

    def show_tasks(self) -> None:
        """Two tasks' metrics side by side."""
        model = self.pair.after.model
        metrics = (
            model.learner.metrics_
            if self.is_full
            else [*model.learner.source_metrics_, model.metric]
        )
        closest = self.names[int(np.argmax([*model.learner.omega_[-1, :-1], -np.inf]))]
        cell = self.state.memory.get("cell", [])
        pair = cell if cell and set(cell) <= set(self.names) else [self.names[-1], closest]
        zeros = (
            ""
            if self.is_full
            else " In TML, Ω between two sources is zero by assumption; MTML fills it."
        )
        st.caption(
            "In Ω, blue means that two tasks' metrics agree, and orange that one is subtracted."
            f"{zeros} Click a cell to see its two metrics here."
        )
        for side, (place, name) in enumerate(zip(st.columns(2), pair, strict=True)):
            with place:
                chart(
                    f"task_{side}",
                    metric_figure(
                        metrics[self.names.index(name)], model.column_names, f"M of {name}", 400
                    ),
                )

    def show_chance(self) -> None:
        after, relations = self.pair.after, self.names[:-1]
        side = self.pair.experiment
        if not relations:
            st.info("Choose at least one relation as a source.")
            return
        with st.spinner("Shuffling each relation…"):
            bands = np.array(
                self.pair.workspace.extras(
                    ("bands", side),
                    lambda: [chance_band(after.evidence, side.recipe, name) for name in relations],
                )
            )
        correlations = correlation_form(after.model.learner.omega_)[-1, :-1]
        plot, verdicts = st.columns([3, 2])
        with plot:
            chart("bands", band_figure(relations, correlations, bands))
        verdict = np.select(
            [correlations > bands[:, 1], correlations < bands[:, 0]],
            ["helpful", "below chance"],
            "as chance",
        )
        verdicts.dataframe(
            pd.DataFrame({"relation": relations, "Ω": correlations.round(2), "verdict": verdict}),
            hide_index=True,
        )
        st.caption(
            f"Metrics overlap by chance, so the grey band is the range that {N_SHUFFLES} shuffled "
            "copies of "
            "each relation reach. Only a relation above its band counts as helpful. The columns "
            "are "
            "the features and, under auto, the neighbours' means: none uses a label."
        )

    def show_curve(self) -> None:
        workspace, after = self.pair.workspace, self.pair.experiment
        assert isinstance(after.job, TransferJob)
        methods = dict.fromkeys(side.recipe.method for side in self.scored)
        counts = [count for count in CURVE_LABELS if count <= after.job.max_labels]
        bar, results = st.progress(0.0), []
        for count in counts:
            results.append(
                [workspace.result(after.using(method).but(n_labels=count)) for method in methods]
            )
            bar.progress(len(results) / len(counts))
        bar.empty()
        chart("curve", accuracy_curves(counts, results, "target labels", log=True))
        st.caption("At the present λ₁ and λ₂. Where the curves meet, transfer has stopped paying.")

    def show_per_task(self) -> None:
        workspace, after, job = self.pair.workspace, self.pair.experiment, self.pair.experiment.job
        assert isinstance(job, TaskJob)
        with st.spinner("Scoring every task…"):
            table = workspace.extras(
                ("per task", after), lambda: accuracy_per_task(job, after.recipe)
            )
        st.dataframe(
            table.iloc[self.order].map(lambda cell: f"{cell[0]:.1%} ± {100 * cell[1]:.1f}")
        )
        st.caption(
            "Held-out accuracy when every task has as few labels. Similar tasks stand together."
        )

    def _pick(self, cells: list[Any]) -> None:
        if cells:
            self.state.memory["cell"] = [self.names[self.order[place]] for place in cells[0]]
            st.session_state["tab"] = "Two tasks"
