"""Accuracy against one setting, or against two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import streamlit as st

from metriclab.data.dataset import TaskData
from metriclab.evaluation.experiments import sweep
from metriclab.evaluation.scoring import Result
from metriclab.evaluation.settings import Settings
from metriclab.explore.figures.curves import accuracy_curves
from metriclab.explore.figures.matrices import accuracy_grid
from metriclab.learners.registry import METHODS
from metriclab.ui.panels.compare import Comparison
from metriclab.ui.widgets.live import chart


@dataclass(frozen=True)
class Axis:
    title: str
    values: Sequence[float]
    is_log: bool = True


AXES = {
    "alpha": Axis("α", (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1), is_log=False),
    "lam": Axis("λ", (0.03, 0.1, 0.5, 3, 20, 100)),
    "lam1": Axis("λ₁", (0.0002, 0.001, 0.005, 0.03, 0.2)),
    "ratio": Axis("λ₂ / λ₁", (0.01, 0.05, 0.3, 2, 10)),
    "n_constraints": Axis("number of constraints", (20, 50, 200, 500, 1000, 2000, 5000)),
    "k": Axis("k", (1, 3, 5, 9, 15, 25), is_log=False),
}


def show_sweep(comparison: Comparison) -> None:
    names = [*_pair(comparison), "n_constraints", "k"]
    with comparison.header:
        name = comparison.state.choice(
            st.selectbox,
            "sweep",
            "Against",
            names,
            names[0],
            format_func=lambda n: AXES[n].title,
            width=220,
            help="The setting to vary. The others stay as the sliders have them.",
        )
    axis, methods = AXES[name], [*comparison.baselines, comparison.lab.study.default_method]
    if name == "k":
        methods = comparison.choose_methods(methods[-1:])
    methods = comparison.affordable(methods, len(axis.values))
    results = _run(
        comparison, methods, [comparison.settings.but(**{name: value}) for value in axis.values]
    )
    if results:
        chart("sweep", accuracy_curves(axis.values, results, axis.title, axis.is_log), view=name)
        st.caption(f"Bars are one standard deviation. {_remarks(results)}")


def show_grid(comparison: Comparison) -> None:
    names, method = _pair(comparison), comparison.lab.study.default_method
    rows, columns = (AXES[name] for name in names)
    cells = [
        dict(zip(names, values, strict=True)) for values in product(rows.values, columns.values)
    ]
    if not comparison.affordable([method], len(cells)):
        return
    results = _run(comparison, [method], [comparison.settings.but(**cell) for cell in cells])
    if not results:
        return

    def move_sliders(picked: list[Any]) -> None:
        for row, column in picked:
            comparison.state.set(**cells[row * len(columns.values) + column])

    accuracies = np.full(len(cells), np.nan)
    accuracies[: len(results)] = [result.accuracy for [result] in results]
    figure = accuracy_grid(
        accuracies.reshape(len(rows.values), -1),
        {rows.title: rows.values, columns.title: columns.values},
        f"Held-out accuracy of {METHODS[method].title}, %",
    )
    chart("grid", figure, on_pick=move_sliders)
    st.caption(f"Click a cell to set the sliders. {_remarks(results)}")


def _pair(comparison: Comparison) -> tuple[str, str]:
    return ("lam1", "ratio") if isinstance(comparison.lab.data, TaskData) else ("alpha", "lam")


def _run(comparison: Comparison, methods: list[str], grid: list[Settings]) -> list[list[Result]]:
    """The results so far. They are kept, so that a stopped sweep resumes where it was."""
    key = comparison.lab.data.digest, methods, grid
    if comparison.state.memory.get("sweep", [None])[0] != key:
        comparison.state.memory["sweep"] = key, {}
    finished: dict[Settings, list[Result]] = comparison.state.memory["sweep"][1]
    left = (
        [] if comparison.is_stopped else [settings for settings in grid if settings not in finished]
    )
    with comparison.running() as report:
        for settings, results in zip(left, sweep(comparison.lab.study, methods, left), strict=True):
            finished[settings] = results
            report(len(finished) / len(grid), "Sweeping…")
    return list(finished.values())


def _remarks(results: list[list[Result]]) -> str:
    scored = [result for row in results for result in row if not result.error]
    gaps = (
        ""
        if len(scored) == len(results) * len(results[0])
        else " A gap is a fit that failed or vanished."
    )
    if not scored:
        return gaps
    spread = 100 * np.mean([result.std for result in scored])
    return (
        f"The spread is about ± {spread:.1f} and the majority class scores "
        f"{scored[0].majority:.1%}.{gaps} "
        "The best point flatters, being picked on the rows that score it; Tune gives a fair figure."
    )
