"""The comparison with peers, at a tiny size. Nothing here depends on a time."""

import sys
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.library import _compare, _reference, main
from benchmarks.library._compare import ACCURACY, Peer, Problem, Timed
from benchmarks.library._tasks import TASKS

EXACT = np.zeros((40, 2))

INSTALLS_DIFFPRIVLIB = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.version_info >= (3, 15), reason="diffprivlib needs an older Python"),
]


@pytest.fixture(autouse=True)
def one_call_per_timing(monkeypatch):
    monkeypatch.setattr(_compare, "SHORTEST_TIMING", 1e-9)


def peer(name, error, *, seconds=1.0):
    """Return a peer whose error in case i is error(i, tol)."""

    def run(count, tol):
        return Timed(np.array([[error(i, tol), 0] for i in range(count)]), seconds * count)

    return Peer(name, run)


def stand_in(monkeypatch, solve, *peers):
    problem = Problem("a stand-in", solve, EXACT, peers)
    task = replace(TASKS["sgd"], build=lambda size, sample: nullcontext(problem))
    monkeypatch.setitem(TASKS, "sgd", task)


@pytest.mark.parametrize(
    ("name", "size", "sample"),
    [
        ("refits", 40, 3),
        ("data-sets", 5, 3),
        ("one-release", 5, 3),
        ("sgd", 12, 3),
        ("adult", 300, 1),
        ("adult-0.1", 300, 1),
        pytest.param("private", 5, 3, marks=INSTALLS_DIFFPRIVLIB),
    ],
)
def test_both_sides_solve_the_reference_s_problem(name, size, sample):
    with TASKS[name].build(size, sample) as problem:
        result = _compare.compare(problem, repeats=1, say=print)
    assert result.error <= ACCURACY and result.best.error <= ACCURACY
    assert (result.cases, result.checked) == (1 if "adult" in name else size, sample)


def test_the_reference_solves_a_problem_with_a_known_answer():
    # At w = log 3 the one record pulls with 1/4.
    w = _reference.minimizer(np.ones((1, 1)), np.ones(1), b=0.25 - np.log(3))
    assert w == pytest.approx([np.log(3)], abs=1e-9)


def test_the_peer_gets_the_loosest_tolerance_that_holds_in_every_case():
    late = peer("late", lambda i, tol: tol * (50 if i == len(EXACT) - 1 else 0.5))
    (setting,) = _compare.tune([late], EXACT, print)
    assert setting.tol == 1e-8


def test_the_fastest_accurate_peer_is_reported_and_its_extrapolation_stated(monkeypatch, capsys):
    stand_in(
        monkeypatch,
        lambda: np.zeros((100, 2)),
        peer("slow", lambda i, tol: tol, seconds=3),
        peer("wrong", lambda i, tol: 2e-6, seconds=1),
        peer("best", lambda i, tol: tol, seconds=2),
    )
    assert main(["sgd"]) == 0
    report = capsys.readouterr().out
    assert "Peer: best, tol=1e-06" in report
    assert "200.00 s*" in report and "first 40 of 100" in report


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (1e-5, 0, "lecturelib's error is above"),
        (np.nan, 0, "lecturelib's error is above"),
        (0, 1e-5, "no setting of the peer"),
    ],
)
def test_an_inaccurate_side_fails_the_run(monkeypatch, capsys, ours, theirs, message):
    stand_in(monkeypatch, lambda: EXACT + ours, peer("peer", lambda i, tol: theirs))
    assert main(["sgd"]) == 1
    assert message in capsys.readouterr().err


def test_too_much_memory_fails_the_run(monkeypatch, capsys):
    stand_in(monkeypatch, lambda: np.zeros((13_000_000, 2)), peer("peer", lambda i, tol: 0))
    assert main(["sgd"]) == 1
    assert "memory is above 200 MB" in capsys.readouterr().err


def test_an_unknown_task_is_named(capsys):
    with pytest.raises(SystemExit):
        main(["refit"])
    assert "unknown task 'refit'; choose from refits" in capsys.readouterr().err
