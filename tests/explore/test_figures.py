import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import metriclab
from metriclab.explore.figures.curves import (
    accuracy_curves,
    band_figure,
    convergence_figure,
    gain_figure,
)
from metriclab.explore.figures.images import pixel_images
from metriclab.explore.figures.matrices import accuracy_grid, metric_figure, omega_figure
from metriclab.explore.figures.report import html_report, python_snippet
from metriclab.explore.figures.scatter import embedding_figure, morph_figure
from metriclab.explore.figures.style import to_json
from metriclab.explore.plotted import BY_CHANGE, BY_CLASS, BY_VERDICT, PlottedRows
from metriclab.explore.projection import frame, neighbours_kept, principal_view
from metriclab.explore.workspace import Workspace
from metriclab.ui.widgets.text import sentence
from metriclab.ui.workspaces import sample_workspace

MARKUP = "</script><b>x</b>"


@pytest.fixture(scope="module")
def workspace(countries):
    marked = replace(
        countries,
        names=countries.names + MARKUP,
        classes=tuple(c + MARKUP for c in countries.classes),
    )
    return Workspace(marked, MARKUP, "")


def scatter(workspace, colour_by, dimensions=2):
    before, after = (
        workspace.embedding(workspace.experiment(name)) for name in ("euclidean", "mrml")
    )
    plotted = workspace.plotted(workspace.job)
    marks = plotted.marks(
        plotted.groups(colour_by, after, before), after, np.array([3]), plotted.links("border")
    )
    return principal_view(after.points(), dimensions), marks


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("colour_by", [BY_CLASS, BY_VERDICT, BY_CHANGE, "column: income"])
def test_scatters_are_valid_show_every_row_and_keep_text_as_text(workspace, colour_by, dimensions):
    figure = embedding_figure(*scatter(workspace, colour_by, dimensions), MARKUP)
    rows = [row for trace in go.Figure(figure).data for row in trace.customdata or ()]
    assert sorted(rows) == list(range(187)) and "<b>" not in to_json(figure)


def test_the_other_figures_are_valid(workspace):
    picture, marks = scatter(workspace, BY_CLASS)
    results = metriclab.evaluate(workspace.data, tune=False)
    figures = [
        morph_figure(picture, -picture, marks, "PCA"),
        metric_figure(np.eye(2), [MARKUP, "y"], MARKUP),
        omega_figure(np.eye(2) / 2, [MARKUP, "y"], raw=False),
        accuracy_grid(np.array([[0.5, np.nan]]), {"α": [0], "λ": [1, 2]}, ""),
        accuracy_curves([1], [results], "k", log=False),
        gain_figure(results),
        band_figure([MARKUP], np.array([0.5]), np.array([[0.1, 0.2]])),
        convergence_figure(np.array([[1.0, 0.0], [0.5, 0.5]])),
    ]
    for figure in figures:
        assert go.Figure(figure).data and json.loads(to_json(figure))
        assert "<b>" not in to_json(figure)


def test_framing_undoes_a_turn_and_a_mirror():
    picture = frame(np.random.default_rng(0).normal(size=(50, 2)))
    np.testing.assert_allclose(
        frame(3 * picture @ [[0.6, 0.8], [0.8, -0.6]], picture), picture, atol=1e-9
    )


def test_a_few_outliers_do_not_squash_the_picture():
    points = np.random.default_rng(0).normal(size=(500, 2))
    points[:3] *= 1000
    assert frame(points)[3:].std() > 0.2


def test_a_flat_picture_keeps_all_of_flat_data_and_little_of_noise():
    noise = np.random.default_rng(0).normal(size=(300, 20))
    assert neighbours_kept(noise[:, :2], principal_view(noise[:, :2])).mean() == 1
    assert neighbours_kept(noise, principal_view(noise)).mean() < 0.3


def test_above_the_limit_the_plot_is_a_stratified_sample(monkeypatch, teaching):
    monkeypatch.setattr("metriclab.explore.plotted.MAX_POINTS", 30)
    by_class = replace(teaching, codes=np.sort(teaching.codes))
    assert (
        np.bincount(by_class.codes[PlottedRows(by_class, np.arange(300)).rows]).tolist() == [10] * 3
    )


def test_pixel_columns_become_images(countries):
    [image] = pixel_images(
        pd.DataFrame({"p_0_0": [1.0], "p_0_1": 0.0, "p_1_0": 0.0, "p_1_1": 0.0}), [0]
    )
    assert image[0, 0] == 0 and image[0, -1] == 255
    assert pixel_images(countries.features, [0]) == []


@pytest.mark.parametrize(
    ("sample", "transfer", "changes"),
    [
        ("countries", False, {"alpha": 0.7, "without": ("border",), "seed": 3}),
        ("countries", True, {"n_labels": 40, "sources": ("border",), "n_constraints": 1000}),
        ("penguins", False, {"preset": "paper", "target": "Gentoo", "n_labels": 8}),
    ],
)
def test_the_snippet_reproduces_the_pages_numbers(capsys, sample, transfer, changes):
    workspace = sample_workspace(sample).for_transfer() if transfer else sample_workspace(sample)
    side = workspace.experiment(**changes)
    exec(python_snippet(workspace.load_call, [side], workspace.relations_are_tasks), {})
    shown = workspace.result(side)
    assert (
        capsys.readouterr().out == f"{shown.method}: {shown.accuracy:.1%} ± {100 * shown.std:.1f}\n"
    )


def test_users_text_cannot_become_markup_in_a_report_or_a_message(workspace):
    report = html_report(MARKUP, [], [embedding_figure(*scatter(workspace, BY_CLASS), "")], MARKUP)
    assert MARKUP not in report
    assert sentence("One class only: no pairs.") == "One class only: no pairs."
    for text in ("![x](a.png)", "see www.example.org", "**x**", ":red[x]", "a@b.c", ":smile: x"):
        assert sentence(text).startswith("`")
