"""The sidebar for relational data, and the tab that says which relation helps."""

import streamlit as st

from metriclab.columns.context import BLOCKS
from metriclab.data.dataset import RelationalData
from metriclab.evaluation.diagnostics import relation_table
from metriclab.evaluation.settings import Settings
from metriclab.ui.labs import Lab
from metriclab.ui.panels.explorer import Explorer
from metriclab.ui.widgets.controls import preset_switch, scoring_controls, tune_button
from metriclab.ui.widgets.live import LiveSliders, Slider, count_stops, even_stops, log_stops
from metriclab.ui.widgets.state import PageState

ALPHAS = even_stops(0, 1, 51)
LAMS = log_stops(1e-3, 1e3)
COUNTS = [0, *count_stops(10, 5000)]


def relational_controls(state: PageState, lab: Lab) -> tuple[Settings, LiveSliders]:
    assert isinstance(lab.data, RelationalData)
    preset = preset_switch(
        state, "auto adds context, mined triplets and a prior. paper is MRML as published."
    )
    usual = lab.study.settings(preset)
    carried = (
        " It weighs constraints only: context still carries the relations at α = 0."
        if preset == "auto"
        else ""
    )
    sliders = LiveSliders(
        state,
        [
            Slider(
                "alpha",
                "α (alpha)",
                f"0 learns from labels, 1 from relations.{carried}",
                ALPHAS,
                usual.alpha,
            ),
            Slider(
                "lam",
                "λ (lambda)",
                "Regularisation: larger bends the space less."
                if preset == "auto"
                else "Regularisation: larger shrinks M.",
                LAMS,
                usual.lam,
            ),
            Slider(
                "n_constraints",
                "Number of constraints",
                "Triplets to learn from; 0 learns nothing.",
                COUNTS,
                usual.n_constraints,
            ),
        ],
    )
    tuning = st.container()
    with st.expander("Columns and scoring"):
        offered = [*BLOCKS, "rescal"] if preset == "auto" else ["rescal"]
        blocks = state.choices(
            "blocks",
            "Context",
            offered,
            usual.blocks,
            placeholder="features only",
            help="Extra columns that come from the relations.",
        )
        weighted = preset == "auto" and state.toggle(
            "weighted",
            "Scale by relevance",
            True,
            help="Weigh each column by how well it separates the training labels.",
        )
        scoring = scoring_controls(state)
    without = state.several("without", list(lab.data.relations), ())
    settings = usual.but(
        **sliders.values, **scoring, blocks=blocks, weighted=weighted, without=without
    )
    with tuning:
        tune_button(
            state, lab, settings, ("alpha", "lam", "n_constraints", "blocks", "weighted"), _describe
        )
    return settings, sliders


def show_relations(state: PageState, explorer: Explorer) -> None:
    data, after = explorer.lab.data, explorer.after
    assert isinstance(data, RelationalData)
    if not data.relations:
        st.info("This data set has no relations.")
        return
    without = after.side.settings.without
    table = relation_table(
        data, after.trial.codes, explorer.before.fit, after.fit, after.side.settings.seed
    )
    table.insert(0, "use", ~table.index.isin(without))
    table["note"] = ["empty or complete: left out" * r.is_trivial for r in data.relations.values()]
    key = f"relations_{hash(without)}"

    def switch() -> None:
        edits = st.session_state[key]["edited_rows"]
        used = [edits.get(place, {}).get("use", was) for place, was in enumerate(table["use"])]
        state.set(without=[name for name, use in zip(table.index, used, strict=True) if not use])

    shares = {
        "same_class": "Joins one class",
        "chance": "By chance",
        "before": "Satisfied before",
        "after": "Satisfied after",
    }
    columns = {
        name: st.column_config.ProgressColumn(title, format="percent", min_value=0, max_value=1)
        for name, title in shares.items()
    }
    st.data_editor(
        table.round(2).rename_axis("Relation"),
        key=key,
        on_change=switch,
        disabled=["_index", *table.columns[1:]],
        column_config={
            "use": "Use",
            "links": "Links",
            "note": "Note" if table["note"].any() else None,
            **columns,
        },
    )
    st.caption(
        "Untick a relation to leave it out of both the context and the constraints. One that joins "
        "a class more often than chance (on training labels) tends to help. A triplet is satisfied "
        "if the related entity is nearer than the unrelated one; 50% is chance. "
        "For groups, Links counts memberships."
    )


def _describe(tuned: Settings) -> str:
    columns = "" if tuned.blocks else "It chose the features only. "
    learning = "" if tuned.n_constraints else "It chose to learn nothing. "
    return (
        f"{columns}{learning}Each fold was tuned without its held-out labels; "
        "the sliders show the first fold's choice."
    )
