from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binom, binomtest

from lecturelib import problems

MASKS = np.array(list(product([0, 1], repeat=4)))
# A problem, all its records, and their probabilities.
CASES = {
    "coin": (problems.coin(p=0.3), np.array([0, 1]), [0.7, 0.3]),
    "linear signs": (problems.signs(mean=-0.2, radius=2), np.array([-1, 1]), [0.6, 0.4]),
    "curved signs": (
        problems.signs(mean=0.6, radius=0.5, strong_convexity=2),
        np.array([-1, 1]),
        [0.2, 0.8],
    ),
    "quadratic": (problems.masked_quadratic(d=4), MASKS, np.full(16, 1 / 16)),
    "norm": (problems.masked_norm(d=4, tilt=0.25), MASKS, np.full(16, 1 / 16)),
    "flat norm": (problems.masked_norm(d=4), MASKS, np.full(16, 1 / 16)),
}
each_case = pytest.mark.parametrize(("problem", "records", "chances"), CASES.values(), ids=CASES)


def hypotheses(problem, records, size, seed=0):
    rng = np.random.default_rng(seed)
    if records.ndim == 1:
        return rng.uniform(0 if records.min() == 0 else -problem.radius, problem.radius, size)
    f = rng.normal(size=(size, 4))
    return f / np.linalg.norm(f, axis=1, keepdims=True) * rng.random((size, 1))


def lengths(f):
    return np.linalg.norm(f.reshape(len(f), -1), axis=1)


@each_case
def test_the_risk_is_the_mean_loss_and_best_risk_is_its_least_value(problem, records, chances):
    f = hypotheses(problem, records, 4000)
    risks = problem.risk(f)
    assert np.allclose(risks, problem.loss(f, records) @ chances, rtol=0, atol=1e-11)
    assert problem.best_risk <= risks.min() < problem.best_risk + 0.01


@each_case
def test_the_constants_hold(problem, records, chances):
    f, g = hypotheses(problem, records, 2000), hypotheses(problem, records, 2000, seed=1)
    at_f, at_g, between = (problem.loss(h, records) for h in (f, g, (f + g) / 2))
    distance = lengths(f - g)[:, None]
    assert np.all(abs(at_f - at_g) <= problem.lipschitz * distance + 1e-12)
    assert np.all((at_f + at_g) / 2 - between >= problem.strong_convexity * distance**2 / 8 - 1e-12)


@each_case
def test_the_sampler_has_its_law(problem, records, chances):
    drawn = problem.sample(20_000, 0).reshape(20_000, -1)
    counts = [int((drawn == record).all(axis=1).sum()) for record in records]
    assert sum(counts) == 20_000
    for hits, chance in zip(counts, chances, strict=True):  # false alarms: 1e-6 in all
        assert binomtest(hits, 20_000, chance).pvalue > 1e-6 / len(records)


@each_case
@pytest.mark.parametrize("weight", [0, 0.05, 2])
def test_no_solver_or_search_beats_the_closed_form(problem, records, chances, weight):
    stack = problem.sample(12, 1).reshape(4, 3, *records.shape[1:])
    rivals = hypotheses(problem, records, 2000)
    for data, fit in zip(stack, problem.erm(stack, regularization=weight), strict=True):
        assert np.array_equal(fit, problem.erm(data.tolist(), regularization=weight))
        assert np.linalg.norm(fit) <= problem.radius + 1e-12

        def objective(f, data=data):
            f = f.reshape(-1, *records.shape[1:])
            return problem.loss(f, data).mean(axis=1) + weight / 2 * lengths(f) ** 2

        inside = {"type": "ineq", "fun": lambda f: problem.radius**2 - f @ f}
        start = np.ravel(rivals[objective(rivals).argmin()])
        solved = minimize(lambda f: objective(f)[0], start, constraints=inside).x
        solved /= max(1, np.linalg.norm(solved) / problem.radius)
        assert objective(np.array(fit))[0] <= min(*objective(solved), *objective(rivals)) + 1e-12


@pytest.mark.parametrize("radius", [1e-100, 1e100])
@pytest.mark.parametrize("sigma", [0, 1e-300, 1e100])
def test_signs_are_right_at_the_limits(radius, sigma):
    problem = problems.signs(mean=0.5, radius=radius, strong_convexity=sigma)
    best = min(radius, 0.5 / sigma) if sigma else radius
    assert problem.best_risk == pytest.approx((sigma * best - 1) * best / 2, rel=1e-9, abs=0)
    assert np.isfinite([problem.lipschitz, *problem.loss(1e100, [1, -1])]).all()
    assert np.isfinite(problem.measure(n=3, trials=20, rng=0).gap.stderr)


@pytest.mark.parametrize("length", [1e-300, 1e100])
def test_the_masked_risk_scales_with_the_hypothesis(length):
    assert problems.masked_norm(d=2).risk([length, 0]) == pytest.approx(length / 2, rel=1e-9, abs=0)


def test_the_masked_risk_is_exact_for_dense_sparse_and_zero_hypotheses():
    f = np.array([np.arange(400) < k for k in (0, 1, 400)]) / 20
    exact = [binom.pmf(range(k + 1), k, 0.5) @ np.sqrt(np.arange(k + 1)) / 20 for k in (0, 1, 400)]
    assert np.allclose(problems.masked_norm(d=400).risk(f), exact, rtol=0, atol=1e-11)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: problems.coin(p=2), "p must lie between 0 and 1"),
        (lambda: problems.signs(mean=-2), "mean must lie between"),
        (lambda: problems.signs(radius=0), "radius must be greater"),
        (lambda: problems.signs(strong_convexity=-1), "strong_convexity must be at least 0"),
        (lambda: problems.masked_quadratic(d=0), "d must be at least 1"),
        (lambda: problems.masked_norm(d=2, tilt=0.6), "tilt must lie between 0 and 0.5"),
        (lambda: problems.masked_quadratic(d=2**40), "d must be at most 134,217,728"),
        (lambda: problems.masked_norm(d=2**40), "d must be at most 134,217,728"),
        (lambda: problems.masked_norm(d=2**20).sample(2**20), "would take 1024 GiB"),
        (lambda: problems.signs(radius=1e300), r"radius must lie between 1e-100 and 1e\+100"),
        (lambda: problems.signs(strong_convexity=1e300), "strong_convexity must lie between"),
        (lambda: problems.coin().risk(1e300), "hypothesis must lie within"),
        (lambda: problems.masked_quadratic(d=1).risk([1e300]), "hypothesis must lie within"),
        (lambda: problems.coin().sample(10**10), "n must be at most 134,217,728"),
        (lambda: problems.masked_norm(d=2).sample(10**400), "above the limit"),
        (lambda: problems.coin().sample(0), "n must be at least 1"),
        (lambda: problems.coin().erm([1], regularization=-1), "regularization must be at least 0"),
        (lambda: problems.coin().erm([-1, 1]), "data must lie between 0 and 1"),
        (lambda: problems.coin().erm(1), "data must have the shape"),
        (lambda: problems.coin().loss([0, 1, 1], np.ones((2, 4))), "stacks of one size"),
        (lambda: problems.masked_norm(d=2).erm([[1, 0, 1]]), r"shape \(n, 2\)"),
        (lambda: problems.masked_norm(d=2).erm([[1, 0.5]]), "only 0 and 1; got 0.5"),
        (lambda: problems.masked_norm(d=2).risk([1]), "hypothesis must have the shape"),
        (lambda: problems.masked_norm(d=2, tilt=0.5).erm(np.eye(2)), "fewer than 1 / tilt = 2"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
