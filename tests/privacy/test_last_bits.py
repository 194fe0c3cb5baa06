"""The last bits of a release say nothing about the data."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecturelib import logistic, privacy

audit = partial(privacy.audit, batched=True, events="bits", draws=5000, rng=0)


def fitting(method, **options):
    """The fit is 0 for the answer 0, and about 0.4 for the answer 1."""
    return lambda answer, size, rng: method(
        [[answer]], [1], epsilon=1, lam=1, neighbors="add_remove", size=size, rng=rng, **options
    )


def thresholdout(answer, size, rng):
    guard = partial(privacy.Thresholdout, [0], [answer], threshold=0, scale=2, budget=1, rng=rng)
    return [guard().query(lambda records: records) for _ in range(size)]


RELEASES = {
    "laplace": partial(privacy.laplace_mechanism, epsilon=1),
    "gaussian": partial(privacy.gaussian_mechanism, epsilon=1, delta=1e-5),
    "thresholdout": thresholdout,
    "output": fitting(logistic.output_perturbation),
    "objective": fitting(logistic.objective_perturbation),
    "adaptive": fitting(logistic.adaptive_output_perturbation, delta=1e-5),
    "gaussian objective": fitting(logistic.gaussian_objective_perturbation, delta=1e-5),
    "descent": fitting(logistic.noisy_gradient_descent, delta=1e-5, steps=1, step_size=1),
}


@pytest.mark.parametrize("name", RELEASES)
def test_neighbours_release_on_one_grid(name):
    steps = set()
    for answer in (0, 1):
        releases = np.ravel(RELEASES[name](answer, size=300, rng=np.random.default_rng(0)))
        steps.add(max(Fraction(release).denominator for release in releases))
    assert len(steps) == 1 and 2**17 <= steps.pop() <= 2**21


@pytest.mark.parametrize("law", ["laplace", "normal"])
@pytest.mark.parametrize("direction", [[1], [0, 0, 1]])
def test_the_audit_convicts_plain_noise_and_clears_it_once_rounded(law, direction):
    def plain(answer, size, rng):
        return np.multiply(answer, direction) + getattr(rng, law)(size=(size, len(direction)))

    def rounded(answer, size, rng):
        return privacy.round_to_grid(plain(answer, size, rng), scale=1)

    found = audit(plain, 0, 1)
    assert found.epsilon > 4 and found.other_hits == 0
    assert str(found.event).endswith("is no multiple of 2^-53")
    assert audit(rounded, 0, 1).epsilon == 0


@pytest.mark.parametrize("step", [2**-20, 2**-10])
def test_values_that_recur_by_chance_do_not_distract_the_audit(step):
    def mechanism(answer, size, rng):
        return np.round((answer + rng.laplace(size=size)) / step) * step

    assert 0.85 < privacy.audit(mechanism, 0, 1, draws=50_000, batched=True, rng=0).epsilon <= 1


def test_the_audit_looks_at_the_bits_unasked():
    assert privacy.audit(lambda answer, rng: answer + rng.laplace(), 0, 1, rng=0).epsilon > 4


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(1e-250, 1e250))
def test_rounding_is_exact(value, scale):
    step = Fraction(2) ** (math.ceil(math.log2(scale)) - 20)
    rounded = float(privacy.round_to_grid(value, scale=scale))
    assert Fraction(rounded) == round(Fraction(value) / step) * step
    assert str(rounded) != "-0.0"
