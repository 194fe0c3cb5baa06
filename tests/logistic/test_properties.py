"""Solvers and calibrations on generated input, against arithmetic with many digits."""

import math

import mpmath
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lecturelib import logistic, privacy

seeded = settings(derandomize=True, deadline=None, max_examples=60)
NEIGHBORS = st.sampled_from(["replace", "add_remove"])
RECORDS = arrays(
    float, st.tuples(st.integers(1, 5), st.integers(1, 3)), elements=st.integers(-8, 8)
).map(lambda records: records / 8)


def powers(least, greatest):
    return st.floats(least, greatest).map(lambda exponent: 10**exponent)


def distance_to_minimiser(w, records, lam, b=0):
    """Return the length of Newton's step, which is that distance when it is short."""
    with mpmath.workdps(80):
        w = mpmath.matrix(w.tolist())
        gradient = lam * w + mpmath.matrix((b + np.zeros(len(w))).tolist())
        hessian = lam * mpmath.eye(len(w))
        for z in map(mpmath.matrix, records.tolist()):
            pull = 1 / (1 + mpmath.exp(mpmath.fdot(z, w)))
            gradient, hessian = gradient - pull * z, hessian + pull * (1 - pull) * z * z.T
        return mpmath.norm(mpmath.lu_solve(hessian, gradient))


@seeded
@given(RECORDS, powers(-25, 6))
def test_a_solver_is_right_or_raises(records, lam):
    labels, b = np.ones(len(records)), records[0] / 3
    try:
        found = [(logistic.fit(records, labels, lam=lam), records, 0)]
        found.append((logistic.fit_perturbed(records, labels, b, lam=lam), records, b))
        for i, w in enumerate(logistic.leave_one_out(records, labels, lam=lam)):
            found.append((w, np.delete(records, i, axis=0), 0))
    except logistic.ConvergenceError:
        assert lam < 1e-7
        return
    for w, rows, linear in found:
        assert distance_to_minimiser(w, rows, lam, linear) <= 1.01e-6 * max(1, np.linalg.norm(w))


@seeded
@given(powers(-99, 2.3), st.floats(0.001, 3), NEIGHBORS)
def test_beta_spends_epsilon_and_no_more(epsilon, excess, neighbors):
    lam = 10**excess / (4 * math.expm1(epsilon))
    if lam <= 1e100:
        beta = logistic.objective_beta(epsilon=epsilon, lam=lam, neighbors=neighbors)
        with mpmath.workdps(400):
            beta, lam = mpmath.mpf(beta), mpmath.mpf(lam)
            # The cost is concave in s, and its derivative vanishes at a root of a quadratic.
            s = min(1, (beta - 2 + mpmath.sqrt(beta**2 * (1 + 4 * lam) + 4)) / (2 * beta))
            spent = beta * (s + (neighbors == "replace")) + mpmath.log1p(s * (1 - s) / lam)
            assert abs(spent / epsilon - 1) < 1e-12


@seeded
@given(powers(-100, 6), powers(-300, -0.01), powers(-100, 100))
def test_sigma_spends_delta_and_no_more(epsilon, delta, sensitivity):
    sigma = privacy.gaussian_sigma(epsilon=epsilon, delta=delta, sensitivity=sensitivity)
    with mpmath.workdps(250):
        mu = mpmath.mpf(sensitivity) / sigma
        low = -mu / 2 - epsilon / mu
        spent = mpmath.ncdf(low + mu) - mpmath.exp(epsilon) * mpmath.ncdf(low)
        assert abs(spent / delta - 1) < 1e-9
