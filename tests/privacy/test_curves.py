import itertools
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lecturelib.privacy import finite_delta, laplace_delta

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
SIZES = st.floats(0, 5) | st.floats(0, allow_infinity=False)
LAWS = st.lists(st.floats(0, 0.25), min_size=3, max_size=3).map(lambda p: [*p, 1 - sum(p)])


@SEEDED
@given(LAWS, LAWS, SIZES)
def test_finite_delta_agrees_with_exact_arithmetic(p, q, epsilon):
    factor = Decimal(min(epsilon, 1000)).exp()  # beyond any ratio of floats
    exact = max(
        sum(max(Decimal(a) - factor * Decimal(b), 0) for a, b in zip(*pair, strict=True))
        for pair in [(p, q), (q, p)]
    )
    assert finite_delta(p, q, epsilon=epsilon) == pytest.approx(float(exact), abs=1e-13)


@SEEDED
@given(SIZES, SIZES)
def test_laplace_delta_agrees_with_exact_arithmetic_over_all_the_floats(epsilon, shift):
    with localcontext(prec=400):
        exact = 1 - min((Decimal(epsilon) - Decimal(shift)) / 2, Decimal(0)).exp()
    found = laplace_delta(epsilon=epsilon, shift=shift)
    assert found == pytest.approx(float(exact), rel=1e-14, abs=1e-323)


@pytest.mark.parametrize("seed", range(10))
def test_finite_delta_is_the_worst_of_all_events(seed):
    rng = np.random.default_rng(seed)
    (p, q), epsilon = rng.dirichlet(np.ones(7), 2), rng.uniform(0, 1.5)
    events = np.array(list(itertools.product([0, 1], repeat=7)))
    worst = max((events @ (a - np.exp(epsilon) * b)).max() for a, b in [(p, q), (q, p)])
    assert finite_delta(p, q, epsilon=epsilon) == pytest.approx(worst, abs=1e-14)


def test_no_epsilon_covers_an_impossible_outcome():
    assert finite_delta([1, 0, 0], [0.75, 0.25, 0], epsilon=1e6) == 0.25


def test_a_ratio_beyond_the_range_of_floats():
    expected = 0.5 - np.exp(720 + np.log(1e-320))
    assert finite_delta([0.5, 0.5], [1, 1e-320], epsilon=720) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("epsilon", [0, 0.4, 1.5, 2])
def test_laplace_delta_matches_a_fine_histogram(epsilon):
    edges = np.linspace(-40, 40, 80_001)
    p, q = (np.diff(stats.laplace.cdf(edges, loc)) for loc in (0, 1.5))
    expected = np.maximum(p - np.exp(epsilon) * q, 0).sum()
    assert laplace_delta(epsilon=epsilon, shift=1.5) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("p", "epsilon", "message"),
    [
        ([0.5, 0.4], 1, "p must sum to 1"),
        ([-0.5, 1.5], 1, "p must hold probabilities"),
        ([0.5, 0.25, 0.25], 1, "same shape"),
        ([0.5, 0.5], -1, "epsilon must be at least 0"),
    ],
)
def test_bad_input(p, epsilon, message):
    with pytest.raises(ValueError, match=message):
        finite_delta(p, [0.5, 0.5], epsilon=epsilon)


def test_a_negative_shift_is_refused():
    with pytest.raises(ValueError, match="shift must be at least 0"):
        laplace_delta(epsilon=1, shift=-1)
