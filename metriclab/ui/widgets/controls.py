"""Controls that several pages share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from metriclab.evaluation.job import Job
from metriclab.evaluation.scoring import score
from metriclab.evaluation.tuning import Tuner, tuned_names
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.learners.parameters import Parameter
from metriclab.model.recipe import Recipe
from metriclab.neighbours.vote import K
from metriclab.ui.widgets.live import Slider
from metriclab.ui.widgets.state import PageState


def declared_parameters(job: Job, every_method: bool) -> dict[str, Parameter]:
    """The default method's parameters, and then any that only other methods have."""
    found: dict[str, Parameter] = {}
    for method in [job.default_method, *job.methods * every_method]:
        found |= {name: p for name, p in job.recipe(method).declared.items() if name not in found}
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


def tune_button(
    state: PageState, workspace: Workspace, experiment: Experiment, note: Callable[[Recipe], str]
) -> None:
    """Moves the controls to tuned settings, and shows a score that the tuning did not see."""
    job, names = experiment.job, tuned_names(experiment.recipe)
    kept = {name: value for name, value in experiment.recipe.settings.items() if name not in names}
    if st.button(
        "Tune",
        type="primary",
        width="stretch",
        help="Choose the settings by validation on training labels alone.",
        disabled=job.preset == "paper" or job.ranks_links or workspace.is_unlabelled,
    ):
        bar, start = st.progress(0.0, "Tuning…"), job.recipe(**kept)
        fixed, evidence = frozenset(kept), job.evidence(0).cases[0]
        tuned = Tuner(evidence, fixed, lambda done: bar.progress(0.2 * done, "Tuning…"))(start)
        [nested] = score(
            job,
            [start],
            tune=True,
            fixed=fixed,
            progress=lambda done: bar.progress(0.2 + 0.8 * done, "Scoring the tuning itself…"),
        )
        chosen = tuned.settings | tuned.values(evidence.facts(tuned.plan))
        state.set(**{name: chosen[name] for name in names})
        outcome = (
            nested.error or f"Nested score: **{nested.accuracy:.1%}** ± {100 * nested.std:.1f}."
        )
        state.memory["tuning"] = (job, kept), f"{outcome} {note(tuned)}"
        st.rerun()
    context, message = state.memory.get("tuning", (None, ""))
    if context == (job, kept):
        st.success(message)
