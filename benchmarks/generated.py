"""Generated data sets of several shapes, written as CSV files. A fifth of the labels are blank."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv


def linked(folder: Path, n: int, n_classes: int = 5, n_labels: int | None = None) -> None:
    """20 features, five links an entity, and ten huge groups."""
    rng = np.random.default_rng(n)
    codes = np.arange(n) % n_classes
    features = rng.normal(size=(n, 20)) + 0.3 * rng.normal(size=(n_classes, 20))[codes]
    labels = _labels(rng, codes, n_labels)
    sources, targets = rng.integers(n, size=(2, 5 * n))
    targets = np.where(rng.random(5 * n) < 0.3, targets - codes[targets] + codes[sources], targets)
    groups = np.where(rng.random(n) < 0.2, codes % 10, rng.integers(10, size=n))
    _write(
        folder,
        entities={"id": np.arange(n), **_columns(features), "label": labels},
        relations={"source": sources, "target": targets % n, "relation": pa.repeat("link", 5 * n)},
        memberships={"id": np.arange(n), "group": groups, "relation": pa.repeat("club", n)},
    )


def texts(folder: Path, n: int) -> None:
    """Thirty words a row from a vocabulary of 20,000, a fifth of them typical of the class."""
    rng = np.random.default_rng(n)
    codes, ranks = np.arange(n) % 10, rng.zipf(1.2, size=(n, 30)) % 20_000
    ranks = np.where(rng.random(ranks.shape) < 0.2, (ranks + 999 * codes[:, None]) % 20_000, ranks)
    words = np.array(["".join(word) for word in rng.choice(list("aeioubdklmnprst"), (20_000, 6))])
    text = [" ".join(row) for row in words[ranks]]
    _write(folder, entities={"id": np.arange(n), "text": text, "label": _labels(rng, codes)})


def tasks(folder: Path, n: int, n_tasks: int) -> None:
    """Two classes and 20 features; the tasks' boundaries are mixes of three directions."""
    rng = np.random.default_rng(n)
    features, own = rng.normal(size=(n, 20)), np.arange(n) % n_tasks
    directions = rng.normal(size=(n_tasks, 3)) @ rng.normal(size=(3, 20))
    labels = _labels(rng, (np.vecdot(features, directions[own]) > 0).astype(int))
    names = np.char.add("t", own.astype(str))
    _write(folder, tasks={"task": names, **_columns(features), "label": labels})


def _labels(rng: np.random.Generator, codes: np.ndarray, count: int | None = None) -> pd.Series:
    n_blank = len(codes) - count if count else len(codes) // 5
    return pd.Series(np.char.add("c", codes.astype(str))).mask(
        rng.permutation(len(codes)) < n_blank
    )


def _columns(features: np.ndarray) -> dict[str, np.ndarray]:
    return {f"x{number}": column.round(4) for number, column in enumerate(features.T)}


def _write(folder: Path, **tables: dict) -> None:
    folder.mkdir()
    for name, columns in tables.items():
        csv.write_csv(pa.table(columns), folder / f"{name}.csv")
