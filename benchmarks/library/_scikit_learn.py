"""scikit-learn as a peer: its public estimators, reused, with its optional checks turned off."""

# mypy: disable-error-code="import-untyped"

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, SGDClassifier

from ._compare import Peer, Timed, timed
from ._reference import LAM, Array

DataSets = Callable[[int], Iterator[tuple[Any, Array]]]  # yields the first so many (X, y)

SOLVERS: dict[str, dict[str, Any]] = {
    "newton-cholesky": {"solver": "newton-cholesky"},
    "newton-cg": {"solver": "newton-cg"},
    "lbfgs": {"solver": "lbfgs"},
    "liblinear": {"solver": "liblinear"},
    "liblinear (dual)": {"solver": "liblinear", "dual": True},
}


def logistic_peers(
    data_sets: DataSets, *, start: Array | None, note: str = "", lam: float = LAM
) -> list[Peer]:
    """Return a peer for each solver. Those that can start from `start` are given it free."""
    peers = []
    for name, options in SOLVERS.items():
        warm = None if options["solver"] == "liblinear" else start
        label = f"scikit-learn {name}{note}" + ("" if warm is None else ", warm start")
        peers.append(Peer(label, partial(_fit_each, data_sets, options | {"C": 1 / lam}, warm)))
    return peers


def _fit_each(
    data_sets: DataSets, options: dict[str, Any], start: Array | None, count: int, tol: float
) -> Timed:
    model = LogisticRegression(
        fit_intercept=False,
        tol=tol,
        max_iter=1000,
        warm_start=start is not None,
        random_state=np.random.RandomState(0),  # an integer would be reseeded at every fit
        **options,
    )

    def fit(X: Any, y: Array) -> Array:
        if start is not None:
            model.coef_ = start[None].copy()
        return model.fit(X, y).coef_[0]

    return _unchecked(lambda: np.array([fit(X, y) for X, y in data_sets(count)]))


def sgd_peers(
    pair: list[tuple[Array, Array]], visits: NDArray[np.int64], step_size: float
) -> list[Peer]:
    """Return SGDClassifier, made to follow `visits`: whole passes, in one order for each run."""
    n = len(pair[0][0])

    def run(method: str, length: int, count: int, tol: float) -> Timed:
        model = SGDClassifier(
            loss="log_loss",
            penalty=None,
            fit_intercept=False,
            learning_rate="constant",
            eta0=step_size,
            shuffle=False,
            max_iter=visits.shape[1] // length,
            tol=None,
            random_state=np.random.RandomState(0),
        )

        def fit(X: Array, y: Array) -> Array:
            if method == "fit":
                return model.fit(X, y).coef_[0]
            model.coef_ = None
            return model.partial_fit(X, y, classes=[-1.0, 1.0]).coef_[0]

        orders = visits[:count, :length]
        return _unchecked(
            lambda: np.array([[fit(X[order], y[order]) for X, y in pair] for order in orders])
        )

    return [
        Peer(f"scikit-learn SGDClassifier.{method}", partial(run, method, length), tolerances=[0])
        for method, length in (("fit", n), ("partial_fit", visits.shape[1]))
    ]


def _unchecked(solve: Callable[[], Array]) -> Timed:
    with (
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore"),  # the reference judges convergence
    ):
        return timed(solve)
