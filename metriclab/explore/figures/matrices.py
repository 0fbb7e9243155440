"""Matrices as heat maps."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.explore.figures.style import (
    DIVERGING,
    INK,
    NEUTRAL,
    PALE_DIVERGING,
    POWERS,
    RED,
    SEQUENTIAL,
    Figure,
    axis,
    figure,
    plain,
    shortened,
)
from metriclab.solvers.omega import correlation_form

NAMED_ROWS, NAMED_COLUMNS = 48, 20
TASK_NAME = 16  # letters
WRITTEN_CELLS = 12  # up to this many rows, the numbers are written in the cells


def heat_map(
    matrix: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    title: str,
    *,
    axes: tuple[str, str] = ("column", "column"),
    reach: float | None = None,
    digits: str = ".2g",
    height: int = 380,
    **trace: Any,
) -> Figure:
    """Diverging colours centred on zero. Cells are numbered, so that a click can name one."""
    reach = reach or float(np.abs(matrix).max()) or 1.0
    cells = {
        "type": "heatmap",
        "z": matrix,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": DIVERGING,
        "meta": {"neutral": NEUTRAL},
        "colorbar": {"thickness": 10, "outlinewidth": 0, **POWERS},
        "hovertext": [
            [f"{row}<br>{column}" for column in map(plain, columns)] for row in map(plain, rows)
        ]
        if matrix.size <= 64**2
        else None,
        "hoverinfo": "text+z",
        "textfont": {"color": INK},
        "zhoverformat": ".3g",
        **(
            {"texttemplate": f"%{{z:{digits}}}", "xgap": 1, "ygap": 1, "colorscale": PALE_DIVERGING}
            if len(rows) <= WRITTEN_CELLS
            else {}
        ),
        **trace,
    }
    return figure(
        [cells],
        plain(title),
        height,
        xaxis=_named_axis(axes[1], columns),
        yaxis=_named_axis(axes[0], rows, autorange="reversed"),
    )


def metric_figure(
    metric: Floats, names: Sequence[str], title: str, height: int = 460, narrow: bool = False
) -> Figure:
    """A `narrow` one has no room for the names of many columns."""
    plot = heat_map(metric, names, names, title, height=height, texttemplate="")
    if narrow and len(names) > NAMED_COLUMNS:
        plot["layout"] |= {
            name: axis("column", showticklabels=False, ticks="") for name in ("xaxis", "yaxis")
        }
        plot["layout"]["yaxis"]["autorange"] = "reversed"
    elif len(names) > NAMED_COLUMNS:
        plot["layout"]["xaxis"] = axis("column, in the same order", showticklabels=False, ticks="")
        plot["layout"]["height"] = max(height, 70 + 11 * min(len(names), NAMED_ROWS))
    return plot


def omega_figure(
    omega: Floats,
    tasks: Sequence[str],
    raw: bool,
    height: int = 380,
    target_last: bool = True,
    marked: Sequence[int] = (),
) -> Figure:
    """`marked` is the row and the column of a cell to outline."""
    title = "Ω, raw, in thousandths" if raw else "Ω, as correlations"
    matrix, reach = (1000 * omega, None) if raw else (correlation_form(omega), 1.0)
    # Zeros by assumption stay blank, and a crowded map drops its leading zeros.
    text = [[f"{cell:z.0f}" if raw else f"{cell:z.2f}" for cell in row] for row in matrix]
    if len(tasks) > 6:
        text = [[cell.replace("0.", ".", 1).replace("1.00", "1") for cell in row] for row in text]
    written = np.where(omega == 0, "", text)
    cells: dict[str, Any] = (
        {"text": written, "texttemplate": "%{text}", "showscale": False}
        if len(tasks) <= WRITTEN_CELLS
        else {}
    )
    axes = "", "task, the target last" if target_last else "task, similar ones together"
    plot = heat_map(matrix, tasks, tasks, title, axes=axes, reach=reach, height=height, **cells)
    if max(map(len, tasks)) * len(tasks) > 40:  # left to itself, Plotly lets the names touch
        plot["layout"]["xaxis"]["tickangle"] = -35
    for name in ("xaxis", "yaxis"):  # the map is narrow, and long names would leave it no room
        plot["layout"][name]["ticktext"] = _named_axis("", tasks, TASK_NAME)["ticktext"]
        plot["layout"][name]["tickfont"] = {"size": 12 if len(tasks) <= WRITTEN_CELLS else 10}
    if marked:
        plot["layout"]["shapes"] = [_outline(*marked)]
    return plot


def omega_row_figure(omega: Floats, tasks: Sequence[str], marked: Sequence[str] = ()) -> Figure:
    """The target's row of Ω as a strip: its correlation with each of the other tasks."""
    sources, row = tasks[:-1], correlation_form(omega)[-1:, :-1]
    is_roomy = len(sources) <= WRITTEN_CELLS
    text = [[f"{cell:+z.2f}" * is_roomy for cell in row[0]]]
    cells: dict[str, Any] = {
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"size": 15, "color": INK},
    }
    plot = heat_map(row, tasks[-1:], sources, "", reach=1, height=52, showscale=False, **cells)
    names = _named_axis("", sources, max(100 // len(sources), 6), tickangle=0)
    plot["layout"] |= {
        "margin": {"l": 0, "r": 0, "t": 2, "b": 22},
        "xaxis": names | {"tickfont": {"size": 13}, "fixedrange": True, "automargin": False},
        "yaxis": {"visible": False, "fixedrange": True},
        "meta": {"plain": True},
        "shapes": [
            _outline(0, sources.index(name))
            for name in marked
            if name in sources and tasks[-1] in marked
        ],
    }
    return plot


def _outline(row: int, column: int) -> dict[str, Any]:
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return {"type": "rect", **corners, "line": {"color": RED, "width": 3}}


def confusion_figure(truth: Ints, predicted: Ints, classes: Sequence[str], title: str) -> Figure:
    present, places = np.unique([truth, predicted], return_inverse=True)
    counts = np.zeros((len(present), len(present)))
    np.add.at(counts, tuple(places.reshape(2, -1)), 1)
    names, axes = [classes[code] for code in present], ("true class", "predicted class")
    return heat_map(
        counts, names, names, title, axes=axes, digits="d", zmin=0, colorscale=SEQUENTIAL
    )


def accuracy_grid(
    accuracies: Floats, axes: Mapping[str, Sequence[float]], title: str, marked: Sequence[int] = ()
) -> Figure:
    """`axes` are the rows' and the columns' titles, with their values. NaN leaves a cell blank.
    `marked` is the row and the column of a cell to outline."""
    (down, rows), (across, columns) = (
        (name, [f"{v:g}" for v in values]) for name, values in axes.items()
    )
    percents = np.where(np.isnan(accuracies), None, 100 * accuracies)  # type: ignore[call-overload]
    scale: dict[str, Any] = {"z": percents, "zmin": None, "zmax": None, "colorscale": SEQUENTIAL}
    plot = heat_map(
        accuracies,
        rows,
        columns,
        title,
        axes=(down, across),
        reach=1,
        digits=".1f",
        height=520,
        **scale,
    )
    plot["layout"]["shapes"] = [_outline(*marked)] if marked else []
    return plot


def distinct_labels(names: Sequence[str], limit: int) -> list[str]:
    """Names cut to about `limit` letters, in such a way that no two are the same."""
    labels = [shortened(name, limit) for name in names]
    for label, count in Counter(labels).items():
        if count > 1:
            alike = [place for place, other in enumerate(labels) if other == label]
            start = len(commonprefix([names[place] for place in alike]))  # noqa: RUF071
            for place in alike:
                name = names[place]
                if len(name) > limit:
                    tail = name[min(start, len(name) - limit // 2) :]
                    labels[place] = f"{name[: limit // 2 - 1]}…{shortened(tail, limit // 2)}"
    counts = Counter(labels)
    return [f"{a} ({place + 1})" if counts[a] > 1 else a for place, a in enumerate(labels)]


def _named_axis(
    title: str, names: Sequence[str], limit: int = 34, **options: Any
) -> dict[str, Any]:
    step = 1 + (len(names) - 1) // NAMED_ROWS
    ticks = {
        "tickvals": list(range(0, len(names), step)),
        "ticktext": list(map(plain, distinct_labels(names[::step], limit))),
    }
    return axis(
        title, **ticks, tickfont={"size": 10}, ticks="", showgrid=False, zeroline=False, **options
    )
