"""Limits that a kernel puts on itself before a student's code runs.

They contain accidents. They are no sandbox: code that sets out to undo them can.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython

OUTPUT_CHARACTERS = 20_000
DISPLAYS = 20
FILE_BYTES = 256 * 2**20
CUT_SHORT = "\n[output cut short]\n"


def install(memory_mb: int) -> None:
    if sys.platform == "linux":
        import resource

        for limit, wanted in (
            (resource.RLIMIT_DATA, memory_mb * 2**20),
            (resource.RLIMIT_FSIZE, FILE_BYTES),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(limit)[1]
            cap = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(limit, (cap, cap))
    shell: Any = get_ipython()
    shell.ask_exit = sys.exit  # exit() would stop the kernel during the next, innocent, cell
    _ration_output(shell)


def run_apart(source: str) -> None:
    """Run a test on a copy of the namespace, so that its names cannot replace a student's."""
    shell: Any = get_ipython()
    code = shell.transform_cell(source)
    exec(compile(code, shell.compile.cache(code), "exec"), dict(shell.user_ns))


def _ration_output(shell: Any) -> None:
    """Drop what a cell prints beyond its ration: a chatty answer may still be right."""
    left = OUTPUT_CHARACTERS
    streams: tuple[Any, ...] = (sys.stdout, sys.stderr)
    write = partial(type(streams[0]).write, streams[0])

    def renew(_info: object) -> None:
        nonlocal left
        left = OUTPUT_CHARACTERS
        # IPython puts the streams' methods back after each cell.
        for stream in streams:
            stream.write = rationed_write

    def spend(amount: int, emit: Callable[[], object]) -> None:
        nonlocal left
        if left > 0 and amount:
            emit()
            left -= amount
            if left <= 0:
                write(CUT_SHORT)

    def rationed_write(text: str) -> int:
        spend(len(text), lambda: write(text[:left]))
        return len(text)

    def rationed_publish(*arguments: Any, **keywords: Any) -> None:
        spend(OUTPUT_CHARACTERS // DISPLAYS, lambda: publish(*arguments, **keywords))

    publish = shell.display_pub.publish
    shell.display_pub.publish = rationed_publish
    shell.events.register("pre_run_cell", renew)
