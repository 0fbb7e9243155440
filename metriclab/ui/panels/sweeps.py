"""Accuracy against one setting, or against two."""

from itertools import product
from typing import Any

import numpy as np
import streamlit as st

from metriclab.evaluation.results import LinkResult, Result
from metriclab.evaluation.scoring import sweep
from metriclab.explore.answers import leader
from metriclab.explore.figures.curves import accuracy_curves, measure
from metriclab.explore.figures.matrices import accuracy_grid
from metriclab.explore.situations import curve_labels
from metriclab.learners.parameters import Parameter, Values
from metriclab.ui.panels.compare import Comparison, title_of
from metriclab.ui.widgets.controls import declared_parameters
from metriclab.ui.widgets.live import chart

K = Parameter("k", "k", "", 5, (1, 25), swept=(1, 3, 5, 9, 15, 25))


def show_sweep(comparison: Comparison) -> str:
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
    changes = [{name: value} for value in axis.sweep]
    results = _run(comparison, methods, changes)
    if results:
        chart(
            "sweep",
            accuracy_curves(axis.sweep, results, axis.title, axis.scale != "linear"),
            view=name,
        )
        st.caption(f"Bars are one standard deviation. {_remarks(results)}")
    return _best([row[-1] for row in results], changes, axes)


def show_curve(comparison: Comparison) -> str:
    job = comparison.experiment.job
    if job.ranks_links or not (counts := curve_labels(job)):
        return "There is no curve: too few labels are used here."
    chosen = comparison.choose_methods([job.default_method])
    methods = comparison.affordable(chosen, len(counts))
    results = _run(comparison, methods, [{"n_labels": count} for count in counts])
    if results:
        chart("curve", accuracy_curves(counts, results, "number of labels", log=True))
        st.caption(f"Bars are one standard deviation over draws of the labels. {_remarks(results)}")
    if len(results) < len(counts):
        return f"No verdict: the run was stopped after {len(results)} of {len(counts)} points."
    ends = (leader(results[end], len(comparison.baselines)) for end in (0, -1))
    few, many = (f"**{title_of(best.method)}** ({best.accuracy:.0%})" for best in ends)
    return f"With {counts[0]:,} labels, use {few}. With {counts[-1]:,}, use {many}."


def show_grid(comparison: Comparison) -> str:
    rows, columns, *_ = _axes(comparison).values()
    names, method = (rows.name, columns.name), comparison.experiment.job.default_method
    cells = [dict(zip(names, values, strict=True)) for values in product(rows.sweep, columns.sweep)]
    if not comparison.affordable([method], len(cells)):
        return ""
    results = _run(comparison, [method], cells)
    answer = _best([result for [result] in results], cells, _axes(comparison))
    if not results:
        return answer

    def move_sliders(picked: list[Any]) -> None:
        for row, column in picked:
            comparison.state.set(**cells[row * len(columns.sweep) + column])

    accuracies = np.full(len(cells), np.nan)
    accuracies[: len(results)] = [result.accuracy for [result] in results]
    present = {name: comparison.experiment.settings[name] for name in names}
    figure = accuracy_grid(
        accuracies.reshape(len(rows.sweep), -1),
        {rows.title: rows.sweep, columns.title: columns.sweep},
        f"{measure(results[0][0])} of {title_of(method)}, %",
        divmod(cells.index(present), len(columns.sweep)) if present in cells else (),
    )
    chart("grid", figure, on_pick=move_sliders)
    st.caption(f"A click on a cell outlines it, and moves the sliders there. {_remarks(results)}")
    return answer


def _axes(comparison: Comparison) -> dict[str, Parameter]:
    declared = declared_parameters(comparison.experiment.job, every_method=True)
    return {name: p for name, p in declared.items() if p.has_slider} | (
        {} if comparison.experiment.job.ranks_links else {"k": K}
    )


def _run(comparison: Comparison, methods: list[str], changes: list[Values]) -> list[list[Result]]:
    """The results so far. They are kept, so that a stopped sweep resumes where it was."""
    sides = [[comparison.side(method).but(**change) for method in methods] for change in changes]
    grid = tuple(tuple((side.job, side.recipe) for side in row) for row in sides)
    if comparison.state.memory.get("sweep", [None])[0] != grid:
        comparison.state.memory["sweep"] = grid, []
    finished: list[list[Result]] = comparison.state.memory["sweep"][1]
    with comparison.running(grid) as report:
        if report:
            report(len(finished) / len(grid), "Sweeping…")
            for results in sweep(grid[len(finished) :]):
                finished.append(results)
                report(len(finished) / len(grid), "Sweeping…")
    return finished


def _remarks(results: list[list[Result]]) -> str:
    scored = [result for row in results for result in row if not result.error]
    notes = ["A gap is a fit that failed or vanished."] * (len(scored) < sum(map(len, results)))
    if scored:
        notes.append(f"The spread is about ± {100 * np.mean([one.std for one in scored]):.1f}.")
        if not isinstance(scored[0], LinkResult):
            notes.append(f"The majority class scores {scored[0].majority:.1%}.")
    return " ".join(notes)


def _best(results: list[Result], changes: list[Values], axes: dict[str, Parameter]) -> str:
    """Where the last method did best, if the whole sweep is done."""
    if len(results) < len(changes):
        return f"No verdict: the run was stopped after {len(results)} of {len(changes)} settings."
    if not (scored := [(r, c) for r, c in zip(results, changes, strict=True) if not r.error]):
        return "No setting could be scored."
    best, change = max(scored, key=lambda pair: pair[0].accuracy)
    place = " and ".join(f"{axes[name].title} = {value:,g}" for name, value in change.items())
    worst = min(result.accuracy for result, _ in scored)
    if f"{worst:.0%}" == f"{best.accuracy:.0%}":
        return f"{title_of(best.method)} scores {worst:.0%} at every setting."
    return (
        f"{title_of(best.method)} scores between {worst:.0%} and {best.accuracy:.0%}, best at "
        f"{place}. On new rows, expect a little less than the best."
    )
