"""Does a learned distance help, and what do α, λ and the number of labels do?"""

import streamlit as st

from metriclab.explore.answers import relational_answer, relational_question, relational_steps
from metriclab.explore.examples import RELATIONAL
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.learning_curve import show_learning_curve
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.heading import Heading
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.relational_controls import relational_controls, show_relations

with page("relational", RELATIONAL) as state:
    heading = Heading(state, "Learn a distance from links", RELATIONAL)
    with st.sidebar:
        workspace = choose_data(state, tasks=False)
        experiment, sliders = relational_controls(state, workspace)
    heading.ask(relational_question(experiment.job))

    overview = Overview(state, workspace, relational_steps(experiment))
    sliders.on_drag(overview.preview)
    overview.show_numbers()
    heading.answer(
        relational_answer(overview.results)
        if experiment.job.is_scored
        else "There is no score: that takes four labels in your file, of two classes or more. You "
        "can still teach the metric, under the plots."
    )

    tabs = {
        "Which relation helps?": lambda: show_relations(state, overview.pair),
        "Learning curve": lambda: show_learning_curve(workspace, overview.steps),
    }
    show_details(overview, tabs)
