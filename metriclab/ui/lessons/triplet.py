"""One constraint, and what it costs to break it."""

import numpy as np
import streamlit as st

from metriclab.arrays import Floats
from metriclab.constraints.hinges import Constraints
from metriclab.explore.figures.lessons.geometry import hinge_figure, triplet_figure
from metriclab.explore.figures.style import Figure
from metriclab.learners.parameters import even_stops
from metriclab.ui.lessons.layout import show_formula, show_plots, suggest
from metriclab.ui.widgets.live import LiveSliders, Slider, Values
from metriclab.ui.widgets.state import PageState

TITLE = "A triplet and its hinge loss"
WEIGHTS = even_stops(0.3, 3, 28)
SLIDERS = (
    Slider("far", "Position of far", "Moves the far point along x₁.", even_stops(0, 2.5, 26), 1),
    Slider("weight1", "M₁₁", "How much a step along x₁ counts.", WEIGHTS, 1),
    Slider("weight2", "M₂₂", "How much a step along x₂ counts.", WEIGHTS, 1),
)
NEAR = np.array([-0.5, 1.2])
FAR_HEIGHT = 0.5


def show(state: PageState) -> None:
    with st.sidebar:
        sliders = LiveSliders(state, SLIDERS)
    suggest(
        "Move far to 1.3. The order is now right, but the loss is not yet zero.",
        "Move it to 1.6 and beyond. Past the margin, there is nothing more to gain.",
        "Put it back at 1. A learner cannot move points, so set M₁₁ to 2 and M₂₂ to 0.4: "
        "the loss is zero that way too.",
    )
    st.markdown(
        "A triplet says that an **anchor** should be closer to **near** (a classmate, or an entity "
        "that it links to) than to **far**, by a margin of 1 in squared distance. The hinge loss "
        "is the shortfall. MRML seeks the M with a small mean loss over many triplets."
    )
    captions = {
        "triplet": "The loss is zero once far lies beyond the grey band, which is the margin.",
        "hinge": "The dot is this triplet. In the grey band the order is right, but too narrowly.",
    }
    show_plots(sliders, _figures, captions)
    far, metric, _, loss = _measure(sliders.values)
    show_formula(
        r"\text{loss} = \max\bigl(0,\; 1 + d^2(\text{anchor}, \text{near})"
        r" - d^2(\text{anchor}, \text{far})\bigr)"
        rf" = \max\bigl(0,\; 1 + {_squared(NEAR, metric)} - {_squared(far, metric)}\bigr)"
        rf" = \mathbf{{{loss:.2f}}}"
    )


def _measure(values: Values) -> tuple[Floats, Floats, float, float]:
    """The far point, M, far's lead over near, and the loss."""
    far = np.array([values["far"], FAR_HEIGHT])
    metric = np.diag([values["weight1"], values["weight2"]])
    points = np.array([[0, 0], NEAR, far])
    triplet = Constraints.from_triplets(points, np.array([[0, 1, 2]]), np.ones(1))
    # Rounded, so that a triplet exactly on an edge gets that edge's verdict.
    return far, metric, round(triplet.values(metric).item(), 9), round(triplet.loss(metric), 9)


def _figures(values: Values) -> dict[str, Figure]:
    far, metric, lead, loss = _measure(values)
    return {"triplet": triplet_figure(NEAR, far, metric), "hinge": hinge_figure(lead, loss)}


def _squared(point: Floats, metric: Floats) -> str:
    terms = (rf"{m:g} \cdot {abs(x):g}^2" for m, x in zip(metric.diagonal(), point, strict=True))
    return rf"\underbrace{{({' + '.join(terms)})}}_{{\textstyle {point @ metric @ point:.2f}}}"
