"""Embeddings as scatter plots."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from metriclab.arrays import Bools, Floats, Ints, Texts
from metriclab.explore.figures.style import GREY, INK, RED, Figure, axis, figure, plain, shortened
from metriclab.explore.projection import ASPECT
from metriclab.explore.wheel import WHEEL, corners

WEBGL_FROM = 1000
VIRIDIS = ("#440154", "#3B528B", "#21918C", "#5EC962", "#FDE725")
MORPH_FRAMES = 20
THUMBNAIL_POINTS = 600


@dataclass(frozen=True, eq=False)
class Group:
    """Points of one legend entry. `colour` is a colour, or a number for each point."""

    name: str
    places: Ints
    colour: str | Floats
    span: tuple[float, float] = (0, 1)  # of the colour scale

    def reordered(self, order: Ints) -> "Group":
        colour = self.colour if isinstance(self.colour, str) else self.colour[order]
        return replace(self, places=self.places[order], colour=colour)


@dataclass(frozen=True, eq=False)
class Marks:
    """Everything about a scatter plot but the positions. Arrays have an entry for each point."""

    rows: Ints
    hover: Texts  # already escaped
    hollow: Bools
    groups: Sequence[Group]
    selected: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # places
    links: Ints = field(default_factory=lambda: np.empty((0, 2), dtype=np.intp))  # pairs of places
    starred: Bools | None = None
    hidden: Collection[str] = ()  # names of groups
    corners: Sequence[str] = ()  # the classes of the wheel

    @property
    def key(self) -> str:
        """What the shapes of the markers mean."""
        if self.starred is not None and self.starred.any():
            return "◆ label given to the metric"
        return "○ label hidden from the metric" * bool(self.hollow.any())


def embedding_figure(
    picture: Floats,
    marks: Marks,
    title: str,
    projection: str = "PCA",
    height: int = 380,
    legend: bool = True,
) -> Figure:
    n, is_flat = len(picture), picture.shape[1] == 2
    kind = "scatter3d" if not is_flat else "scattergl" if n > WEBGL_FROM else "scatter"
    size = (9 if n <= 600 else 7 if n <= WEBGL_FROM else 5) * (1 if is_flat else 0.5)
    traces = [_lines(picture, marks.links, kind)] if len(marks.links) else []
    for group in marks.groups:
        trace = {
            "type": kind,
            "mode": "markers",
            "name": plain(shortened(group.name)),
            "showlegend": isinstance(group.colour, str),
            "visible": group.name not in marks.hidden,
            **dict(zip("xyz", picture[group.places].T, strict=False)),
            "customdata": marks.rows[group.places].tolist(),
            "hovertext": marks.hover[group.places].tolist(),
            "hoverinfo": "text",
            "marker": _marker(group, marks, size, is_flat, legend),
        }
        if is_flat and len(marks.selected):
            trace["selectedpoints"] = np.flatnonzero(np.isin(group.places, marks.selected)).tolist()
            trace |= {
                "selected": {"marker": {"size": size * 1.5}},
                "unselected": {"marker": {"opacity": 0.7 if len(marks.selected) == 2 else 0.45}},
            }
        traces.append(trace)
    if len(marks.selected) in (1, 2) or (len(marks.selected) and not is_flat):
        ring = {"symbol": "diamond-open", "size": 3 * size, "color": RED, "line": {"width": 2}}
        traces.append(_extra(picture[marks.selected], kind, mode="markers", marker=ring))
    return figure(
        traces,
        plain(title),
        height,
        selectionrevision=hash(marks.selected.tobytes()) % 2**31,
        **(_wheel(marks.corners) if projection == WHEEL else _axes(projection, is_flat)),
        showlegend=legend,
        legend={"itemsizing": "constant", "x": 1, "y": 0.5, "yanchor": "middle"},
        **({} if legend or title else _SNUG),
    )


_SNUG: dict[str, Any] = {"margin": {"l": 4, "r": 4, "t": 2, "b": 2}, "meta": {"aspect": ASPECT}}


def legend_entries(marks: Marks) -> list[dict[str, Any]]:
    """One legend for several plots: each group's colour, or its scale with the two ends."""
    return [
        {"name": group.name, "colour": group.colour, "hidden": group.name in marks.hidden}
        if isinstance(group.colour, str)
        else {"name": group.name, "scale": VIRIDIS, "ends": [f"{end:,.4g}" for end in group.span]}
        for group in marks.groups
    ]


