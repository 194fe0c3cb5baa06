"""Each test of a law raises a false alarm with probability at most 1e-6."""

import warnings

import numpy as np
import pytest
from scipy import integrate, stats

from lecturelib.privacy import BudgetExhaustedError, Thresholdout

FALSE_ALARM = 1e-6


def guard(training=(0.0,), holdout=(1.0,), **options):
    defaults = {"threshold": 0.1, "scale": 1e-3, "budget": 2, "rng": 0}
    return Thresholdout(training, holdout, **(defaults | options))


def identity(records):
    return records


def test_agreement_is_free_and_returns_the_training_mean():
    session = guard([0.25, 0.75], [0.52])
    assert [session.query(identity) for _ in range(50)] == [0.5] * 50
    assert session.remaining == 2


def test_an_exhausted_budget_refuses_even_a_free_query():
    session = guard()
    for remaining in (1, 0):
        assert session.query(identity) == pytest.approx(1, abs=0.05)
        assert session.remaining == remaining
    with pytest.raises(BudgetExhaustedError, match="budget of 2 is spent"):
        session.query(np.zeros_like)


def test_epsilon_counts_holdout_records_and_the_whole_budget():
    session = guard(np.zeros(7), np.ones(1000), scale=0.01, budget=3)
    session.query(identity)
    assert session.epsilon == pytest.approx(0.6)


def test_answers_from_the_holdout_have_laplace_noise():
    session = guard([1.0], [0.0], budget=10_000)
    answers = [session.query(identity) for _ in range(10_000)]
    assert stats.kstest(answers, stats.laplace(scale=1e-3).cdf).pvalue > FALSE_ALARM


def test_waiting_times_have_the_law_of_a_threshold_drawn_once_a_round():
    session = guard([0.0], [0.5], threshold=0.3, scale=0.1, budget=12_000)
    waits = []
    while session.remaining:
        waits.append(1)
        while session.query(identity) == 0:
            waits[-1] += 1

    def longer_than(k):
        def integrand(shift):
            passes = stats.laplace.sf(0.2 - shift, scale=0.4)
            return stats.laplace.pdf(shift, scale=0.2) * passes**k

        return integrate.quad(integrand, -8, 8, points=[0, 0.2])[0]

    law = -np.diff([1, *map(longer_than, range(1, 6)), 0])
    counts = np.bincount(np.minimum(waits, 6))[1:]
    assert stats.chisquare(counts, law * len(waits)).pvalue > FALSE_ALARM


def test_a_query_cannot_edit_the_data():
    training = np.zeros(3)
    with pytest.raises(ValueError, match="read-only"):
        guard(training).query(lambda records: np.add(records, 1, out=records))
    assert training.flags.writeable
    assert not training.any()


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (0.5, TypeError, "function must be callable"),
        (np.mean, ValueError, "one value for each"),
        (lambda records: records - 1, ValueError, "between 0 and 1; got -1 to -1"),
        (lambda records: records * np.nan, ValueError, "must be finite"),
    ],
)
def test_a_bad_query_is_refused_and_spends_nothing(function, error, message):
    session = guard()
    with pytest.raises(error, match=message):
        session.query(function)
    assert session.remaining == 2


def complaining(records):
    if records.any():
        warnings.warn("a record is not zero", stacklevel=1)
    return records


@pytest.mark.parametrize(
    ("function", "counts_as"),
    [
        (lambda records: records * 7, 1),
        (lambda records: -records, 0),
        (lambda records: 1 / (0.625 - records) - 1.6, 1),
        (lambda records: np.sqrt(-records), 0),
        (lambda records: np.ma.masked_greater(records, 0), 0),
        (lambda records: records[records == 0], 0),
        (lambda records: ["high" if record else 0 for record in records], 0),
        (lambda records: [None if record else 0 for record in records], 0),
        (lambda records: [{0: 0}[record] for record in records], 0),
        (complaining, 0.625),
    ],
)
def test_one_holdout_record_can_only_move_the_mean(function, counts_as, recwarn):
    session = guard([0, 0], [0, 0, 0.625, 0], threshold=0, scale=1e-9)
    assert session.query(function) == pytest.approx(counts_as / 4, abs=1e-6)
    assert not recwarn


def test_the_other_records_still_count_beside_one_that_fails():
    session = guard([0, 0], [1, 1, 5, 1, 0], scale=1e-9)
    assert session.query(lambda rows: [[0, 1][int(row)] for row in rows]) == pytest.approx(0.6)


def test_a_function_that_fails_on_any_single_row_loses_only_the_bad_record():
    def function(rows):
        assert rows.max() <= 1
        return rows.squeeze()[:]

    session = guard([[0], [0]], [[2], [1], [1], [1], [1], [1]], scale=1e-9)
    assert session.query(function) == pytest.approx(5 / 6)


def test_a_function_that_fits_the_training_set_s_length_alone_is_refused():
    with pytest.raises(ValueError, match="one value for each"):
        guard(np.zeros(5), np.zeros(7)).query(lambda records: np.ones(5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"training": 1}, "training must hold records"),
        ({"holdout": [[1, 2]]}, "same shape after the first axis"),
        ({"threshold": -1}, "threshold must be at least 0"),
        ({"scale": 0}, "scale must be greater than 0"),
        ({"scale": 1e308}, "scale must lie between"),
        ({"budget": 0}, "budget must be at least 1"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ValueError, match=message):
        guard(**options)
