"""Accuracy against one setting, or against two."""

from itertools import product
from typing import Any

import numpy as np
import streamlit as st

from metriclab.evaluation.results import Result
from metriclab.evaluation.scoring import sweep
from metriclab.explore.figures.curves import accuracy_curves
from metriclab.explore.figures.matrices import accuracy_grid
from metriclab.learners.parameters import Parameter, Values
from metriclab.learners.registry import METHODS
from metriclab.ui.panels.compare import Comparison
from metriclab.ui.widgets.controls import declared_parameters
from metriclab.ui.widgets.live import chart

K = Parameter("k", "k", "", 5, (1, 25), swept=(1, 3, 5, 9, 15, 25))


def show_sweep(comparison: Comparison) -> None:
    job, axes = comparison.experiment.job, _axes(comparison)
    names = list(axes)
    with comparison.header:
        name = comparison.state.choice(
            st.selectbox,
            "sweep",
            "Against",
            names,
            names[0],
            format_func=lambda n: axes[n].title,
            width=220,
            help="The setting to vary. The others stay as the sliders have them.",
        )
    takers = (m for m in (job.default_method, *job.methods) if name in job.recipe(m).settings)
    axis, methods = axes[name], [*comparison.baselines, next(takers)]
    if name == "k":
        methods = comparison.choose_methods(methods[-1:])
    methods = comparison.affordable(methods, len(axis.sweep))
    results = _run(comparison, methods, [{name: value} for value in axis.sweep])
    if results:
        chart(
            "sweep",
            accuracy_curves(axis.sweep, results, axis.title, axis.scale != "linear"),
            view=name,
        )
        st.caption(f"Bars are one standard deviation. {_remarks(results)}")


def show_grid(comparison: Comparison) -> None:
    rows, columns, *_ = _axes(comparison).values()
    names, method = (rows.name, columns.name), comparison.experiment.job.default_method
    cells = [dict(zip(names, values, strict=True)) for values in product(rows.sweep, columns.sweep)]
    if not comparison.affordable([method], len(cells)):
        return
    results = _run(comparison, [method], cells)
    if not results:
        return

    def move_sliders(picked: list[Any]) -> None:
        for row, column in picked:
            comparison.state.set(**cells[row * len(columns.sweep) + column])

    accuracies = np.full(len(cells), np.nan)
    accuracies[: len(results)] = [result.accuracy for [result] in results]
    figure = accuracy_grid(
        accuracies.reshape(len(rows.sweep), -1),
        {rows.title: rows.sweep, columns.title: columns.sweep},
        f"Held-out accuracy of {METHODS[method].title}, %",
    )
    chart("grid", figure, on_pick=move_sliders)
    st.caption(f"Click a cell to set the sliders. {_remarks(results)}")


def _axes(comparison: Comparison) -> dict[str, Parameter]:
    declared = declared_parameters(comparison.experiment.job, every_method=True)
    return {name: p for name, p in declared.items() if p.has_slider} | {"k": K}


def _run(comparison: Comparison, methods: list[str], changes: list[Values]) -> list[list[Result]]:
    """The results so far. They are kept, so that a stopped sweep resumes where it was."""
    sides = [[comparison.side(method).but(**change) for method in methods] for change in changes]
    grid = [[(side.job, side.recipe) for side in row] for row in sides]
    if comparison.state.memory.get("sweep", [None])[0] != grid:
        comparison.state.memory["sweep"] = grid, []
    finished: list[list[Result]] = comparison.state.memory["sweep"][1]
    with comparison.running() as report:
        for results in sweep([] if comparison.is_stopped else grid[len(finished) :]):
            finished.append(results)
            report(len(finished) / len(grid), "Sweeping…")
    return finished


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
