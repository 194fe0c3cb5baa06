"""Call the reader's gradient or projection on many runs at once, and check what it does."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Array, require_row_by_row


class Callback:
    """A function of arrays in which row 2r is run r, and row 2r + 1 is its twin."""

    def __init__(self, name: str, function: Callable[..., ArrayLike], example: str) -> None:
        if not callable(function):
            raise TypeError(f"{name} must be a function, such as {example}; got {function!r}.")
        self.name, self.function, self.example = name, function, example
        self.takes_twins: bool | None = None
        self.kept: dict[object, list[Array]] = {}

    def __call__(self, *arrays: Array) -> Array:
        if self.takes_twins:
            return self._call(*arrays)
        # One call is twice as fast as two, but a function may hold an array with a row a run.
        if self.takes_twins is None and len(arrays[0]) > 2:
            with suppress(Exception):
                result = self._call(*map(_copy, arrays))
                self.takes_twins = True
                return result
        self.takes_twins = False
        result = np.empty_like(arrays[0])
        for half in (0, 1):
            result[half::2] = self._call(*(_copy(array[half::2]) for array in arrays))
        return result

    def keep(self, key: object, *arrays: Array) -> None:
        """Save these arguments for `check`, in place of any that had the same key."""
        self.kept[key] = [array.copy(order="K") for array in arrays]

    def check(self) -> None:
        """Raise if rows were mixed. Call this last, as it advances any state in the function."""
        halves = [slice(None)] if self.takes_twins else [slice(0, None, 2), slice(1, None, 2)]
        for arrays in self.kept.values():
            for half in halves:
                require_row_by_row(
                    self.name, self.function, [array[half] for array in arrays], self.example
                )

    def _call(self, *arrays: Array) -> Array:
        """Require real numbers in the shape of the first argument."""
        name, shape = self.name, arrays[0].shape
        try:
            value = self.function(*arrays)
        except (ValueError, IndexError, TypeError) as error:
            # The usual cause is a function written for one vector, and numpy's message hides that.
            shapes = " and ".join(str(array.shape) for array in arrays)
            error.add_note(f"coupled called {name} on all runs at once, one to a row: {shapes}.")
            raise
        if type(value) is np.ndarray and value.shape == shape and value.dtype is arrays[0].dtype:
            return value
        if np.ma.is_masked(value):
            raise ValueError(f"{name} returned masked entries. Fill them in.")
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            got = "None" if value is None else f"the dtype {array.dtype}"
            raise TypeError(f"{name} must return an array of real numbers; got {got}.")
        if array.shape != shape:
            raise ValueError(
                f"{name} must return the shape of the iterates, {shape}; got {array.shape}. "
                f"It is called on all runs at once, one to a row, as in {self.example}."
            )
        return array.astype(np.float64)


def _copy(array: Array) -> Array:
    copy = array.copy(order="K")
    copy.flags.writeable = array.flags.writeable
    return copy
