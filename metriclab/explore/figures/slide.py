"""The before-and-after pair as one figure for a slide, with its scores and one legend."""

from collections.abc import Sequence
from typing import Any

from metriclab.explore.figures.style import INK, Figure, plain

WIDTH, HEIGHT = 1280, 720
DOMAINS = ([0, 0.49], [0.51, 1])


def slide_figure(plots: Sequence[Figure], headings: Sequence[str], title: str, note: str) -> Figure:
    """`plots` are two flat embedding figures with legends. The paper is white in either theme."""
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for plot, heading, domain, suffix in zip(plots, headings, DOMAINS, ("", "2"), strict=True):
        x, y, own = f"x{suffix}", f"y{suffix}", plot["layout"]
        for trace in plot["data"]:
            # WebGL would put a bitmap into the SVG.
            trace = trace | {"type": "scatter", "xaxis": x, "yaxis": y, "hovertext": None}
            if suffix:
                trace["showlegend"] = False
            elif "marker" in trace:
                trace["marker"] = trace["marker"] | {"showscale": False}
            traces.append(trace)
        layout[f"xaxis{suffix}"] = own["xaxis"] | {"domain": domain, "anchor": y}
        layout[f"yaxis{suffix}"] = own["yaxis"] | {"anchor": x, "scaleanchor": x}
        for kind in ("annotations", "shapes"):
            layout[kind] += [part | {"xref": x, "yref": y} for part in own.get(kind, ())]
        layout["annotations"].append(_text(heading, 26, x=sum(domain) / 2, y=1, yanchor="bottom"))
    layout["annotations"].append(_text(note, 15, x=0.5, y=0, yanchor="top", yshift=-96))
    return {
        "data": traces,
        "layout": layout
        | {
            "title": {
                "text": plain(title),
                "x": 0.5,
                "y": 0.96,
                "font": {"size": 24, "weight": 600},
            },
            "width": WIDTH,
            "height": HEIGHT,
            "margin": {"l": 40, "r": 40, "t": 116, "b": 128},
            "font": {"family": "Helvetica, Arial, sans-serif", "size": 17, "color": INK},
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "showlegend": True,
            "legend": {
                "orientation": "h",
                "itemsizing": "constant",
                "x": 0.5,
                "xanchor": "center",
                "y": -0.06,
                "yanchor": "top",
                "maxheight": 1,
            },
        },
    }


def _text(text: str, size: int, **place: Any) -> dict[str, Any]:
    on_paper = {"xref": "paper", "yref": "paper", "xanchor": "center", "showarrow": False}
    return {"text": plain(text), "font": {"size": size}, **on_paper, **place}
