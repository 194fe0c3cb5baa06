import pickle
import tracemalloc

import numpy as np
import pytest

from lecturelib import sgd

SAMPLERS = ["selection", "permutation"]
EVERYTHING = ["distances", "hits", "indices"]


def wavy_gradient(f, z):
    return np.cos((f * z).sum(axis=-1, keepdims=True)) * z + 0.1 * f


def box(f):
    return np.clip(f, -0.7, 0.7)


def plain_loop(data, start, step_sizes, indices, project):
    path = [start]
    for size, i in zip(step_sizes, indices, strict=True):
        moved = path[-1] - size * wavy_gradient(path[-1], data[i])
        path.append(project(moved) if project else moved)
    return np.array(path)


def run(**changes):
    arguments = {
        "gradient": lambda f, z: f - z,
        "data": [[1.0], [0.0], [0.0]],
        "other": [[-1.0], [0.0], [0.0]],
        "start": [0.0],
        "step_sizes": [0.5] * 7,
        "sampling": "selection",
        "runs": 4,
        "rng": 0,
    }
    return sgd.coupled(**arguments | changes)


@pytest.mark.parametrize("sampling", SAMPLERS)
@pytest.mark.parametrize("project", [None, box])
@pytest.mark.parametrize("runs", [1, 3, 9])  # below, at and above d: both memory layouts
@pytest.mark.parametrize("stacked", [False, True])
def test_agrees_with_a_plain_loop(sampling, project, runs, stacked):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(runs, 6, 3) if stacked else (6, 3))
    other = data.copy()
    other[..., [1, 4], 0] += 1
    start, sizes = rng.uniform(-0.5, 0.5, 3), rng.uniform(0, 0.4, 20)
    pair = sgd.coupled(
        wavy_gradient,
        data,
        other,
        start,
        step_sizes=sizes,
        sampling=sampling,
        runs=runs,
        project=project,
        rng=1,
        record=EVERYTHING,
        iterates_at=[20, 0, 7, 7],
    )
    for r, indices in enumerate(pair.indices):
        path, twin = (
            plain_loop(rows[r] if stacked else rows, start, sizes, indices, project)
            for rows in (data, other)
        )
        for got, expected in [
            (pair.final[r], path[-1]),
            (pair.final_other[r], twin[-1]),
            (pair.iterates[r], path[[20, 0, 7, 7]]),
            (pair.iterates_other[r], twin[[20, 0, 7, 7]]),
            (pair.distances[r], np.linalg.norm(path - twin, axis=1)),
        ]:
            np.testing.assert_allclose(got, expected, rtol=0, atol=1e-13)
        np.testing.assert_array_equal(pair.hits[r], np.isin(indices, [1, 4]))


@pytest.mark.parametrize("sampling", SAMPLERS)
@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("scale", [1, 100])  # at 100, exp overflows
def test_a_function_that_takes_only_the_runs_gives_the_same_result(sampling, stacked, scale):
    rng = np.random.default_rng(0)
    data = scale * rng.normal(size=(37, 6, 3) if stacked else (6, 3))
    other = data.copy()
    other[..., 1, :] *= -1
    arguments = {"data": data, "other": other, "start": [0.1, 0, -1], "sampling": sampling}
    arguments |= {"runs": 37, "record": EVERYTHING, "iterates_at": [0, 3]}
    once, twice = (
        run(gradient=gradient, **arguments)
        for gradient in (
            sgd.logistic_gradient,
            lambda f, z: sgd.logistic_gradient(f, z).reshape(37, 3),
        )
    )
    np.testing.assert_array_equal(once.indices, twice.indices)
    for name in ("final", "final_other", "distances", "hits", "iterates", "iterates_other"):
        np.testing.assert_allclose(getattr(once, name), getattr(twice, name), atol=1e-12 * scale)


