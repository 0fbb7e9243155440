"""The sidebar for transfer."""

import streamlit as st

from metriclab.data.dataset import TaskData
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.transfer import TransferStudy
from metriclab.evaluation.transfer_trial import usual_ratio
from metriclab.ui.labs import Lab
from metriclab.ui.widgets.controls import preset_switch, scoring_controls, tune_button
from metriclab.ui.widgets.live import LiveSliders, Slider, count_stops, log_stops
from metriclab.ui.widgets.state import PageState

FIRST_LABELS = 10
FIRST_RELATIONS = 6
MAX_LABELS = 2000
LAM1S = log_stops(1e-4, 1)
RATIOS = log_stops(0.01, 10)
COUNTS = count_stops(20, 5000)


def transfer_controls(
    state: PageState, lab: Lab, scarce: bool = False
) -> tuple[Settings, LiveSliders]:
    study, target = lab.study, None
    assert isinstance(study, TransferStudy)
    if isinstance(lab.data, TaskData):
        target = state.choice(
            st.selectbox,
            "target",
            "Target",
            lab.data.task_names,
            study.target(Settings()),
            resets=("sources", "selected", "pinned", "cell"),
            help="The task that is short of labels.",
        )
    main, tuning, more = st.container(), st.container(), st.expander("Sources, preset, scoring")
    with more:
        candidates = study.candidates(Settings(target=target))
        sources = state.choices(
            "sources",
            "Sources",
            candidates,
            candidates[:FIRST_RELATIONS] if lab.transfer else candidates,
            placeholder="none",
            help="The tasks, or relations, that may help.",
        )
        usual = study.settings(
            preset_switch(state, "auto prepares the columns. paper only standardises them.")
        )
        semi_supervised = (
            not lab.transfer
            and not scarce
            and state.toggle(
                "semi_supervised",
                "Use unlabelled rows",
                usual.semi_supervised,
                help="TML also learns from the target's unlabelled rows, if they form clusters.",
            )
        )
        settings = usual.but(
            target=target,
            sources=sources,
            semi_supervised=semi_supervised,
            scarce=scarce,
            **scoring_controls(state),
        )
    study.held_out(settings)  # names the cause if the target cannot be scored
    # Never every label: all the draws would be one, and the spread a false zero.
    most = min(max(4 * study.max_labels(settings) // 5, 2), MAX_LABELS)
    n_labels = most if lab.transfer else FIRST_LABELS
    ratio = usual_ratio(n_labels, len(sources))
    if lab.transfer:  # under a weak pull, Ω cannot tell a relation from its shuffled copies
        opening = settings.but(n_labels=n_labels)
        ratio = lab.extras(("ratio", opening), lambda: study.strong_ratio(opening))
    with main:
        sliders = LiveSliders(
            state,
            [
                Slider(
                    "n_labels",
                    "Labels for each task" if scarce else "Target labels",
                    "Transfer pays most when they are few.",
                    count_stops(min(4, most), most),
                    n_labels,
                ),
                Slider(
                    "lam1", "λ₁ (lambda 1)", "Regularisation: larger shrinks M.", LAM1S, usual.lam1
                ),
                Slider(
                    "ratio",
                    "λ₂ (lambda 2), times λ₁",
                    "The pull towards the other tasks.",
                    RATIOS,
                    usual.ratio or ratio,
                ),
                Slider(
                    "n_constraints",
                    "Number of constraints",
                    "The most that each task learns from.",
                    COUNTS,
                    usual.n_constraints,
                ),
            ],
        )
    settings = settings.but(**sliders.values)
    if not lab.transfer and not scarce:
        with tuning:
            tune_button(
                state,
                lab,
                settings,
                ("lam1", "ratio"),
                lambda _: "Each source stood in for the target, so no target label was used.",
            )
    return settings, sliders
