"""What the solvers are given: objectives that share their records, and when to stop.

Solvers use only derivatives. Near a minimum, differences of the objective are lost to rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._checks import Array
from ._batches import CACHE_CELLS, batches

Rows = NDArray[np.intp]
Attempt = tuple[Array, NDArray[np.bool_]]  # guesses, and which of them are certified
Limit = Callable[[Array], Array | float]  # the longest gradient that will do, at given weights

TOLERANCE = 1e-6
ROUNDING = 4 * float(np.finfo(np.float64).eps)  # of a sum, as a share of the magnitudes in it


def norms(vectors: Array) -> Array:
    return np.sqrt(np.vecdot(vectors, vectors))


def relative_limit(lam: float, tol: float) -> Limit:
    """By strong convexity, the distance to the minimiser is at most |gradient| / lam."""
    return lambda weights: lam * tol * np.maximum(1, norms(weights))


def is_certified(weights: Array, errors: Array, limit: Limit) -> NDArray[np.bool_]:
    """`errors` bound the lengths of the gradients. Weights that overflowed never pass."""
    allowed = limit(weights)
    return (errors <= allowed) & np.isfinite(allowed)


def gradient_rounding(records: Array, linear: Array) -> Array:
    """Allow for the rounding of a gradient, whose terms can cancel to 0 far from the minimiser."""
    flat = records.reshape(*records.shape[:-2], -1)
    return ROUNDING * (norms(flat) * max(records.shape[-2:]) ** 0.5 + norms(linear))


def pulls_at(margins: Array) -> Array:
    """Overwrite the margins m with sigmoid(-m). This is where the solvers spend their time."""
    with np.errstate(over="ignore"):
        np.exp(margins, out=margins)
    margins += 1
    return np.divide(1, margins, out=margins)  # twice as fast as np.reciprocal


def gradient_function(records: Array, lam: float) -> Callable[[Array], Array]:
    """Return the map from weights, (m, d), to the gradients of J there."""

    def gradient(weights: Array) -> Array:
        total = lam * weights
        for block in batches(len(records), max(weights.shape), cells=CACHE_CELLS):
            total -= pulls_at(weights @ records[block].T) @ records[block]
        return total

    def sparse_gradient(weights: Array) -> Array:
        total = lam * weights
        for batch in batches(len(weights), len(records)):
            total[batch] -= (columns @ pulls_at(matrix @ weights[batch].T)).T
        return total

    # Skipping zeros repays finding them where most entries are, as with one-hot features.
    if (
        records.size < CACHE_CELLS
        or np.count_nonzero(is_nonzero := records != 0) > records.size / 6
    ):
        return gradient
    # This is csr_array(records), at three times the speed.
    cells, d = np.flatnonzero(is_nonzero), records.shape[1]
    values, index = records.take(cells), np.int32 if records.size < 2**31 else np.int64
    row_starts = np.searchsorted(cells, np.arange(0, records.size + 1, d)).astype(index)
    matrix = csr_array((values, cells.astype(index) % d, row_starts), shape=records.shape)
    columns = matrix.T
    return sparse_gradient


def hessian_at(records: Array, weights: Array, lam: float) -> Array:
    pulls = pulls_at(records @ weights)
    roots, gram = np.sqrt(pulls * (1 - pulls))[:, None], lam * np.eye(len(weights))
    for block in batches(len(records), len(weights), cells=CACHE_CELLS):
        scaled = records[block] * roots[block]
        gram += scaled.T @ scaled
    return gram


def inverse_of(hessian: Array, lam: float) -> Array:
    """Unlike a plain inverse, this stays positive definite where rounding has hidden lam."""
    curvatures, axes = np.linalg.eigh(hessian)
    return (axes / np.maximum(curvatures, lam)) @ axes.T


@dataclass(frozen=True)
class Objectives:
    """Objective j is J + <linear[j], w>, with record j replaced by replacements[j] if given.

    A zero record adds a constant to J, so replacing by zero removes.
    """

    records: Array
    lam: float
    linear: Array
    replacements: Array | None = None

    @cached_property
    def shared_gradient(self) -> Callable[[Array], Array]:
        return gradient_function(self.records, self.lam)

    @cached_property
    def rounding(self) -> Array:
        shared = gradient_rounding(self.records, self.linear)
        return shared if self.replacements is None else shared + ROUNDING * norms(self.replacements)

    def gradient(self, weights: Array, rows: Rows) -> Array:
        """Return the gradient of objective rows[j] at weights[j], for every j."""
        return self.shared_gradient(weights) + self.own_gradient(weights, rows)

    def own_gradient(self, weights: Array, rows: Rows | slice) -> Array:
        total = self.linear[rows]
        if self.replacements is not None:
            old, new = self.records[rows], self.replacements[rows]
            total = total + pulls_at(np.einsum("ij,ij->i", weights, old))[:, None] * old
            total -= pulls_at(np.einsum("ij,ij->i", weights, new))[:, None] * new
        return total

    def data_sets(self, rows: Rows) -> Array:
        if self.replacements is None:
            return np.broadcast_to(self.records, (len(rows), *self.records.shape))
        stack = np.repeat(self.records[None], len(rows), axis=0)
        stack[np.arange(len(rows)), rows] = self.replacements[rows]
        return stack
