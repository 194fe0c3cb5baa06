"""Data sets, which hold a record along axis 0: arrays, or pandas data frames."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = Any  # an array or a data frame


def is_frame(thing: Any) -> bool:
    # Whoever has a data frame has loaded pandas, so the library need not depend on it.
    return isinstance(thing, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def as_records(subject: str, value: Any) -> Records:
    """Return a copy of a data set. An error begins with `subject`, such as "data must be"."""
    if is_frame(value):
        return value.reset_index(drop=True)
    if isinstance(value, tuple):
        raise TypeError(
            f"{subject} one array or data frame, with a record along axis 0; got a tuple. "
            "Make the label the last column: np.column_stack([X, y])."
        )
    return as_finite_array(subject, value, "records")


def as_finite_array(subject: str, value: Any, noun: str, advice: str = "") -> NDArray[Any]:
    """Return a copy of `value` as an array, in whatever type it has."""
    if value is None:
        raise TypeError(f"{subject} {noun}; got None. Is a return missing?")
    if np.ma.is_masked(value):
        raise ValueError(f"{subject} {noun} with no masked entries. Fill them in.")
    try:
        array = np.array(value)
    except ValueError as error:
        raise ValueError(f"{subject} a rectangular array; its rows differ.") from error
    if array.dtype.kind in "fc" and not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        bad = "NaN" if np.isnan(array[*index]) else array[*index]
        where = f" at index {index}" if index else ""
        raise ValueError(f"{subject} finite {noun}; got {bad}{where}.{advice}")
    return array


def layout(records: Records) -> list[Any] | tuple[int, ...]:
    """Return what two data sets must share to be joined: their columns, or a record's shape."""
    return list(records.columns) if is_frame(records) else records.shape[1:]


def join(first: Records, second: Records) -> Records:
    if is_frame(first):
        return sys.modules["pandas"].concat([first, second], ignore_index=True)
    return np.concatenate([first, second])


def take(records: Records, places: NDArray[Any]) -> Records:
    return records.iloc[places].reset_index(drop=True) if is_frame(records) else records[places]


def replaced(data: Records, places: NDArray[Any], fresh: Records) -> Records:
    """Put a fresh record in one data set, or in each of m; `places` is (1,) or (m, 1)."""
    n = data.shape[places.ndim - 1]
    is_replaced = np.arange(n) == places
    if is_frame(data):
        return take(join(data, fresh), np.where(is_replaced, n, np.arange(n)))
    record_axes = tuple(range(is_replaced.ndim, data.ndim))
    return np.where(np.expand_dims(is_replaced, record_axes), fresh, data)
