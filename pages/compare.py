"""Which method should I use?"""

import streamlit as st

from metriclab.data.dataset import TaskData
from metriclab.errors import InputError
from metriclab.explore.answers import situation
from metriclab.ui.panels.compare import Comparison
from metriclab.ui.panels.sweeps import show_curve, show_grid, show_sweep
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.heading import Heading
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.relational_controls import relational_controls
from metriclab.ui.widgets.transfer_controls import transfer_controls

VIEWS = {
    "Scores": ("Which method should I use to {}?", Comparison.show_scores),
    "Before and after": ("Which of two methods is the better way to {}?", Comparison.show_pair),
    "Learning curve": ("Which method is best with few labels, and with many?", show_curve),
    "Sweep": ("How much does one setting matter?", show_sweep),
    "Heat map": ("How do two settings act together?", show_grid),
}

with page("compare") as state:
    heading = Heading(state, "Compare methods")
    with heading.beside:
        view = state.choice(
            st.segmented_control,
            "view",
            "View",
            list(VIEWS),
            "Scores",
            label_visibility="collapsed",
        )
    with st.sidebar:
        workspace = choose_data(state)
        controls = (
            transfer_controls if isinstance(workspace.data, TaskData) else relational_controls
        )
        experiment, sliders = controls(state, workspace, every_method=True)
    sliders.on_drag(lambda values: {})
    if not experiment.job.is_scored:
        raise InputError("No method can be scored: that takes four labels, of two classes or more.")

    question, show = VIEWS[view]
    heading.ask(question.format(situation(experiment.job)))
    heading.answer(show(Comparison(state, workspace, experiment, sliders)))
