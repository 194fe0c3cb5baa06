import numpy as np
import pytest

from lecturelib import convex

ESTIMATES = [
    convex.estimate_lipschitz,
    convex.estimate_smoothness,
    convex.estimate_strong_convexity,
]


def test_a_quadratics_constants_are_its_extreme_eigenvalues():
    rng = np.random.default_rng(0)
    rotation, _ = np.linalg.qr(rng.normal(size=(3, 3)))
    hessian = rotation @ np.diag([0.5, 2, 7]) @ rotation.T
    points = np.vstack([rng.normal(size=(30, 3)), rotation.T, np.zeros(3)])
    least = convex.estimate_strong_convexity(lambda f: (f @ hessian * f).sum(-1) / 2, points)
    assert least.value == pytest.approx(0.5)
    assert convex.estimate_smoothness(lambda f: f @ hessian, points).value == pytest.approx(7)


def test_the_witness_attains_the_value():
    found = convex.estimate_lipschitz(np.exp, [0, 3, 1, 2.5])
    assert (found.first, found.second) == (2.5, 3)
    assert found.value == pytest.approx((np.exp(3) - np.exp(2.5)) / 0.5)


def test_a_hump_refutes_convexity():
    found = convex.estimate_strong_convexity(lambda f: (f**2 - 1) ** 2, [-1, 1, 3])
    assert (found.first, found.second, found.value) == (-1, 1, pytest.approx(-2))


@pytest.mark.parametrize("spacing", [1e-6, 1e-12, 1e-15])
@pytest.mark.parametrize("offset", [0, -0.9, 1e6])
def test_rounding_does_not_refute_a_true_constant(spacing, offset):
    points = np.r_[0, 1, 0.3 + spacing * np.arange(20)]

    def line(f):
        return 3 * f + offset

    assert 3 - 1e-6 < convex.estimate_lipschitz(line, points).value <= 3
    assert 0 <= convex.estimate_strong_convexity(line, points).value < 1e-6


@pytest.mark.parametrize(("root", "spacing"), [(0.3, 1e-15), (1000, 1e-9)])
def test_cancellation_near_a_root_does_not_refute_a_true_constant(root, spacing):
    points = root + spacing * np.arange(20)
    assert 2.8 < convex.estimate_lipschitz(lambda f: 3 * f - 3 * root, points).value <= 3


def test_single_precision_does_not_refute_a_true_constant():
    def line(f):
        return 3 * f.astype(np.float32)

    points = np.r_[np.random.default_rng(0).random(100), 0.3 + 1e-8 * np.arange(20)]
    assert 3 - 1e-4 < convex.estimate_lipschitz(line, points).value <= 3
    assert 0 <= convex.estimate_strong_convexity(line, points).value < 1e-3


def test_repeated_points_are_ignored():
    assert convex.estimate_lipschitz(np.abs, [1, 1, 2, 2]).value == pytest.approx(1)


def test_a_function_that_writes_to_its_argument_does_no_harm():
    def double(f):
        f *= 2
        return f

    points = np.array([0.0, 1.0])
    assert convex.estimate_lipschitz(double, points).value == pytest.approx(2)
    assert points.tolist() == [0, 1]


@pytest.mark.parametrize("estimate", ESTIMATES)
@pytest.mark.parametrize(
    ("function", "points", "error", "message"),
    [
        (np.abs, [1, 1], ValueError, "at least two distinct points"),
        (np.abs, np.ones((2, 2, 2)), ValueError, r"shape \(m, d\) or \(m,\)"),
        (np.sum, [0, 1], ValueError, r"all the points at once.*got \(\)"),
        (lambda f: np.where(f > 0, f, np.nan), [0, 1], ValueError, "got nan at the point 0"),
        (np.sin, [-1e308, 1e308], ValueError, "points must lie within"),
        (lambda f: 1e308 * f, [-1, 1], ValueError, "must be finite, within"),
        (lambda f: max(0, 1 - f), [0, 1], ValueError, r"at once, with the shape \(2,\)"),
        (np.ma.log, [0, 1], ValueError, "returned masked entries"),
        (lambda f: None, [0, 1], TypeError, "must return real numbers"),
        (3, [0, 1], TypeError, "must be callable; got 3"),
    ],
)
def test_bad_input_is_explained(estimate, function, points, error, message):
    with pytest.raises(error, match=message):
        estimate(function, points)


@pytest.mark.parametrize("estimate", ESTIMATES)
@pytest.mark.parametrize(
    "function",
    [
        lambda f: f / max(1, np.linalg.norm(f)),
        lambda f: f + (f**2).sum() / 2,
        lambda f: f**2 / len(f),
        lambda f: f - f.mean(),
    ],
)
def test_a_function_that_mixes_the_points_is_refused(estimate, function):
    with pytest.raises(ValueError, match=r"mixes its rows.*axis=-1"):
        estimate(function, np.linspace(-0.5, 1, 20))


@pytest.mark.parametrize("scale", [1e-300, 1e-100, 1e100])
def test_the_estimates_are_right_at_any_scale(scale):
    points = scale * np.array([0, 0.5, 1])
    assert convex.estimate_lipschitz(lambda f: f / 2, points).value == pytest.approx(0.5)
    bowl = convex.estimate_strong_convexity(lambda f: f / scale * f, points)
    assert bowl.value == pytest.approx(2 / scale, rel=1e-9, abs=0)


@pytest.mark.parametrize("estimate", ESTIMATES)
def test_a_ratio_beyond_the_floats_is_infinite(estimate):
    assert estimate(lambda f: 1e100 * (1e300 * f) ** 2, [0, 1e-300]).value == np.inf


def test_a_function_and_its_gradient_cannot_be_confused():
    with pytest.raises(ValueError, match=r"gradient .* the shape \(2, 2\); got \(2,\)"):
        convex.estimate_smoothness(lambda f: f.sum(-1), np.eye(2))
    with pytest.raises(ValueError, match=r"function .* the shape \(2,\); got \(2, 2\)"):
        convex.estimate_strong_convexity(lambda f: 2 * f, np.eye(2))
