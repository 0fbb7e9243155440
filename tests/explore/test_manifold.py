import numpy as np
import pytest

from metriclab.explore.manifold import manifold_view
from metriclab.neighbours.search import nearest_others


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    ("size", "noise"), [(10, 1), (200, 1), (200, 0)], ids=["few", "many", "copies"]
)
def test_tsne_keeps_classes_together_and_repeats_itself(size, noise, dimensions):
    classes = np.arange(size) % 2
    points = 6 * classes[:, None] + noise * np.random.default_rng(0).normal(size=(size, 8))
    picture = manifold_view(points, "t-SNE", dimensions)
    assert picture.shape == (size, dimensions)
    assert (classes[nearest_others(picture, np.arange(size), 1)[:, 0]] == classes).all()
    assert (picture == manifold_view(points, "t-SNE", dimensions)).all()
