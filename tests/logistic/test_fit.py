import tracemalloc

import numpy as np
import pytest
from scipy import optimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lecturelib import datasets, logistic
from lecturelib.logistic import _damped_newton, _minimize, _newton, _taylor
from lecturelib.logistic._objectives import Objectives
from lecturelib.logistic._pairs import pair_products

LAMS = [1e-6, 1e-3, 1, 1e6]
SHAPES = [(1, 1), (1, 5), (2, 2), (4, 60), (30, 3), (200, 10)]


def sample(n, d, *, separable=False, seed=0):
    rng = np.random.default_rng(seed)
    X = logistic.clip_rows(rng.standard_normal((n, d)))
    noise = 0 if separable else rng.logistic(size=n) / 3
    return X, np.where(X[:, 0] + noise > 0, 1, -1)


def reference(X, y, lam):
    model = LogisticRegression(C=1 / lam, fit_intercept=False, solver="newton-cholesky", tol=1e-13)
    return model.fit(X, y).coef_[0]


def replaced(X, y, X_new, y_new, i):
    is_new = np.arange(len(y)) == i
    return np.where(is_new[:, None], X_new, X), np.where(is_new, y_new, y)


def assert_close(w, expected):
    assert np.linalg.norm(w - expected) <= 1e-6 * max(1, np.linalg.norm(expected))


def assert_certified(w, X, y, lam, b=0):
    Z = y[:, None] * X
    gradient = lam * w - expit(-Z @ w) @ Z + b
    assert np.linalg.norm(gradient) / lam <= 1.01e-6 * max(1, np.linalg.norm(w))


@pytest.mark.parametrize("lam", [1e-3, 1, 1e3])
@pytest.mark.parametrize("shape", [(200, 10), (10, 40)])
def test_fit_agrees_with_scikit_learn(shape, lam):
    X, y = sample(*shape)
    assert_close(logistic.fit(X, y, lam=lam), reference(X, y, lam))


def test_fit_agrees_with_scikit_learn_on_adult():
    data = datasets.adult()
    assert_close(logistic.fit(data.X, data.y, lam=1), reference(data.X, data.y, 1))


def test_fit_copes_with_unscaled_features():
    people = datasets.adult_columns()
    X = np.column_stack([people[name] for name in ("age", "fnlwgt", "capital-gain")])
    y = people["high-income"]
    scales = X.max(axis=0)  # with so weak a penalty, scaling the columns only scales the weights
    expected = reference(X / scales, y, 1e-12) / scales
    assert logistic.fit(X, y, lam=1e-6) == pytest.approx(expected, rel=1e-6)


def test_a_stack_is_fitted_data_set_by_data_set():
    sets = [sample(30, 4, separable=seed % 2, seed=seed) for seed in range(6)]
    X, y = map(np.stack, zip(*sets, strict=True))
    for w, data in zip(logistic.fit(X, y, lam=0.01), sets, strict=True):
        assert_close(w, reference(*data, 0.01))


