"""Each step's accuracy against the number of labels."""

from collections.abc import Sequence

import streamlit as st

from metriclab.errors import InputError
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.curves import accuracy_curves
from metriclab.explore.situations import curve_labels
from metriclab.explore.workspace import Workspace
from metriclab.ui.widgets.live import chart


def show_learning_curve(workspace: Workspace, steps: Sequence[Experiment]) -> None:
    job = steps[-1].job
    if not job.scores_labels:
        st.info("No label is scored here, so there is no curve over the number of labels.")
        return
    if not (counts := curve_labels(job)):
        raise InputError("There are too few labels for a curve.")
    bar, results = st.progress(0.0), []
    for count in counts:
        results.append([workspace.result(step.but(n_labels=count)) for step in steps])
        bar.progress(len(results) / len(counts))
    bar.empty()
    titles = [step.title for step in steps]
    chart("curve", accuracy_curves(counts, results, "number of labels", True, titles))
    st.caption(
        "The other sliders stay as they are. Bars are one standard deviation over the draws of "
        "the labels. Where two curves meet, the later step has stopped paying."
    )
