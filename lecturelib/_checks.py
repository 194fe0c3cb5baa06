"""Argument checks. An error names the argument, what is allowed and what was received."""

import math
import numbers
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Seed = np.random.Generator | int | None
Neighbors = Literal["replace", "add_remove"]
LARGEST_CELLS = 2**27  # 1 GiB of float64: a larger array is refused
# Limits of a scale, far beyond any in use. A product of three such numbers is still a float.
SMALLEST = 1e-100
LARGEST = 1e100


def real(name: str, value: Any) -> float:
    """Return `value` as a finite float."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a single real number; got {value!r}.")
    if (isinstance(value, int) and value.bit_length() > 1023) or not math.isfinite(value):
        raise ValueError(f"{name} must be finite; got {value}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    number = real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be greater than 0; got {value}.")
    return number


def moderate(name: str, value: Any) -> float:
    """Return `value` as a positive float between SMALLEST and LARGEST."""
    return within(name, positive(name, value), SMALLEST, LARGEST)


def nonnegative(name: str, value: Any) -> float:
    number = real(name, value)
    if number < 0:
        raise ValueError(f"{name} must be at least 0; got {value}.")
    return number


def open_probability(name: str, value: Any) -> float:
    number = real(name, value)
    if not 0 < number < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1; got {value}.")
    return number


def within(name: str, value: Any, low: float, high: float) -> float:
    """Return `value` as a float in the closed interval [low, high]."""
    number = real(name, value)
    if not low <= number <= high:
        raise ValueError(f"{name} must lie between {low:g} and {high:g}; got {value}.")
    return number


def count(name: str, value: Any, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}; got {value}.")
    return int(value)


def finite_array(name: str, value: ArrayLike) -> Array:
    """Return `value` as a non-empty, finite float64 array. It may share the caller's memory."""
    if hasattr(value, "toarray"):
        raise TypeError(f"{name} must be dense; got a sparse matrix. Pass {name}.toarray().")
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries. Drop those records or fill the entries in.")
    try:
        raw = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be rectangular: give every row the same length.") from error
    if raw.dtype.kind not in "biuf":
        # Data frames with mixed or nullable columns arrive as objects.
        for entry in raw.flat:
            if not isinstance(entry, numbers.Real | np.bool_) or raw.dtype.kind != "O":
                shown = entry.item() if isinstance(entry, np.generic) else entry
                raise TypeError(
                    f"{name} must hold real numbers; got {shown!r}. "
                    "Encode categories as numbers, and drop or fill missing values."
                )
    array = raw.astype(np.float64, copy=False)
    if array.size == 0:
        raise ValueError(f"{name} must have at least one entry; got the shape {array.shape}.")
    if not np.isfinite(array).all():
        index = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
        raise ValueError(
            f"{name} must be finite; {name}{list(index) or ''} is {array[index]}. "
            "Drop that record or fill the value in."
        )
    return array


def generator(rng: Seed) -> np.random.Generator:
    try:
        if isinstance(rng, bool):  # True would be the seed 1, not "be random"
            raise TypeError
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"rng must be a numpy Generator, a non-negative integer seed or None; got {rng!r}."
        ) from error


def changes_between(neighbors: Neighbors) -> int:
    """Return k, the number of additions and removals that lead to a neighbouring data set."""
    if not isinstance(neighbors, str) or neighbors not in ("replace", "add_remove"):
        raise ValueError(f"neighbors must be 'replace' or 'add_remove'; got {neighbors!r}.")
    return 2 if neighbors == "replace" else 1
