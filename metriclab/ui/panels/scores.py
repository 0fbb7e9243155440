"""The row of held-out scores."""

from collections.abc import Sequence

import streamlit as st

from metriclab.evaluation.results import LinkResult, Result
from metriclab.explore.answers import verdict
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.ui.widgets.text import sentence

REMARKS = {"unclear": "within noise", "same": "no change"}


def show_scores(workspace: Workspace, sides: Sequence[Experiment]) -> None:
    """Each side's score and its gain over the one before, then what needs no distance at all."""
    results = [workspace.result(side) for side in sides]
    for side, result, previous in zip(sides, results, [None, *results], strict=False):
        if result.error:
            reason = sentence(result.error)
            st.metric(side.title, "none", delta_description="failed on a split", help=reason)
        else:
            _show_score(side.title, result, previous)
    for result in [result for result in results if not result.error][:1]:
        if isinstance(result, LinkResult):
            _show_score("Common neighbours", result.common_neighbours, None)
        else:
            hint = "The accuracy of always naming the largest class."
            st.metric("Majority class", f"{result.majority:.1%}", help=hint)


def explain_missing_scores(workspace: Workspace, sides: Sequence[Experiment]) -> None:
    for side in sides:
        if error := workspace.result(side).error:
            st.warning(f"{side.title} failed on at least one split. {sentence(error)}")


def _show_score(title: str, result: Result, previous: Result | None) -> None:
    gain, remarks = None, []
    if previous and not previous.error:
        gain = f"{100 * result.gain_over(previous)[0]:+z.1f}"
        if remark := REMARKS.get(verdict(result, previous)):
            remarks.append(remark)
    is_clear = not remarks
    if isinstance(result, LinkResult):
        remarks.append(f"{result.hits_at_10:.0%} hits at 10")
        title += ", AUC"
        meaning = "How often a hidden link ranks above a pair that is not linked"
    else:
        remarks += ["held-out kNN accuracy"] * (previous is None)
        meaning = f"How often the nearest labelled rows (k = {result.k}) vote for a hidden label"
    st.metric(
        title,
        f"{result.accuracy:.1%} ± {100 * result.std:.1f}",
        gain,
        delta_color="normal" if is_clear else "off",
        delta_arrow="auto" if is_clear else "off",
        delta_description=", ".join(remarks) or None,
        help=f"{meaning}, ± its standard deviation over the splits ({result.extent})."
        + " Below it, the gain over the figure to its left." * bool(gain),
    )
