import math

import numpy as np
import pytest

from lecturelib import bounds

VALID = {
    bounds.markov_tail: {"mean": 3, "threshold": 12},
    bounds.hoeffding_tail: {"n": 8, "deviation": 1, "width": 2},
    bounds.hoeffding_deviation: {"n": 8, "failure_probability": math.exp(-4), "width": 2},
    bounds.mcdiarmid_tail: {"differences": [3, 0, 4], "deviation": 5},
    bounds.finite_class_deviation: {"n": 2, "size": 4},
    bounds.strongly_convex_diameter: {"lipschitz": 3, "strong_convexity": 2},
}
BY_HAND = [0.25, math.exp(-4), 1, math.exp(-2), math.sqrt(math.log(8)) / 2, 3]


@pytest.mark.parametrize(("bound", "expected"), list(zip(VALID, BY_HAND, strict=True)))
def test_values(bound, expected):
    assert bound(**VALID[bound]) == pytest.approx(expected)


@pytest.mark.parametrize("bound", [bound for bound in VALID if "n" in VALID[bound]])
@pytest.mark.parametrize("small", [np.int8, np.uint8])
def test_a_count_of_a_small_integer_type_does_not_wrap_around(bound, small):
    assert bound(**VALID[bound] | {"n": small(100)}) == bound(**VALID[bound] | {"n": 100})


def test_a_tail_bound_is_a_probability():
    assert bounds.markov_tail(mean=5, threshold=1) == 1
    assert bounds.hoeffding_tail(n=5, deviation=0) == 1
    assert bounds.hoeffding_tail(n=5, deviation=1e50) == 0


def test_mcdiarmid_for_an_average_is_hoeffding():
    tail = bounds.mcdiarmid_tail(differences=np.full(40, 3 / 40), deviation=0.5)
    assert tail == pytest.approx(bounds.hoeffding_tail(n=40, deviation=0.5, width=3))


def test_a_constant_function_never_deviates():
    assert bounds.mcdiarmid_tail(differences=[0, 0], deviation=1e-9) == 0
    assert bounds.mcdiarmid_tail(differences=[0, 0], deviation=0) == 1


def test_a_class_may_be_too_large_for_a_float():
    found = bounds.finite_class_deviation(n=10**6, size=2**4999)
    assert found == pytest.approx(0.05 * math.sqrt(math.log(2)))


@pytest.mark.parametrize(
    ("bound", "name"), [(bound, name) for bound in VALID for name in VALID[bound]]
)
@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, "1", None])
def test_each_argument_is_checked_and_named(bound, name, bad):
    value = [1, bad] if name == "differences" else bad
    with pytest.raises((ValueError, TypeError), match=f"^{name}"):
        bound(**VALID[bound] | {name: value})


@pytest.mark.parametrize(
    ("bound", "name", "bad"),
    [
        (bounds.markov_tail, "threshold", 0),
        (bounds.hoeffding_tail, "n", 2.5),
        (bounds.hoeffding_deviation, "failure_probability", 1),
        (bounds.mcdiarmid_tail, "differences", []),
        (bounds.mcdiarmid_tail, "differences", 0.1),
        (bounds.finite_class_deviation, "size", 0),
        (bounds.strongly_convex_diameter, "strong_convexity", 0),
    ],
)
def test_edges_of_the_hypotheses(bound, name, bad):
    with pytest.raises((ValueError, TypeError), match=f"^{name}"):
        bound(**VALID[bound] | {name: bad})
