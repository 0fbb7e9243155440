"""Embeddings as scatter plots."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from metriclab.arrays import Bools, Floats, Ints, Texts
from metriclab.explore.figures.style import RED, Figure, axis, figure, plain, shortened

WEBGL_FROM = 1000
BESIDE = {"x": 1, "y": 0.5, "yanchor": "middle"}
BELOW = {"orientation": "h", "x": 0, "y": -0.08, "yanchor": "top", "maxheight": 68}
MORPH_FRAMES = 20
THUMBNAIL_POINTS = 600


@dataclass(frozen=True, eq=False)
class Group:
    """Points of one legend entry. `colour` is a colour, or a number for each point."""

    name: str
    places: Ints
    colour: str | Floats

    def reordered(self, order: Ints) -> "Group":
        colour = self.colour if isinstance(self.colour, str) else self.colour[order]
        return Group(self.name, self.places[order], colour)


@dataclass(frozen=True, eq=False)
class Marks:
    """Everything about a scatter plot but the positions. Arrays have an entry for each point."""

    rows: Ints
    hover: Texts  # already escaped
    held_out: Bools
    groups: Sequence[Group]
    selected: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # places
    links: Ints = field(default_factory=lambda: np.empty((0, 2), dtype=np.intp))  # pairs of places


def embedding_figure(
    picture: Floats,
    marks: Marks,
    title: str,
    projection: str = "PCA",
    height: int = 380,
    narrow: bool = False,
) -> Figure:
    n, is_flat = len(picture), picture.shape[1] == 2
    kind = "scatter3d" if not is_flat else "scattergl" if n > WEBGL_FROM else "scatter"
    size = (8 if n <= 400 else 6 if n <= WEBGL_FROM else 4.5) * (1 if is_flat else 0.55)
    traces = [_lines(picture, marks.links, kind)] if len(marks.links) else []
    for group in marks.groups:
        marker: dict[str, Any] = {"color": group.colour, "size": size, "opacity": 0.85}
        if not isinstance(group.colour, str):
            bar = {
                "thickness": 10,
                "outlinewidth": 0,
                "title": {"text": plain(group.name), "side": "right"},
            }
            marker |= {"colorscale": "Viridis", "colorbar": bar}
        held = marks.held_out[group.places]
        if held.any():
            marker["symbol"] = np.where(held, "circle-open", "circle").tolist()
            marker["line"] = {"width": 1.2, "color": group.colour} if is_flat else {}
        trace = {
            "type": kind,
            "mode": "markers",
            "name": plain(shortened(group.name, 15 if narrow else 28)),
            "showlegend": isinstance(group.colour, str),
            **dict(zip("xyz", picture[group.places].T, strict=False)),
            "customdata": marks.rows[group.places].tolist(),
            "hovertext": marks.hover[group.places].tolist(),
            "hoverinfo": "text",
            "marker": marker,
        }
        if is_flat and len(marks.selected):
            trace["selectedpoints"] = np.flatnonzero(np.isin(group.places, marks.selected)).tolist()
            trace |= {
                "selected": {"marker": {"size": size * 1.5}},
                "unselected": {"marker": {"opacity": 0.3}},
            }
        traces.append(trace)
    if len(marks.selected) == 1 or (len(marks.selected) and not is_flat):
        ring = {"symbol": "diamond-open", "size": 3 * size, "color": RED, "line": {"width": 2}}
        traces.append(_extra(picture[marks.selected], kind, mode="markers", marker=ring))
    return figure(
        traces,
        plain(title),
        height,
        selectionrevision=hash(marks.selected.tobytes()) % 2**31,
        **_axes(projection, is_flat),
        showlegend=True,
        legend={"font": {"size": 11}, "itemsizing": "constant", **(BELOW if narrow else BESIDE)},
    )


def thumbnail_figure(picture: Floats, groups: Sequence[Group], hover: Texts, title: str) -> Figure:
    """A small plot. It is always SVG, on a sample if need be: a page gets few WebGL contexts."""
    step = 1 + len(picture) // THUMBNAIL_POINTS
    traces = [
        _extra(
            picture[places],
            "scatter",
            mode="markers",
            marker={"color": group.colour, "size": 4},
            hoverinfo="text",
            hovertext=hover[places],
        )
        for group in groups
        for places in [group.places[::step]]
    ]
    return figure(
        traces, plain(title) + (" (sample)" if step > 1 else ""), 240, **_axes("PCA", is_flat=True)
    )


def morph_figure(before: Floats, after: Floats, marks: Marks, projection: str) -> Figure:
    """Points slide from one picture to the other. WebGL cannot tween, so each frame is explicit."""
    marks = replace(marks, links=marks.links[:0])
    plot = embedding_figure(before[:, :2], marks, "", projection, height=460)
    # The selection's ring, if there is one, is the last trace.
    places = [*(group.places for group in marks.groups), marks.selected][: len(plot["data"])]
    names = [f"{step / MORPH_FRAMES:.0%}" for step in range(MORPH_FRAMES + 1)]
    plot["frames"] = [
        {
            "name": name,
            "data": [dict(zip("xy", picture[shown].T, strict=False)) for shown in places],
        }
        for name, picture in zip(names, np.linspace(before, after, len(names)), strict=True)
    ]
    pace = {
        "mode": "immediate",
        "frame": {"duration": 60, "redraw": len(before) > WEBGL_FROM},
        "transition": {"duration": 0},
    }
    buttons = [
        {"label": label, "method": "animate", "args": [order, pace]}
        for label, order in (("▶ To after", names), ("◀ To before", names[::-1]))
    ]
    top = {"y": 1.02, "yanchor": "bottom"}
    menu = {"type": "buttons", "direction": "right", "x": 0, "xanchor": "left", "showactive": False}
    steps = [{"label": name, "method": "animate", "args": [[name], pace]} for name in names]
    plot["layout"] |= {
        "margin": {"l": 30, "r": 10, "t": 70, "b": 30},
        "updatemenus": [
            {**menu, **top, "buttons": buttons, "bgcolor": "#E8EAED", "font": {"color": "#222"}}
        ],
        "sliders": [
            {**top, "x": 0.3, "len": 0.55, "currentvalue": {"visible": False}, "steps": steps}
        ],
    }
    return plot


def _axes(projection: str, is_flat: bool) -> dict[str, Any]:
    """Fixed ranges, so that an update keeps the user's zoom. The units mean nothing."""

    axes = {
        f"{name}axis": axis(
            f"{projection} axis {i + 1}", range=[-1.06, 1.06], showticklabels=False, zeroline=False
        )
        for i, name in enumerate("xy" if is_flat else "xyz")
    }
    if is_flat:
        # Equal scales by shrinking the plot area: widening a range would count as a new zoom.
        axes["xaxis"]["constrain"] = "domain"
        axes["yaxis"] |= {"scaleanchor": "x", "constrain": "domain"}
        return axes
    for options in axes.values():
        del options["automargin"], options["title"]["standoff"]
    return {"scene": {**axes, "aspectmode": "cube"}}


def _lines(picture: Floats, links: Ints, kind: str) -> dict[str, Any]:
    path = np.full((len(links), 3, picture.shape[1]), np.nan)
    path[:, :2] = picture[links]
    line = {"color": f"rgba(140, 146, 155, {0.9 if len(links) < 50 else 0.35})", "width": 1}
    return _extra(path.reshape(-1, picture.shape[1]), kind, mode="lines", line=line)


def _extra(points: Floats, kind: str, **options: Any) -> dict[str, Any]:
    coordinates = dict(zip("xyz", points.T, strict=False))
    return {"type": kind, **coordinates, "hoverinfo": "skip", "showlegend": False, **options}
