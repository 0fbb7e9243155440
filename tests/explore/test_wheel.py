from dataclasses import replace

import numpy as np

import metriclab
from metriclab.explore.examples import FIRST_SAMPLE, OPENING
from metriclab.explore.wheel import corners, wheel_view
from metriclab.explore.workspace import Workspace


def nearest_corner(embedding, rows, count):
    return np.linalg.norm(wheel_view(embedding, rows)[:, None] - corners(count), axis=2).argmin(1)


def test_on_the_opening_page_alpha_sends_new_rows_to_their_own_corners():
    workspace = Workspace(metriclab.load_sample(FIRST_SAMPLE))
    opening = workspace.experiment(**OPENING)
    rows = opening.job.held_out[0]
    plain, labels, links = (
        np.mean(nearest_corner(workspace.embedding(side), rows, 8) == workspace.data.codes[rows])
        for side in (opening.using("euclidean"), opening.but(alpha=0), opening)
    )
    assert links > max(plain, labels) + 0.1


def test_a_training_row_does_not_pull_itself(teaching):
    shuffled = replace(teaching, codes=np.random.default_rng(0).permutation(teaching.codes))
    workspace = Workspace(shuffled)
    embedding = workspace.embedding(workspace.experiment("euclidean"))
    rows = embedding.evidence.training_rows
    assert np.mean(nearest_corner(embedding, rows, 3) == shuffled.codes[rows]) < 0.45
