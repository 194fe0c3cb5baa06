import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from lecturelib.stability import measure, measure_on

PEOPLE = pd.DataFrame(
    {
        "id": range(100),
        "height": [np.nan, *np.linspace(1.5, 2, 99)],
        "town": pd.Categorical(["Ely", "Rye"] * 50),
        "name": [f"person {i}" for i in range(100)],
        "children": pd.array([None, 2] * 50, dtype="Int64"),
    },
    index=range(500, 600),
)


def people(n, rng):
    return PEOPLE.sample(n, replace=True, random_state=rng)


def mean_id(data):
    return data["id"].mean()


def squared(f, data):
    return (f - data["id"]) ** 2


def run(algorithm=mean_id, loss=squared, sample=people, **settings):
    return measure(algorithm, loss, sample, **{"n": 6, "trials": 10, "rng": 0, **settings})


@pytest.mark.parametrize(
    "experiment",
    [
        run,
        lambda *calls: measure_on(*calls, PEOPLE[:6], rng=0),
        lambda *calls: measure_on(*calls, PEOPLE[:6], replacements=PEOPLE[6:], rng=0),
    ],
)
def test_callbacks_get_whole_records_with_their_types(experiment):
    seen = []
    experiment(lambda data: seen.append(data) or 0, lambda f, data: seen.append(data) or data["id"])
    assert seen
    for data in seen:
        pd.testing.assert_frame_equal(data, PEOPLE.iloc[data["id"]].reset_index(drop=True))


def test_a_frame_and_an_array_give_the_same_trials():
    frame = run()
    array = run(np.mean, lambda f, z: (f - z) ** 2, lambda n, rng: people(n, rng)["id"].to_numpy())
    assert (frame.gap, frame.replace_one) == (array.gap, array.replace_one)
    assert frame.replace_one.mean != 0


def test_a_fresh_record_need_not_fit_the_types_of_the_others():
    def sample(n, rng):
        ids = rng.integers(9, size=n) + (0.5 if n == 1 else 0)
        return pd.DataFrame({"id": ids, "kind": pd.Categorical(ids)})

    result = run(lambda data: (data["id"] % 1).sum(), lambda f, data: [f] * len(data), sample)
    assert result.replace_one.mean == 0.5


def test_callbacks_may_overwrite_a_frame():
    def careless(data):
        mean = mean_id(data)
        data["id"] = 0
        return mean

    assert run(careless).gap == run().gap
    assert measure_on(careless, squared, PEOPLE[:6], rng=0).largest > 0


def test_a_stack_of_frames_is_an_array():
    stacked = run(
        lambda stack: stack.mean(axis=(1, 2)),
        lambda f, stack: (f[:, None] - stack[..., 0]) ** 2,
        lambda n, rng: people(n, rng)[["id"]],
        batched=True,
    )
    assert stacked.risks == pytest.approx(run().risks)


def test_a_seed_inside_the_sampler_gets_a_warning():
    with pytest.warns(RuntimeWarning, match="same records every time"):
        run(sample=lambda n, rng: people(n, 0))


def test_columns_that_vary_are_refused():
    with pytest.raises(ValueError, match="with the same columns"):
        run(sample=lambda n, rng: pd.get_dummies(people(n, rng)))


@pytest.mark.parametrize(
    "change", [{"algorithm": lambda data: data[:, 0]}, {"loss": lambda f, data: data[:, 0]}]
)
def test_code_written_for_an_array_is_told_how_to_get_one(change):
    with pytest.raises(Exception, match=r"use data\.to_numpy\(\)"):
        run(**change)


def test_arrays_need_no_pandas():
    program = (
        "import sys; sys.modules['pandas'] = None\n"
        "from lecturelib import stability\n"
        "print(stability.measure_on(max, lambda f, z: f - z, [0, 3]).largest)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "3.0"
