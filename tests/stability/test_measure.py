"""Simulated means must be within five standard errors: a false alarm in under 1e-6 of runs."""

import functools
import warnings

import numpy as np
import pandas as pd
import pytest

from lecturelib import problems
from lecturelib.stability import measure


def tosses(n, rng):
    return rng.integers(2, size=n)


def uniform(n, rng):
    return rng.random(n)


def squared(f, z):
    return (f - z) ** 2 / 2


def means(stack):
    return stack.mean(axis=1)


def run(algorithm=np.mean, loss=squared, sample=tosses, **settings):
    return measure(algorithm, loss, sample, **{"n": 5, "trials": 20, "rng": 0, **settings})


def assert_near(estimate, exact):
    assert 0 < estimate.stderr < abs(exact) / 10
    assert abs(estimate.mean - exact) < 5 * estimate.stderr


def test_the_fair_coin_meets_its_closed_forms():
    result = run(n=4, trials=4000, best_risk=1 / 8, test_size=20)
    assert_near(result.gap, 1 / 16)
    assert_near(result.replace_one, -1 / 16)
    assert_near(result.excess, 1 / 32)
    assert_near(result.risk, 1 / 8 + 1 / 32)
    assert_near(result.empirical_risk, 1 / 8 - 1 / 32)
    assert result.absolute_gap is None


def test_an_exact_risk_replaces_the_test_set():
    exact = run(risk=lambda f: 7)
    assert exact.risks.tolist() == [7] * 20
    assert exact.absolute_gap.mean == pytest.approx(7 - exact.empirical_risks.mean())
    assert exact.excess is None
    assert np.array_equal(exact.empirical_risks, run().empirical_risks)


def test_the_replaced_place_is_uniform():
    # Only the last of four places matters, and it saves a loss of 1.
    result = run(lambda z: z[-1], lambda f, z: z != f, uniform, n=4, trials=2000)
    assert result.gap.mean == 0.25
    assert_near(result.replace_one, -0.25)


def test_neighbours_differ_in_the_record_that_is_scored_and_the_experiments_share_nothing():
    trained, scored = [], []
    run(
        lambda data: trained.append(data) or 0,
        lambda f, data: scored.append(data) or np.zeros(len(data)),
        lambda n, rng: rng.random((n, 2, 3)),
    )
    assert len(trained) == 60
    for trial in range(20):
        first, original, neighbor = trained[3 * trial : 3 * trial + 3]
        _, test, unseen, seen = scored[4 * trial : 4 * trial + 4]
        differs = (original != neighbor).any(axis=(1, 2))
        assert np.array_equal(neighbor[differs], seen) and np.array_equal(seen, unseen)
        everything = np.concatenate([first, test, original, seen])
        assert len(np.unique(everything)) == everything.size


def noisy(data, *, rng, scale=1):
    return scale * rng.random(data.shape[:-1])


@functools.wraps(noisy)
def decorated(*args, **keywords):
    return noisy(*args, **keywords)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("algorithm", [noisy, functools.partial(noisy, scale=2), decorated])
def test_neighbours_get_the_same_coins_and_trials_get_new_ones(algorithm, batched):
    result = run(algorithm, lambda f, z: f[..., None] + 0 * z, batched=batched)
    assert (result.replace_one.mean, result.replace_one.stderr) == (0, 0)
    assert len(set(result.risks)) == 20


def test_callbacks_may_overwrite_their_data_and_reuse_one_model():
    model = np.zeros(1)

    def algorithm(data):
        model[0] = data.mean()
        data[:] = 0
        return model

    def loss(f, data):
        data -= f
        return data**2 / 2

    careless, careful = run(algorithm, loss, uniform), run(sample=uniform)
    assert (careless.gap, careless.replace_one) == (careful.gap, careful.replace_one)


def test_records_keep_their_type():
    def words(n, rng):
        return rng.choice(["heads", "tails"], size=n).tolist()

    result = run(lambda z: set(z), lambda known, z: [word not in known for word in z], words)
    assert result.empirical_risk.mean == 0


