"""On Linux, the process from which every worker and judge is forked.

It is started afresh, so it has never read the bank or the course. When the grader ends, however it
ends, this stops everything that is left and deletes the scratch folders.
"""

import ctypes
import gc
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

import psutil

from . import child

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
START = b"start"


def main(grader: socket.socket, scratch: str) -> None:
    """A request is START with the new process's connections, or the id of a process to stop."""
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1)  # so that orphans come to us
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        child.load()
        gc.freeze()  # or each child's first collection would copy most of our memory
        while (request := socket.recv_fds(grader, 32, 2))[0]:
            order, descriptors = request[:2]
            if order != START:
                _stop(pid := int(order))
            elif pid := os.fork():
                os.setpgid(pid, pid)
            else:
                try:
                    grader.close()
                    signal.signal(signal.SIGTERM, signal.SIG_DFL)
                    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
                    child.live(*map(Connection, descriptors))
                finally:
                    os._exit(1)
            for descriptor in descriptors:
                os.close(descriptor)
            grader.send(str(pid).encode())
    finally:
        while left := psutil.Process().children():
            for process in left:
                _stop(process.pid)
        shutil.rmtree(scratch, ignore_errors=True)


def _stop(leader: int) -> None:
    """Until now the leader was never waited for, so its id cannot have passed to another."""
    os.kill(leader, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    os.waitpid(leader, 0)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-leader, 0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
