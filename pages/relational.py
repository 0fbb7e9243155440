"""What do α, λ and the number of constraints do to my data?"""

import numpy as np
import streamlit as st

from metriclab.explore.figures.comparison import Side
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.stage import Stage
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.relational_controls import relational_controls, show_relations

with page("relational") as state:
    with st.sidebar:
        lab = choose_data(state, tasks=False)
        settings, sliders = relational_controls(state, lab)

    steps = [Side("Features", "euclidean", settings)]
    if settings.blocks or settings.weighted:
        steps.append(
            Side("Plus context" if settings.blocks else "Plus scaling", "context", settings)
        )
    stage = Stage(state, lab, [*steps, Side("Learned metric", "mrml", settings)])
    explorer = stage.explorer
    sliders.on_drag(lambda values: explorer.preview(settings.but(**values))[0])
    stage.show_numbers()

    if learner := explorer.after.fit.learner:
        drawn, distinct = len(learner.triplets_), len(np.unique(learner.triplets_, axis=0))
        if distinct < 0.9 * drawn:
            st.caption(f"Only {distinct:,} of the {drawn:,} constraints are distinct.")
    show_details(explorer, {"Which relation helps?": lambda: show_relations(state, explorer)})