def test_a_seed_repeats_and_a_generator_moves_on():
    assert run().gap == run().gap != run(rng=1).gap
    rng = np.random.default_rng(0)
    assert run(rng=rng).gap != run(rng=rng).gap


def test_batches_give_the_same_trials_as_single_runs_in_far_fewer_calls():
    coin, shapes = problems.coin(), []

    def erm(data):
        shapes.append(data.shape)
        return coin.erm(data)

    batched = run(erm, coin.loss, coin.sample, n=2000, trials=300, batched=True)
    single = run(coin.erm, coin.loss, coin.sample, n=2000, trials=300)
    assert np.allclose(batched.risks, single.risks, rtol=1e-12)
    assert batched.replace_one.mean == pytest.approx(single.replace_one.mean)
    assert len(shapes) < 20
    assert max(m * n for m, n in shapes) <= 2**18


def test_the_error_bars_cover_the_truth_as_often_as_they_claim():
    results = [problems.coin().measure(n=4, trials=400, rng=seed) for seed in range(300)]
    scores = np.array(
        [
            [
                (r.gap.mean - 1 / 16) / r.gap.stderr,
                (r.replace_one.mean + 1 / 16) / r.replace_one.stderr,
            ]
            for r in results
        ]
    )
    assert np.all(abs(scores.std(axis=0) - 1) < 5 / np.sqrt(600))
    assert abs(np.corrcoef(scores.T)[0, 1]) < 5 / np.sqrt(300)


def test_the_table_lists_only_what_was_measured():
    assert [line.split()[0] for line in str(run()).splitlines()] == [
        "risk",
        "empirical",
        "gap",
        "replace-one",
    ]
    assert "excess risk" in str(run(best_risk=0))


def test_the_table_shows_two_standard_errors_to_two_digits():
    result = run()
    mean, _, error = str(result).splitlines()[-1].split()[1:]
    assert float(mean) == float(f"{result.replace_one.mean:.4g}")
    assert float(error) == float(f"{2 * result.replace_one.stderr:.2g}")


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    "sample",
    [lambda n, rng: np.random.default_rng(0).random(n), lambda n, rng: np.linspace(0, 1, 999)[:n]],
)
def test_a_sampler_that_ignores_its_generator_gets_one_warning(sample, batched):
    coin = problems.coin()
    with pytest.warns(RuntimeWarning, match="same records every time") as caught:
        run(coin.erm, coin.loss, sample, batched=batched)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("p", [0, 0.02, 0.5])
