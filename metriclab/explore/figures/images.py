"""Rows that are pictures: columns named like p_3_7 are the pixels of one."""

import re

import numpy as np
import pandas as pd

from metriclab.arrays import Ints

ZOOMED = 64


def pixel_images(features: pd.DataFrame, rows: Ints) -> list[np.ndarray]:
    """A grey image for each row, or none if the columns are not a grid of pixels."""
    last = (
        re.fullmatch(r"(.*)_(\d{1,3})_(\d{1,3})", str(features.columns[-1]))
        if features.size
        else None
    )
    if not last:
        return []
    height, width = int(last[2]) + 1, int(last[3]) + 1
    grid = [f"{last[1]}_{row}_{column}" for row in range(height) for column in range(width)]
    if grid != list(features.select_dtypes("number").columns):
        return []
    pixels = features.iloc[rows].fillna(0).to_numpy().reshape(-1, height, width)
    ink = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    zoom = max(ZOOMED // height, 1)
    return list((255 * (1 - ink)).astype(np.uint8).repeat(zoom, axis=1).repeat(zoom, axis=2))
