"""Letting the user set Ω."""

import pandas as pd
import streamlit as st

from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.learners.parameters import even_stops
from metriclab.solvers.omega import correlation_form
from metriclab.ui.widgets.state import PageState

CHOICES = {"learned": "learned", "alike": "all alike", "edited": "edit"}
STOPS = even_stops(-1, 1, 201)
ENTRY = "With the target"


def entry_names(sources: tuple[str, ...]) -> list[str]:
    """As the page's link holds them."""
    return [f"omega {source}" for source in sources]


def omega_controls(
    state: PageState, workspace: Workspace, experiment: Experiment, sources: tuple[str, ...]
) -> Experiment:
    """The experiment, with the Ω that the user asks for."""
    if not sources:
        return experiment
    names = entry_names(sources)
    choice = state.choice(
        st.segmented_control,
        "omega",
        "Ω (omega)",
        list(CHOICES),
        "learned",
        resets=names,
        format_func=CHOICES.get,
        width="stretch",
        help="How much each source counts. Learn that from the target's labels, trust all sources "
        "alike, or edit the entries. The scores beside the strip of Ω show what it is worth.",
    )
    if choice != "edited":
        return experiment.but(omega=choice)
    learned = correlation_form(workspace.embedding(experiment).model.learner.omega_)[-1, :-1]
    entries = [state.number(n, STOPS, value) for n, value in zip(names, learned, strict=True)]
    state.set(**dict(zip(names, entries, strict=True)))  # so that they stay when a slider moves
    key = f"omega_{hash((sources, *entries))}"

    def store() -> None:
        for place, edit in st.session_state[key]["edited_rows"].items():
            state.set(**{names[place]: edit.get(ENTRY) or 0})

    column = st.column_config.NumberColumn(min_value=-1, max_value=1, step=0.01, format="%.2f")
    st.data_editor(
        pd.DataFrame({"Source": sources, ENTRY: entries}),
        key=key,
        on_change=store,
        hide_index=True,
        disabled=["Source"],
        column_config={ENTRY: column},
    )
    if sum(entry**2 for entry in entries) > 1.05:
        st.caption("In an Ω the squares of these add up to 1 at most, so they are scaled down.")
    return experiment.but(omega=dict(zip(sources, entries, strict=True)))
