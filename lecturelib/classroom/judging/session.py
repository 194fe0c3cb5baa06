"""One student's worker and its judges, replaced whenever a cell or a test brings them down."""

import multiprocessing
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from ...course.errors import BookError
from ..status import Note, Status
from .launcher import Launcher
from .limits import Limits
from .messages import Message, Prepare, Reached, Result, RunCell, RunTest, Settings, receive, send
from .watchdog import Watchdog

LEAST_FREE_BYTES = 2**20
FATAL = {
    Status.OUT_OF_TIME,
    Status.OUT_OF_MEMORY,  # it may still be held
    Status.OUT_OF_DISK,
    Status.TOO_MANY_PROCESSES,
    Status.DIED,
}
CUT_OFF = (OSError, EOFError, ValueError)  # the process has gone, or talks nonsense


@dataclass(frozen=True)
class Bench:
    """Where and how notebooks are run."""

    launcher: Launcher
    limits: Limits
    is_confined: bool


class _Process:
    def __init__(self, bench: Bench, worker: "_Process | None" = None) -> None:
        """Start a worker or, given one, its judge."""
        self._launcher = bench.launcher
        self._scratch = tempfile.TemporaryDirectory(
            dir=bench.launcher.scratch, ignore_cleanup_errors=True
        )
        self.folder = Path(self._scratch.name)
        self.connection: Connection
        self.connection, theirs = multiprocessing.Pipe()
        with theirs:
            self.pid = bench.launcher.start(theirs, *([worker.connection] if worker else []))
        folders = [str(process.folder) for process in (self, worker) if process]
        ready: Message = Result(Note(Status.DIED), "It ended at once.")
        with suppress(*CUT_OFF):
            send(self.connection, Settings(folders, bench.limits.memory_mb, bench.is_confined))
            ready = receive(self.connection)
        if isinstance(ready, Result) and ready.failure:
            self.close()
            raise BookError(f"Python could not start. Is --memory too low?\n{ready.trace}")

    def close(self) -> None:
        self._launcher.release(self.pid)
        self.connection.close()
        with suppress(RecursionError):
            self._scratch.cleanup()


class Session:
    def __init__(self, bench: Bench) -> None:
        self.seconds = 0.0  # that the student's cells have taken
        self._bench = bench
        self._history: list[RunCell] = []
        self._worker: _Process | None = None
        self._judge: _Process | None = None
        self._problem: Prepare | None = None
        self._statement = 0

    def run(self, source: str) -> Result:
        worker = self._restored_worker()
        result, seconds = self._step(RunCell(source), worker)
        self.seconds += seconds
        self._history.append(RunCell(source, None if self._worker else self._statement))
        return result

    def test(self, problem: Prepare, source: str) -> Result:
        worker = self._restored_worker()
        if self._judge is None or problem != self._problem:
            self._dismiss_judge()
            self._judge, self._problem = _Process(self._bench, worker), problem
            if (result := self._step(problem, worker, self._judge)[0]).failure:
                self._dismiss_judge()
                return result
        return self._step(RunTest(source), worker, self._judge)[0]

    def close(self) -> None:
        self._dismiss_judge()
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _dismiss_judge(self) -> None:
        judge, self._judge = self._judge, None
        if judge:
            judge.close()

    def _restored_worker(self) -> _Process:
        """Return a worker that has run every cell so far, less any that now brings it down."""
        while self._worker is None:
            worker = self._worker = _Process(self._bench)
            for index, cell in enumerate(self._history):
                self.seconds += self._step(cell, worker)[1]
                if self._worker is None:
                    del self._history[index]
                    break
        return self._worker

    def _step(self, request: Message, *processes: _Process) -> tuple[Result, float]:
        """Send the last process a request, and watch them all until it replies."""
        launcher, connection = self._bench.launcher, processes[-1].connection
        pids, result = [process.pid for process in processes], Result(Note(Status.DIED))
        self._statement = 0
        watchdog = Watchdog(launcher, pids, processes[0].folder, self._bench.limits)
        with watchdog, suppress(*CUT_OFF):
            send(connection, request)
            while isinstance(reply := receive(connection), Reached):
                self._statement = reply.statement
            result = reply if isinstance(reply, Result) else result
        if watchdog.breach:
            result = Result(Note(watchdog.breach))
        elif result.failure and shutil.disk_usage(launcher.scratch).free < LEAST_FREE_BYTES:
            raise BookError(
                f"the disk that holds {launcher.scratch.parent} is full, which must cost no "
                "student a mark. Make room, and run the command again."
            )
        if result.failure and result.failure.status in FATAL:
            self.close()
        return result, watchdog.seconds
