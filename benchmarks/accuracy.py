"""Test accuracy on Adult: PrivateLogisticRegression beside diffprivlib's, at equal epsilon.

Both are epsilon-private when one record is replaced, and both get the rows of `datasets.adult`.
Nothing is tuned. diffprivlib runs with its default penalty, and again with ours.
"""

# mypy: disable-error-code="import-untyped"

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lecturelib import datasets, logistic
from lecturelib.estimators import PrivateLogisticRegression
from lecturelib.stability import Estimate

from .library import _diffprivlib
from .library._reference import BenchmarkError

EPSILONS = (0.1, 0.3, 1, 3, 10)
PEER_DEFAULT_LAM = 1.0
MARGIN = 3  # standard errors of a difference; a smaller one may be luck


def main(arguments: list[str]) -> int:
    """Print the table. The status is 1 if diffprivlib is clearly ahead anywhere."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=100, help="fits behind each mean")
    count = parser.parse_args(arguments).fits
    if count < 2:
        parser.error("--fits must be at least 2")

    data, rng, status = datasets.adult(), np.random.default_rng(0), 0
    try:
        with threadpool_limits(1), _diffprivlib.worker() as call:
            print(f"| epsilon | our lam | lecturelib | {_diffprivlib.NAME} | the same, our lam |")
            print("|---|---|---|---|---|")
            for epsilon in EPSILONS:
                lam, (ours, *peers) = _compare(data, epsilon, count, call, rng)
                cells = " | ".join(f"{accuracy:.2f}" for accuracy in (ours, *peers))
                print(f"| {epsilon:g} | {lam:.3g} | {cells} |", flush=True)
                if any(_is_clearly_ahead(peer, ours) for peer in peers):
                    print(f"FAILED diffprivlib is ahead at epsilon = {epsilon:g}", file=sys.stderr)
                    status = 1
    except BenchmarkError as error:
        print(f"FAILED {error}", file=sys.stderr)
        return 1
    print(f"\nPer cent correct: the mean of {count} fits, with two standard errors.")
    print(f"Always saying no scores {100 * np.mean(data.y_test == -1):.2f}.")
    return status


def _compare(
    data: datasets.Split,
    epsilon: float,
    count: int,
    call: Callable[..., Any],
    rng: np.random.Generator,
) -> tuple[float, list[Estimate]]:
    """Return our default lam, and the accuracies: ours, then the peer's at its lam and at ours."""
    model = PrivateLogisticRegression(epsilon=epsilon, classes=(-1, 1), random_state=rng)
    weights = [np.array([model.fit(data.X, data.y).coef_[0] for _ in range(count)])]
    for lam in (PEER_DEFAULT_LAM, model.lam_):
        settings = {"epsilon": epsilon, "lam": lam, "count": count, "seed": rng.integers(2**32)}
        weights.append(call("fits", X=data.X, y=data.y, **settings))
    scores = (100 * logistic.accuracy(w, data.X_test, data.y_test) for w in weights)
    return model.lam_, [Estimate.from_trials(score) for score in scores]


def _is_clearly_ahead(first: Estimate, second: Estimate) -> bool:
    return first.mean - second.mean > MARGIN * math.hypot(first.stderr, second.stderr)
