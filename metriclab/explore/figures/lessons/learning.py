"""How a learned metric and its scores follow a setting."""

from collections.abc import Mapping, Sequence

import numpy as np

from metriclab.arrays import Floats
from metriclab.explore.figures.curves import line
from metriclab.explore.figures.matrices import heat_map
from metriclab.explore.figures.style import BLUE, GREY, ORANGE, SEQUENTIAL, Figure, axis, figure
from metriclab.solvers.stochastic import Steps

HEIGHT = 335


def weights_figure(metric: Floats, names: Sequence[str]) -> Figure:
    """The diagonal of M. Rows and range stay put, so that a drag moves only the bars."""
    shares = metric.diagonal() / metric.trace()
    bars = {"type": "bar", "orientation": "h", "x": shares, "y": names, "marker": {"color": GREY}}
    return figure(
        [bars],
        "Feature weights",
        HEIGHT,
        xaxis=axis("share of M's diagonal", range=[0, max(0.5, shares.max())], tickformat=".0%"),
        yaxis=axis("feature", autorange="reversed", showgrid=False, dtick=1),
    )


def task_weights_figure(metrics: Floats, tasks: Sequence[str], names: Sequence[str]) -> Figure:
    """A row for each task: the shares of its metric's diagonal. Numbered features are pooled."""
    diagonals, kinds = metrics.diagonal(axis1=1, axis2=2), [name.split()[0] for name in names]
    shown = list(dict.fromkeys(kinds))
    diagonals = diagonals @ (np.array(kinds)[:, None] == np.array(shown))
    return heat_map(
        diagonals / diagonals.sum(axis=1, keepdims=True), tasks, shown, "Feature weights",
        axes=("task", "feature"), reach=1, digits=".0%", height=HEIGHT,
        zmin=0, colorscale=SEQUENTIAL, showscale=False,
    )  # fmt: skip


def sweep_figure(
    title: str,
    setting: str,
    stops: Sequence[float],
    present: float,
    curves: Mapping[str, tuple[str, Floats]],
    *,
    measure: str = "held-out accuracy",
    lowest: float,
    log: bool = True,
) -> Figure:
    """Each curve is a colour and accuracies of shape (stops, splits). It is drawn as their mean,
    in a band of ± one standard deviation, and a dotted line marks the `present` setting."""
    traces = []
    for name, (colour, accuracies) in curves.items():
        mean, spread = accuracies.mean(axis=1), accuracies.std(axis=1)
        outline = [*stops, *stops[::-1]], np.r_[mean + spread, (mean - spread)[::-1]]
        band = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "mode": "none"}
        traces += [
            line("", *outline, colour, **band, showlegend=False, hoverinfo="skip"),
            line(name, stops, mean, colour) | {"line": {"color": colour, "width": 3}},
        ]
    mark = {"type": "line", "x0": present, "x1": present, "yref": "paper", "y0": 0, "y1": 1}
    ticks = stops if len(stops) < 8 else stops[::2]
    ends = (np.log10 if log else np.array)([stops[0], stops[-1]])
    span = (ends + 0.03 * np.ptp(ends) * np.array([-1, 1])).tolist()
    scale = {"type": "log" if log else "linear", "range": span, "tickvals": list(ticks)}
    return figure(
        traces,
        title,
        HEIGHT,
        xaxis=axis(setting, **scale, zeroline=False),
        yaxis=axis(measure, tickformat=".0%", range=[lowest, 1.01]),
        shapes=[{**mark, "line": {"color": GREY, "dash": "dot", "width": 2}}],
    )


def descent_figure(steps: Steps, shown: int, optimum: float) -> Figure:
    """The run up to its snapshot `shown`. Snapshots are evenly spaced, so time speeds up."""
    places, objectives = np.arange(len(steps.numbers)), steps.objectives
    sizes = np.where(places == shown, 11, 0)[: shown + 1].tolist()
    head = {"mode": "lines+markers", "marker": {"size": sizes, "opacity": 1}, "hoverinfo": "y"}
    traces = [
        line("optimiser", places[: shown + 1], objectives[: shown + 1], BLUE, **head),
        line("exact optimum", places[[0, -1]], [optimum] * 2, ORANGE, hoverinfo="y"),
    ]
    ticks = np.linspace(0, places[-1], 5).round().astype(int)
    labels = {"tickvals": ticks.tolist(), "ticktext": [f"{n:,}" for n in steps.numbers[ticks]]}
    heights = np.log10([optimum / 1.5, objectives.max() * 1.5]).tolist()
    return figure(
        traces,
        f"Step {steps.numbers[shown]:,}: {objectives[shown] / optimum:,.2f} × the optimum",
        HEIGHT,
        xaxis=axis("step (uneven scale)", range=[-2, len(places) + 1], zeroline=False, **labels),
        yaxis=axis("objective", type="log", range=heights, dtick=1, exponentformat="none"),
    )
