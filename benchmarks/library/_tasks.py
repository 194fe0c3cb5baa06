"""The tasks. Each builds its problem at a given size, with the peer's part cut to `sample`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from lecturelib import datasets, logistic, privacy, sgd

from . import _diffprivlib, _reference
from ._compare import ACCURACY, Peer, Problem, Timed, timed
from ._reference import LAM, Array
from ._scikit_learn import logistic_peers, sgd_peers


@contextmanager
def refits(n: int, sample: int) -> Iterator[Problem]:
    X, y = datasets.sphere_with_label_noise(n, d=10, rng=0)
    X_new, y_new = datasets.sphere_with_label_noise(n, d=10, rng=1)

    def neighbors(count: int) -> Iterator[tuple[Array, Array]]:
        rows, labels = X.copy(), y.copy()
        for i in range(count):
            rows[i], labels[i] = X_new[i], y_new[i]
            yield rows, labels
            rows[i], labels[i] = X[i], y[i]

    center = _reference.minimizer(X, y)
    yield Problem(
        f"all replace-one refits, n={n:,}, d=10",
        lambda: logistic.replace_one(X, y, X_new, y_new, lam=LAM),
        np.array([_reference.minimizer(*data, start=center) for data in neighbors(sample)]),
        logistic_peers(neighbors, start=center),
    )


@contextmanager
def private_fits(size: int, sample: int) -> Iterator[Problem]:
    X, y = datasets.sphere_with_label_noise(1000, d=10, rng=0)
    center, beta = _reference.minimizer(X, y), logistic.objective_beta(epsilon=1, lam=LAM)

    def exact(noise: Array) -> Array:
        return np.array([_reference.minimizer(X, y, b=b, start=center) for b in noise[:sample]])

    with _diffprivlib.worker() as call:

        def run(start: Array | None, count: int, tol: float) -> Timed:
            return Timed(
                *call("releases", X=X, y=y, beta=beta, lam=LAM, start=start, count=count, tol=tol)
            )

        yield Problem(
            f"{size:,} private fits, n=1,000, d=10",
            lambda: logistic.objective_perturbation(X, y, epsilon=1, lam=LAM, size=size, rng=1),
            exact(privacy.radial_noise(10, beta=beta, size=size, rng=1)),
            [
                Peer(_diffprivlib.NAME, partial(run, None)),
                Peer(f"{_diffprivlib.NAME}, warm start", partial(run, center)),
            ],
            peer_exact=exact(call("noise", d=10, beta=beta, lam=LAM, count=sample)),
        )


@contextmanager
def single_releases(size: int, sample: int) -> Iterator[Problem]:
    """One call for each release. The peer calibrates and draws as we do, and checks nothing."""
    X, y = datasets.sphere_with_label_noise(1000, d=10, rng=0)
    release = partial(logistic.objective_perturbation, X, y, epsilon=1, lam=LAM)

    def plain(count: int, tol: float) -> Array:
        def fit(seed: int) -> Array:
            b = privacy.radial_noise(10, beta=logistic.objective_beta(epsilon=1, lam=LAM), rng=seed)
            return _reference.minimizer(X, y, b=b, tol=tol)

        return np.array([fit(seed) for seed in range(count)])

    yield Problem(
        f"{size:,} private fits, one a call, n=1,000, d=10",
        lambda: np.array([release(rng=seed) for seed in range(size)]),
        plain(sample, _reference.REFERENCE_ERROR),
        [Peer("plain Newton", lambda count, tol: timed(partial(plain, count, tol)), [ACCURACY])],
    )


@contextmanager
def data_sets(size: int, sample: int) -> Iterator[Problem]:
    X, y = datasets.sphere_with_label_noise(size * 200, d=5, rng=0)
    X, y = X.reshape(size, 200, 5), y.reshape(size, 200)

    def first(count: int) -> Iterator[tuple[Array, Array]]:
        return zip(X[:count], y[:count], strict=True)

    exact = np.array([_reference.minimizer(*data) for data in first(sample)])
    yield Problem(
        f"{size:,} data sets, n=200, d=5",
        lambda: logistic.fit(X, y, lam=LAM),
        exact,
        logistic_peers(first, start=exact.mean(axis=0)),
    )


@contextmanager
def sgd_pairs(runs: int, sample: int) -> Iterator[Problem]:
    n, steps, step_size = 200, 2000, 0.1
    X, y = datasets.sphere_with_label_noise(n + 1, d=10, rng=0)
    pair = [(X[rows], y[rows]) for rows in (np.arange(n), np.r_[n, 1:n])]
    data, other = (labels[:, None] * rows for rows, labels in pair)
    coupled = partial(
        sgd.coupled,
        sgd.logistic_gradient,
        data,
        other,
        np.zeros(10),
        step_sizes=np.full(steps, step_size),
        sampling="permutation",
        runs=runs,
        rng=1,
    )

    def solve() -> Array:
        result = coupled()
        return np.stack([result.final, result.final_other], axis=1)

    visits = coupled(record=["indices"]).indices[:sample].astype(np.int64)
    yield Problem(
        f"{runs:,} coupled SGD pairs, n=200, d=10, 2,000 steps",
        solve,
        np.stack([_reference.last_iterates(*twin, visits, step_size) for twin in pair], axis=1),
        sgd_peers(pair, visits, step_size),
    )


@contextmanager
def adult(n: int, sample: int, *, lam: float) -> Iterator[Problem]:
    """Fit the first n complete records, starting over when they run out."""
    split = datasets.adult()
    X = np.resize(np.vstack([split.X, split.X_test]), (n, split.X.shape[1]))
    y = np.resize(np.append(split.y, split.y_test), n)
    peers = partial(logistic_peers, start=None, lam=lam)
    yield Problem(
        f"one fit on Adult, {n:,} x {X.shape[1]}, lam={lam:g}",
        lambda: logistic.fit(X, y, lam=lam)[None],
        _reference.minimizer(X, y, lam=lam)[None],
        peers(lambda count: iter([(X, y)]))
        + peers(lambda count: iter([(sparse.csr_array(X), y)]), note=", CSR"),
    )


@dataclass(frozen=True)
class Task:
    build: Callable[[int, int], AbstractContextManager[Problem]]
    size: int
    sample: int  # the most cases that the peer is timed on
    target: float  # the least ratio of the peer's time to ours


TASKS = {
    "refits": Task(refits, size=1000, sample=1000, target=250),
    "long-refits": Task(refits, size=10_000, sample=300, target=400),
    "longest-refits": Task(refits, size=100_000, sample=30, target=400),
    "private": Task(private_fits, size=1000, sample=1000, target=40),
    "one-release": Task(single_releases, size=300, sample=300, target=1),
    "data-sets": Task(data_sets, size=1000, sample=1000, target=35),
    "sgd": Task(sgd_pairs, size=1000, sample=1000, target=15),
    "adult": Task(partial(adult, lam=LAM), size=45_222, sample=1, target=2),
    **{
        f"adult-{lam:g}": Task(partial(adult, lam=lam), size=45_222, sample=1, target=1)
        for lam in (0.001, 0.01, 0.1, 10, 100)
    },
}
