import numpy as np

from metriclab.neighbours.choice import choose_k


def test_k_grows_with_noise_and_with_labels_that_a_metric_has_fitted():
    rng, codes = np.random.default_rng(0), np.arange(40) % 4
    noise, units = rng.normal(size=(40, 4)), np.arange(40)
    apart, mixed = (noise + gap * np.eye(4)[codes] for gap in (20, 2))
    assert choose_k(apart, codes, units) == 1 < choose_k(mixed, codes, units)
    assert choose_k(np.tile(apart, 4), codes, units, is_fitted=True) == 10
    assert choose_k(apart, codes, units, is_fitted=True) == 1  # four columns cannot fit 40 labels


def test_rows_of_one_unit_do_not_vote_for_each_other():
    rng, units = np.random.default_rng(0), np.arange(600) // 6
    codes = rng.integers(2, size=100)[units]
    points = (rng.normal(size=(100, 3)) + 0.7 * codes[::6, None])[units] + rng.normal(
        0, 0.01, (600, 3)
    )
    assert choose_k(points, codes, np.arange(600)) <= 5 < choose_k(points, codes, units)
