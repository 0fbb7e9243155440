"""What do α, λ and the number of constraints do to my data?"""

import numpy as np
import streamlit as st

from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.relational_controls import relational_controls, show_relations

with page("relational") as state:
    with st.sidebar:
        workspace = choose_data(state, tasks=False)
        experiment, sliders = relational_controls(state, workspace)

    steps = [experiment.using("euclidean", "Features")]
    if experiment.recipe.plan.blocks:
        steps.append(experiment.using("context", "Plus context"))
    overview = Overview(state, workspace, [*steps, experiment.using("mrml", "Learned metric")])
    pair = overview.pair
    sliders.on_drag(lambda values: pair.preview(**values)[0])
    overview.show_numbers()

    if learner := pair.after.model.learner:
        drawn, distinct = len(learner.triplets_), len(np.unique(learner.triplets_, axis=0))
        if distinct < 0.9 * drawn:
            st.caption(f"Only {distinct:,} of the {drawn:,} constraints are distinct.")
    show_details(overview, {"Which relation helps?": lambda: show_relations(state, pair)})
