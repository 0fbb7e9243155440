"""What the Transfer page shows, without a browser."""

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab.evaluation.multitask import accuracy_per_task, per_task_text
from metriclab.evaluation.request import job_of
from metriclab.explore.figures.images import images_figure, metric_images
from metriclab.explore.figures.matrices import distinct_labels, omega_figure
from metriclab.explore.figures.style import to_json
from metriclab.explore.projection import readable_view
from metriclab.explore.transfer_steps import transfer_steps
from metriclab.explore.workspace import Workspace

rng = np.random.default_rng(0)


def test_unlabelled_rows_are_a_step_of_their_own(planted):
    after = Workspace(planted).experiment(n_labels=6)
    *_, sources, last = transfer_steps(after)
    assert last == after and not sources.settings["semi_supervised"]
    assert transfer_steps(after.but(semi_supervised=False))[-1] == sources


def test_a_baseline_with_context_is_not_called_euclidean(countries):
    after = Workspace(countries, transfer=True).experiment()
    assert transfer_steps(after)[0].title == "Features and neighbours"
    assert transfer_steps(after.but(preset="paper"))[0].title == "Euclidean"


def test_a_task_with_no_labels_to_spare_shows_no_spread():
    job = job_of(metriclab.load_sample("penguins")).but(target="Adelie", n_labels=58)
    table = per_task_text(accuracy_per_task(job, job.recipe("mtml", n_constraints=50)))
    assert "±" in table.loc["Adelie", "MTML"] and "±" not in table.loc["Chinstrap", "MTML"]


def test_a_metric_on_components_is_drawn_on_the_pixel_that_it_uses():
    names = [f"p_{row}_{column}" for row in range(2) for column in range(3)]
    pixels = pd.DataFrame(rng.normal(size=(500, 6)), columns=names)
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    images = metric_images(pixels, pixels.to_numpy() @ turn, [np.outer(turn[5], turn[5])])
    wanted = np.array([[0, 0, 0], [0, 0, 1]])
    np.testing.assert_allclose(images[0], [wanted, wanted, 0 * wanted], atol=0.01)
    assert "&lt;b&gt;" in to_json(images_figure(images, ["<b>"]))


def test_a_line_is_widened_and_a_cloud_is_left_alone():
    columns = rng.normal(size=(200, 3)) * [1, 2, 3]
    along, across = readable_view(columns * [1, 0, 0], columns).T
    assert abs(np.corrcoef(along, columns[:, 0])[0, 1]) == pytest.approx(1)
    assert across.std() == pytest.approx(0.3 * along.std())
    np.testing.assert_array_equal(
        readable_view(columns, columns), readable_view(columns, 0 * columns)
    )


def test_long_names_stay_apart():
    names = [f"Hospital of the northern district, {end}" for end in ("ward 1", "ward 2", "A and E")]
    labels = distinct_labels([*names, "short"], 16)
    assert len(set(labels)) == 4 and max(map(len, labels)) <= 16 and labels[0].endswith("ward 1")


def test_raw_omega_is_written_short_and_the_clicked_cell_is_marked():
    plot = omega_figure(np.array([[0.97, 0.0123], [0.0123, 0.03]]), "ab", True, marked=(1, 0))
    assert plot["data"][0]["text"].tolist() == [["970", "12"], ["12", "30"]]
    assert (plot["layout"]["shapes"][0]["x0"], plot["layout"]["shapes"][0]["y0"]) == (-0.5, 0.5)


def test_relations_as_sources_narrow_a_text_and_still_name_its_words():
    names = Workspace(metriclab.load_sample("nouns"), transfer=True).job.columns.names
    assert len(set(names)) == 64 and all("definition: " in name for name in names)
