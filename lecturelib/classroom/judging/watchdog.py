"""Stop the processes of a cell, or a test, that passes its limits."""

import itertools
import operator
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from ..status import Status
from .launcher import Launcher
from .limits import PROCESSES, SCRATCH_BYTES, SLEEP_FACTOR, Limits

POLL_SECONDS = 0.1
LEAST_FILE_BYTES = 32 * 2**10  # so that very many small files count too


class Watchdog:
    """Waiting for a core is neither CPU time nor sleep, so a busy machine costs no marks."""

    def __init__(self, launcher: Launcher, pids: list[int], folder: Path, limits: Limits) -> None:
        self.breach: Status | None = None
        self.seconds = 0.0  # of CPU time, with sleep at its lower rate
        self._launcher, self._pids, self._folder, self._limits = launcher, pids, folder, limits
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._cpu_at_start = list(map(_cpu_seconds, self._families()))
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._thread.join()
        if self.breach is None and _is_full(self._folder, []):
            self.breach = Status.OUT_OF_DISK

    def _families(self) -> list[list[psutil.Process]]:
        return [self._launcher.family(pid) for pid in self._pids]

    def _watch(self) -> None:
        spent, asleep = [0.0] * len(self._pids), 0.0
        while not self._is_over.wait(POLL_SECONDS):
            families = self._families()
            states = {p.pid: _read(p, "status", psutil.STATUS_ZOMBIE) for f in families for p in f}
            earlier = spent
            spent = list(map(operator.sub, map(_cpu_seconds, families), self._cpu_at_start))
            cpu = max(spent)  # the judge's time is not the student's
            if sum(spent) <= sum(earlier) and psutil.STATUS_RUNNING not in states.values():
                asleep += POLL_SECONDS
            self.seconds = cpu + asleep / SLEEP_FACTOR
            if states.get(self._pids[0], psutil.STATUS_ZOMBIE) == psutil.STATUS_ZOMBIE:
                self.breach = Status.DIED  # though a child of its own may hold the connection
            elif len(families[0]) > PROCESSES:
                self.breach = Status.TOO_MANY_PROCESSES
            elif max(cpu, asleep / SLEEP_FACTOR) > self._limits.seconds:
                self.breach = Status.OUT_OF_TIME
            elif max(map(_memory, families)) > self._limits.memory_mb * 2**20:
                self.breach = Status.OUT_OF_MEMORY
            elif _is_full(self._folder, families[0]):
                self.breach = Status.OUT_OF_DISK
            if self.breach:
                for pid in self._pids:
                    self._launcher.kill(pid)
                return


def _read(process: psutil.Process, method: str, otherwise: Any) -> Any:
    """A process may end at any moment."""
    try:
        return getattr(process, method)()
    except psutil.Error:
        return otherwise


def _cpu_seconds(family: list[psutil.Process]) -> float:
    """Add up user and system time, with that of children that have ended."""
    return sum(sum(_read(p, "cpu_times", ())[:4]) for p in family)


def _memory(family: list[psutil.Process]) -> int:
    # Forks share most of their pages, and only the slower measure counts them once.
    method, size = ("memory_full_info", "pss") if family[1:] else ("memory_info", "rss")
    return sum(getattr(_read(process, method, None), size, 0) for process in family)


def _is_full(folder: Path, family: list[psutil.Process]) -> bool:
    total = 0
    try:
        for size in itertools.chain(_sizes(folder), *map(_deleted_sizes, family)):
            total += max(size, LEAST_FILE_BYTES)
            if total >= SCRATCH_BYTES:
                return True
    except (OSError, RecursionError):  # a folder too deep or too private to be measured
        return True
    return False


def _sizes(folder: Path | str) -> Iterator[int]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                yield entry.stat(follow_symlinks=False).st_size
            if entry.is_dir(follow_symlinks=False):
                yield from _sizes(entry.path)


def _deleted_sizes(process: psutil.Process) -> Iterator[int]:
    """A temporary file has no name, and takes up room for as long as it is open."""
    with suppress(OSError):
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(OSError):
                if (file := descriptor.stat()).st_nlink == 0:
                    yield file.st_size
