"""A script that answers pickled requests with diffprivlib, where its own scikit-learn is found."""

# mypy: disable-error-code="import-untyped, import-not-found"

import math
import pickle
import sys
import time
import warnings
from typing import Any

import numpy as np
import sklearn
from diffprivlib import BudgetAccountant
from diffprivlib.mechanisms import Vector
from diffprivlib.models import LogisticRegression

CURVATURE = 0.25


def epsilon_for(beta: float, lam: float) -> float:
    """Return the epsilon at which diffprivlib's noise has the density exp(-beta |b|)."""
    return 2 * beta + 2 * math.log1p(CURVATURE / lam)


def noise(*, d: int, beta: float, lam: float, count: int) -> Any:
    """Replay the linear terms that `releases` draws, as the gradients of a perturbed zero."""
    mechanism = Vector(
        epsilon=epsilon_for(beta, lam),
        function_sensitivity=CURVATURE,
        dimension=d,
        alpha=lam,
        random_state=np.random.RandomState(0),
    )
    perturbed = (mechanism.randomise(lambda w: (0.0, np.zeros(d))) for _ in range(count))
    return np.array([function(np.zeros(d))[1] for function in perturbed])


def releases(*, X: Any, y: Any, beta: float, lam: float, start: Any, count: int, tol: float) -> Any:
    model = LogisticRegression(
        epsilon=epsilon_for(beta, lam),
        data_norm=1,
        C=1 / lam,
        fit_intercept=False,
        tol=tol,
        max_iter=1000,
        warm_start=start is not None,
        random_state=np.random.RandomState(0),
    )
    answers, started = [], time.process_time()
    for _ in range(count):
        model.accountant = BudgetAccountant()  # a shared one would collect every earlier release
        if start is not None:
            model.coef_ = start[None].copy()
        answers.append(model.fit(X, y).coef_[0])
    return np.array(answers), time.process_time() - started


def fits(*, X: Any, y: Any, epsilon: float, lam: float, count: int, seed: int) -> Any:
    """Return the weights of independent fits, with the solver's own settings."""
    model = LogisticRegression(
        epsilon=epsilon,
        data_norm=1,
        C=1 / lam,
        fit_intercept=False,  # the rows hold a constant, and a second would cost it more noise
        random_state=np.random.RandomState(seed),
    )
    return np.array([model.fit(X, y).coef_[0] for _ in range(count)])


def serve() -> None:
    functions: dict[str, Any] = {"noise": noise, "releases": releases, "fits": fits}
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    while True:
        try:
            name, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(functions[name](**arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
