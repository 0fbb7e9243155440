import subprocess
import sys
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

import metriclab
from metriclab.explore.before_after import BeforeAfter, View
from metriclab.explore.workspace import Workspace


def pair_of(workspace, memory, view=None, project=None):
    after = workspace.experiment()
    return BeforeAfter(
        workspace, (after.using("euclidean"), after), view or View(), memory, project
    )


def test_exploring_needs_no_streamlit():
    code = "import sys, metriclab.explore.before_after; assert 'streamlit' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_selection_lasts_and_shows_in_both_plots(countries):
    workspace, memory = Workspace(countries), {}
    pair_of(workspace, memory).select([3, 5, 5, 9999, "x"])
    for figure in pair_of(workspace, memory).figures().values():
        chosen = [t["customdata"][i] for t in figure["data"] for i in t.get("selectedpoints", ())]
        assert sorted(chosen) == [3, 5]


def test_a_preview_is_near_the_settled_metric_and_is_not_kept(countries):
    workspace = Workspace(countries)
    pair = pair_of(workspace, {})
    _, preview = pair.preview(alpha=0.8)
    settled = workspace.embedding(pair.experiment.but(alpha=0.8))
    near, far = (
        np.linalg.norm(e.model.metric - settled.model.metric) for e in (preview, pair.after)
    )
    assert preview is not settled and near < far / 2


def test_pca_stands_in_until_a_projection_is_ready(countries):
    workspace, view = Workspace(countries), View("UMAP")
    assert pair_of(workspace, {}, view, lambda *_: None).projections == ["PCA"] * 2
    assert (
        pair_of(workspace, {}, view, lambda points, *_: points[:, :2]).projections == ["UMAP"] * 2
    )


def test_a_preview_of_other_labels_redraws_both_plots(countries):
    pair = pair_of(Workspace(countries), {})
    for count in (12, None):
        figures, after = pair.preview(n_labels=count)
        assert len(figures) == 2 and (len(after.evidence.training_rows) == 12) == bool(count)


def test_a_hidden_class_stays_hidden_in_both_plots_beside_a_selection(countries):
    pair = pair_of(Workspace(countries), {})
    pair.toggle("america")
    pair.select([0])
    for figure in pair.figures().values():
        assert [t["name"] for t in figure["data"] if t.get("visible") is False] == ["america"]
        assert figure["data"][0]["mode"] == "lines"


def test_a_number_has_one_colour_scale_for_fills_and_outlines(countries):
    pair = pair_of(Workspace(countries), {}, View(colour_by="column: income"))
    marker = pair.figures()["after"]["data"][0]["marker"]
    assert all(marker["line"][part] == marker[part] for part in ("colorscale", "cmin", "cmax"))


@pytest.mark.parametrize("view", [View("Classes"), View(dimensions=3, colour_by="column: income")])
def test_the_slide_has_both_plots_both_scores_and_one_legend(countries, view):
    pair = pair_of(Workspace(countries), {}, view)
    slide = go.Figure(pair.slide())
    assert sum(len(trace.x) for trace in slide.data) == 2 * len(countries)
    assert sum(bool(t.showlegend or t.marker.showscale) for t in slide.data) in (1, 6)
    texts = " ".join(note.text for note in slide.layout.annotations)
    assert all(f"{pair.workspace.result(side).accuracy:.1%}" in texts for side in pair.experiments)


def test_a_workspace_gives_evaluates_numbers(countries):
    workspace = Workspace(countries)
    experiment = workspace.experiment(alpha=0.3, seed=2)
    workspace.embedding(experiment)
    [expected] = metriclab.evaluate(countries, "mrml", alpha=0.3, seed=2)
    assert workspace.result(experiment).accuracies.tolist() == expected.accuracies.tolist()


def test_the_notebooks_plot_shows_every_row_twice_with_one_legend(countries):
    marked = replace(countries, classes=tuple(f"<b>{name}" for name in countries.classes))
    figure = metriclab.plot(marked)
    assert sum(len(trace.x) for trace in figure.data) == 2 * len(countries)
    assert sum(trace.showlegend for trace in figure.data) == 6 and "<b>" not in figure.data[0].name


def test_omega_is_drawn_from_a_model_also_after_saving(planted, countries, tmp_path):
    metriclab.save_model(metriclab.fit(planted, target="target", tune=False), tmp_path / "m.npz")
    figure = metriclab.plot_omega(metriclab.load_model(tmp_path / "m.npz"))
    assert figure.layout.xaxis.ticktext[-1].startswith("target")
    with pytest.raises(metriclab.InputError, match="no Ω"):
        metriclab.plot_omega(metriclab.fit(countries, tune=False))
