"""The tabs below the plots. Only the open one is computed."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import streamlit as st

from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.explore.figures.curves import (
    bars_figure,
    convergence_figure,
    distance_figure,
    spectrum_figure,
)
from metriclab.explore.figures.matrices import confusion_figure, metric_figure
from metriclab.explore.figures.scatter import morph_figure
from metriclab.ui.panels.explorer import Explorer
from metriclab.ui.panels.exports import show_exports, show_predictions
from metriclab.ui.panels.inspector import show_selection
from metriclab.ui.widgets.live import chart
from metriclab.ui.widgets.page import explained

MAX_CONFUSED_CLASSES = 100


def show_details(
    explorer: Explorer, own_tabs: Mapping[str, Callable[[], None]], lead: bool = False
) -> None:
    """A page's `own_tabs` come first if they `lead`, else second."""
    shared = {
        "Selection": show_selection,
        "Fixed and broken": _show_changes,
        "Distances": _show_distances,
        "Morph": _show_morph,
        "Predict": show_predictions,
        "Export": show_exports,
    }
    names = [*([*own_tabs, "Metric"] if lead else ["Metric", *own_tabs]), *shared]
    selected = explorer.selected.tolist()
    if selected and selected != explorer.memory.get("shown_selection"):
        st.session_state["tab"] = "Selection"
    explorer.memory["shown_selection"] = selected
    with st.container(key="details"):
        for name, tab in zip(names, st.tabs(names, key="tab", on_change="rerun"), strict=True):
            if tab.open:
                with tab, explained():
                    if name in own_tabs:
                        own_tabs[name]()
                    else:
                        shared.get(name, _show_metric)(explorer)


def _show_metric(explorer: Explorer) -> None:
    fit = explorer.after.fit
    if notes := explorer.lab.study.features(explorer.after.side.settings.preset)[0].notes_:
        st.text(" ".join(notes))
    matrix, weights = st.columns([3, 2])
    with matrix:
        chart("metric", metric_figure(fit.metric, fit.columns.names, "The matrix M"))
        st.caption(
            "d²(x, y) = (x − y)ᵀ M (x − y). The diagonal weighs each column; the rest mixes them."
        )
    with weights:
        spreads = fit.columns.covariance.diagonal()
        series = {"M = I": spreads, "learned": spreads * fit.metric.diagonal()}
        shares = {name: 100 * values / (values.sum() or 1) for name, values in series.items()}
        chart(
            "weights", bars_figure(shares, fit.columns.names, "Feature weights", "% of the weight")
        )
        st.caption("A column's variance times its diagonal entry of M.")
    convergence, spectrum = st.columns([3, 2])
    if hasattr(fit.learner, "history_") and np.ndim(fit.learner.history_) == 2:
        with convergence:
            chart("convergence", convergence_figure(fit.learner.history_))
            verdict = "" if fit.learner.converged_ else " **The solver stopped short of 0.1%.**"
            st.caption(
                f"The optimum lies between the curves, {fit.learner.duality_gap_:.3%} apart at "
                f"the end.{verdict}"
            )
    with spectrum:
        chart("spectrum", spectrum_figure(fit.metric))
        st.caption("Few tall bars mean that the metric looks along few directions.")


def _show_changes(explorer: Explorer) -> None:
    data = explorer.lab.data
    before, after = (
        explorer.lab.result(fitted.side) for fitted in (explorer.before, explorer.after)
    )
    if error := before.error or after.error:
        raise InputError(error)
    rows, truth = after.pooled("rows"), after.pooled("truth")
    was, now = before.pooled("predicted"), after.pooled("predicted")
    # Transfer scores each row once for every draw of the labels; the lists show the first draw.
    first = np.unique(rows, return_index=True)[1]
    lists = {"Fixed": (was != truth) & (now == truth), "Broken": (was == truth) & (now != truth)}
    for place, (name, changed) in zip(st.columns(2), lists.items(), strict=True):
        chosen = first[changed[first]]
        place.button(
            f"{name}: {len(chosen):,}. Select them",
            key=name,
            on_click=explorer.select,
            args=[rows[chosen].tolist()],
        )
        mistake = {"was taken for": was} if name == "Fixed" else {"now taken for": now}
        classes = {"class": truth, **mistake}
        table = {
            "name": data.names[rows[chosen]],
            **{k: data.class_names(v[chosen]) for k, v in classes.items()},
        }
        place.dataframe(pd.DataFrame(table), hide_index=True, height=220)
    if len(np.unique(truth)) <= MAX_CONFUSED_CLASSES:
        for place, when, predicted in zip(
            st.columns(2), ("Before", "After"), (was, now), strict=True
        ):
            with place:
                chart(f"confusion_{when}", confusion_figure(truth, predicted, data.classes, when))
        st.caption("Held-out rows of every split. Counts off the diagonal are mistakes.")


def _show_distances(explorer: Explorer) -> None:
    codes, scene = explorer.lab.data.codes, explorer.scene
    rows = scene.rows[scene.held_out(explorer.after.trial) & (codes[scene.rows] != UNKNOWN)]
    if len(rows) < 2:
        raise InputError("Too few rows are held out to compare distances.")
    for place, when, fitted in zip(
        st.columns(2), ("Before", "After"), (explorer.before, explorer.after), strict=True
    ):
        with place:
            chart(f"distances_{when}", distance_figure(fitted.fit.embed(rows), codes[rows], when))
    st.caption("Pairs of held-out rows. The less the two colours overlap, the better the metric.")


def _show_morph(explorer: Explorer) -> None:
    marks = explorer.marks(explorer.after, explorer.before)
    before, after = explorer.pictures
    chart("morph", morph_figure(before, after, marks, explorer.projection))
    st.caption("Each point slides from its place before to its place after.")
