"""The largest experiments that are attempted."""

from typing import Any

from .._checks import count

MOST_TRIALS = 40_000_000  # three numbers are kept for each: 1 GiB in all
MOST_RECORDS = 100_000_000


def trial_count(trials: Any) -> int:
    return _at_most(MOST_TRIALS, "trials", count("trials", trials, least=2))


def record_count(name: str, value: Any) -> int:
    return _at_most(MOST_RECORDS, name, count(name, value))


def _at_most(most: int, name: str, number: int) -> int:
    if number > most:
        raise ValueError(f"{name} must be at most {most:,}; got {number:,}.")
    return number
