"""The parts that every lesson is made of."""

from collections.abc import Callable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.explore.figures.style import Figure
from metriclab.ui.widgets.live import LiveSliders, Values, chart


def show_plots(
    sliders: LiveSliders,
    figures: Callable[[Values], Mapping[str, Figure]],
    captions: Mapping[str, str],
    extra: Callable[[], object] | None = None,
) -> None:
    """Plots that follow the sliders, each over its caption. `extra` fills a last column."""
    sliders.on_drag(figures)
    drawn = figures(sliders.values)
    # Keyed, so that the next lesson's plots do not take over these ones' elements.
    places = st.container(key=f"plots_{next(iter(captions))}").columns(len(captions) + bool(extra))
    for place, (key, caption) in zip(places, captions.items(), strict=False):
        with place:
            chart(key, drawn[key], live=True)
            st.caption(caption)
    if extra:
        with places[-1]:
            extra()


def show_formula(latex: str) -> DeltaGenerator:
    """Returns the container for the lesson's numbers, which is dimmed during a drag."""
    st.container(key="formula").latex(
        rf"\rule[-1em]{{0pt}}{{2.7em}} {latex}"
    )  # a strut, or fractions are clipped
    return st.container(key="scores", horizontal=True)


def suggest(*experiments: str) -> None:
    steps = "\n".join(f"1. {experiment}" for experiment in experiments)
    st.sidebar.container(key="suggestions").markdown(f"**Try this**\n{steps}")
