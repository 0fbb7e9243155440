"""The sidebar for transfer."""

import streamlit as st

from metriclab.evaluation.diagnostics import strong_ratio
from metriclab.evaluation.transfer import TaskJob, TransferJob
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.learners.parameters import count_stops
from metriclab.ui.widgets.controls import (
    declared_parameters,
    parameter_sliders,
    preset_switch,
    scoring_controls,
    tune_button,
)
from metriclab.ui.widgets.live import LiveSliders, Slider
from metriclab.ui.widgets.omega_controls import entry_names, omega_controls
from metriclab.ui.widgets.state import PageState

FIRST_LABELS = 10
FIRST_RELATIONS = 6
MAX_LABELS = 2000


def transfer_controls(
    state: PageState, workspace: Workspace, every_method: bool = False, method: str = "tml"
) -> tuple[Experiment, LiveSliders]:
    job, of_relations = workspace.job, workspace.relations_are_tasks
    assert isinstance(job, TransferJob)
    scarce = method == "mtml" and not of_relations
    if isinstance(job, TaskJob):
        target = state.choice(
            st.selectbox,
            "target",
            "Target",
            job.data.task_names,
            job.target_name,
            resets=("sources", "selected", "cell", "omega", *entry_names(job.data.task_names)),
            help="The task that is short of labels.",
        )
        job = job.but(target=target, scarce=scarce)
    main, tuning, more = st.container(), st.container(), st.expander("Sources, preset, scoring")
    with more:
        sources = state.choices(
            "sources",
            "Sources",
            job.candidates,
            job.candidates[:FIRST_RELATIONS] if of_relations else job.candidates,
            placeholder="none",
            help="The tasks, or relations, that may help.",
        )
        preset = preset_switch(
            state,
            job,
            "auto prepares the columns, and trusts a source as far as the labels bear it out. "
            "paper is TML as published.",
        )
        switches = {
            name: not (of_relations or scarce)
            and state.toggle(name, parameter.title, parameter.usual(preset), help=parameter.hint)
            for name, parameter in declared_parameters(job, every_method).items()
            if parameter.scale == "switch"
        }
        scoring = scoring_controls(state, preset)
    job = job.but(preset=preset, sources=sources, **scoring)
    _ = job.held_out  # names the cause if the target cannot be scored
    # Never every label: all the draws would be one, and the spread a false zero.
    most = min(max(4 * job.max_labels // 5, 2), MAX_LABELS)
    least = min(job.fewest_labels, most)
    labels = Slider(
        "n_labels",
        "Labels for each task" if scarce else "Target labels",
        "Transfer pays most when they are few.",
        count_stops(least, most),
        most if of_relations else min(FIRST_LABELS, most),
    )
    # The other sliders' defaults follow the number of labels.
    count = state.number("n_labels", labels.offering(state).stops, labels.default)
    opening = Experiment.of(job).but(n_labels=count, **switches, **scoring)
    defaults = {}
    if of_relations:  # under a weak pull, Ω cannot tell a relation from its shuffled copies
        defaults["ratio"] = workspace.extras(
            ("ratio", opening), lambda: strong_ratio(opening.job, opening.recipe)
        )
    with main:
        others = parameter_sliders(workspace, opening, every_method, **defaults)
        sliders = LiveSliders(state, [labels, *others])
        experiment = opening.but(**sliders.values)
        if method == "tml":
            experiment = omega_controls(state, workspace, experiment, sources)
    if sources and not of_relations and not scarce:
        with tuning:
            note = "Each source stood in for the target, so no target label was used."
            tune_button(state, experiment, lambda _: note)
    return experiment.using(method), sliders