def _marker(group: Group, marks: Marks, size: float, is_flat: bool, bar: bool) -> dict[str, Any]:
    colour: dict[str, Any] = {"color": group.colour}
    marker: dict[str, Any] = {"size": size, "opacity": 0.85}
    if not isinstance(group.colour, str):
        scale = [[place / (len(VIRIDIS) - 1), stop] for place, stop in enumerate(VIRIDIS)]
        colour |= {"colorscale": scale, "cmin": group.span[0], "cmax": group.span[1]}
        title = {"text": plain(group.name), "side": "right"}
        marker |= {"showscale": bar, "colorbar": {"thickness": 10, "title": title}}
    if (hollow := marks.hollow[group.places]).any():
        marker["symbol"] = np.where(hollow, "circle-open", "circle").tolist()
        marker["line"] = {"width": 1.5, **colour} if is_flat else {}
    elif marks.starred is not None and (starred := marks.starred[group.places]).any():
        marker["symbol"] = np.where(starred, "diamond", "circle").tolist()
        marker["size"] = np.where(starred, max(1.2 * size, 9 * is_flat), size)
        marker["line"] = {"width": 1.5 * starred, "color": INK} if is_flat else {"width": 0}
    return marker | colour


def thumbnail_figure(
    picture: Floats, groups: Sequence[Group], hover: Texts, title: str, classes: Sequence[str] = ()
) -> Figure:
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
    axes = _wheel(classes, font=11) if classes else _axes("PCA", is_flat=True)
    return figure(traces, plain(title) + (" (sample)" if step > 1 else ""), 240, **axes)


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

    ends = 1.06 * np.array([ASPECT, 1] if is_flat else [1, 1, 1])
    bare = {"showticklabels": False, "zeroline": False}
    axes = {
        f"{name}axis": axis(f"{projection} axis {i + 1}", range=[-end, end], **bare)
        for i, (name, end) in enumerate(zip("xyz", ends.tolist(), strict=False))
    }
    if is_flat:
        # Equal scales by shrinking the plot area: widening a range would count as a new zoom.
        axes["xaxis"]["constrain"] = "domain"
        axes["yaxis"] |= {"scaleanchor": "x", "constrain": "domain"}
        return axes
    for options in axes.values():
        del options["automargin"], options["title"]["standoff"]
    return {"scene": {**axes, "aspectmode": "cube"}}


def _wheel(names: Sequence[str], font: int = 15) -> dict[str, Any]:
    """The corners stand in for axes."""
    places, axes = corners(len(names)).tolist(), _axes(WHEEL, is_flat=True)
    for options in axes.values():
        options |= {"title": {"text": ""}, "showgrid": False}
    rim = "M" + "L".join(f"{x:.3f},{y:.3f}" for x, y in places) + "Z"
    look = {"line": {"color": GREY, "width": 1}, "fillcolor": GREY, "opacity": 0.13}
    labels = [
        {
            "text": plain(shortened(name, 22)),
            "x": x,
            "y": y,
            "xanchor": "right" if x > 0.9 else "left" if x < -0.9 else "center",
            "yanchor": "bottom" if y > -0.01 else "top",
            "xshift": 1.6 * font * np.sign(round(x, 2)),
            "yshift": (font if abs(x) > 0.9 else font / 3) * (1 if y > -0.01 else -1),
            "showarrow": False,
            "font": {"size": font, "weight": 600},
        }
        for name, (x, y) in zip(names, places, strict=True)
    ]
    shapes = [{"type": "path", "path": rim, "layer": "below", **look}]
    return {**axes, "shapes": shapes, "annotations": labels}


def _lines(picture: Floats, links: Ints, kind: str) -> dict[str, Any]:
    path = np.full((len(links), 3, picture.shape[1]), np.nan)
    path[:, :2] = picture[links]
    line = {"color": f"rgba(140, 146, 155, {0.9 if len(links) < 50 else 0.35})", "width": 1}
    return _extra(path.reshape(-1, picture.shape[1]), kind, mode="lines", line=line)


def _extra(points: Floats, kind: str, **options: Any) -> dict[str, Any]:
    coordinates = dict(zip("xyz", points.T, strict=False))
    return {"type": kind, **coordinates, "hoverinfo": "skip", "showlegend": False, **options}
