"""Parts of data sets."""

from dataclasses import replace

import numpy as np

from metriclab.data.labels import hide


def take(data, rows):
    parts = {name: getattr(data, name)[rows] for name in ("ids", "names", "codes")}
    parts["features"] = data.features.iloc[rows].reset_index(drop=True)
    if hasattr(data, "relations"):
        parts["relations"] = {name: r.among(rows) for name, r in data.relations.items()}
    else:
        parts["task_codes"] = data.task_codes[rows]
    return replace(data, **parts)


def blank(data, rows=slice(None)):
    return replace(data, codes=hide(data.codes, np.arange(len(data))[rows]))
