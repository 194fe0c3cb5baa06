"""Recover the noise from the releases, and test it against its law."""

import re
from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

from lecturelib import datasets, logistic, privacy

FALSE_ALARM = 1e-6  # for each test of a law
X, Y = datasets.sphere_with_label_noise(50, d=3, rng=0)
RELATIONS = [("add_remove", 1), ("replace", 2)]


def assert_radial(noise, beta):
    lengths = np.linalg.norm(noise, axis=1)
    assert stats.kstest(lengths, stats.gamma(3, scale=1 / beta).cdf).pvalue > FALSE_ALARM
    # In three dimensions, a uniform direction has a uniform component along any axis.
    for half in (lengths < np.median(lengths), lengths >= np.median(lengths)):
        for axis in ([1, 0, 0], [0, 0.6, 0.8]):
            components = noise[half] @ axis / lengths[half]
            assert stats.kstest(components, stats.uniform(-1, 2).cdf).pvalue > FALSE_ALARM


def epsilon_by_search(beta, lam, k):
    s = np.linspace(0, 1, 200_001)
    return (k - 1) * beta + np.max(beta * s + np.log1p(s * (1 - s) / lam))


@pytest.mark.parametrize(("neighbors", "k"), RELATIONS)
def test_output_noise(neighbors, k):
    releases = logistic.output_perturbation(
        X, Y, epsilon=0.7, lam=3, neighbors=neighbors, size=20_000, rng=1
    )
    assert_radial(releases - logistic.fit(X, Y, lam=3), 0.7 * 3 / k)


@pytest.mark.parametrize("lam", [0.3, 5])
@pytest.mark.parametrize(("neighbors", "k"), RELATIONS)
def test_objective_noise(neighbors, k, lam):
    releases = logistic.objective_perturbation(
        X, Y, epsilon=1, lam=lam, neighbors=neighbors, size=20_000, rng=2
    )
    Z = Y[:, None] * X
    beta = optimize.brentq(lambda beta: epsilon_by_search(beta, lam, k) - 1, 0, 2)
    assert_radial(expit(-releases @ Z.T) @ Z - lam * releases, beta)


def test_the_test_of_the_law_notices_five_percent_less_noise():
    releases = logistic.output_perturbation(X, Y, epsilon=2.1, lam=1, size=20_000, rng=3)
    with pytest.raises(AssertionError):
        assert_radial(releases - logistic.fit(X, Y, lam=1), 1)


@pytest.mark.parametrize("beta", [0, 1e-9, 0.3, 1, 2, 50])
@pytest.mark.parametrize("lam", [1e-3, 0.1, 0.999, 40])
@pytest.mark.parametrize(("neighbors", "k"), RELATIONS)
def test_the_closed_form_is_the_maximum(beta, lam, neighbors, k):
    exact = logistic.objective_epsilon(beta=beta, lam=lam, neighbors=neighbors)
    assert exact == pytest.approx(epsilon_by_search(beta, lam, k), rel=1e-8)


@pytest.mark.parametrize(
    ("epsilon", "lam"), [(1e-6, 3e5), (0.1, 3), (1, 0.146), (1, 7), (30, 1e-6)]
)
@pytest.mark.parametrize("neighbors", ["add_remove", "replace"])
def test_beta_is_the_largest_that_is_private(epsilon, lam, neighbors):
    setting = {"lam": lam, "neighbors": neighbors}
    beta = logistic.objective_beta(epsilon=epsilon, **setting)
    assert logistic.objective_epsilon(beta=beta, **setting) <= epsilon
    assert logistic.objective_epsilon(beta=beta * (1 + 1e-9), **setting) > epsilon


@pytest.mark.parametrize("epsilon", [1e-4, 0.3, 1, 7])
def test_the_lams_that_the_refusal_offers_do_work(epsilon):
    with pytest.raises(ValueError, match="too small") as refusal:
        logistic.objective_perturbation(X, Y, epsilon=epsilon, lam=1e-6)
    least, ample = map(float, re.findall(r"(?:exceeds|Use lam =) (\S*\d)", str(refusal.value)))
    assert least == pytest.approx(1 / (4 * np.expm1(epsilon)), rel=1e-3)
    assert logistic.objective_perturbation(X, Y, epsilon=epsilon, lam=least, rng=0).shape == (3,)
    assert logistic.objective_beta(epsilon=epsilon, lam=ample) == epsilon / 2


