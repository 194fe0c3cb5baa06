"""The answers that both sides are held to. They share no code with lecturelib or the peers."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]

LAM = 1.0
REFERENCE_ERROR = 1e-10


class BenchmarkError(Exception):
    """A comparison could not be made."""


def errors(found: Array, exact: Array) -> Array:
    """Return |w - w*| / max(1, |w*|) for each vector along the last axis."""
    distances = np.linalg.norm(found - exact, axis=-1)
    return distances / np.maximum(1, np.linalg.norm(exact, axis=-1))


def minimizer(
    X: Array,
    y: Array,
    *,
    b: Array | float = 0.0,
    start: Array | None = None,
    lam: float = LAM,
    tol: float = REFERENCE_ERROR,
) -> Array:
    """Minimise J(w) + <b, w> by Newton's method, until strong convexity bounds the error."""
    w = np.zeros(X.shape[1]) if start is None else start
    for _ in range(100):
        s = expit(-y * (X @ w))
        gradient = lam * w + b - (s * y) @ X
        if np.linalg.norm(gradient) / lam <= tol * max(1, float(np.linalg.norm(w))):
            return w
        w = w - np.linalg.solve((X.T * (s * (1 - s))) @ X + lam * np.eye(len(w)), gradient)
    raise BenchmarkError("the reference solver did not converge")


def last_iterates(X: Array, y: Array, visits: NDArray[np.int64], step_size: float) -> Array:
    """Run SGD on the logistic loss from 0, once for each row of `visits`."""
    w = np.zeros((len(visits), X.shape[1]))
    for rows in visits.T:
        z = y[rows, None] * X[rows]
        w += step_size * expit(-(w * z).sum(axis=1, keepdims=True)) * z
    return w
