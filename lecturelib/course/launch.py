"""Start kernels reliably, on a new machine or a busy one."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from .errors import BookError

ATTEMPTS = 3

Result = TypeVar("Result")


class NotStartedError(BookError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"a Python kernel could not start: {cause}")


def own_kernel() -> AsyncKernelManager:
    cache_fonts()
    # With no folders to search, "python3" is this interpreter, whatever the user has registered.
    kernels = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    if zmq.has("curve"):  # without encryption, every kernel prints a warning
        manager.transport_encryption = "auto"
    return manager


def cache_fonts() -> None:
    """Matplotlib's first import can be slow, and then it warns. That must not happen in a cell."""
    importlib.import_module("matplotlib.font_manager")


def persistently(start: Callable[[], Result]) -> Result:
    """Jupyter picks a kernel's ports before the kernel opens them, so another can take one."""
    for _ in range(ATTEMPTS - 1):
        with suppress(NotStartedError):
            return start()
    return start()
