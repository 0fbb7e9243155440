"""The row of held-out accuracies."""

from collections.abc import Sequence

import streamlit as st

from metriclab.evaluation.results import Result
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.ui.widgets.text import sentence


def show_scores(workspace: Workspace, sides: Sequence[Experiment]) -> None:
    """Each side's accuracy and its gain over the one before, then the majority rate."""
    if workspace.is_unlabelled:
        st.info("There are no labels, so the metric follows the relations alone and has no score.")
        return
    results = [workspace.result(side) for side in sides]
    scored = [result for result in results if not result.error]
    places = st.columns(len(sides) + 1)
    for place, side, result, previous in zip(
        places, sides, results, [None, *results], strict=False
    ):
        if result.error:
            place.metric(
                side.title,
                "none",
                delta_description="failed on a split",
                help=sentence(result.error),
            )
        else:
            gain, margin = _gain(result, previous)
            place.metric(
                side.title,
                f"{result.accuracy:.1%} ± {100 * result.std:.1f}",
                gain,
                delta_color="off" if margin else "normal",
                delta_description=margin or None,
                help=f"Held-out kNN accuracy with k = {result.k}, ± its standard deviation "
                "over the splits. Below it, the gain over the figure to its left.",
            )
    if scored:
        places[-1].metric(
            "Majority class",
            f"{scored[0].majority:.1%}",
            delta_description=scored[0].extent,
            help="The accuracy of always naming the largest class.",
        )


def explain_missing_scores(workspace: Workspace, sides: Sequence[Experiment]) -> None:
    for side in () if workspace.is_unlabelled else sides:
        if error := workspace.result(side).error:
            st.warning(f"{side.title} failed on at least one split. {sentence(error)}")


def _gain(result: Result, previous: Result | None) -> tuple[str | None, str]:
    if previous is None or previous.error:
        return None, "held-out kNN accuracy"
    gain, margin = result.gain_over(previous)
    return f"{100 * gain:+z.1f}", "" if abs(gain) > margin else "within noise"
