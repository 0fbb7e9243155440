"""Controls that several pages share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from metriclab.evaluation.scoring import score
from metriclab.evaluation.settings import Settings
from metriclab.neighbours.vote import K
from metriclab.ui.labs import Lab
from metriclab.ui.widgets.state import PageState

_PRESET_SETTINGS = (
    "alpha",
    "lam",
    "n_constraints",
    "blocks",
    "weighted",
    "lam1",
    "ratio",
    "semi_supervised",
)


def preset_switch(state: PageState, explanation: str) -> str:
    return state.choice(
        st.segmented_control,
        "preset",
        "Preset",
        ["auto", "paper"],
        "auto",
        resets=_PRESET_SETTINGS,
        help=explanation,
        width="stretch",
    )


def scoring_controls(state: PageState) -> dict[str, Any]:
    left, right = st.columns(2)
    return {
        "k": state.choice(
            left.selectbox, "k", "k", range(1, 26), K, help="How many neighbours vote."
        ),
        "seed": state.choice(
            right.selectbox,
            "seed",
            "Seed",
            range(100),
            0,
            help="Fixes the splits and the constraints.",
        ),
    }


def tune_button(
    state: PageState,
    lab: Lab,
    settings: Settings,
    tuned_fields: tuple[str, ...],
    note: Callable[[Settings], str],
) -> None:
    """Moves the controls to tuned settings, and shows a score that the tuning did not see."""
    explanation = "Choose the settings by validation on training labels alone."
    if st.button(
        "Tune",
        type="primary",
        width="stretch",
        help=explanation,
        disabled=settings.preset == "paper" or lab.is_unlabelled,
    ):
        bar = st.progress(0.0, "Tuning…")
        method = lab.study.default_method
        tuned = lab.study.trial(settings, 0).tune(
            settings, lambda done: bar.progress(0.2 * done, "Tuning…")
        )
        [nested] = score(
            lab.study,
            [method],
            settings,
            tune=True,
            progress=lambda done: bar.progress(0.2 + 0.8 * done, "Scoring the tuning itself…"),
        )
        state.set(**{name: getattr(tuned, name) for name in tuned_fields})
        outcome = (
            nested.error or f"Nested score: **{nested.accuracy:.1%}** ± {100 * nested.std:.1f}."
        )
        state.memory["tuning"] = _untuned(settings, tuned_fields), f"{outcome} {note(tuned)}"
        st.rerun()
    context, message = state.memory.get("tuning", (None, ""))
    if context == _untuned(settings, tuned_fields):
        st.success(message)


def _untuned(settings: Settings, tuned_fields: tuple[str, ...]) -> Settings:
    return settings.but(**dict.fromkeys(tuned_fields))