@pytest.mark.parametrize("lam", LAMS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("separable", [False, True])
def test_every_solver_is_certified_on_hard_problems(shape, lam, separable):
    X, y = sample(*shape, separable=separable)
    X_new, y_new = sample(*shape, seed=1)
    assert_certified(logistic.fit(X, y, lam=lam), X, y, lam)
    for i, w in enumerate(logistic.leave_one_out(X, y, lam=lam)):
        assert_certified(w, np.delete(X, i, axis=0), np.delete(y, i), lam)
    for i, w in enumerate(logistic.replace_one(X, y, X_new, y_new, lam=lam)):
        assert_certified(w, *replaced(X, y, X_new, y_new, i), lam)
    forces = np.random.default_rng(2).standard_normal((3, shape[1])) * [[0.1], [3], [100]]
    for b, w in zip(forces, logistic.fit_perturbed(X, y, forces, lam=lam), strict=True):
        assert_certified(w, X, y, lam, b)


@pytest.fixture
def fallbacks(monkeypatch):
    """The numbers of objectives that the quick methods left to damped Newton."""
    counts, data_sets = [], Objectives.data_sets

    def counting(self, rows):
        counts.append(len(rows))
        return data_sets(self, rows)

    monkeypatch.setattr(Objectives, "data_sets", counting)
    return counts


def test_damped_newton_finishes_what_bfgs_leaves(monkeypatch, fallbacks):
    monkeypatch.setattr(_minimize, "BFGS_STEPS", 1)
    X, y = sample(30, 3)
    for i, w in enumerate(logistic.leave_one_out(X, y, lam=0.1)):
        assert_close(w, reference(np.delete(X, i, axis=0), np.delete(y, i), 0.1))
    assert fallbacks


@pytest.mark.parametrize("steps", [1, 20])
def test_damped_newton_finishes_what_plain_newton_leaves(monkeypatch, fallbacks, steps):
    monkeypatch.setattr(_newton, "MAX_STEPS", steps)
    X, y = sample(30, 3, separable=True)
    assert_certified(logistic.fit(X, y, lam=0.1), X, y, 0.1)
    assert bool(fallbacks) == (steps == 1)


def test_the_easy_data_sets_of_a_stack_stay_certified_while_the_hard_ones_go_on():
    X, y = sample(30, 3, separable=True)
    stack = np.array([X / 100, X, 0 * X, 100 * X])
    for w, rows in zip(logistic.fit(stack, [y] * 4, lam=1), stack, strict=True):
        assert_certified(w, rows, y, 1)


@pytest.mark.parametrize("steps", [0, 12])
@pytest.mark.parametrize("lam", [1e-3, 1])
def test_long_data_are_certified_with_or_without_bfgs(monkeypatch, fallbacks, steps, lam):
    monkeypatch.setattr(_minimize, "STEPS_PER_HESSIAN", steps)
    X, y = sample(30_000, 20)
    assert_certified(logistic.fit_perturbed(X, y, X[0], lam=lam), X, y, lam, X[0])
    assert bool(fallbacks) == (steps == 0)


@pytest.mark.parametrize("order", ["C", "F"])
def test_long_data_that_are_mostly_zeros(fallbacks, order):
    X, y = sample(30_000, 20)
    X = np.asarray(X * (np.random.default_rng(1).random(X.shape) < 0.1), order=order)
    X[[0, -1]] = X[:, -1] = 0
    assert_close(logistic.fit(X, y, lam=1), reference(X, y, 1))
    assert not fallbacks


@pytest.mark.parametrize("factor", [0, -1])
def test_a_misleading_sample_does_not_reach_the_fit(factor):
    X, y = sample(30_000, 20, separable=True)
    X[:: _minimize.STRIDE] *= factor
    assert_certified(logistic.fit(X, y, lam=0.3), X, y, 0.3)


def test_the_refits_of_a_long_data_set_need_no_pass_over_it(monkeypatch, fallbacks):
    monkeypatch.setattr(_minimize, "BFGS_STEPS", 0)
    (X, y), (X_new, y_new) = sample(3000, 5), sample(3000, 5, seed=1)
    refits = logistic.replace_one(X, y, X_new, y_new, lam=1)
    assert sum(fallbacks) <= 3000 * (1 - _taylor.ENOUGH)
    for i in range(0, 3000, 50):
        assert_certified(refits[i], *replaced(X, y, X_new, y_new, i), 1)


@pytest.mark.parametrize("length", [0.01, 0.3, 3])
@pytest.mark.parametrize("d", [1, 4])
def test_the_series_is_within_its_remainder_of_the_gradient(length, d):
    X, y = sample(50, d)
    X, center = 2 * X, np.full(d, 0.3)
    shifts = length * np.random.default_rng(3).standard_normal((d, 200))
    series, products = _taylor.Series(y[:, None] * X, center), pair_products(shifts)
    linear = logistic.gradient(center, X, y, lam=1) + shifts.T @ logistic.hessian(
        center, X, y, lam=1
    )
    model = linear + (series.quadratic @ products + series.cubic_term(shifts, products)).T
    errors = np.linalg.norm(model - logistic.gradient(center + shifts.T, X, y, lam=1), axis=1)
    assert (errors <= series.remainder(products) + 1e-13).all()
    assert (errors / series.remainder(products)).max() > 0.02


def test_the_bound_on_the_fifth_derivative():
    s = np.linspace(0, 1, 100_001)
    fifth = s * (1 - s) * (1 - 2 * s) * (1 - 12 * s * (1 - s))
    assert 0.999 < np.abs(fifth).max() / _taylor.FIFTH_DERIVATIVE < 1


@pytest.mark.parametrize("lam", [1e-12, 1e-16, 1e-20, 1e-40])
def test_a_removed_record_does_not_cancel_the_gradient(lam):
    expected = optimize.brentq(lambda w: lam * w + expit(w / 2) / 2, -500, 0)
    assert_close(logistic.leave_one_out([[1.0], [0.5]], [1, -1], lam=lam)[0], expected)


def test_many_equal_terms_do_not_bias_the_gradient():
    kinds = 0.7 * np.column_stack([np.eye(14)[[0, 1, 0, 1]], np.ones(4)])
    signs, counts = np.array([1, 1, -1, -1]), [148_000, 44_000, 80_000, 128_000]
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky", tol=1e-15)
    expected = model.fit(kinds, signs, sample_weight=counts).coef_[0]
    X, y = np.repeat(kinds, counts, axis=0), np.repeat(signs, counts)
    assert_close(logistic.fit(X, y, lam=0.01), expected)


@pytest.mark.parametrize("lam", [0.01, 1])
def test_large_collinear_columns(lam):
    rng = np.random.default_rng(0)
    first, second = rng.lognormal(10.5, 0.6, (2, 10_000)).round()
    X = np.column_stack([first, second, first + second, np.ones(10_000)])
    y = np.where(first + 30_000 * rng.logistic(size=10_000) > 50_000, 1, -1)
    basis = np.linalg.svd([[1, 1, -1, 0]])[2][1:]  # the fit lies in the span of the rows
    assert_close(logistic.fit(X, y, lam=lam), logistic.fit(X @ basis.T, y, lam=lam) @ basis)


def test_a_minimum_that_rounding_hides_is_refused():
    # Along (1, -1) only the last record pulls, with less force than the others' rounding error.
    with pytest.raises(logistic.ConvergenceError):
        logistic.fit([[1, 1], [1, 1], [1, 1], [1, -1]], [1, 1, -1, 1], lam=1e-25)


def test_a_tolerance_below_rounding_stops_at_the_floor():
    X, y = sample(200, 10)
    assert logistic.fit(X, y, lam=1, tol=1e-30) == pytest.approx(reference(X, y, 1), abs=1e-10)


@pytest.mark.parametrize("last", [-0.5, -1])
def test_the_floor_allows_for_a_long_sum_of_equal_terms(last):
    X = np.append(np.ones(50_000), last)[:, None]
    expected = optimize.brentq(
        lambda w: 2e-5 * w - 50_000 * expit(-w) - last * expit(-last * w), 0, 50
    )
    assert logistic.fit(X, np.ones(len(X)), lam=2e-5, tol=1e-12) == pytest.approx(
        expected, rel=1e-9
    )


def test_an_uncertified_result_is_never_returned(monkeypatch):
    with pytest.raises(logistic.ConvergenceError, match="Scale the columns"):
        logistic.fit([[1e300, 1.0], [1.0, 1e300]], [1, -1], lam=1)
    with pytest.raises(logistic.ConvergenceError):
        logistic.fit_perturbed(np.eye(2), [1, -1], [1e150, 0], lam=1e-10)
    monkeypatch.setattr(_damped_newton, "MAX_STEPS", 2)
    monkeypatch.setattr(_newton, "MAX_STEPS", 2)
    with pytest.raises(logistic.ConvergenceError, match="2 Newton steps"):
        logistic.fit(*sample(30, 3, separable=True), lam=1e-3)


@pytest.mark.parametrize("shape", [(5000, 5), (5, 20_000)])
def test_refits_never_hold_a_square_table(shape):
    X, y = sample(*shape)
    tracemalloc.start()
    logistic.leave_one_out(X, y, lam=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * max(shape) ** 2 / 10


def test_a_hessian_too_large_is_refused_at_once():
    with pytest.raises(ValueError, match="1 GiB"):
        logistic.hessian(np.zeros(20_000), np.zeros((1, 20_000)), [1], lam=1)
