"""The sidebar for relational data, and the tab that says which relation helps."""

from typing import Any

import streamlit as st

from metriclab.columns.context import BLOCKS
from metriclab.data.dataset import RelationalData
from metriclab.evaluation.diagnostics import relation_table
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.experiment import Experiment
from metriclab.explore.situations import label_stops, situation_settings, situations
from metriclab.explore.workspace import Workspace
from metriclab.model.recipe import PLANS, Recipe
from metriclab.ui.desk import desk
from metriclab.ui.widgets.controls import (
    parameter_sliders,
    preset_switch,
    scoring_controls,
    tune_button,
)
from metriclab.ui.widgets.live import LiveSliders, Slider
from metriclab.ui.widgets.state import PageState


def relational_controls(
    state: PageState, workspace: Workspace, every_method: bool = False
) -> tuple[Experiment, LiveSliders]:
    assert isinstance(workspace.data, RelationalData)
    scored, slider_place, tuning = st.container(), st.container(), st.container()
    with st.expander("More settings"):
        preset = preset_switch(
            state,
            workspace.job,
            "auto adds context, mined triplets and a prior. paper is MRML as published.",
        )
        offered = [*BLOCKS, "rescal"] if preset == "auto" else ["rescal"]
        blocks = state.choices(
            "blocks",
            "Context",
            offered,
            PLANS[preset].blocks,
            placeholder="features only",
            help="Extra columns that come from the relations.",
        )
        weighted = preset == "auto" and state.toggle(
            "weighted",
            "Weigh by the labels",
            True,
            help="The learned metric starts from the labels' weights and mixes of the columns.",
        )
        scoring = scoring_controls(state, preset)
    without = state.several("without", list(workspace.data.relations), ())
    with scored:
        scoring |= _situation(state, workspace)
    scoring["judgements"] = desk().judged(workspace)
    opening = workspace.experiment(
        preset=preset, blocks=blocks, weighted=weighted, without=without, **scoring
    )
    labels = []
    if opening.job.scores_labels:
        stops = label_stops(opening.job)
        hint = "How many of the known labels it may learn from."
        labels = [Slider("n_labels", "Number of labels", hint, stops, stops[-1], ends_in_all=True)]
        # The other sliders' defaults follow the number of labels.
        count = state.number("n_labels", labels[0].offering(state).stops, stops[-1])
        opening = opening.but(n_labels=labels[0].meant(count))
    first, *others = parameter_sliders(workspace, opening, every_method)
    with slider_place:
        sliders = LiveSliders(state, [first, *labels, *others])
    experiment = opening.but(**sliders.values)
    with tuning:
        tune_button(state, experiment, _describe)
    return experiment, sliders


def _situation(state: PageState, workspace: Workspace) -> dict[str, Any]:
    titles = situations(workspace.job)
    name, groups = next(iter(titles)), None
    if len(titles) > 1:
        name = state.choice(
            st.selectbox,
            "holdout",
            "What is scored",
            list(titles),
            name,
            format_func=titles.get,
            help="Choose what is most like the rows that you want to predict. Whatever is held "
            "out, labels or links, is hidden from everything that learns.",
        )
    if name == "groups":
        relations = getattr(workspace.data, "relations", {})
        names = [name for name, relation in relations.items() if not relation.is_trivial]
        hint = "Rows that this relation joins are held out together."
        groups = state.choice(st.selectbox, "groups", "Groups of", names, names[0], help=hint)
    return situation_settings(workspace.job, name, groups)


def show_relations(state: PageState, pair: BeforeAfter) -> None:
    data, after = pair.workspace.data, pair.after
    assert isinstance(data, RelationalData)
    if not data.relations:
        st.info("This data set has no relations.")
        return
    without = pair.experiment.settings["without"]
    table = relation_table(data, pair.before, after)
    table.insert(0, "use", ~table.index.isin(without))
    table["note"] = [
        "empty or complete: left out" if relation.is_trivial else "joins no two labelled rows" * gap
        for relation, gap in zip(data.relations.values(), table["same_class"].isna(), strict=True)
    ]
    key = f"relations_{hash(without)}"

    def switch() -> None:
        edits = st.session_state[key]["edited_rows"]
        used = [edits.get(place, {}).get("use", was) for place, was in enumerate(table["use"])]
        state.set(without=[name for name, use in zip(table.index, used, strict=True) if not use])

    shares = {
        "same_class": "Joins one class",
        "chance": "By chance",
        "before": "Linked is nearer: before",
        "after": "Linked is nearer: after",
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
        "A relation tends to help if its links join rows of one class more often than chance "
        "would, going by the training labels. The last two columns say how often a linked row is "
        "nearer than an unlinked one, where 50% is chance. For groups, Links counts memberships. "
        "Untick a relation to leave it out altogether."
    )


def _describe(tuned: Recipe) -> str:
    columns = "" if tuned.plan.blocks else "It chose the features only. "
    learning = "" if tuned.learns else "It chose to learn nothing. "
    return (
        f"{columns}{learning}Each split was tuned without its held-out labels; "
        "the sliders show the first split's choice."
    )