def test_records_that_repeat_by_chance_get_no_warning(p):
    with warnings.catch_warnings(action="error"):
        for seed in range(50):
            run(sample=problems.coin(p=p).sample, n=2, rng=seed)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"n": 0}, ValueError, "n must be at least 1; got 0"),
        ({"n": 2.5}, TypeError, "n must be an integer"),
        ({"trials": 1}, ValueError, "trials must be at least 2"),
        ({"trials": 10**10}, ValueError, "trials must be at most 40,000,000; got 10,000,000,000"),
        ({"n": 10**10}, ValueError, "n must be at most 100,000,000"),
        ({"test_size": 10**10}, ValueError, "test_size must be at most 100,000,000"),
        ({"rng": "seed"}, TypeError, "rng must be"),
        ({"test_size": 0}, ValueError, "test_size must be at least 1"),
        ({"test_size": 9, "risk": float}, ValueError, "test_size must be None"),
        ({"best_risk": np.nan}, ValueError, "best_risk must be finite"),
        ({"batched": "no"}, TypeError, "batched must be True or False"),
        ({"algorithm": 3}, TypeError, "algorithm must be a function"),
        ({"algorithm": lambda X, y: 0}, TypeError, r"accept the call algorithm\(data\)"),
        ({"algorithm": lambda z: np.nan}, ValueError, "algorithm returned .* NaN"),
        ({"algorithm": lambda z: (1, np.array([np.nan]))}, ValueError, "algorithm returned .* NaN"),
        ({"algorithm": lambda z: None}, TypeError, "Does algorithm end with a return"),
        ({"sample": lambda n: [0] * n}, TypeError, r"sample\(n, rng\)"),
        ({"sample": lambda rng, n: rng.random(n)}, AttributeError, "in that order, with n = 5"),
        ({"sample": lambda n, rng: None}, TypeError, "sample must return records; got None"),
        ({"sample": lambda n, rng: (np.ones(n), np.ones(n))}, TypeError, "column_stack"),
        ({"sample": lambda n, rng: np.ones((2, n))}, ValueError, r"n = 5 .* shape \(2, 5\)"),
        ({"sample": lambda n, rng: np.ones(5)}, ValueError, r"n = 1 .* shape \(5,\)"),
        ({"sample": lambda n, rng: [[0], [0, 1]]}, ValueError, "sample must return a rectangular"),
        ({"sample": lambda n, rng: np.full(n, np.nan)}, ValueError, "finite records; got NaN"),
        (
            {"sample": lambda n, rng: np.eye(n), "loss": lambda f, z: z[:, 0]},
            ValueError,
            "records of one shape",
        ),
        ({"loss": lambda f, z: z.mean()}, ValueError, r"\(5,\).* got \(\). Do not average"),
        ({"loss": lambda f, z: z[:, None]}, ValueError, "Drop the last axis"),
        ({"loss": lambda f, z: z[:, None] - z}, ValueError, "broadcasts to a square"),
        ({"loss": lambda f, z: z * np.nan}, ValueError, r"loss .* NaN at index \[0\]"),
        ({"loss": lambda f, z: z + np.inf}, ValueError, "loss must return finite values; got inf"),
        ({"loss": lambda f, z: [None] * len(z)}, ValueError, "loss must return finite values"),
        ({"loss": lambda f, z: z * 1j}, TypeError, "loss must return real numbers"),
        ({"loss": lambda f, z: [{}] * len(z)}, TypeError, "loss must return real numbers"),
        ({"loss": lambda f, z: np.ma.masked_all(len(z))}, ValueError, "loss .* no masked entries"),
        ({"risk": 0.5}, TypeError, "risk must be a function"),
        ({"risk": lambda f: [f, f]}, ValueError, "risk must return one number"),
        ({"risk": lambda f: np.nan}, ValueError, "risk must return finite values; got NaN"),
        ({"algorithm": lambda z: {"w": np.nan}}, ValueError, "algorithm returned .* NaN"),
        ({"algorithm": lambda z: pd.Series([np.nan])}, ValueError, "algorithm returned .* NaN"),
        ({"algorithm": lambda z: pd.DataFrame([np.nan])}, ValueError, "algorithm returned .* NaN"),
        ({"batched": True}, ValueError, r"one hypothesis for each data set.* shape \(\)"),
        ({"algorithm": lambda z: z.mean(axis=0), "batched": True}, ValueError, "along axis 1"),
        ({"algorithm": means, "batched": True}, ValueError, r"need hypothesis\[:, None\]"),
        (
            {"algorithm": means, "loss": lambda f, z: z[0], "batched": True},
            ValueError,
            r"one value for each record, the shape \(1, 5\)",
        ),
    ],
)
def test_a_mistake_is_explained(change, error, message):
    with pytest.raises(error, match=message):
        run(**change)


def test_an_infinite_threshold_is_a_fair_hypothesis():
    assert run(lambda z: np.inf, lambda f, z: z < f).risk.mean == 1


@pytest.mark.parametrize(
    ("algorithm", "loss"),
    [
        (lambda z: z.mean(axis=1) / max(1, np.linalg.norm(z.mean(axis=1))), np.subtract),
        (lambda z: z.mean(axis=1), lambda f, z: (f - z) / np.abs(z).sum()),
    ],
)
def test_a_batched_function_that_mixes_the_data_sets_is_refused(algorithm, loss):
    with pytest.raises(ValueError, match="algorithm or loss mixes its rows"):
        measure(
            algorithm,
            lambda f, z: loss(f[:, None], z) ** 2,
            lambda n, rng: rng.random(n),
            n=5,
            trials=100,
            batched=True,
            rng=0,
        )
