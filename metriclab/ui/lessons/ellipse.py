"""Edit a 2 × 2 metric by hand, and watch kNN change its mind."""

import numpy as np
import streamlit as st

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import hide, labelled_rows
from metriclab.explore.figures.lessons.geometry import neighbourhood_figures
from metriclab.explore.figures.style import Figure
from metriclab.learners.parameters import even_stops
from metriclab.model.folds import deal
from metriclab.neighbours.vote import K, vote
from metriclab.solvers.psd import psd_root
from metriclab.ui.lessons.layout import show_formula, show_plots, suggest
from metriclab.ui.widgets.live import LiveSliders, Slider, Values
from metriclab.ui.widgets.state import PageState

TITLE = "A metric is an ellipse"
WEIGHTS = even_stops(0.1, 4, 40)
SLIDERS = (
    Slider("m11", "M₁₁", "How much a step along x₁ counts.", WEIGHTS, 1),
    Slider("m22", "M₂₂", "How much a step along x₂ counts.", WEIGHTS, 1),
    Slider(
        "tilt",
        "Tilt",
        "M₁₂ = tilt · √(M₁₁ M₂₂), which keeps M positive semi-definite.",
        even_stops(-0.98, 0.98, 99),
        0,
    ),
)
CLASSES = ("A", "B")


def stripes(n: int = 60, seed: int = 6) -> tuple[Floats, Ints]:
    """Four thin diagonal stripes of alternating class."""
    rng = np.random.default_rng(seed)
    stripe = np.arange(n) % 4
    across, along = 0.45 * (stripe - 1.5) + rng.normal(0, 0.05, n), rng.uniform(-2, 2, n)
    return np.column_stack([along + across, along - across]), stripe % 2


POINTS, CODES = stripes()
QUERY = np.array([0.225, -0.225])  # in a stripe of class A


def show(state: PageState) -> None:
    with st.sidebar:
        sliders = LiveSliders(state, SLIDERS)
    suggest(
        "Raise M₁₁. The ellipse narrows along x₁.",
        "Put M₁₁ back to 1, and drag the tilt fully left. The ellipse lies along the stripes, "
        "the query's vote turns to A, and accuracy rises.",
        "Drag the tilt fully right. Accuracy is no better than a guess.",
    )
    st.markdown(
        "A matrix M says how much each direction counts in a distance. The points at distance 1 "
        f"from a query form an ellipse, and its shape decides which {K} neighbours vote on the "
        "query's class. Metric learning chooses M for you; here you choose it."
    )
    captions = {
        "regions": "Ringed points vote on the star. The shading is kNN's answer at each place.",
        "mapped": "Each point x is moved to √M x. The ellipse is now a circle of radius 1.",
    }
    show_plots(sliders, _figures, captions)
    metric = _metric(sliders.values)
    (m11, m12), (_, m22) = metric
    numbers = show_formula(
        r"d^2(x, y) = (x - y)^\top M \, (x - y) \qquad "
        rf"M = \begin{{pmatrix}} {m11:.2f} & {m12:.2f} \\ {m12:.2f} & {m22:.2f} \end{{pmatrix}}"
    )
    for title, scored in (("Euclidean", np.eye(2)), ("Your M", metric)):
        accuracies = _accuracies(scored)
        numbers.metric(
            title,
            f"{accuracies.mean():.1%} ± {100 * accuracies.std():.1f}",
            delta_description=f"held-out kNN accuracy, {len(accuracies)} folds",
        )
    numbers.metric("Majority class", f"{np.bincount(CODES).max() / len(CODES):.1%}")


def _metric(values: Values) -> Floats:
    m11, m22 = values["m11"], values["m22"]
    m12 = values["tilt"] * (m11 * m22) ** 0.5
    return np.array([[m11, m12], [m12, m22]])


def _figures(values: Values) -> dict[str, Figure]:
    regions, mapped = neighbourhood_figures(POINTS, CODES, CLASSES, QUERY, _metric(values))
    return {"regions": regions, "mapped": mapped}


def _accuracies(metric: Floats) -> Floats:
    mapped, accuracies = POINTS @ psd_root(metric), []
    for held in deal(CODES, np.arange(len(CODES)), 0, "folds"):
        known = labelled_rows(hide(CODES, held))
        winners = vote(mapped[known], CODES[known], mapped[held]).winners
        accuracies.append(np.mean(winners == CODES[held]))
    return np.array(accuracies)
