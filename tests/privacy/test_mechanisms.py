"""Each test of a law raises a false alarm with probability at most 1e-6."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from lecturelib.privacy import gaussian_mechanism, laplace_mechanism, randomized_response

FALSE_ALARM = 1e-6
MECHANISMS = [randomized_response, laplace_mechanism, partial(gaussian_mechanism, delta=1e-5)]


def test_randomized_response_flips_bits_independently():
    reports = randomized_response([True, False], epsilon=np.log(3), size=100_000, rng=0)
    counts = np.bincount(reports @ [2, 1], minlength=4)
    assert stats.chisquare(counts, np.array([3, 1, 9, 3]) / 16 * 100_000).pvalue > FALSE_ALARM


def test_randomized_response_tells_the_truth_at_a_huge_epsilon():
    assert randomized_response([0, 1, 1], epsilon=1e6, rng=0).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("mechanism", "law"),
    [
        (laplace_mechanism, stats.laplace(scale=6)),
        (partial(gaussian_mechanism, delta=1e-5), stats.norm(scale=3 * 7.0318)),
    ],
)
def test_noise_has_its_law_independently_in_each_entry(mechanism, law):
    noise = mechanism([5, -70], epsilon=0.5, sensitivity=3, size=100_000, rng=1) - [5, -70]
    assert stats.kstest(noise.ravel(), law.cdf).pvalue > FALSE_ALARM / 2
    cells = (law.cdf(noise) * 5).astype(int) @ [5, 1]
    assert stats.chisquare(np.bincount(cells, minlength=25)).pvalue > FALSE_ALARM / 2


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_shapes_seeds_and_untouched_input(mechanism):
    value = np.ones((2, 3))
    assert np.shape(mechanism(1, epsilon=1)) == ()
    assert mechanism(value, epsilon=1).shape == (2, 3)
    first = mechanism(value, epsilon=1, size=4, rng=0)
    assert first.shape == (4, 2, 3)
    assert np.array_equal(first, mechanism(value, epsilon=1, size=4, rng=0))
    assert (value == 1).all()


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        ([np.nan], {}, "must be finite"),
        ([], {}, "at least one entry"),
        ([1], {"epsilon": 0}, "epsilon must be greater than 0"),
        ([1], {"size": 0}, "size must be at least 1"),
        ([1] * 1000, {"size": 10**12}, "size = 1000000000000 would take"),
    ],
)
def test_bad_input(mechanism, value, options, message):
    with pytest.raises(ValueError, match=message):
        mechanism(value, **({"epsilon": 1} | options))


def test_signs_are_not_bits():
    with pytest.raises(ValueError, match="bits must hold only 0 and 1, or booleans; got -1"):
        randomized_response([1, -1], epsilon=1)


@pytest.mark.parametrize(("epsilon", "sensitivity"), [(1e-300, 1e300), (1e300, 1e-300)])
def test_a_scale_that_overflows_or_vanishes_is_refused(epsilon, sensitivity):
    with pytest.raises(ValueError, match="must lie between 1e-100 and"):
        laplace_mechanism(0, epsilon=epsilon, sensitivity=sensitivity)
