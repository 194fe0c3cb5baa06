"""A gradient or projection that mixes the runs is refused, and no sound one is."""

import itertools

import numpy as np
import pytest

from lecturelib import convex, sgd
from lecturelib.sgd._coupled import GRADIENT, PROJECTION

DATA = np.random.default_rng(0).normal(size=(10, 3))


def run(gradient=lambda f, z: -z, **changes):
    arguments = {"data": DATA, "other": -DATA, "start": np.zeros(3), "step_sizes": [0.1] * 40}
    arguments |= {"sampling": "selection", "runs": 100, "rng": 0}
    return sgd.coupled(gradient, **arguments | changes)


def first_attempt(f):
    return f / max(1, np.linalg.norm(f))


def test_the_error_shows_a_projection_that_is_right():
    same_runs = {"data": [[1]], "other": [[1]], "start": [0]}
    with pytest.raises(ValueError, match="project mixes its rows") as caught:
        run(project=first_attempt, **same_runs)
    assert PROJECTION in str(caught.value)
    assert (run(project=eval(PROJECTION), **same_runs).final == 1).all()


@pytest.mark.parametrize("runs", [2, 100])
@pytest.mark.parametrize(
    "project",
    [
        first_attempt,
        lambda f: f / max(1, np.abs(f).max()),
        lambda f: f / np.maximum(1, np.linalg.norm(f, axis=0)),
        lambda f: np.divide(f, max(1, np.linalg.norm(f)), out=f),
        lambda f: f - f.mean(),
    ],
)
def test_a_projection_that_mixes_is_refused(project, runs):
    with pytest.raises(ValueError, match="project mixes"):
        run(project=project, runs=runs, step_sizes=[0.5] * 40)


@pytest.mark.parametrize("step", [0, 7, 39])
def test_a_projection_that_acts_at_one_step_only_is_refused(step):
    sizes = np.ones(40)  # each step returns to 0.001, and a longer one overshoots
    sizes[step] = 500
    sizes[:step] = 0
    with pytest.raises(ValueError, match="project mixes"):
        run(lambda f, z: f - 0.001, project=first_attempt, step_sizes=sizes)


@pytest.mark.parametrize("steps", [3, 40])
@pytest.mark.parametrize(
    "gradient",
    [
        lambda f, z: -z / (1 + np.exp(np.sum(f * z))),
        lambda f, z: (np.vdot(f, z) - 1) * z,
        lambda f, z: -z * (np.abs(f * z).sum() < 1),
        lambda f, z: (f - z) / len(z),
        lambda f, z: f - z.mean(axis=0),
        lambda f, z: first_attempt(f - z),
        lambda f, z: first_attempt(f - z).reshape(100, 3),
    ],
)
def test_a_gradient_that_mixes_is_refused(gradient, steps):
    with pytest.raises(ValueError, match="gradient mixes") as caught:
        run(gradient, step_sizes=[0.1] * steps)
    assert GRADIENT in str(caught.value)


def test_mixing_is_named_when_it_is_why_the_runs_diverge():
    with pytest.raises(ValueError, match="gradient mixes"):
        run(lambda f, z: f.sum() - z, step_sizes=[0.1] * 2000)


def test_one_run_cannot_be_mixed_with_its_twin():
    settings = {"runs": 1, "step_sizes": [0.5] * 40}
    found, expected = (run(project=p, **settings) for p in (first_attempt, convex.project_ball))
    np.testing.assert_allclose(found.final, expected.final)


@pytest.mark.parametrize("runs", [2, 100])
@pytest.mark.parametrize(
    "gradient",
    [
        eval(GRADIENT),
        lambda f, z: (f - z).astype(np.float32) @ np.ones((3, 3), np.float32) / 3,
        lambda f, z: -z * (np.einsum("rd,rd->r", f, z) < 1)[:, None],
        lambda f, z: f - z / np.linalg.norm(z, axis=1, keepdims=True),
        lambda f, z: np.arange(len(f))[:, None] / 200 * f - z,
        lambda f, z: -z * (1 if len(f) > 1 else 0),  # a row alone falls on the other side of a jump
    ],
)
def test_a_sound_gradient_passes(gradient, runs):
    assert run(gradient, runs=runs, project=convex.project_ball).final.any()


def test_each_run_may_have_a_parameter_of_its_own():
    targets = np.arange(100.0)[:, None]
    pair = run(lambda f, z: f - targets, step_sizes=[1] * 3)
    assert (pair.final == targets).all() and (pair.final_other == targets).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_random_gradient_passes_even_if_it_often_repeats_itself(seed):
    rng = np.random.default_rng(seed)
    run(lambda f, z: (f - z) * (rng.random() < 0.8), runs=2)


def test_the_check_makes_few_calls_and_cannot_disturb_a_state():
    calls = itertools.count(1)
    pair = run(lambda f, z: np.full_like(f, -next(calls)), step_sizes=[1] * 1000)
    assert (pair.final == 500_500).all()
    calls = itertools.count()
    run(lambda f, z: 0 * next(calls) + f - z, step_sizes=[0.1] * 1000)
    assert next(calls) <= 1015
