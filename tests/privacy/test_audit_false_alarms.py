"""The auditor accuses a private mechanism no more often than it says."""

import math

import numpy as np
import pytest
from scipy import stats

from lecturelib import privacy


@pytest.mark.parametrize("failure_probability", [0.001, 0.05, 0.5])
@pytest.mark.parametrize("delta", [0, 0.1])
def test_the_exact_rate_for_a_fixed_event(failure_probability, delta):
    m, k = 40, np.arange(41)
    settings = {"draws": m, "delta": delta, "failure_probability": failure_probability}
    found = np.array([[privacy.epsilon_from_counts(i, j, **settings) for j in k] for i in k])
    rates = [
        stats.binom.pmf(k, m, p) @ (found > math.log((p - delta) / q)) @ stats.binom.pmf(k, m, q)
        for q in np.linspace(0.01, 0.85, 15)
        for p in np.linspace(q + delta + 1e-9, 1, 15)
    ]
    assert 0 < max(rates) <= failure_probability


def ignores_its_data(data, size, rng):  # many events to overfit, none of them real
    return rng.normal(size=(size, 5))


def laplace(data, size, rng):  # every tail attains epsilon = 1
    return privacy.round_to_grid(data + rng.laplace(size=size), scale=1)


def many_categories(data, size, rng):  # half of the 40 values attain epsilon = 1
    return 2 * rng.integers(20, size=size) + (data ^ (rng.random(size) < 1 / (1 + math.e)))


def sometimes_tells(data, size, rng):  # (0, 0.2)-private, with nothing to spare
    return np.where(rng.random(size) < 0.2, data, 0.5)


@pytest.mark.parametrize(
    ("mechanism", "epsilon", "delta"),
    [(ignores_its_data, 0, 0), (laplace, 1, 0), (many_categories, 1, 0), (sometimes_tells, 0, 0.2)],
)
def test_the_rate_of_the_whole_audit(mechanism, epsilon, delta):
    audits, rate, rng = 200, 0.2, np.random.default_rng(0)
    settings = {"draws": 200, "delta": delta, "failure_probability": rate, "batched": True}
    alarms = sum(
        privacy.audit(mechanism, 0, 1, rng=rng, **settings).epsilon > epsilon for _ in range(audits)
    )
    assert alarms <= stats.binom.isf(1e-6, audits, rate)  # a sound auditor fails once in a million


def test_a_mechanism_that_seeds_itself_is_not_counted_on_its_search_draws():
    def mechanism(seed, size):
        return np.random.default_rng(seed).integers(30, size=size)

    settings = {"draws": 100, "failure_probability": 0.2, "batched": True, "events": "sets"}
    alarms = sum(privacy.audit(mechanism, i, i + 200, **settings).epsilon > 0 for i in range(200))
    assert alarms <= stats.binom.isf(1e-6, 200, 0.2)


@pytest.mark.parametrize("width", [3, 12, 33])
def test_the_memory_layout_of_a_batch_is_not_taken_for_a_leak(width):
    table = np.random.default_rng(0).normal(size=(4, width))

    def mechanism(order, size, rng):  # one law on both data sets
        return np.asarray(table[rng.integers(4, size=size)], order=order)

    settings = {"draws": 2000, "failure_probability": 1e-6, "batched": True}
    assert privacy.audit(mechanism, "C", "F", rng=0, **settings).epsilon == 0
