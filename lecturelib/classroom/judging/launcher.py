"""Start and stop workers and judges."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol

import psutil

from ...course.errors import BookError
from ...course.manifest import PACKAGE
from . import child
from .forkserver import START

CAN_FORK = sys.platform == "linux"


class Launcher(Protocol):
    scratch: Path

    def start(self, *connections: Connection) -> int:
        """Start `child.live` with these connections, and return the process's id."""

    def family(self, pid: int) -> list[psutil.Process]:
        """Return the process, and all that it has started."""

    def kill(self, pid: int) -> None:
        """End the family now. This is safe until `release`."""

    def release(self, pid: int) -> None:
        """End the family, and wait until it has gone."""

    def close(self) -> None: ...


@contextmanager
def launcher() -> Iterator[Launcher]:
    with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as folder:
        opened = (_Forking if CAN_FORK else _Spawning)(Path(folder).resolve())
        try:
            yield opened
        finally:
            opened.close()


class _Forking:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # This very copy of the library, whatever else is installed.
        program = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import runpy; "
        program += f"runpy.run_module('{__package__}.forkserver', run_name='__main__')"
        with theirs, (scratch / "log").open("wb") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-c", program, str(theirs.fileno()), scratch],
                cwd=scratch,
                env=child.clean_environment(scratch),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._log = (scratch / "log").open(encoding="utf-8", errors="replace")

    def start(self, *connections: Connection) -> int:
        return self._request(START, [connection.fileno() for connection in connections])

    def family(self, pid: int) -> list[psutil.Process]:
        members = []
        for other in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(other) == pid:
                    members.append(psutil.Process(other))
        return members

    def kill(self, pid: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

    def release(self, pid: int) -> None:
        self._request(str(pid).encode(), [])

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        self._server.wait()
        self._socket.close()
        self._log.close()

    def _request(self, order: bytes, descriptors: list[int]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._socket, [order], descriptors)
                return int(self._socket.recv(32))
            except (OSError, ValueError) as error:
                said = "" if self._log.closed else self._log.read()[-2000:]
                raise BookError(f"the process that runs notebooks has ended.\n{said}") from error


class _Spawning:
    """On macOS and Windows each process starts from nothing, which takes a second or two."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._processes: dict[int, Any] = {}
        self._is_closed = False

    def start(self, *connections: Connection) -> int:
        if self._is_closed:
            raise BookError("grading was stopped.")
        arguments = (child.clean_environment(self.scratch), *connections)
        process: Any = multiprocessing.get_context("spawn").Process(target=_spawned, args=arguments)
        process.start()
        self._processes[process.pid] = process
        return process.pid

    def family(self, pid: int) -> list[psutil.Process]:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            return [process, *process.children(recursive=True)]
        return []

    def kill(self, pid: int) -> None:
        for process in self.family(pid):
            with suppress(psutil.Error):
                process.kill()

    def release(self, pid: int) -> None:
        process = self._processes.pop(pid)
        if process.is_alive():
            self.kill(pid)
        process.join()

    def close(self) -> None:
        self._is_closed = True
        for pid in list(self._processes):
            self.kill(pid)


def _spawned(environment: dict[str, str], *connections: Connection) -> None:
    def end_with_the_grader(grader: Any) -> None:
        grader.join()
        os._exit(1)

    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the grader
    grader = multiprocessing.parent_process()
    threading.Thread(target=end_with_the_grader, args=[grader], daemon=True).start()
    child.live(*connections)
