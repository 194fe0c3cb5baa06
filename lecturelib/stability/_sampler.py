"""Call the user's sampler, and check what it draws."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._records import Records, as_records, is_frame, layout
from ._signatures import require_call

REPEATED_PAIRS = 20  # a false alarm then has a probability of at most 4^-20


class Sampler:
    def __init__(self, sample: Callable[..., Any]) -> None:
        require_call("sample", sample, "n", "rng")
        self._sample = sample
        self._layout: object = None
        self._first_draws: dict[int, NDArray[Any]] | None = {}  # None once the watch is over
        self._repeated_pairs = 0

    def draw(self, n: int, rng: np.random.Generator) -> Records:
        """Return n records along axis 0, in the type that the sampler chose."""
        try:
            drawn = self._sample(n, rng)
        except Exception as error:
            error.add_note(f"sample was called as sample(n, rng), in that order, with n = {n}.")
            raise
        records = as_records("sample must return", drawn)
        if records.shape[:1] != (n,):
            raise ValueError(
                f"sample(n, rng) must return n records along axis 0; for n = {n} "
                f"it returned the shape {records.shape}."
            )
        if self._layout not in (None, layout(records)):
            raise ValueError(
                "sample must return records of one shape, or with the same columns; "
                f"got {self._layout} and then {layout(records)}."
            )
        self._layout = layout(records)
        self._watch_for_repeats(records)
        return records

    def _watch_for_repeats(self, records: Records) -> None:
        """Notice a sampler that ignores its generator, which would show a gap of 0 with no error.

        Two independent records equal a given pair of unequal values with a chance of at most 1/4.
        The watch ends at the first draw that differs from the first of its size.
        """
        if self._first_draws is None or len(records) < 2:
            return
        if is_frame(records):  # as text, in which missing values are equal
            records = np.array([str(row) for row in records.itertuples(index=False, name=None)])
        if records.dtype.kind in "OV":  # objects need not be comparable
            return
        first = self._first_draws.setdefault(len(records), records)
        if first is records:
            return
        if not np.array_equal(first, records):
            self._first_draws = None
            return
        unequal = records[:-1:2] != records[1::2]
        self._repeated_pairs += int(unequal.any(axis=tuple(range(1, records.ndim))).sum())
        if self._repeated_pairs >= REPEATED_PAIRS:
            self._first_draws = None
            warnings.warn(
                "sample returns the same records every time, so the estimates and their errors "
                "mean nothing. Draw from the rng that it is given: do not seed a new generator "
                "inside it. To sample from a data set, use data[rng.integers(len(data), size=n)], "
                "or frame.sample(n, replace=True, random_state=rng).",
                RuntimeWarning,
                stacklevel=6,  # the caller of measure
            )