@pytest.mark.parametrize(("lam", "n"), [(1e6, 2), (1e7, 20), (1e12, 5)])
def test_the_solver_s_error_is_small_beside_the_sensitivity(lam, n):
    fewer, more = (
        logistic.output_perturbation(np.ones((m, 1)), np.ones(m), epsilon=1, lam=lam, rng=0)
        for m in (n, n + 1)
    )
    assert lam * (more - fewer) == pytest.approx(0.5, abs=1e-3)  # near 0, a record pulls with 1/2


def test_tiny_noise_is_never_rounded_away():
    rows, labels = np.eye(6, 7), np.ones(6)
    releases = logistic.objective_perturbation(rows, labels, epsilon=1e10, lam=1e6, size=200, rng=0)
    assert len(np.unique(releases, axis=0)) == 200


@pytest.mark.parametrize(
    "release",
    [logistic.output_perturbation, partial(logistic.adaptive_output_perturbation, delta=0.1)],
)
@pytest.mark.parametrize("bad", [{"epsilon": 1e-200}, {"epsilon": 1e200}, {"lam": 1e-10}])
def test_a_setting_out_of_range_is_named(release, bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must lie between"):
        release(X, Y, **{"epsilon": 1, "lam": 1} | bad)


@pytest.mark.parametrize(("neighbors", "k"), RELATIONS)
def test_the_noise_covers_the_solver_s_error(neighbors, k):
    setting = {"epsilon": 1, "lam": 1, "neighbors": neighbors, "size": 10_000, "rng": 4}
    releases = logistic.output_perturbation([[0]], [1], **setting)[:, 0]
    noise = privacy.radial_noise(1, beta=1, size=10_000, rng=4)[:, 0]
    assert releases @ noise / (noise @ noise) == pytest.approx(k + 2e-7, abs=3e-8, rel=0)


@pytest.mark.parametrize("lam", [0.3, 50])
@pytest.mark.parametrize("size", [1, 500])
def test_objective_perturbation_releases_the_exact_minimiser_rounded(lam, size):
    beta = logistic.objective_beta(epsilon=1, lam=lam)
    noise = privacy.radial_noise(3, beta=beta, size=size, rng=5)
    exact = logistic.fit_perturbed(X, Y, noise, lam=lam, tol=1e-15)
    releases = logistic.objective_perturbation(X, Y, epsilon=1, lam=lam, size=size, rng=5)
    assert np.array_equal(releases, privacy.round_to_grid(exact, scale=1 / beta / (lam + 1)))


@pytest.mark.parametrize("rows", [np.full((10_000, 2), 0.7), np.eye(2).repeat(1000, axis=0)])
def test_no_data_set_makes_a_private_fit_fail_at_the_least_lam(rows):
    labels = np.resize([1, -1], len(rows))
    for release in (logistic.output_perturbation, logistic.objective_perturbation):
        assert np.isfinite(release(rows, labels, epsilon=25, lam=1e-9, size=20, rng=0)).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_density_of_collinear_columns_is_right_or_refused(seed):
    rng = np.random.default_rng(seed)
    x, lengths = rng.uniform(-0.5, 0.5, 3), np.repeat(rng.random(20), 2)
    rows, labels = np.outer(lengths, x), np.resize([1, -1], 40)
    density = partial(logistic.objective_log_density, np.zeros(3), rows, labels, beta=1)
    # The gradient is 0, and two of the Hessian's eigenvalues are lam.
    exact = np.log(1e-16 * (1e-8 + (rows**2).sum() / 4) / (8 * np.pi))
    assert density(lam=1e-8) == pytest.approx(exact, abs=1e-5)
    with pytest.raises(ValueError, match="lam = 1e-30 is lost to rounding"):
        density(lam=1e-30)


def test_the_density_allows_a_tiny_lam_where_the_data_supply_the_curvature():
    rows = np.repeat([[1, 0], [0, 1e-9]], 2, axis=0)  # the Hessian is diag(1, 1e-18) / 2
    found = logistic.objective_log_density([0, 0], rows, [1, -1, 1, -1], beta=1, lam=1e-30)
    assert found == pytest.approx(np.log(1e-18 / 4 / (2 * np.pi)))
