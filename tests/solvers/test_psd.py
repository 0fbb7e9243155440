import numpy as np
import pytest

from metriclab.solvers.psd import clip_eigenvalues


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("expected", [None, 0, 2, 15])
@pytest.mark.parametrize("negatives", [0, 1, 12, 20])
def test_the_projection_does_not_depend_on_the_guess(negatives, expected, dtype):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 20))).Q
    eigenvalues = np.r_[-np.ones(negatives), np.arange(1, 21 - negatives)]
    found, count = clip_eigenvalues((axes * eigenvalues @ axes.T).astype(dtype), expected)
    assert count == negatives and found.dtype == dtype and found.any() == (negatives < 20)
    wanted = axes * eigenvalues.clip(0) @ axes.T
    np.testing.assert_allclose(found, wanted, atol=500 * np.finfo(dtype).eps)
