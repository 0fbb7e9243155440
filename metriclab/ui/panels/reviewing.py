"""The one place to review: labels that are probably wrong, and rows worth labelling next."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from metriclab.data.judgements import Judgement, Judgements, corrected_table
from metriclab.data.writing import table_bytes
from metriclab.evaluation.review import doubtful_labels, worth_labelling
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.experiment import Experiment
from metriclab.model.folds import is_scorable
from metriclab.ui.panels.exports import format_choice

DOUBTFUL, NEXT = "Probably wrong", "Worth labelling"
N_DOUBTFUL, N_NEXT = 100, 20


def show_review(pair: BeforeAfter, keep: Callable[[Judgements], None]) -> None:
    judgements: Judgements = pair.experiment.settings["judgements"]
    present = pair.experiment.but(n_labels=None, holdout=None, groups=None)
    has_labels = is_scorable(pair.workspace.data.codes)
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "List",
            [DOUBTFUL, NEXT],
            default=DOUBTFUL if has_labels else NEXT,
            required=True,
            key="review_list",
            label_visibility="collapsed",
        )
        # The list stays as it is while it is worked through.
        judged = pair.memory.setdefault("reviewed_with", judgements)
        st.button(
            "Refresh the list",
            on_click=pair.memory.pop,
            args=["reviewed_with"],
            disabled=judged == judgements,
        )
        st.space("stretch")
        suffix = format_choice("corrected")
        st.download_button(
            "Download corrected table",
            lambda: table_bytes(corrected_table(pair.workspace.data, judgements), suffix),
            f"corrected{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
    listed = present.but(judgements=judged)
    with st.spinner("Checking the rows…"):
        table = pair.workspace.extras((view, listed), lambda: _rows_to_review(view, listed))
    if table.empty:
        nothing = (
            "Every label wins its neighbours' vote." if view == DOUBTFUL else "No label is blank."
        )
        st.info(nothing)
        return
    _edit(pair, table, keep)
    st.caption(
        (
            "Each suggestion comes from a model that did not see that label. An unusual row is not "
            "always a wrong one. "
            if view == DOUBTFUL
            else "Each row stands for many blank ones. Label these, then refresh the list. "
        )
        + "Tick accept, or type a label. Your own files never change."
    )


def _rows_to_review(view: str, experiment: Experiment) -> pd.DataFrame:
    if view == NEXT:
        table = worth_labelling(experiment.job, experiment.recipe, N_NEXT)
        return table.rename(columns={"guess": "suggested", "stands_for": "stands for"})
    table = doubtful_labels(experiment.job, experiment.recipe)
    table = table[table["label"] != table["suggested"]].head(N_DOUBTFUL)
    return table.drop(columns="label").round(2)


def _edit(pair: BeforeAfter, table: pd.DataFrame, keep: Callable[[Judgements], None]) -> None:
    data, rows = pair.data, table.index.to_numpy()
    judgements: Judgements = pair.experiment.settings["judgements"]
    labels = data.class_names(data.codes[rows])
    first = {
        "name": data.names[rows],
        "label": pd.array(labels, dtype="str"),
        "suggested": table["suggested"].astype("str").array,
        "accept": (labels == table["suggested"].to_numpy()) & pd.notna(labels),
    }
    evidence = table.drop(columns=["id", "name", "suggested"]).reset_index(drop=True)
    features = data.features.iloc[rows, :4].reset_index(drop=True).add_prefix(" ")
    shown = pd.concat([pd.DataFrame(first), evidence, features], axis=1)

    # An editor keeps its edits by position, so each state of the table needs a new one.
    ids, suggested = tuple(data.ids[rows]), shown["suggested"].tolist()
    key = f"review_editor_{hash((ids, judgements))}"

    def store() -> None:
        kept = judgements
        for place, change in st.session_state[key]["edited_rows"].items():
            own = (ids[place],)
            label = change.get("label", suggested[place] if change.get("accept") else None)
            kept = tuple(j for j in kept if not (j.kind == "label" and j.ids == own))
            if isinstance(label, str) and label.strip():
                kept += (Judgement("label", own, label),)
        keep(kept)

    st.container(key="review_editor").data_editor(
        shown,
        key=key,
        on_change=store,
        hide_index=True,
        placeholder="",
        disabled=[name for name in shown if name not in ("label", "accept")],
    )
