"""The process that runs a student's cells. It never holds a test, or a solution."""

import random
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from . import failures
from .messages import Reached, RunCell, receive, send
from .peer import Peer
from .remote import OPERATORS
from .shell import Shell

SEED = 20151105  # so that an answer that seeds no generator earns the same mark each time
SEEDERS: dict[str, Callable[..., None]] = {"numpy": np.random.seed, "random": random.seed}


class _Worker(Peer):
    def __init__(self, connection: Connection, shell: Shell) -> None:
        super().__init__(connection, OPERATORS)
        self._shell = shell

    def perform(self, action: str, given: list[Any], named: dict[str, Any]) -> object:
        if action == "lookup":
            if given[0] not in self._shell.user_ns:
                raise NameError(f"name {given[0]!r} is not defined")
            return self._shell.user_ns[given[0]]
        if action == "seed":
            return SEEDERS[given[0]](*given[1:], **named)
        return super().perform(action, given, named)

    def remarks(self) -> str:
        """Return what was printed, so that a test can capture it."""
        screen = self._shell.screen
        printed = "".join(output.text for output in screen.outputs) + "\n" * screen.is_cut_short
        screen.clear()
        return printed

    def trace(self, error: BaseException) -> str:
        return failures.trace(error)


def work(shell: Shell, connection: Connection) -> None:
    for seed in SEEDERS.values():
        seed(SEED)
    default_rng, seeds = np.random.default_rng, np.random.SeedSequence(SEED)
    np.random.default_rng = lambda seed=None: default_rng(
        seeds.spawn(1)[0] if seed is None else seed
    )
    while True:
        if isinstance(request := receive(connection), RunCell):
            result = shell.run(
                request.source, request.fatal, lambda i: send(connection, Reached(i))
            )
            send(connection, result)
        else:
            _Worker(connection, shell).serve()