@pytest.mark.parametrize("runs", [1, 2, 3, 7, 11, 37, 1501])
@pytest.mark.parametrize("d", [1, 3, 7, 15, 3003])
def test_a_run_equals_its_twin_to_the_last_bit_until_a_hit(runs, d):
    """The two lie in different rows of one array, which BLAS could round differently."""
    runs = min(runs, 11) if d > 100 else runs
    data = np.random.default_rng(0).normal(size=(6, d)) / d
    network = sgd.Network(inputs=d, hidden=3)
    for gradient, rows, start in [
        (sgd.logistic_gradient, data, np.zeros(d)),
        (network.gradient, np.c_[data, np.ones(6)], network.initial(0)),
    ]:
        pair = run(
            gradient=gradient, data=rows, other=rows, start=start, runs=runs, step_sizes=[0.3] * 9
        )
        np.testing.assert_array_equal(pair.final, pair.final_other)


def test_every_piece_of_a_long_array_is_moved():
    pair = run(data=[[1, 2, 3]], other=[[3, 2, 1]], start=[0, 0, 0], step_sizes=[1], runs=4001)
    assert (pair.final == [1, 2, 3]).all() and (pair.final_other == [3, 2, 1]).all()


def test_the_logistic_gradient_hides_no_error():
    with pytest.raises(sgd.DivergenceError, match="step 1 "):
        run(gradient=sgd.logistic_gradient, data=[[1e200]], other=[[1]], step_sizes=[1e200])
    with pytest.raises(ValueError, match="records are signed"):
        run(gradient=sgd.logistic_gradient, start=[0, 0])


@pytest.mark.parametrize("sampling", SAMPLERS)
def test_the_seed_alone_decides_the_runs(sampling):
    first = run(sampling=sampling, runs=50)
    recorded = run(sampling=sampling, runs=50, record=EVERYTHING, rng=np.random.default_rng(0))
    np.testing.assert_array_equal(first.final, recorded.final)
    assert not np.array_equal(first.final, run(sampling=sampling, runs=50, rng=1).final)


def test_records_need_not_have_the_dimension_of_the_iterates():
    def least_squares(f, z):
        return ((f * z[:, :2]).sum(axis=1) - z[:, 2])[:, None] * z[:, :2]

    pair = run(
        gradient=least_squares, data=[[1, 0, 4]], other=[[0, 1, 2]], start=[0, 0], step_sizes=[0.5]
    )
    assert pair.final.tolist() == [[2, 0]] * 4
    assert pair.final_other.tolist() == [[0, 1]] * 4


def test_callbacks_that_reuse_memory_change_neither_the_runs_nor_the_inputs():
    data, start, buffer = np.array([[1.0], [0.0], [0.0]]), np.zeros(1), np.empty((4, 1))
    reusing = run(
        gradient=lambda f, z: np.subtract(f, z, out=z),
        project=lambda f: np.clip(f, -0.7, 0.7, out=buffer),
        data=data,
        start=start,
    )
    plain = run(project=box)
    np.testing.assert_array_equal(reusing.final, plain.final)
    np.testing.assert_array_equal(reusing.final_other, plain.final_other)
    assert data.tolist() == [[1], [0], [0]] and start.tolist() == [0] and start.flags.writeable


def test_a_gradient_cannot_overwrite_the_iterates():
    with pytest.raises(ValueError, match="read-only"):
        run(gradient=lambda f, z: np.subtract(f, z, out=f))


@pytest.mark.parametrize("sampling", SAMPLERS)
def test_memory_does_not_grow_with_runs_times_records_or_steps(sampling):
    data, sizes = np.zeros((50_000, 1)), np.full(1000, 0.1)
    tracemalloc.start()
    run(data=data, other=data, runs=2000, step_sizes=sizes, sampling=sampling)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6e6  # runs x steps floats would take 16 MB, and runs x n bytes 100 MB


