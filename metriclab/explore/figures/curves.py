"""Line and bar charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.evaluation.results import LinkResult, Result
from metriclab.explore.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    Figure,
    axis,
    class_colour,
    figure,
    plain,
    shortened,
)
from metriclab.learners.registry import METHODS

N_BARS = 15


def line(name: str, x: Any, y: Any, colour: str, **options: Any) -> dict[str, Any]:
    points = {"x": np.asarray(x, dtype=float), "y": np.asarray(y, dtype=float)}
    return {
        "type": "scatter",
        "name": plain(name),
        **points,
        "mode": "lines",
        "line": {"color": colour},
        **options,
    }


def measure(result: Result) -> str:
    return "AUC on hidden links" if isinstance(result, LinkResult) else "Held-out accuracy"


def convergence_figure(history: Floats) -> Figure:
    steps, (objectives, bounds) = np.arange(len(history)), history.T
    low = max(bounds.min(), objectives[-1] - 2 * np.ptp(objectives) - 0.01 * abs(objectives[-1]))
    pad = 0.05 * (objectives.max() - low) + 1e-9
    traces = [
        line("objective", steps, objectives, BLUE),
        line("lower bound", steps, bounds, ORANGE),
    ]
    value_axis = axis("value", range=[low - pad, objectives.max() + pad])
    return figure(traces, "Convergence", 260, xaxis=axis("step"), yaxis=value_axis)


def spectrum_figure(metric: Floats) -> Figure:
    eigenvalues = np.linalg.eigvalsh(metric)[::-1].clip(0)
    bars = {
        "type": "bar",
        "x": np.arange(len(metric)) + 1,
        "y": eigenvalues,
        "marker": {"color": BLUE},
    }
    return figure([bars], "Spectrum of M", 260, xaxis=axis("direction"), yaxis=axis("eigenvalue"))


def bars_figure(
    series: Mapping[str, Floats],
    names: Sequence[str],
    title: str,
    unit: str,
    height: int = 460,
    sort: bool = True,
) -> Figure:
    """One or two series over named rows: those largest in size, largest on top."""
    sizes = np.max(np.abs(list(series.values())), axis=0)
    order = (np.argsort(-sizes, kind="stable") if sort else np.arange(len(sizes)))[:N_BARS]
    colours = [GREY, BLUE][-len(series) :]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": values[order],
            "marker": {"color": colour},
            "hoverinfo": "x",
        }
        for (name, values), colour in zip(series.items(), colours, strict=True)
    ]
    ticks = {
        "tickvals": list(range(len(order))),
        "ticktext": [plain(shortened(names[i], 40)) for i in order],
    }
    rows = axis(
        "", **ticks, autorange="reversed", tickfont={"size": 11}, showgrid=False, zeroline=False
    )
    return figure(traces, plain(title), height, xaxis=axis(unit), yaxis=rows)


def parts_figure(shares: Floats, names: Sequence[str]) -> Figure:
    """The columns' shares of some distances, with one last bar for all the small ones."""
    order = np.argsort(-np.abs(shares), kind="stable")
    shown, rest = (order, order[:0]) if len(order) <= N_BARS else np.split(order, [N_BARS - 1])
    values = [*shares[shown], *[shares[rest].sum()] * bool(len(rest))]
    labels = [*(names[place] for place in shown), f"the other {len(rest)} columns"]
    title, unit = "What makes up these distances", "% of the squared distance"
    return bars_figure({"share": 100 * np.array(values)}, labels, title, unit, 330, sort=False)


def distance_figure(points: Floats, codes: Ints, title: str) -> Figure:
    """Distances of random pairs of rows, in units of their mean."""
    first, second = np.random.default_rng(0).integers(len(points), size=(2, 20_000))
    first, second = first[first != second], second[first != second]
    distances = np.linalg.norm(points[first] - points[second], axis=1)
    distances /= distances.mean() if distances.any() else 1
    edges, same = np.linspace(0, 3, 46), codes[first] == codes[second]
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": np.histogram(distances[pairs].clip(0, 3), edges)[0] / max(pairs.sum(), 1),
            "marker": {"color": colour},
            "opacity": 0.65,
        }
        for name, pairs, colour in (("same class", same, BLUE), ("other class", ~same, ORANGE))
    ]
    axes: dict[str, Any] = {
        "xaxis": axis("distance / mean distance"),
        "yaxis": axis("share of pairs", tickformat=".0%"),
    }
    return figure(traces, plain(title), barmode="overlay", bargap=0, **axes)


