"""Rows that are pictures: columns named like p_3_7 are the pixels of one."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.explore.figures.matrices import distinct_labels
from metriclab.explore.figures.style import DIVERGING, NEUTRAL, Figure, axis, figure, plain
from metriclab.solvers.psd import psd_root

ZOOMED = 64
MAX_TASKS = 10
FITTED_ROWS = 2000
VIEWS = ("where it looks", "most telling direction", "second most telling")


def image_shape(features: pd.DataFrame) -> tuple[int, int] | None:
    """The height and width, if the numeric columns are a grid of pixels."""
    name = str(features.columns[-1]) if features.size else ""
    if not (last := re.fullmatch(r"(.*)_(\d{1,3})_(\d{1,3})", name)):
        return None
    height, width = int(last[2]) + 1, int(last[3]) + 1
    grid = [f"{last[1]}_{row}_{column}" for row in range(height) for column in range(width)]
    return (height, width) if grid == list(features.select_dtypes("number").columns) else None


def pixel_images(features: pd.DataFrame, rows: Ints) -> list[np.ndarray]:
    """A grey image for each row, or none if the columns are not a grid of pixels."""
    if not (shape := image_shape(features)):
        return []
    pixels = _pixels(features, rows).reshape(-1, *shape)
    ink = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    zoom = max(ZOOMED // shape[0], 1)
    return list((255 * (1 - ink)).astype(np.uint8).repeat(zoom, axis=1).repeat(zoom, axis=2))


def metric_images(features: pd.DataFrame, columns: Floats, metrics: Sequence[Floats]) -> Floats:
    """For each metric on `columns`, an image for each of VIEWS: (metrics, 3, height, width).

    The first is how far a pixel moves a row when it changes by its usual amount. The others are
    the metric's leading directions, on one scale, so that a faint image is a weak direction.
    """
    shape, rows = image_shape(features), np.arange(0, len(columns), 1 + len(columns) // FITTED_ROWS)
    assert shape
    pixels = _pixels(features, rows)
    pixels = (pixels - pixels.mean(axis=0)) / np.maximum(pixels.std(axis=0), 1e-12)
    # The columns may be components of the pixels; a regression finds the way back.
    gram = pixels.T @ pixels + 1e-3 * len(rows) * np.eye(pixels.shape[1])
    effects = np.linalg.solve(gram, pixels.T @ columns[rows])
    images = []
    for metric in metrics:
        directions, sizes, _ = np.linalg.svd(effects @ psd_root(metric), full_matrices=False)
        directions = np.pad(directions * sizes, [(0, 0), (0, 1)])
        reach, leading = np.linalg.norm(directions, axis=1), directions[:, :2].T
        leading = leading * np.sign(leading[[0, 1], np.abs(leading).argmax(axis=1)])[:, None]
        images.append([reach / (reach.max() or 1), *(leading / (np.abs(leading).max() or 1))])
    return np.reshape(images, (len(metrics), len(VIEWS), *shape))


def images_figure(images: Floats, names: Sequence[str]) -> Figure:
    """The images of `metric_images` as one heat map, with a column for each metric."""
    padded = np.pad(images, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=np.nan)
    count, _, height, width = padded.shape
    sheet = padded.transpose(1, 2, 0, 3).reshape(len(VIEWS) * height, count * width).round(2)
    cells = {
        "type": "heatmap",
        "z": [[None if np.isnan(cell) else cell for cell in row] for row in sheet.tolist()],
        "zmin": -1,
        "zmax": 1,
        "colorscale": DIVERGING,
        "meta": {"neutral": NEUTRAL},
        "showscale": False,
        "hoverinfo": "skip",
    }

    def named(titles: Sequence[str], step: int, **options: Any) -> dict[str, Any]:
        ticks = [(place + 0.5) * step - 1 for place in range(len(titles))]
        plain_look = {"showgrid": False, "zeroline": False, "ticks": "", "constrain": "domain"}
        return axis("", tickvals=ticks, ticktext=list(map(plain, titles)), **plain_look, **options)

    return figure(
        [cells],
        height=400,
        xaxis=named(distinct_labels(names, 16), width, side="top"),
        yaxis=named(VIEWS, height, autorange="reversed", scaleanchor="x"),
    )


def _pixels(features: pd.DataFrame, rows: Ints) -> Floats:
    return features.iloc[rows].select_dtypes("number").fillna(0).to_numpy(float)
