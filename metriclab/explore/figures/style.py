"""What all figures share. A figure is a plain dict in Plotly's schema, which is cheap to build."""

import base64
import html
import json
from typing import Any

import numpy as np

Figure = dict[str, Any]

# Okabe and Ito's colours, then Tol's: told apart with any colour vision, on light and dark.
CLASS_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#7B68C8",
    "#44AA99", "#A6405F", "#999933", "#AA4499", "#6699CC", "#B07A4F", "#EE8866", "#2F8F4F",
    "#FFAABB", "#5A7FA0", "#BBCC33", "#CC6677",
)  # fmt: skip
GREY = "#8C929B"
BLUE, ORANGE, RED = (CLASS_COLOURS[i] for i in (0, 1, 5))
NEUTRAL = "#F3F3F1"  # the page swaps it for its theme's
INK = "#1F2328"  # and this for its text colour
DIVERGING = [[0, "#C4500A"], [0.5, NEUTRAL], [1, "#1272B5"]]
# For maps with numbers in the cells: the page shows through, so its text can be read on any cell.
PALE_DIVERGING = [[0, "rgba(222, 96, 16, 0.62)"], [0.5, NEUTRAL], [1, "rgba(18, 124, 205, 0.62)"]]
SEQUENTIAL = [[0, NEUTRAL], PALE_DIVERGING[-1]]
POWERS = {"exponentformat": "power"}  # Plotly would write 0.0002 as "200µ"
_GRID = "rgba(140, 146, 155, 0.22)"


def plain(text: object) -> str:
    """Users' text, which Plotly would otherwise read as markup."""
    return html.escape(str(text), quote=False)


def shortened(name: str, limit: int = 28) -> str:
    return name if len(name) <= limit else f"{name[: limit - 1]}…"


def class_colour(code: int) -> str:
    return GREY if code < 0 else CLASS_COLOURS[code % len(CLASS_COLOURS)]


def axis(title: str, **options: Any) -> dict[str, Any]:
    styled = {"gridcolor": _GRID, "zerolinecolor": _GRID, "automargin": True, **POWERS}
    return {"title": {"text": title, "standoff": 6}, **styled, **options}


def figure(
    traces: list[dict[str, Any]], title: str = "", height: int = 320, **layout: Any
) -> Figure:
    """The background is clear, and the page sets the text colour, so both themes work."""
    return {
        "data": traces,
        "layout": {
            "title": {
                "text": title,
                "x": 0.01,
                "y": 1,
                "yanchor": "top",
                "pad": {"t": 8},
                "font": {"size": 14, "weight": 600},
            },
            "height": height,
            "margin": {"l": 30, "r": 10, "t": 32 if title else 12, "b": 30},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "hovermode": "closest",
            "legend": {
                "orientation": "h",
                "yref": "container",
                "y": 0,
                "yanchor": "bottom",
                "x": 0,
            },
            **layout,
        },
    }


def to_json(content: Any) -> str:
    """JSON in which arrays of numbers are Plotly's compact typed arrays."""

    def encode(value: np.ndarray | np.generic) -> Any:
        if value.ndim != 1 or value.dtype.kind not in "fiu":
            return value.tolist()
        kind = "f4" if value.dtype.kind == "f" else "i4"
        return {
            "dtype": kind,
            "bdata": base64.b64encode(value.astype(f"<{kind}").tobytes()).decode(),
        }

    return json.dumps(content, default=encode, allow_nan=False, separators=(",", ":"))
