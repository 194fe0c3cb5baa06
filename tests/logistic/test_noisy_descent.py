"""noisy_gradient_descent, against a plain loop, and its law at a false-alarm rate of 1e-6."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from lecturelib import logistic

BUDGET = {"epsilon": 1, "delta": 1e-5}
SINGLE_RELEASE = 3.7306316  # the standard deviation for this budget and sensitivity 1


@pytest.mark.parametrize("average", [True, False])
@pytest.mark.parametrize(("n", "d", "density"), [(30, 3, 1), (2000, 40, 0.1)])
def test_it_agrees_with_a_plain_loop_on_dense_and_sparse_rows(n, d, density, average):
    rng = np.random.default_rng(0)
    X = logistic.clip_rows(rng.standard_normal((n, d)) * (rng.random((n, d)) < density))
    y = rng.choice([-1, 1], n)
    noise = np.random.default_rng(1).normal(0, 2 * 3 * SINGLE_RELEASE, (9, 2, d))
    paths = np.zeros((10, 2, d))
    for run in range(2):
        for t in range(9):
            w = paths[t, run]
            gradient = 0.5 * w - (y * expit(-y * (X @ w))) @ X
            paths[t + 1, run] = w - (gradient + noise[t, run]) / (0.5 + n / 4)
    found = logistic.noisy_gradient_descent(
        X, y, **BUDGET, lam=0.5, steps=9, average=average, size=2, rng=1
    )
    assert np.allclose(found, paths[1:].mean(axis=0) if average else paths[-1], atol=1e-6)


@pytest.mark.parametrize(("neighbors", "k"), [("add_remove", 1), ("replace", 2)])
def test_zero_records_give_a_gaussian_random_walk(neighbors, k):
    settings = {"steps": 16, "step_size": 0.5, "average": False, "size": 70_000, "rng": 2}
    last = logistic.noisy_gradient_descent(
        [[0, 0]], [1], **BUDGET, lam=0, neighbors=neighbors, **settings
    )
    assert len(np.unique(last, axis=0)) == len(last)  # no batch of runs repeats another's noise
    standard = last / (0.5 * k * 16 * SINGLE_RELEASE)
    assert stats.kstest(standard.ravel(), "norm").pvalue > 5e-7
    assert stats.kstest((standard**2).sum(axis=1), stats.chi2(2).cdf).pvalue > 5e-7


def test_one_release_is_a_vector():
    assert logistic.noisy_gradient_descent([[1, 0]], [1], **BUDGET, lam=0).shape == (2,)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"neighbors": "add_remove"}, ValueError, "step_size must be given"),
        ({"step_size": 3}, ValueError, "at most 2 / lam"),
        ({"step_size": 0}, ValueError, "step_size must be greater than 0"),
        ({"step_size": 1e100, "lam": 0}, ValueError, "would overflow"),
        ({"steps": 0}, ValueError, "steps must be at least 1"),
        ({"steps": 2.5}, TypeError, "steps must be an integer"),
        ({"lam": -1}, ValueError, "lam must lie between"),
        ({"delta": 0}, ValueError, "delta must lie strictly between"),
        ({"average": "last"}, TypeError, "average must be True or False"),
        ({"size": 10**12}, ValueError, "size = 1000000000000 would take"),
        ({"X": [[2]]}, ValueError, "clip_rows"),
    ],
)
def test_bad_arguments_are_named(change, error, message):
    with pytest.raises(error, match=message):
        logistic.noisy_gradient_descent(**{"X": [[1]], "y": [1], "lam": 1} | BUDGET | change)
