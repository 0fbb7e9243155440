"""From an embedding to a picture of it."""

import numpy as np

from metriclab.arrays import Floats
from metriclab.neighbours.search import nearest_others

N_NEIGHBOURS = 10
N_PROBES = 200
ASPECT = 1.25  # a flat picture's width over its height
THINNEST = 0.3  # a picture's spread along its second axis, as a share of that along its first


def principal_view(points: Floats, dimensions: int = 2) -> Floats:
    """The leading principal components, padded with zeros if there are too few."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :dimensions]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.pad(centred @ axes, [(0, 0), (0, dimensions - axes.shape[1])])


def is_thin(picture: Floats) -> bool:
    """Whether a principal view is nearly a line, as the best metric for two classes makes it."""
    return bool(picture[:, 1].std() < THINNEST * picture[:, 0].std())


def readable_view(points: Floats, columns: Floats, dimensions: int = 2) -> Floats:
    """The principal view. If that is thin, its points are spread sideways by the main direction
    in which their `columns` still differ, so that they do not hide each other."""
    picture = principal_view(points, dimensions)
    if is_thin(picture):
        along, across = picture[:, 0], picture[:, 1]
        rest = columns - np.outer(along, along @ columns / (along @ along))
        other = principal_view(rest, 1)[:, 0]
        if other.std() > 1e-6 * columns.std(axis=0).max():
            missing = THINNEST * along.std() - across.std()
            picture[:, 1] += np.copysign(missing, other @ across) * other / other.std()
    return picture


def frame(picture: Floats, like: Floats | None = None) -> Floats:
    """Turn or mirror a picture to match another (Procrustes), and scale it to fill the plot. A few
    far outliers would squash the rest, so they are drawn on the edge."""
    picture = picture - picture.mean(axis=0)
    if like is not None:
        left, _, right = np.linalg.svd(picture.T @ like)
        picture = picture @ left @ right
    low, high = np.quantile(picture, [0.02, 0.98], axis=0)
    if slack := 0.3 * (high - low).max():
        picture = picture.clip(low - slack, high + slack)
    picture = picture - (picture.max(axis=0) + picture.min(axis=0)) / 2
    room = [ASPECT, 1] if picture.shape[1] == 2 else 1
    return picture / (np.abs(picture / room).max() or 1)


def neighbours_kept(points: Floats, others: Floats, probes: int | None = N_PROBES) -> Floats:
    """For evenly spread rows (all if `probes` is None), the share of the ten nearest neighbours in
    `others` that are as near as the ten nearest in `points`. Ties count as kept."""
    rows = np.arange(0, len(points), max(len(points) // probes, 1) if probes else 1)
    tenth = points[nearest_others(points, rows, N_NEIGHBOURS)[:, -1]] - points[rows]
    found = points[nearest_others(others, rows, N_NEIGHBOURS)] - points[rows, None]
    return (np.vecdot(found, found) <= np.vecdot(tenth, tenth)[:, None] * (1 + 1e-9) + 1e-18).mean(
        axis=1
    )
