"""The one way in to the solvers. Damped Newton solves everything; the others are only faster.

One objective goes to plain Newton or, on long data, to BFGS from the fit to a sample. Many that
are near one another go to Taylor's series, if the data are narrow, and then to BFGS. Such an
attempt may fail, or overflow. Only the results that it certifies are kept.
"""

from contextlib import suppress

import numpy as np

from .._checks import Array
from ._batches import BATCH_CELLS, CACHE_CELLS, batches
from ._bfgs import bfgs
from ._damped_newton import ConvergenceError, damped_newton
from ._derivatives import gradient_rounding, hessian_at, inverse_of, norms
from ._newton import newton
from ._objectives import Attempt, Limit, Objectives, relative_limit
from ._taylor import taylor

WIDEST = 1000  # features; the attempts keep a d x d matrix for each objective
WIDEST_TAYLOR = 24  # its tables have d^4 / 4 entries
LONG = 100  # records for each feature
STRIDE = 8
BFGS_STEPS = 100
HESSIANS, STEPS_PER_HESSIAN = 8, 12


def minimize(
    records: Array,
    *,
    lam: float,
    limit: Limit,
    linear: Array | None = None,
    replacements: Array | None = None,
) -> Array:
    """Minimise J for signed records, (n, d), until the gradient's length is within `limit`.

    There are three ways to ask for many minimisers: a stack of data sets, (m, n, d); an array of
    vectors `linear`, each of which adds <linear, w> to J; or `replacements`, (n, d), each of which
    takes the place of one record.
    """
    n, d = records.shape[-2:]
    if records.ndim == 3:
        zeros = np.zeros((len(records), d))
        parts = batches(len(records), n * d, cells=2 * CACHE_CELLS)
        return np.vstack([damped_newton(records[p], zeros[p], zeros[p], lam, limit) for p in parts])

    if linear is None:
        linear = np.zeros(d) if replacements is None else np.broadcast_to(0.0, (n, d))
    objectives = Objectives(records, lam, linear.reshape(-1, d), replacements)
    is_one = linear.size == d and replacements is None
    center = np.zeros(d)
    if not is_one:  # the fit to J itself is only a place to start, so a rough one will do
        with np.errstate(over="ignore"):
            rough = 1e9 * gradient_rounding(records, center)
        center = minimize(records, lam=lam, limit=lambda _: rough)
    weights, is_done = _attempt(objectives, None if is_one else center, limit)
    if not is_done.all():
        unfinished = np.flatnonzero(~is_done)
        for batch in batches(len(unfinished), records.size):
            rows = unfinished[batch]
            data_sets, starts = objectives.data_sets(rows), np.tile(center, (len(rows), 1))
            weights[rows] = damped_newton(data_sets, objectives.linear[rows], starts, lam, limit)
    return weights.reshape(linear.shape)


@np.errstate(all="ignore")
def _attempt(objectives: Objectives, center: Array | None, limit: Limit) -> Attempt:
    (n, d), m = objectives.records.shape, len(objectives.linear)
    with suppress(np.linalg.LinAlgError, ConvergenceError):
        if d <= min(n, WIDEST):
            if center is not None:
                return _from_center(objectives, center, limit)
            is_long = n >= LONG * d and n * d > BATCH_CELLS / 2
            return _from_sample(objectives, limit) if is_long else newton(objectives, limit)
    return np.zeros((m, d)), np.zeros(m, dtype=bool)


def _from_center(objectives: Objectives, center: Array, limit: Limit) -> Attempt:
    """The objectives share their records, so they share a good first guess at the Hessian."""
    (m, d), n = objectives.linear.shape, len(objectives.records)
    hessian = hessian_at(objectives.records, center, objectives.lam)
    inverse = inverse_of(hessian, objectives.lam)
    own = objectives.own_gradient(center[None], slice(None))
    # For a removal, this first step is known as approximate leave-one-out.
    steps = -(objectives.shared_gradient(center[None]) + own) @ inverse
    is_near = norms(steps).mean() * norms(objectives.records).max() < 1  # so margins change little
    if is_near and d <= WIDEST_TAYLOR and d**3 <= 4 * min(n, m):
        weights, is_done = taylor(objectives, center, steps, hessian, inverse, limit)
    else:
        weights, is_done = center + steps, np.zeros(m, dtype=bool)
    unfinished = np.flatnonzero(~is_done)
    for batch in batches(len(unfinished), max(d * d, 2**11)):
        rows = unfinished[batch]
        weights[rows], is_done[rows] = bfgs(
            objectives, rows, center, inverse, limit, BFGS_STEPS, guesses=weights[rows]
        )
    return weights, is_done


def _from_sample(objectives: Objectives, limit: Limit) -> Attempt:
    """Every k-th record, with lam / k and linear / k, makes an objective near the whole over k."""
    records, lam, row = objectives.records, objectives.lam, np.arange(1)
    sample, weights = records[::STRIDE], np.zeros(objectives.linear.shape)
    # Below the curvature of one record, rare features matter, and a sample would overfit them.
    firm = max(lam, norms(sample).max() ** 2 / 4)
    k = 3 * STRIDE
    rough = relative_limit(firm / k, 1)  # a sample's minimiser is only near, in any case
    weights = damped_newton(records[None, ::k], objectives.linear / k, weights, firm / k, rough)
    inverse = inverse_of(STRIDE * hessian_at(sample, weights[0], firm / STRIDE), lam)
    steps = 2 * STEPS_PER_HESSIAN if lam == firm else STEPS_PER_HESSIAN // 2
    weights, is_done = bfgs(objectives, row, weights[0], inverse, limit, steps)
    for _ in range(HESSIANS):
        if is_done[0]:
            break
        inverse = inverse_of(hessian_at(records, weights[0], lam), lam)
        weights, is_done = bfgs(objectives, row, weights[0], inverse, limit, STEPS_PER_HESSIAN)
    return weights, is_done
