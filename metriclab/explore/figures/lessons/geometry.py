"""A 2 × 2 metric, drawn in the plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.explore.figures.curves import line
from metriclab.explore.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    Figure,
    axis,
    class_colour,
    figure,
)
from metriclab.neighbours.search import nearest
from metriclab.neighbours.vote import K, vote
from metriclab.solvers.psd import psd_root

HEIGHT = 390
REACH = 3.0  # half the side of the square that is shown
REGION_CELLS = 60
INK = "#C2477A"  # for the query: unlike any class here, and clear in both themes


def ellipse(metric: Floats, level: float = 1.0) -> Floats:
    """Points v with vᵀ M v = level. M must be positive definite."""
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return level**0.5 * circle @ np.linalg.inv(psd_root(metric))


def neighbourhood_figures(
    points: Floats, codes: Ints, classes: Sequence[str], query: Floats, metric: Floats
) -> tuple[Figure, Figure]:
    """A query's neighbours over the kNN regions, and the same after the map x ↦ M^½ x."""
    root = psd_root(metric)
    neighbours = nearest(query[None] @ root, points @ root, K)[0][0]

    def traces(mapping: Floats) -> list[dict[str, Any]]:
        mapped, centre = points @ mapping, query @ mapping
        return [
            _path("d = 1", centre + ellipse(metric) @ mapping, INK),
            *(
                _dots(name, mapped[codes == code], class_colour(code), size=8)
                for code, name in enumerate(classes)
            ),
            _dots("neighbour", mapped[neighbours], INK, size=15, symbol="circle-open"),
            _dots("query", centre[None], INK, size=11, symbol="star"),
        ]

    ticks = np.linspace(-REACH, REACH, REGION_CELLS)
    cells = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    regions = {
        "type": "heatmap",
        "x": ticks,
        "y": ticks,
        "z": vote(points @ root, codes, cells @ root).winners.reshape(REGION_CELLS, -1),
        "zmin": 0,
        "zmax": len(classes) - 1,
        "colorscale": [[i / (len(classes) - 1), class_colour(i)] for i in range(len(classes))],
        "zsmooth": "best",
        "opacity": 0.22,
        "showscale": False,
        "hoverinfo": "skip",
    }
    counts = np.bincount(codes[neighbours], minlength=len(classes))
    votes = ", ".join(f"{count} for {name}" for name, count in zip(classes, counts, strict=True))
    return (
        _plane([regions, *traces(np.eye(2))], f"The query's votes: {votes}"),
        _plane(traces(root), "The space as M sees it", "mapped "),
    )


def triplet_figure(near: Floats, far: Floats, metric: Floats) -> Figure:
    """The anchor is the origin. The band is the margin, which `far` must clear."""
    level = float(near @ metric @ near)
    shade = {"fill": "tonext", "fillcolor": "rgba(140, 146, 155, 0.25)"}
    named = {
        "mode": "markers+text",
        "textposition": "top center",
        "textfont": {"size": 15},
        "showlegend": False,
    }
    points = (("anchor", 0 * near, BLUE), ("near", near, BLUE), ("far", far, ORANGE))
    traces = [
        _path("near's distance", ellipse(metric, level), BLUE),
        _path("the margin", ellipse(metric, level + 1), GREY, **shade),
        *(
            _dots(name, point[None], colour, size=13) | named | {"text": [name]}
            for name, point, colour in points
        ),
    ]
    return _plane(traces, "One triplet")


def hinge_figure(lead: float, loss: float) -> Figure:
    low, high = min(-3, lead - 0.5), max(4, lead + 0.5)
    traces = [
        line("hinge loss", [low, 1, high], [1 - low, 0, 0], GREY),
        _dots("this triplet", np.array([[lead, loss]]), RED if loss else BLUE, size=14),
    ]
    verdict = "wrong order" if lead <= 0 else "inside the margin" if loss else "satisfied"
    margin = {"type": "rect", "x0": 0, "x1": 1, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        traces,
        f"Loss {loss:.2f}: {verdict}",
        HEIGHT,
        xaxis=axis("lead: d²(anchor, far) − d²(anchor, near)", range=[low, high]),
        yaxis=axis("loss", range=[-0.3, 1 - low]),
        shapes=[{**margin, "fillcolor": GREY, "opacity": 0.25, "line": {"width": 0}}],
        showlegend=False,
    )


def _path(name: str, points: Floats, colour: str, **options: Any) -> dict[str, Any]:
    return line(name, points[:, 0], points[:, 1], colour, hoverinfo="skip", **options)


def _dots(name: str, points: Floats, colour: str, **marker: Any) -> dict[str, Any]:
    style = {"color": colour, "line": {"color": colour, "width": 1.5}, **marker}
    return _path(name, points, colour, mode="markers", marker=style)


def _plane(traces: list[dict[str, Any]], title: str, prefix: str = "") -> Figure:
    square = {"range": [-REACH, REACH], "constrain": "domain", "dtick": 1}
    return figure(
        traces,
        title,
        HEIGHT,
        xaxis=axis(f"{prefix}x₁", **square),
        yaxis=axis(f"{prefix}x₂", **square, scaleanchor="x"),
    )
