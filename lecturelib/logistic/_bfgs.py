"""BFGS on many objectives at once: one guess at the Hessian, corrected for each as it goes."""

from collections.abc import Callable

import numpy as np

from .._checks import Array
from ._derivatives import norms
from ._objectives import Attempt, Limit, Objectives, Rows, is_certified

MAX_HALVINGS = 10
FAR = 1e10  # times its rounding: so long a gradient needs only single precision for the next step


def bfgs(
    objectives: Objectives,
    rows: Rows,
    start: Array,
    inverse: Array,
    limit: Limit,
    max_steps: int,
    *,
    guesses: Array | None = None,
) -> Attempt:
    """Return the last iterates of the objectives numbered `rows`, and which are certified.

    All leave from `start`, (d,), where `inverse` is near the inverse of their Hessians. The first
    step is towards `guesses`, if there are any.
    """
    weights = np.tile(start, (len(rows), 1))
    gradients = objectives.shared_gradient(start[None]) + objectives.own_gradient(weights, rows)
    steps = -gradients @ inverse if guesses is None else guesses - start
    inverses = np.broadcast_to(inverse, (len(rows), *inverse.shape))
    is_done = np.zeros(len(rows), dtype=bool)
    active, rounding = np.arange(len(rows)), objectives.rounding[rows]
    for _ in range(max_steps):
        is_far = len(active) > 1 and (norms(gradients) > FAR * rounding[active]).mean() > 0.5
        gradient = objectives.rough_gradient if is_far else objectives.gradient
        ends, new_gradients = _backtrack(gradient, rows[active], weights[active], gradients, steps)
        moves, changes = ends - weights[active], new_gradients - gradients
        weights[active] = ends
        errors = norms(new_gradients) + rounding[active]
        is_done[active] = not is_far and is_certified(ends, errors, limit)
        # Strong convexity makes this product positive, unless rounding has taken over.
        goes_on = ~is_done[active] & (np.vecdot(moves, changes) > 0)
        if not goes_on.any():
            break
        if not goes_on.all():
            active, inverses = active[goes_on], inverses[goes_on]
        gradients = new_gradients[goes_on]
        inverses = _updated(inverses, moves[goes_on], changes[goes_on])
        steps = -(inverses @ gradients[:, :, None])[:, :, 0]
    return weights, is_done


def _backtrack(
    gradient: Callable[[Array, Rows], Array],
    rows: Rows,
    weights: Array,
    gradients: Array,
    steps: Array,
) -> tuple[Array, Array]:
    """Halve each step until it ends on a gentle slope or half the gradient; return the ends."""
    gentle, small = -np.vecdot(gradients, steps) / 2, norms(gradients) / 2
    ends, new_gradients = np.empty_like(weights), np.empty_like(weights)
    pending = np.arange(len(rows))
    for halving in range(MAX_HALVINGS + 1):
        ends[pending] = weights[pending] + steps[pending] / 2.0**halving
        new_gradients[pending] = trial = gradient(ends[pending], rows[pending])
        is_gentle = np.vecdot(trial, steps[pending]) <= gentle[pending]
        pending = pending[~(is_gentle | (norms(trial) <= small[pending]))]
        if not len(pending):
            break
    return ends, new_gradients


def _updated(inverses: Array, moves: Array, changes: Array) -> Array:
    """The BFGS update: afterwards each inverse maps its gradient change to its move."""
    curvatures = np.vecdot(moves, changes)[:, None]
    predicted = (inverses @ changes[:, :, None])[:, :, 0]
    stretch = (1 + np.vecdot(predicted, changes)[:, None] / curvatures) / 2
    corrections = (stretch * moves - predicted) / curvatures
    updated = np.stack([moves, corrections], axis=2) @ np.stack([corrections, moves], axis=1)
    updated += inverses
    return updated
