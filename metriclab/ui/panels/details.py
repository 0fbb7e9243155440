"""The tabs below the plots. Only the open one is computed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from metriclab.data.labels import UNKNOWN
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.explanation import changes
from metriclab.explore.figures.curves import (
    bars_figure,
    convergence_figure,
    distance_figure,
    spectrum_figure,
)
from metriclab.explore.figures.matrices import confusion_figure, metric_figure
from metriclab.explore.figures.scatter import morph_figure
from metriclab.ui.desk import desk
from metriclab.ui.panels.exports import show_exports, show_predictions
from metriclab.ui.panels.inspector import show_selection
from metriclab.ui.panels.overview import Overview
from metriclab.ui.panels.reviewing import show_review
from metriclab.ui.panels.teaching import Teaching
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.page import explained

MAX_CONFUSED_CLASSES = 100


Tabs = Mapping[str, Callable[[], None]]


def show_details(overview: Overview, own_tabs: Tabs, lead: bool = False) -> None:
    """A page's `own_tabs` say what helps. They come first if they `lead`."""
    pair = overview.pair
    questions: dict[str, Any] = {
        "What was learned?": {
            "Metric": lambda: _show_metric(pair),
            "Distances": lambda: _show_distances(pair),
            "Morph": lambda: _show_morph(pair),
        },
        "What helps?": own_tabs,
        "What about single rows?": {
            "Selection": lambda: show_selection(pair),
            "Fixed and broken": lambda: _show_changes(pair),
        },
        "How do I use it?": {
            "Predict": lambda: show_predictions(pair),
            "Export": lambda: show_exports(pair, overview.scored),
        },
    }
    if "judgements" in pair.experiment.settings:
        keep = desk().keeper(pair.workspace)
        with overview.actions:
            Teaching(pair, keep).show()
        questions["What about single rows?"] |= {"Review": lambda: show_review(pair, keep)}
    if lead:
        questions = {"What helps?": own_tabs} | questions
    selected = pair.selected.tolist()
    if selected and selected != pair.memory.get("shown_selection"):
        st.session_state["tab"] = "Selection"
    pair.memory["shown_selection"] = selected
    _show_tabs(questions)


def _show_tabs(questions: Mapping[str, Tabs]) -> None:
    """One row of tabs, with each question over the first tab that answers it."""
    tabs = {name: show for group in questions.values() for name, show in group.items()}
    headings = "".join(
        f'.st-key-details [role="tab"]:nth-child({list(tabs).index(next(iter(group))) + 1})'
        f'{{--question: "{question}"; margin-left: var(--between-questions)}}'
        for question, group in questions.items()
        if group
    )
    st.html(f"<style>{headings}</style>")
    with st.container(key="details"):
        places = st.tabs(list(tabs), key="tab", on_change="rerun")
        for show, place in zip(tabs.values(), places, strict=True):
            if place.open:
                with place, explained():
                    show()


def _show_metric(pair: BeforeAfter) -> None:
    model, columns = pair.after.model, pair.after.columns
    if notes := model.pipeline.encoder.notes_:
        st.text(" ".join(notes))
    if not model.is_linear:
        st.caption("This metric is not a matrix: what makes rows near differs from place to place.")
        if (gains := getattr(model.learner, "feature_importances_", None)) is not None:
            title, unit = "What the trees split on", "% of what the splits gained"
            chart("weights", bars_figure({"learned": 100 * gains}, columns.names, title, unit))
        return
    if (triplets := getattr(model.learner, "triplets_", None)) is not None:
        distinct = len(set(map(tuple, triplets.tolist())))
        if distinct < 0.9 * len(triplets):
            st.caption(f"Only {distinct:,} of the {len(triplets):,} constraints are distinct.")
    matrix, weights = st.columns([3, 2])
    with matrix:
        chart("metric", metric_figure(model.metric, columns.names, "The matrix M"))
        st.caption(
            "d²(x, y) = (x − y)ᵀ M (x − y). The diagonal weighs each column; the rest mixes them."
        )
    with weights:
        spreads = columns.covariance.diagonal()
        series = {"no learning": spreads, "learned": spreads * model.metric.diagonal()}
        shares = {name: 100 * values / (values.sum() or 1) for name, values in series.items()}
        chart("weights", bars_figure(shares, columns.names, "Feature weights", "% of the weight"))
        st.caption("How much each column counts: its variance times its diagonal entry of M.")
    convergence, spectrum = st.columns([3, 2])
    if hasattr(model.learner, "history_") and np.ndim(model.learner.history_) == 2:
        with convergence:
            chart("convergence", convergence_figure(model.learner.history_))
            verdict = "" if model.learner.converged_ else " **The solver stopped short of 0.1%.**"
            st.caption(
                f"The optimum lies between the curves, {model.learner.duality_gap_:.3%} apart at "
                f"the end.{verdict}"
            )
    with spectrum:
        chart("spectrum", spectrum_figure(model.metric))
        st.caption("Few tall bars mean that the metric looks along few directions.")


def _show_changes(pair: BeforeAfter) -> None:
    data = pair.experiment.job.data
    if not pair.experiment.job.scores_labels:
        st.info("No row is classified here, so none is right or wrong.")
        return
    lists = changes(pair.workspace, *pair.experiments)
    for place, (name, table) in zip(st.columns(len(lists)), lists.items(), strict=True):
        label, rows = f"{name}: {len(table):,}. Select them", table.index.tolist()
        place.button(label, key=name, on_click=pair.select, args=[rows], disabled=not rows)
        place.dataframe(table, hide_index=True, height=220)
    st.caption("A row counts once, by the first split that held it out, as under Selection.")
    before, after = map(pair.workspace.result, pair.experiments)
    truth, was, now = after.pooled("truth"), before.pooled("predicted"), after.pooled("predicted")
    if len(np.unique(truth)) <= MAX_CONFUSED_CLASSES:
        for place, when, predicted in zip(
            st.columns(2), ("Before", "After"), (was, now), strict=True
        ):
            with place:
                chart(f"confusion_{when}", confusion_figure(truth, predicted, data.classes, when))
        st.caption("Held-out rows of every split. Counts off the diagonal are mistakes.")


def _show_distances(pair: BeforeAfter) -> None:
    codes, plotted = pair.data.codes, pair.plotted
    rows = plotted.rows[plotted.held_out(pair.after) & (codes[plotted.rows] != UNKNOWN)]
    if len(rows) < 2 or pair.experiment.job.ranks_links:
        st.info("This compares rows of one class and of two, so it needs held-out labels.")
        return
    for place, when, embedding in zip(
        st.columns(2), ("Before", "After"), (pair.before, pair.after), strict=True
    ):
        with place:
            chart(f"distances_{when}", distance_figure(embedding.points(rows), codes[rows], when))
    st.caption("Pairs of held-out rows. The less the two colours overlap, the better the metric.")


def _show_morph(pair: BeforeAfter) -> None:
    marks = pair.marks(1)
    before, after = pair.pictures
    chart("morph", morph_figure(before, after, marks, pair.projections[0]))
    st.caption("Each point slides from its place before to its place after.")
