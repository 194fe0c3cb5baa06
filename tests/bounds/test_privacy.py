import math
from functools import partial

import pytest

from lecturelib import bounds


def test_closed_forms():
    assert bounds.private_stability(epsilon=1e4) == 1
    assert bounds.private_stability(epsilon=0, delta=0.25) == 0.25
    scores = {"candidates": 5, "epsilon": 2, "sensitivity": 3}
    assert bounds.exponential_mechanism_tail(shortfall=3, **scores) == pytest.approx(4 / math.e)
    assert bounds.exponential_mechanism_shortfall(**scores) == pytest.approx(math.log(125))
    largest = bounds.private_largest_gap(n=400, epsilon=0.2, delta=0.01, runs=4)
    assert largest == pytest.approx(0.14 + math.sqrt(math.log(8)) / 10)
    theorem = bounds.nissim_stemmer_gap(n=4000, epsilon=0.1, delta=0.001)
    assert theorem == pytest.approx((1.3, math.log(20) / 50))


@pytest.mark.parametrize(("delta", "p"), [(0, 0.01), (1e-4, 0.05), (0.1, 0.9)])
def test_private_gap_finds_nearly_the_best_number_of_runs(delta, p):
    best = min(
        bounds.private_largest_gap(n=5000, epsilon=0.1, delta=delta, runs=m) / (1 - (1 - p) ** m)
        for m in range(1, 2000)
    )
    found = bounds.private_gap(n=5000, epsilon=0.1, delta=delta, failure_probability=p)
    assert best * (1 - 1e-12) <= found <= best * 1.0001


def test_private_gap_at_a_tiny_failure_probability():
    gap = bounds.private_gap(n=10**6, epsilon=0, failure_probability=1e-200)
    assert gap == pytest.approx(2 * math.sqrt(math.log(1e200) / 10**6), rel=0.02)


def test_thresholdout_error_adds_its_three_terms():
    error = bounds.thresholdout_error(
        n=10**6, queries=50, threshold=0.02, scale=0.001, budget=10, failure_probability=0.1
    )
    gap = bounds.private_gap(n=10**6, epsilon=0.02, failure_probability=0.001)
    assert error == pytest.approx(0.02 + 0.006 * math.log(3000) + gap)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(bounds.private_stability, epsilon=-1), "epsilon must be"),
        (partial(bounds.private_stability, epsilon=1, delta=2), "delta must lie between 0 and 1"),
        (partial(bounds.private_selected_gap, epsilon=1, rows=0), "rows must be"),
        (partial(bounds.private_largest_gap, n=2.5, epsilon=1), "n must be a whole number"),
        (partial(bounds.private_gap, n=9, epsilon=1, failure_probability=1), "failure_probability"),
        (partial(bounds.exponential_mechanism_shortfall, candidates=0, epsilon=1), "candidates"),
        (partial(bounds.exponential_mechanism_tail, candidates=2, epsilon=1, shortfall=0), "short"),
        (partial(bounds.nissim_stemmer_gap, n=10**6, epsilon=0.2, delta=0.01), "at most 0.1"),
        (partial(bounds.nissim_stemmer_gap, n=6357, epsilon=0.1, delta=1e-6), "n must be at least"),
        (partial(bounds.nissim_stemmer_gap, n=10**6, epsilon=0.1, delta=0.03), "whole number"),
        (partial(bounds.nissim_stemmer_gap, n=10**6, epsilon=0.1, delta=0.5), "whole number"),
    ],
)
def test_outside_the_hypotheses(call, message):
    with pytest.raises(ValueError, match=message):
        call()
