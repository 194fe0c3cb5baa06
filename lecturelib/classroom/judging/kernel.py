"""A kernel process for untrusted cells: limited, watched, and cheap to replace."""

import os
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from queue import Empty
from time import monotonic
from typing import Any, Self

from jupyter_client.manager import KernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output

from ...course.errors import BookError
from ...course.execution import NO_PROGRESS, ONE_THREAD
from ...course.launch import NO_HISTORY, NotStartedError, own_kernel, persistently
from . import guard
from .guard import OUTPUT_CHARACTERS

START_SECONDS = 120
INTERRUPT_SECONDS = 3
POLL_SECONDS = 0.2
MAX_OUTPUTS = 100
MAX_IMAGE_CHARACTERS = 500_000
TIMED_OUT, DIED = "CellTimeoutError", "DeadKernelError"
GRADING = {"NBGRADER_EXECUTION": "autograde", "PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 2048
    # Once this is set, every kernel under these limits gives up.
    cancelled: threading.Event = field(default_factory=threading.Event, compare=False, repr=False)

    @classmethod
    def given(cls, seconds: int | None, memory_mb: int | None, base: Self | None = None) -> Self:
        base = base or cls()
        return cls(seconds or base.seconds, memory_mb or base.memory_mb)


class Cancelled(Exception):
    """The whole run was stopped."""


class Kernel:
    """Runs in an empty folder of its own, so that stray files harm nothing."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        persistently(self._start)

    def _start(self) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._manager = own_kernel(KernelManager)
        self._manager.start_kernel(
            cwd=self._folder.name,
            env={**os.environ, **ONE_THREAD, **NO_PROGRESS, **GRADING},
            extra_arguments=[NO_HISTORY],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._client = self._manager.client()
        self.is_usable = True
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        self._client.start_channels()
        try:
            self._client.wait_for_ready(timeout=START_SECONDS)
        except RuntimeError as error:
            raise NotStartedError(error) from error
        # Importing here keeps a cold start out of the first cell's time.
        program = (
            "import numpy, scipy.stats\n"
            "from lecturelib.classroom.judging.guard import install\n"
            f"install({self._limits.memory_mb})\n"
            "numpy.ones((300, 300)) @ numpy.ones((300, 300))\n"
            "del install, numpy, scipy"
        )
        if failure := error_name(self.run(program, START_SECONDS)):
            raise BookError(f"a Python kernel could not start ({failure}). Is --memory too low?")

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)
        self._folder.cleanup()

    def run(self, source: str, seconds: float | None = None) -> list[NotebookNode]:
        """Return a cell's outputs. Whatever goes wrong, they end with an error that says so."""
        seconds = seconds or self._limits.seconds
        request = self._client.execute(source, allow_stdin=False, stop_on_error=False)
        outputs: list[NotebookNode] = []
        reply = self._wait(request, outputs, seconds)
        if reply is None and self._manager.is_alive():
            self._manager.interrupt_kernel()
            self.is_usable = self._wait(request, [], INTERRUPT_SECONDS) is not None
            return [*outputs, _error(TIMED_OUT, f"The cell ran for over {seconds:g} s.")]
        if reply is None:
            self.is_usable = False
            return [*outputs, _error(DIED, "The kernel died.")]
        if reply["status"] == "ok":
            return outputs
        name = str(reply.get("ename", "Exception"))
        self.is_usable = not name.endswith("MemoryError")  # the memory may still be held
        frames = [frame for frame in reply.get("traceback", []) if "run_apart" not in frame]
        return [*outputs, _error(name, "\n".join(frames))]

    def _wait(
        self, request: str, outputs: list[NotebookNode], seconds: float
    ) -> dict[str, Any] | None:
        """Gather outputs until the kernel replies. Return None if it dies or runs out of time."""
        deadline, receive = monotonic() + seconds, self._client.get_iopub_msg
        while monotonic() < deadline:
            if self._limits.cancelled.is_set():
                raise Cancelled
            try:
                message = receive(timeout=POLL_SECONDS)
            except Empty:
                if not self._manager.is_alive():
                    break
                continue
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if kind == "execute_reply":
                return content
            if content.get("execution_state") == "idle":
                receive = self._client.get_shell_msg
            elif len(outputs) < MAX_OUTPUTS and (output := _output(kind, content)):
                outputs.append(output)
        return None


def apart(test: str) -> str:
    """Return a cell that runs `test` without changing any of the student's names."""
    return f"__import__('sys').modules[{guard.__name__!r}].run_apart({test!r})"


def error_name(outputs: list[NotebookNode]) -> str | None:
    return next((output.ename for output in outputs if output.output_type == "error"), None)


def _error(name: str, text: str) -> NotebookNode:
    return new_output("error", ename=name[:100], evalue="", traceback=[text[-OUTPUT_CHARACTERS:]])


def _output(kind: str, content: dict[str, Any]) -> NotebookNode | None:
    """Keep text and small pictures. Results become displays, or nbgrader reads them as marks."""
    if kind == "stream":  # never stderr: nbgrader fails a test that so much as warns
        return new_output("stream", name="stdout", text=content["text"][: 2 * OUTPUT_CHARACTERS])
    if kind not in ("display_data", "execute_result"):
        return None
    data = {"text/plain": str(content["data"].get("text/plain", ""))[:OUTPUT_CHARACTERS]}
    image = content["data"].get("image/png")
    if isinstance(image, str) and len(image) <= MAX_IMAGE_CHARACTERS:
        data["image/png"] = image
    return new_output("display_data", data=data)