def test_an_overflow_is_reported_with_its_step():
    # Each step doubles the iterate on `other`, and 2^1024 is the first power that overflows.
    with pytest.raises(sgd.DivergenceError, match="step 1024 of run 0, the iterate over") as caught:
        run(gradient=lambda f, z: z * f, data=[[0]], other=[[-1]], start=[1], step_sizes=[1] * 2000)
    assert pickle.loads(pickle.dumps(caught.value)).step == 1024


def test_huge_finite_runs_keep_a_finite_distance():
    pair = run(data=[[1e200]], other=[[-1e200]], step_sizes=[1], record=["distances"])
    assert pair.distances.tolist() == [[0, 2e200]] * 4


def test_projection_does_not_hide_an_infinite_gradient():
    stack = np.ones((4, 1, 1))
    stack[2] = 0
    with pytest.raises(sgd.DivergenceError, match="gradient returned NaN or infinity") as caught:
        run(gradient=lambda f, z: 1 / z, data=stack, other=stack, project=box)
    assert (caught.value.step, caught.value.run) == (1, 2)


def test_asking_for_what_was_not_recorded_says_how_to_get_it():
    for name in [*EVERYTHING, "iterates", "iterates_other"]:
        with pytest.raises(AttributeError, match=f"{name} were not recorded. Call coupled with"):
            getattr(run(), name)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"gradient": None}, TypeError, "gradient must be a function"),
        ({"gradient": lambda f, z: None}, TypeError, "gradient must return .* got None"),
        ({"gradient": lambda f, z: f[:, 0]}, ValueError, r"gradient must .* \(4, 1\); got \(4,\)"),
        ({"gradient": lambda f, z: (f @ z) * z}, ValueError, r"one to a row: \(4, 1\) and"),
        ({"project": lambda f: min(f, 1)}, ValueError, "called project on all runs at once"),
        ({"gradient": lambda f, z: np.ma.log(z)}, ValueError, "gradient returned masked"),
        ({"project": 1}, TypeError, "project must be a function"),
        ({"project": lambda f: f[0]}, ValueError, "project must return the shape"),
        ({"project": lambda f: f * np.nan}, sgd.DivergenceError, "step 1 .* project returned"),
        ({"data": [1, 0, 0]}, ValueError, "reshape"),
        ({"data": np.zeros((2, 3, 1))}, ValueError, "with runs = 4"),
        ({"data": [[np.nan], [0], [0]]}, ValueError, "data must be finite"),
        ({"other": [[1], [0]]}, ValueError, "other must have the shape of data"),
        ({"start": 0}, ValueError, r"start must have the shape \(d,\)"),
        ({"step_sizes": 0.1}, ValueError, "np.full"),
        ({"step_sizes": []}, ValueError, "step_sizes must have at least one"),
        ({"step_sizes": [0.1, -1]}, ValueError, "step_sizes must be at least 0; got -1"),
        ({"sampling": "shuffle"}, ValueError, "sampling must be .* got 'shuffle'"),
        ({"runs": 0}, ValueError, "runs must be at least 1"),
        ({"runs": 10**12}, ValueError, "runs must be at most 134,217,728"),
        ({"rng": "seed"}, TypeError, "rng must be"),
        ({"record": ["distance"]}, ValueError, "record must list names"),
        ({"record": True}, ValueError, "record must list names"),
        ({"iterates_at": 3}, TypeError, "iterates_at must be a list"),
        ({"iterates_at": np.array(3)}, TypeError, "iterates_at must be a list"),
        ({"iterates_at": [1.5]}, TypeError, "iterates_at must be an integer"),
        ({"iterates_at": [8]}, ValueError, "between 0 and 7; got 8"),
        ({"runs": 10**5, "step_sizes": [1] * 10**4, "record": EVERYTHING}, ValueError, "1 GiB"),
    ],
)
def test_bad_arguments_are_explained(changes, error, message):
    with pytest.raises(error, match=message):
        run(**changes)