def accuracy_curves(
    values: Sequence[float],
    results: Sequence[Sequence[Result]],
    name: str,
    log: bool,
    titles: Sequence[str] = (),
) -> Figure:
    """Each method's accuracy, ± one standard deviation, against a setting."""
    traces = []
    for place, column in enumerate(zip(*results, strict=True)):
        spread = {"array": np.array([result.std for result in column]), "thickness": 1, "width": 3}
        accuracies = [result.accuracy for result in column]
        title = titles[place] if titles else METHODS[column[0].method].title
        colour = class_colour(len(results[0]) - 1 - place if place else -1)
        traces.append(
            line(
                title,
                values[: len(column)],
                accuracies,
                colour,
                mode="lines+markers",
                error_y=spread,
                # The first stays visible where another lies on it.
                **({} if place else {"line": {"color": colour, "dash": "dash"}, "zorder": 1}),
            )
        )
    across = axis(name, type="log" if log else "linear", tickvals=list(values))
    return figure(
        traces,
        height=380,
        xaxis=across,
        yaxis=axis(measure(results[0][0]), tickformat=".1~%", autorangeoptions={"clipmax": 1.004}),
        showlegend=True,
    )


def reliability_figure(parts: Sequence[Mapping[str, Any]]) -> Figure:
    """Confidence against the share that was right, for the commonest kinds of predicted row."""
    traces = [line("exact", [0, 1], [0, 1], GREY, showlegend=False, hoverinfo="skip")]
    for place, part in enumerate(sorted(parts, key=lambda part: -part["rows"])[:6]):
        confidence, right = np.array(part["curve"]).T
        name = plain(shortened(part["kind"], 60))
        traces.append(line(name, confidence, right, class_colour(place), mode="lines+markers"))
    shares = {"tickformat": ".0%", "range": [0, 1.03]}
    axes = {"xaxis": axis("confidence", **shares), "yaxis": axis("share right", **shares)}
    return figure(traces, "Can the confidence be trusted?", 380, showlegend=True, **axes)


def gain_figure(results: Sequence[Result]) -> Figure:
    """Each method's paired difference from the first, with its interval."""
    gains, margins = 100 * np.array([result.gain_over(results[0]) for result in results]).T
    places, titles = np.arange(len(results)), [METHODS[result.method].title for result in results]
    dots = line(
        "gain",
        gains,
        places,
        BLUE,
        mode="markers",
        marker={"size": 9},
        error_x={"array": margins},
        hoverinfo="x",
    )
    rows = axis("", tickvals=places.tolist(), ticktext=titles, autorange="reversed", zeroline=False)
    across = axis("gain, points", zerolinecolor=GREY, zerolinewidth=2)
    return figure([dots], height=60 + 33 * len(results), xaxis=across, yaxis=rows)


def band_figure(names: Sequence[str], correlations: Floats, bands: Floats) -> Figure:
    """Each relation's entry of Ω, over the range that its shuffled copies reach."""
    places, (low, high) = np.arange(len(names)), bands.T
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": "chance band",
            "y": places,
            "base": low.tolist(),
            "x": high - low,
            "width": 0.5,
            "marker": {"color": GREY},
            "opacity": 0.5,
            "hoverinfo": "skip",
        },
        line(
            "the relation",
            correlations,
            places,
            BLUE,
            mode="markers",
            marker={"size": 13, "symbol": "diamond", "color": BLUE},
            hoverinfo="x",
        ),
    ]
    rows = axis(
        "relation",
        tickvals=places.tolist(),
        ticktext=[plain(n) for n in names],
        autorange="reversed",
        zeroline=False,
    )
    across = axis(
        "correlation with the labels' metric",
        range=[min(low.min(), correlations.min(), 0) - 0.05, 1.05],
    )
    return figure(traces, "Ω against chance", 150 + 32 * len(names), xaxis=across, yaxis=rows)
