import math
from decimal import Decimal, localcontext
from functools import partial, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from lecturelib import privacy
from lecturelib.privacy import compose_advanced, compose_basic, compose_gaussian, compose_optimal

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: min(10**exponent, 1e100))


EPSILONS = powers(-3, 1) | powers(-320, 100) | st.just(0.0)
DELTAS = powers(-12, -0.1) | powers(-323, -0.1)


def test_basic_adds_and_caps_delta():
    assert compose_basic(epsilons=[0.1] * 10) == (1, 0)
    assert compose_basic(epsilons=[1, 2], deltas=[0.75, 0.5]) == (3, 1)


def test_gaussian_shifts_do_not_underflow():
    assert compose_gaussian(mus=[3e-200, 0, 4e-200]) == pytest.approx(5e-200, rel=1e-9, abs=0)


def test_advanced_spends_only_the_slack():
    total = compose_advanced(
        epsilon=math.log(3), steps=8, delta=0.01, total_delta=0.08 + 1 / math.e
    )
    assert total == pytest.approx(8 * math.log(3))


@pytest.mark.parametrize(("epsilon", "delta", "steps"), [(0.3, 0, 7), (1, 0.002, 5), (2, 0.01, 1)])
def test_optimal_matches_enumeration(epsilon, delta, steps):
    step = np.array([delta, (1 - delta) * expit(epsilon), (1 - delta) * expit(-epsilon), 0])
    p, q = reduce(np.kron, [step] * steps), reduce(np.kron, [step[::-1]] * steps)
    total = compose_optimal(epsilon=epsilon, delta=delta, steps=steps, total_delta=0.05)
    assert np.maximum(p - np.exp(total) * q, 0).sum() == pytest.approx(0.05, rel=1e-10)


def test_optimal_at_the_extremes():
    assert compose_optimal(epsilon=0.5, steps=5000, total_delta=0) == 2500
    assert compose_optimal(epsilon=0.5, steps=1, delta=1e-5, total_delta=1e-5) == pytest.approx(0.5)
    assert compose_optimal(epsilon=0, steps=9, total_delta=1e-9) == 0
    assert compose_optimal(epsilon=0.01, steps=2, total_delta=0.5) == 0
    assert compose_optimal(epsilon=1e3, steps=3, total_delta=0.5) == pytest.approx(3e3 - np.log(2))


def exact_delta(epsilon, steps, total):
    """Return the curve of repeated randomized response, in 400-digit arithmetic."""
    with localcontext(prec=400):
        lie = (-Decimal(epsilon)).exp()
        return sum(
            math.comb(steps, k) * (lie**k if k else 1) / (1 + lie) ** steps * (1 - excess.exp())
            for k in range(steps + 1)
            if (excess := Decimal(total) - (steps - 2 * k) * Decimal(epsilon)) < 0
        )


@SEEDED
@given(EPSILONS, st.integers(1, 12), DELTAS)
def test_optimal_is_the_least_total_in_exact_arithmetic(epsilon, steps, delta):
    total = compose_optimal(epsilon=epsilon, steps=steps, total_delta=delta)
    margin = 1e-11 * steps * epsilon + 1e-307
    assert exact_delta(epsilon, steps, total + margin) <= delta
    assert total < margin or exact_delta(epsilon, steps, total - margin) > delta


@SEEDED
@given(EPSILONS, st.integers(1, 2000), DELTAS, st.floats(0, 0.5))
def test_optimal_is_below_the_others_and_grows_with_the_steps(epsilon, steps, total_delta, share):
    step = {
        "epsilon": epsilon,
        "delta": share * total_delta / (steps + 1) if total_delta > 1e-300 else 0,
    }
    total = compose_optimal(steps=steps, total_delta=total_delta, **step)
    basic, _ = compose_basic(epsilons=[epsilon] * steps)
    advanced = compose_advanced(steps=steps, total_delta=total_delta, **step)
    longer = compose_optimal(steps=steps + 1, total_delta=total_delta, **step)
    assert 0 <= total <= min(basic, advanced, longer) * (1 + 1e-9) + 1e-307
    assert math.isfinite(advanced)


def test_advanced_is_finite_at_the_limits():
    total = compose_advanced(epsilon=1e100, steps=10**100, total_delta=5e-324)
    assert total == pytest.approx(1e200)


def test_many_tiny_steps_look_gaussian():
    total = compose_optimal(epsilon=1e-3, steps=10**6, total_delta=1e-5)
    assert total == pytest.approx(privacy.gaussian_epsilon(delta=1e-5, mu=1), rel=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(compose_basic, epsilons=[1, -1]), "epsilons must be at least 0"),
        (partial(compose_basic, epsilons=[1, 1], deltas=[0]), "one entry for each"),
        (partial(compose_basic, epsilons=[1], deltas=[2]), "deltas must lie between 0 and 1"),
        (partial(compose_basic, epsilons=[1e308, 1e308]), "epsilons must lie within"),
        (partial(compose_gaussian, mus=[1.7e308, 1.7e308]), "mus must lie within"),
        (partial(compose_gaussian, mus=1), "mus must list one number a step"),
        (partial(compose_advanced, epsilon=1, steps=0, total_delta=0.1), "steps must be at least"),
        (partial(compose_advanced, epsilon=1, steps=2, total_delta=0), "total_delta must exceed"),
        (partial(compose_optimal, epsilon=1, steps=2, total_delta=1), "and below 1; got 1"),
        (
            partial(compose_optimal, epsilon=1, steps=10**8, total_delta=0.1),
            "steps must be at most",
        ),
        (partial(compose_optimal, epsilon=1e308, steps=9, total_delta=0.1), "epsilon must lie"),
        (partial(compose_advanced, epsilon=1, steps=10**400, total_delta=0.1), "steps must be at"),
        (partial(compose_optimal, epsilon=1, steps=2, delta=0.1, total_delta=0.1), "= 0.19; got"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
