"""Make ready to run notebooks, and prove the sandbox before any student's code is trusted to it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from ...course.errors import BookError
from ..status import Note, Status
from . import sandbox
from .launcher import launcher
from .limits import Limits
from .session import Bench, Session

UNCONFINED = "To run students' code with your own rights instead, add --no-sandbox."


@contextmanager
def open_bench(limits: Limits, *, wants_sandbox: bool = True) -> Iterator[Bench]:
    """An instructor's own answers are confined only where that can be done."""
    with launcher() as opened:
        yield Bench(opened, limits, is_confined=wants_sandbox and not sandbox.obstacle())


def seats(limits: Limits) -> int:
    """Return how many notebooks to run at a time: one a core, while memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().total // (limits.memory_mb * 2**20)))


def require_sandbox() -> None:
    if reason := sandbox.obstacle():
        raise BookError(f"nothing was run, for want of a sandbox: {reason}. {UNCONFINED}")


def prove_sandbox(bench: Bench, secrets: list[Path]) -> None:
    """Have a worker, which is then thrown away, fail to read each of these files."""
    with closing(Session(bench)) as session:
        for path in secrets:
            if session.run(f"open({str(path.resolve())!r})").failure != Note(Status.FORBIDDEN):
                raise BookError(
                    f"nothing was run, since the sandbox does not hide {path}. Keep it outside "
                    f"the folders of Python, its packages and the system's libraries. {UNCONFINED}"
                )
