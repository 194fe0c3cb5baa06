"""One step of projected SGD, for all the runs at once. Row 2r is run r, and the next its twin."""

import math
from typing import Literal

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from .._checks import Array
from ._callback import Callback
from ._sampling import Indices

PIECE = 10_000  # on a longer vector, BLAS starts threads, which cost far more than they save


class DivergenceError(OverflowError):
    """An iterate stopped being finite.

    Attributes
    ----------
    step : int
        The first step, counted from 1, at which that happened.
    run : int
        A run, counted from 0, in which it happened then.
    """

    step: int
    run: int


class Descent:
    """Holds the iterates f, and moves them in place. `pairs` has the shape (n, 2, k)."""

    def __init__(
        self, pairs: Array, start: Array, runs: int, gradient: Callback, project: Callback | None
    ) -> None:
        self.gradient, self.project, self.longest_projection = gradient, project, 0.0
        d, k, m = len(start), pairs.shape[2], 2 * runs
        flat, z = _aligned(m * d), _aligned(m * k)
        # numpy is fastest when the longer axis is the contiguous one.
        self.order: Literal["C", "F"] = "F" if runs > max(d, k) else "C"
        self.f = flat.reshape((m, d), order=self.order)
        self.z = z.reshape((m, k), order=self.order)
        if self.order == "F":
            self.axis, self.pairs = 1, pairs.transpose(2, 0, 1).copy()
            self.fetched = z.reshape(k, runs, 2)
        else:
            self.axis, self.pairs, self.fetched = 0, pairs, z.reshape(runs, 2, k)
        self.pieces = [(i, flat[i : i + PIECE]) for i in range(0, m * d, PIECE)]
        self.f[:] = start
        self.read_only = self.f.view()  # a gradient that wrote to f would change the run unseen
        self.read_only.flags.writeable = False

    def advance(self, step: int, size: float, rows: Indices, *, is_checked: bool) -> None:
        self.pairs.take(rows, self.axis, self.fetched, "wrap")  # "raise" would copy the result
        if is_checked:
            self.gradient.keep(step, self.f, self.z)
        gradient = self.gradient(self.read_only, self.z)
        slope = gradient.ravel(self.order)
        if self.order == "C":
            # BLAS rounds its last few products differently. That could part a run from its twin,
            # unless their entries are adjacent.
            slope, size = size * slope, 1.0
        squares = 0.0
        for first, piece in self.pieces:
            daxpy(slope, piece, len(piece), -size, first)  # f -= size * slope, in one pass
            squares += ddot(piece, piece)  # the quickest test, but it can overflow by itself
        # Checked before projecting, since clipping would hide an infinity.
        if not (math.isfinite(squares) or np.isfinite(self.f).all()):
            cause = (
                "the iterate overflowed. Try smaller step_sizes"
                if np.isfinite(gradient).all()
                else "gradient returned NaN or infinity. Try smaller step_sizes, or check gradient"
            )
            raise self._divergence(step, cause)
        if self.project is not None:
            self._project(self.project, step, is_checked)

    def check(self) -> None:
        for callback in filter(None, (self.gradient, self.project)):
            callback.check()

    def _project(self, project: Callback, step: int, is_checked: bool) -> None:
        projected = project(self.f.copy(self.order))
        if is_checked:
            project.keep("latest", self.f)
        # A projection may act at a few steps only, so keep the one at which it did most.
        if (length := np.abs(projected - self.f).max()) > self.longest_projection:
            self.longest_projection = length
            project.keep("longest", self.f)
        self.f[:] = projected
        if not (math.isfinite(length) or np.isfinite(self.f).all()):
            raise self._divergence(step, "project returned NaN or infinity for a finite point")

    def _divergence(self, step: int, cause: str) -> DivergenceError:
        self.check()  # a sum over all the runs may be what made the steps too long
        run = int(np.argmin(np.isfinite(self.f).all(axis=1))) // 2
        error = DivergenceError(f"At step {step} of run {run}, {cause}.")
        error.step, error.run = step, run
        return error


def _aligned(size: int) -> Array:
    """Return a buffer that starts on a cache line, where vector instructions are fastest."""
    buffer = np.empty(size + 8)
    return buffer[-buffer.ctypes.data % 64 // 8 :][:size]
