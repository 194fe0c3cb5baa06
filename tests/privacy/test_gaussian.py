import math
from functools import partial

import pytest
from scipy import integrate, stats

from lecturelib.privacy import gaussian_delta, gaussian_epsilon, gaussian_sigma


def by_quadrature(epsilon, mu):
    """Integrate 1 - exp(epsilon - loss) over the normal tail where the loss exceeds epsilon."""
    start = epsilon / mu - mu / 2

    def integrand(t):
        return -math.expm1(-mu * t) * math.exp(-((start + t) ** 2) / 2) / math.sqrt(2 * math.pi)

    corner = [min(40 / mu, 1)]
    return integrate.quad(integrand, 0, 40, points=corner, epsabs=0, epsrel=1e-11, limit=200)[0]


@pytest.mark.parametrize("mu", [1e-12, 1e-4, 0.3, 0.999, 1, 3, 12])
@pytest.mark.parametrize("ratio", [0, 0.1, 1, 6, 30])
def test_delta_keeps_its_relative_accuracy(mu, ratio):
    expected = by_quadrature(ratio * mu, mu)
    assert gaussian_delta(epsilon=ratio * mu, mu=mu) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("epsilon", "mu", "delta"), [(0, 0, 0), (1e300, 1, 0), (1, 1e300, 1), (1, 1e-320, 0)]
)
def test_delta_at_the_extremes(epsilon, mu, delta):
    assert gaussian_delta(epsilon=epsilon, mu=mu) == delta


@pytest.mark.parametrize("epsilon", [1e-15, 1e-6, 0.1, 1, 10, 800, 1e6])
@pytest.mark.parametrize("delta", [1e-200, 1e-12, 1e-5, 0.5, 0.99])
def test_sigma_is_the_least_that_is_private(epsilon, delta):
    sigma = gaussian_sigma(epsilon=epsilon, delta=delta)
    assert gaussian_delta(epsilon=epsilon, mu=1 / sigma) <= delta
    assert by_quadrature(epsilon, 1 / sigma) == pytest.approx(delta, rel=1e-8, abs=0)


def test_sigma_has_the_right_limits():
    total_variation = 1 / (2 * stats.norm.ppf(0.5 + 0.01 / 2))
    assert gaussian_sigma(epsilon=1e-100, delta=0.01) == pytest.approx(total_variation, rel=1e-10)
    assert gaussian_sigma(epsilon=1e100, delta=1e-5) * math.sqrt(2e100) == pytest.approx(1)


def test_sigma_scales_with_the_sensitivity():
    assert gaussian_sigma(epsilon=1, delta=1e-5, sensitivity=10) == pytest.approx(37.306, abs=5e-4)


@pytest.mark.parametrize("mu", [1e-3, 0.5, 4, 300])
def test_epsilon_inverts_the_curve(mu):
    epsilon = gaussian_epsilon(delta=1e-6, mu=mu)
    assert gaussian_delta(epsilon=epsilon, mu=mu) <= 1e-6
    assert by_quadrature(epsilon, mu) == pytest.approx(1e-6, rel=1e-8, abs=0)


def test_epsilon_is_zero_when_delta_covers_the_total_variation():
    assert gaussian_epsilon(delta=0.1, mu=0.1) == gaussian_epsilon(delta=0.1, mu=0) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(gaussian_delta, epsilon=-1, mu=1), "epsilon must be at least 0; got -1"),
        (partial(gaussian_delta, epsilon=1, mu=math.nan), "mu must be finite"),
        (partial(gaussian_epsilon, delta=0, mu=1), "delta must lie strictly between"),
        (partial(gaussian_epsilon, delta=0.1, mu=1e200), "mu must lie between"),
        (partial(gaussian_sigma, epsilon=0, delta=0.1), "epsilon must be greater than 0"),
        (partial(gaussian_sigma, epsilon=1, delta=1), "delta must lie strictly between"),
        (partial(gaussian_sigma, epsilon=1, delta=0.1, sensitivity=0), "sensitivity must be"),
        (partial(gaussian_sigma, epsilon=1, delta=1e-9, sensitivity=1e308), "sensitivity must"),
        (partial(gaussian_sigma, epsilon=1, delta=0.1, sensitivity=1e-310), "sensitivity must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
