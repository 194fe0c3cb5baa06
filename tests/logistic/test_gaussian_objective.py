"""Gaussian objective perturbation: its calibration, and its law at a false-alarm rate of 1e-6."""

import re

import numpy as np
import pytest
from scipy import stats

from lecturelib import logistic

BUDGET = {"epsilon": 1, "delta": 1e-5, "lam": 1}


def curve(epsilon, mu):
    normal = stats.norm.cdf
    return normal(mu / 2 - epsilon / mu) - np.exp(epsilon) * normal(-mu / 2 - epsilon / mu)


@pytest.mark.parametrize("neighbors", ["add_remove", "replace"])
@pytest.mark.parametrize(("epsilon", "lam"), [(1, 0.2), (1, 1), (1, 1.5), (0.1, 30), (8, 0.01)])
def test_the_noise_spends_exactly_the_proved_delta(epsilon, lam, neighbors):
    tau = logistic.gaussian_objective_sigma(
        epsilon=epsilon, delta=1e-5, lam=lam, neighbors=neighbors
    )
    lines = [(np.log1p(0.25 / lam),) * 2] + [(1 / lam, 0)] * (epsilon * lam >= 1)
    proved = [
        curve(epsilon - c, 1 / tau)
        + (neighbors == "replace") * (curve(epsilon - a, 1 / tau) + curve(epsilon - c, 2 / tau))
        for a, c in lines
    ]
    assert min(proved) == pytest.approx(1e-5, rel=1e-8, abs=0)


@pytest.mark.parametrize("epsilon", [0.09, 0.41, 0.72])
def test_the_curvature_is_free_at_lam_one_over_epsilon_despite_rounding(epsilon):
    assert epsilon * (1 / epsilon) < 1
    tau = logistic.gaussian_objective_sigma(
        epsilon=epsilon, delta=1e-5, lam=1 / epsilon, neighbors="add_remove"
    )
    assert curve(epsilon, 1 / tau) == pytest.approx(1e-5, rel=1e-8, abs=0)


@pytest.mark.parametrize("neighbors", ["add_remove", "replace"])
def test_the_force_recovered_from_the_release_is_standard_normal(neighbors):
    X, y = [[0.6, 0.8], [1, 0], [-0.2, 0.5]], [1, 0, 0]
    releases = logistic.gaussian_objective_perturbation(
        X, y, **BUDGET, neighbors=neighbors, size=10_000, rng=0
    )
    tau = logistic.gaussian_objective_sigma(**BUDGET, neighbors=neighbors)
    forces = logistic.gradient(releases, X, y, lam=1) / tau
    assert stats.kstest(forces.ravel(), "norm").pvalue > 5e-7
    assert stats.kstest((forces**2).sum(axis=1), stats.chi2(2).cdf).pvalue > 5e-7


@pytest.mark.parametrize("epsilon", [1e-4, 0.3, 1, 7])
def test_the_lams_that_the_refusal_offers_do_work(epsilon):
    with pytest.raises(ValueError, match="the proof of privacy needs") as refusal:
        logistic.gaussian_objective_sigma(epsilon=epsilon, delta=1e-5, lam=1e-6)
    lams = [float(lam) for lam in re.findall(r"(?:above|Use lam =) (\S*\d)", str(refusal.value))]
    assert lams == pytest.approx([1 / (4 * np.expm1(epsilon)), 2 / epsilon], rel=1e-3)
    barely, amply = (
        logistic.gaussian_objective_sigma(epsilon=epsilon, delta=1e-5, lam=lam) for lam in lams
    )
    assert amply < barely


@pytest.mark.parametrize(("size", "shape"), [(None, (2,)), (1, (1, 2))])
def test_shapes(size, shape):
    release = logistic.gaussian_objective_perturbation([[1, 0]], [1], **BUDGET, size=size, rng=0)
    assert release.shape == shape


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lam": 0.1}, "lam = 0.1 is too small"),
        ({"delta": 1}, "delta must lie strictly between"),
        ({"epsilon": 0}, "epsilon must be greater than 0"),
        ({"epsilon": 1e-100, "delta": 1e-200, "lam": 1e100}, "noise overflows"),
        ({"size": 0}, "size must be at least 1"),
        ({"size": 10**12}, "size = 1000000000000 would take"),
        ({"X": [[2]]}, "clip_rows"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        logistic.gaussian_objective_perturbation(**{"X": [[1]], "y": [1]} | BUDGET | change)
