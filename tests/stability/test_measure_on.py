import itertools

import numpy as np
import pandas as pd
import pytest

from lecturelib.stability import measure_on

DATA = np.array([0.0, 1, 3, 7, 20])


def squared(f, z):
    return (f - z) ** 2


def run(algorithm=np.mean, loss=squared, data=DATA, **settings):
    return measure_on(algorithm, loss, data, **{"rng": 0, **settings})


@pytest.mark.parametrize("replacements", [None, [2.5, -30, 4]])
def test_it_agrees_with_a_list_of_every_replacement(replacements):
    candidates = DATA if replacements is None else replacements
    points, exact = np.r_[DATA, candidates], {}
    for i, j in itertools.product(range(5), range(len(candidates))):
        if replacements is not None or i != j:
            moved = DATA.mean() + (candidates[j] - DATA[i]) / 5
            exact[i, j] = abs(squared(moved, points) - squared(DATA.mean(), points)).max()
    result = run(replacements=replacements, trials=2000)
    assert result.largest == pytest.approx(max(exact.values()))
    assert (result.place, result.replacement) == max(exact, key=exact.get)
    assert 0 < result.mean.stderr < result.mean.mean / 20
    assert abs(result.mean.mean - np.mean([*exact.values()])) < 5 * result.mean.stderr


def test_by_default_each_record_is_replaced_once_and_never_by_itself():
    trained = []
    run(lambda data: trained.append(data) or 0, data=np.arange(50))
    places = [np.flatnonzero(data != np.arange(50)).tolist() for data in trained]
    assert sorted(places) == [[], [], *([i] for i in range(50))]


def test_neighbours_get_the_same_coins_and_trials_get_new_ones():
    assert run(lambda data, rng: rng.random()).largest == 0
    result = run(lambda data, rng: data[0] * rng.random(), data=[1], replacements=[0], trials=9)
    assert len(set(result.changes)) == 9


def test_an_algorithm_with_coins_of_its_own_gets_a_warning():
    coins = np.random.default_rng(0)
    with pytest.warns(RuntimeWarning, match="parameter named rng") as caught:
        run(lambda data: coins.random())
    assert [warning.filename for warning in caught] == [__file__]


def test_callbacks_may_overwrite_their_data_and_reuse_one_model():
    model, data = np.zeros(1), DATA.copy()

    def algorithm(data):
        model[0] = data.mean()
        data[:] = 0
        return model

    def loss(f, data):
        data -= f
        return data**2

    assert np.array_equal(run(algorithm, loss, data).changes, run().changes)
    assert np.array_equal(data, DATA)


def test_a_replacement_is_not_rounded_to_the_type_of_the_data():
    assert run(np.sum, lambda f, z: f + 0 * z, [0, 0], replacements=[0.5]).largest == 0.5


def test_it_prints_the_mean_and_the_largest():
    assert str(run(np.sum, lambda f, z: f + 0 * z, [1, 3], replacements=[0])).splitlines() == [
        "mean change    2.000 ± 2.0",
        "largest found  3.000, on replacing record 1",
    ]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"data": (DATA, DATA)}, TypeError, "data must be one array .* got a tuple"),
        ({"data": {"x": [1, 2]}}, ValueError, "an array or a data frame .* got a dict"),
        ({"data": [1]}, ValueError, "2 or more records"),
        ({"data": [1, np.nan]}, ValueError, r"data must be finite records; got NaN at index \[1\]"),
        ({"replacements": []}, ValueError, "replacements must be .* 1 or more records"),
        ({"replacements": [[1, 2]]}, ValueError, r"that data has: \(\); got \(2,\)"),
        ({"replacements": pd.DataFrame({"x": [1]})}, ValueError, r"got \['x'\]"),
        ({"trials": 1}, ValueError, "trials must be at least 2"),
        ({"trials": 10**10}, ValueError, "trials must be at most"),
        ({"algorithm": lambda X, y: 0}, TypeError, r"accept the call algorithm\(data\)"),
        ({"loss": lambda f, z: z.mean()}, ValueError, "Do not average"),
    ],
)
def test_a_mistake_is_explained(change, error, message):
    with pytest.raises(error, match=message):
        run(**change)
