"""Execute notebooks, several at a time, and say exactly where one fails."""

import asyncio
import os
import re
import time
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from .._progress import say
from .._switches import DISPLAY, PROGRESS
from .errors import BookError
from .launch import NotStartedError, own_kernel, persistently

CELL_SECONDS = 600
KERNELS = min(os.cpu_count() or 1, 4)  # at a time
# Kernels run side by side, and more BLAS threads than cores slow them all.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Progress depends on the clock, so it must stay out of stored and compared outputs.
NO_PROGRESS = {PROGRESS: "0"}
TERMINAL_COLORS = re.compile(r"\x1b\[[0-9;]*m")


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise BookError(f"{path} is not a readable notebook: {error}") from error
    return notebook


def execute_all(
    paths: list[Path], keep: Callable[[Path, NotebookNode], None], *, for_site: bool
) -> None:
    """Execute the notebooks and pass each good one to `keep`; then report every bad one."""

    def attempt(path: Path) -> tuple[Path, NotebookNode | BookError, float]:
        started = time.monotonic()
        outcome: NotebookNode | BookError
        try:
            # Windows' default loop cannot watch zmq's sockets.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                outcome = persistently(lambda: runner.run(_execute(path, for_site=for_site)))
        except BookError as error:
            outcome = error
        return path, outcome, time.monotonic() - started

    failures = []
    say(f"Executing {len(paths)} notebook{'s' * (len(paths) != 1)} ...")
    # This pool's threads, unlike an executor's, do not hold the program up after Ctrl-C.
    with ThreadPool(KERNELS) as pool:
        for done, (path, outcome, seconds) in enumerate(pool.imap_unordered(attempt, paths), 1):
            if isinstance(outcome, BookError):
                failures.append(str(outcome))
            else:
                keep(path, outcome)
            verdict = "FAILED" if isinstance(outcome, BookError) else "ok"
            say(f"[{done}/{len(paths)}] {path.name}: {verdict} ({seconds:.0f} s)")
    if failures:
        raise BookError("\n\n".join(failures))


async def _execute(path: Path, *, for_site: bool) -> NotebookNode:
    notebook = read_notebook(path)
    reached = 0

    def note_cell(cell: NotebookNode, cell_index: int) -> None:
        nonlocal reached
        reached = cell_index

    client = NotebookClient(
        notebook,
        km=own_kernel(),
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        on_cell_start=note_cell,
    )
    mode = {DISPLAY: "site" if for_site else "live"}
    environment = ONE_THREAD | dict(os.environ) | NO_PROGRESS | mode
    try:
        await client.async_start_new_kernel(cwd=str(path.parent), env=environment)
        await client.async_start_new_kernel_client()
    except RuntimeError as error:  # nbclient has no narrower class for this
        raise NotStartedError(error) from error
    try:
        await client.async_execute(cleanup_kc=True)
    except CellExecutionError as error:
        trace = TERMINAL_COLORS.sub("", error.traceback)
        raise BookError(f"{_place(path, reached)} raised {error.ename}:\n{trace}") from error
    except CellTimeoutError as error:
        raise BookError(f"{_place(path, reached)} ran for over {CELL_SECONDS} s.") from error
    except DeadKernelError as error:
        raise BookError(f"{_place(path, reached)} killed the kernel. Out of memory?") from error
    for index, cell in enumerate(notebook.cells):
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise BookError(f"{_place(path, index)} gave a warning:\n{output.text}")
    return notebook


def _place(path: Path, index: int) -> str:
    return f"{path}, cell {index + 1}"
