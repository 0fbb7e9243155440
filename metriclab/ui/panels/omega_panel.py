"""Ω, and the tabs that explain it."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.evaluation.diagnostics import N_SHUFFLES, chance_band
from metriclab.evaluation.multitask import accuracy_per_task, similarity_order
from metriclab.evaluation.transfer import TaskStudy, TransferStudy
from metriclab.evaluation.transfer_trial import TransferTrial
from metriclab.explore.figures.comparison import Fitted, Side
from metriclab.explore.figures.curves import accuracy_curves, band_figure
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.style import Figure
from metriclab.solvers.omega import correlation_form
from metriclab.ui.panels.explorer import HEIGHT, Explorer
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.state import PageState

CURVE_LABELS = (4, 6, 10, 20, 50, 100, 200)


class OmegaPanel:
    def __init__(self, state: PageState, explorer: Explorer) -> None:
        self.state, self.explorer, self.names = state, explorer, explorer.task_names
        self.is_full = explorer.after.side.method == "mtml"
        omega = explorer.after.fit.learner.omega_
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
                self.figure(explorer.after),
                view=str(self.names),
                live=True,
                on_pick=self._pick,
            )

    def figure(self, fitted: Fitted) -> Figure:
        omega = fitted.fit.learner.omega_[np.ix_(self.order, self.order)]
        names = [self.names[i] for i in self.order]
        return omega_figure(omega, names, self.raw, HEIGHT - 40, target_last=not self.is_full)

    def show_tasks(self) -> None:
        """Two tasks' metrics side by side."""
        fit = self.explorer.after.fit
        metrics = (
            fit.learner.metrics_ if self.is_full else [*fit.learner.source_metrics_, fit.metric]
        )
        closest = self.names[int(np.argmax([*fit.learner.omega_[-1, :-1], -np.inf]))]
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
                        metrics[self.names.index(name)], fit.columns.names, f"M of {name}", 400
                    ),
                )

    def show_chance(self) -> None:
        after, relations = self.explorer.after, self.names[:-1]
        trial, side = after.trial, after.side
        assert isinstance(trial, TransferTrial)
        if not relations:
            st.info("Choose at least one relation as a source.")
            return
        with st.spinner("Shuffling each relation…"):
            bands = np.array(
                self.explorer.lab.extras(
                    ("bands", side),
                    lambda: [
                        chance_band(trial, side.method, side.settings, name) for name in relations
                    ],
                )
            )
        correlations = correlation_form(after.fit.learner.omega_)[-1, :-1]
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
        lab, sides = self.explorer.lab, self.explorer.scored_sides
        assert isinstance(lab.study, TransferStudy)
        settings, methods = sides[-1].settings, dict.fromkeys(side.method for side in sides)
        counts = [count for count in CURVE_LABELS if count <= lab.study.max_labels(settings)]
        bar, results = st.progress(0.0), []
        for count in counts:
            results.append(
                [lab.result(Side("", method, settings.but(n_labels=count))) for method in methods]
            )
            bar.progress(len(results) / len(counts))
        bar.empty()
        chart("curve", accuracy_curves(counts, results, "target labels", log=True))
        st.caption("At the present λ₁ and λ₂. Where the curves meet, transfer has stopped paying.")

    def show_per_task(self) -> None:
        lab, settings = self.explorer.lab, self.explorer.after.side.settings
        study = lab.study
        assert isinstance(study, TaskStudy)
        with st.spinner("Scoring every task…"):
            table = lab.extras(("per task", settings), lambda: accuracy_per_task(study, settings))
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
