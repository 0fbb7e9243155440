"""Where the signs of Ω come from, and when transfer stops paying."""

from functools import cache

import numpy as np
import streamlit as st

from metriclab.arrays import Floats
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.lessons.learning import HEIGHT, sweep_figure, task_weights_figure
from metriclab.explore.figures.matrices import omega_figure
from metriclab.explore.figures.style import BLUE, GREY, Figure
from metriclab.learners.parameters import count_stops, log_stops
from metriclab.ui.lessons.layout import show_formula, show_plots, suggest
from metriclab.ui.panels.scores import show_scores
from metriclab.ui.widgets.live import LiveSliders, Slider, Values
from metriclab.ui.widgets.state import PageState
from metriclab.ui.workspaces import sample_workspace

TITLE = "Transfer and the signs of Ω"
SAMPLE = "planted_tasks"
SOURCES = ("positive", "negative", "unrelated")
TASKS = (*SOURCES, "target")
LAM1 = 5e-3
SWEPT = (4, 6, 10, 20, 40, 100)
SLIDERS = (
    Slider("n_labels", "Target labels", "The sources keep all of theirs.", count_stops(4, 100), 10),
    Slider(
        "ratio", "λ₂ (lambda 2), times λ₁", "The pull towards the sources.", log_stops(0.01, 1), 1
    ),
)


def show(state: PageState) -> None:
    workspace = sample_workspace(SAMPLE)
    with st.sidebar:
        sliders = LiveSliders(state, SLIDERS)
    suggest(
        "Read the last row of Ω: plus, minus and about zero.",
        "Go down to 6 labels. TML beats learning from the target alone.",
        "Go up to 100. The signs are clearer, but the gain is gone.",
        "Back at 6 labels, drag λ₂ fully left. With no pull to speak of, the gain goes too.",
    )
    st.markdown(
        "TML pulls the metric of a target with few labels towards a blend of other tasks' metrics, "
        "and Ω holds the recipe. This target needs feature *u*. Source **positive** uses *u* and "
        "*v*, so it is added; **negative** uses *v* alone, so it is subtracted to offset *v*; "
        "**unrelated** uses *w*, and is left out."
    )
    rested = sliders.values["ratio"]

    def figures(values: Values) -> dict[str, Figure]:
        model = workspace.embedding(_side("tml", **values)).model
        metrics = np.array([*model.learner.source_metrics_, model.metric])
        # A curve takes too many fits for a drag, so it waits for λ₂ to rest, and names its λ₂.
        title, curves = f"Learning curve at λ₂ / λ₁ = {rested:g}", _curves(rested)
        return {
            "tasks": task_weights_figure(metrics, TASKS, model.column_names),
            "omega": omega_figure(model.learner.omega_, TASKS, raw=False, height=HEIGHT),
            "by_labels": sweep_figure(
                title, "target labels", SWEPT, values["n_labels"], curves, lowest=0.55
            ),
        }

    captions = {
        "tasks": "Each row is a task's metric. With few labels, the target leans on noise.",
        "omega": "Blue is added, orange subtracted. Between sources, TML assumes zero.",
        "by_labels": "Where the curves meet, transfer has stopped paying. Bands are the spread.",
    }
    show_plots(sliders, figures, captions)
    after = _side("tml", **sliders.values)
    sides = [after.using("rdml", "Target alone (RDML)"), after]
    omega = workspace.embedding(sides[-1]).model.learner.omega_
    blend = "".join(
        rf"{beta:+.2f}\, M_\text{{{name}}}"
        for name, beta in zip(SOURCES, omega[-1, :-1] / omega.diagonal()[:-1], strict=True)
    )
    formula = (
        r"M_\text{target} \text{ is pulled towards } \allowbreak \textstyle\sum_i"
        rf" (\Omega_{{i,\text{{target}}}} / \Omega_{{ii}})\, M_i = {blend}"
        rf"\quad (\lambda_2 = {np.format_float_positional(round(rested * LAM1, 8))})"
    )
    with show_formula(formula):
        show_scores(workspace, sides)


def _side(method: str, n_labels: int, ratio: float) -> Experiment:
    fixed: Values = {"target": "target", "sources": SOURCES, "n_constraints": 1000, "lam1": LAM1}
    return sample_workspace(SAMPLE).experiment(
        method, preset="paper", n_labels=n_labels, ratio=ratio, **fixed
    )


@cache  # bounded by the slider's stops
def _curves(ratio: float) -> dict[str, tuple[str, Floats]]:
    def accuracies(method: str) -> Floats:
        sides = (_side(method, n_labels=n, ratio=ratio) for n in SWEPT)
        scores = [sample_workspace(SAMPLE).result(side).accuracies for side in sides]
        # Few labels get twice the draws. Repeating the others keeps their mean and spread.
        return np.array([np.resize(row, max(map(len, scores))) for row in scores])

    return {"target alone": (GREY, accuracies("rdml")), "TML": (BLUE, accuracies("tml"))}
