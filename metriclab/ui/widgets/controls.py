"""Controls that several pages share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from metriclab.evaluation.job import Job
from metriclab.explore.experiment import Experiment
from metriclab.explore.tuning import Tuning, untuned
from metriclab.explore.workspace import Workspace
from metriclab.learners.parameters import Parameter
from metriclab.model.recipe import Recipe
from metriclab.neighbours.vote import K
from metriclab.ui.widgets.live import Slider
from metriclab.ui.widgets.page import explained
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence


def declared_parameters(job: Job, every_method: bool) -> dict[str, Parameter]:
    """The default method's parameters, and then any that only other methods have."""
    found: dict[str, Parameter] = {}
    for method in [job.default_method, *job.methods * every_method]:
        found |= {name: p for name, p in job.recipe(method).declared.items() if name not in found}
    if not getattr(job.data, "relations", None):
        found.pop("alpha", None)  # it weighs the relations against the labels
    return found


def parameter_sliders(
    workspace: Workspace, opening: Experiment, every_method: bool, **defaults: float
) -> list[Slider]:
    """Each starts at its default, which may depend on the first split."""
    sliders, job = [], opening.job
    for name, parameter in declared_parameters(job, every_method).items():
        if parameter.has_slider:
            default = defaults.get(name, parameter.usual(job.preset))
            if default is None:
                default = parameter.default(workspace.facts(opening))
            sliders.append(Slider.of(parameter, default))
    return sliders


def preset_switch(state: PageState, job: Job, explanation: str) -> str:
    return state.choice(
        st.segmented_control,
        "preset",
        "Preset",
        ["auto", "paper"],
        "auto",
        resets=["k", "blocks", "weighted", *declared_parameters(job, every_method=True)],
        help=explanation,
        width="stretch",
    )


def scoring_controls(state: PageState, preset: str) -> dict[str, Any]:
    return {
        "k": state.choice(
            st.selectbox,
            "k",
            "k",
            [*[None] * (preset == "auto"), *range(1, 101)],
            None if preset == "auto" else K,
            format_func=lambda k: str(k or "auto"),
            help="How many neighbours vote. auto suits it to each metric, by training labels.",
        ),
        "seed": state.whole_number("seed", "Seed", 0, help="Fixes the splits and the constraints."),
    }


def tune_button(state: PageState, experiment: Experiment, note: Callable[[Recipe], str]) -> None:
    """Moves the controls to tuned settings, and shows a score that the tuning did not see."""
    job, memory, start = experiment.job, state.memory, untuned(experiment)
    if "tuning" in memory and memory["tuning"].start != start:
        del memory["tuning"]
        st.toast("Tuning stopped, since a setting that it depends on has changed.")
    hint = "Choose the settings by validation on training labels alone."
    if is_off := job.preset == "paper" or not job.scores_labels:
        hint = "Tuning needs the auto preset, and labels to validate on."
    st.button(
        "Tune",
        width="stretch",
        help=hint,
        disabled=is_off or "tuning" in memory,
        on_click=lambda: memory.update(tuning=Tuning(start), tuned=None),
    )
    if "tuning" in memory:
        _await_tuning(state)
    # The score is of the controls as tuning left them, and goes once they move.
    elif (tuned := memory.get("tuned")) and memory.setdefault("tuned_to", experiment) == experiment:
        nested = tuned.nested
        score = f"Nested score: **{nested.accuracy:.1%}** ± {100 * nested.std:.1f}."
        st.success(f"{sentence(nested.error) if nested.error else score} {note(tuned.recipe)}")


@st.fragment(run_every=0.5)
def _await_tuning(state: PageState) -> None:
    tuning = state.memory.get("tuning")
    if tuning and not tuning.outcome.done():
        st.progress(tuning.done, "Tuning…")
    elif tuning:
        state.drop("tuning", "tuned_to")
        with explained():
            tuned = state.memory["tuned"] = tuning.outcome.result()
            state.set(**tuned.settings)
            st.rerun()
