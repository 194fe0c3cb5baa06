"""The process that runs one problem's set-up and hidden tests. It runs no code of the student's."""

import ast
import builtins
import functools
import os
import random
import re
import symtable
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from ..status import Note, Status
from .messages import Prepare, Result, RunTest, Serve, receive, send
from .peer import Broken, Peer
from .remote import DESCRIPTIONS, OPERATORS, is_remote, special_methods
from .shell import Shell, is_definition

IMPORTS = (ast.Import, ast.ImportFrom)
MASKS = re.compile(r"\b(?:np|numpy)\.ma\b")


class _Judge(Peer):
    """The worker may call what it was handed, and use the public parts of an ordinary object."""

    def perform(self, action: str, given: list[Any], named: dict[str, Any]) -> object:
        kind: Any = type(given[0])
        # Through a function, a frame or a module, everything else could be reached.
        is_open = kind.__module__ not in ("builtins", "functools") and not issubclass(kind, type)
        if action in ("getattr", "setattr"):
            name = given[1]
            is_public = is_open and type(name) is str and not name.startswith("_")
            if not (is_public or (action == "getattr" and name in DESCRIPTIONS)):
                raise AttributeError(f"an answer cannot read {name!r} of a test's {kind.__name__}")
        elif is_remote(given[0]) or action not in special_methods(kind):
            raise TypeError(f"a {kind.__name__} has no {action}")
        return super().perform(action, given, named)

    def hear(self, remarks: str) -> None:
        if remarks:
            print(remarks, end="")


class _Names(dict[str, Any]):
    """Python's built-in names. Any name that is still missing is the student's."""

    def __init__(self) -> None:
        super().__init__(vars(builtins))
        self.peer: Peer
        self.objects: dict[str, object] = {}

    def __missing__(self, name: str) -> object:
        if name in self.objects:
            return self.objects[name]
        value = self.peer.ask("lookup", name)
        if is_remote(value):  # plain values are fetched each time, since a call may change them
            self.objects[name] = value
        return value


class _Problem:
    def __init__(self, shell: Shell, worker: Connection, problem: Prepare) -> None:
        self._shell, self._worker, self._problem = shell, worker, problem
        self._names = shell.user_ns["__builtins__"] = _Names()
        self._solution = shell.transform_cell(problem.solution)
        # A student's class has an operator only if the problem's own solution has it.
        nodes = ast.walk(ast.parse(self._solution))
        self._operators = OPERATORS & {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
        self._has_masks = bool(MASKS.search("\n".join([*problem.setup, problem.solution])))
        for name, module in (("numpy", np.random), ("random", random)):
            module.seed = functools.partial(self._seed, name, module.seed)  # type: ignore[attr-defined]

    def prepare(self) -> Result:
        return self._talking(self._prepare)

    def test(self, source: str) -> Result:
        """Each test has its own copy of the names, so that none depends on another."""
        self._has_masks |= bool(MASKS.search(source))
        return self._talking(lambda: self._execute(source, dict(self._shell.user_ns)))

    def _prepare(self) -> None:
        shell, problem = self._shell, self._problem
        self._definitions(problem.given, lambda node: isinstance(node, IMPORTS))
        for source in problem.setup:
            self._execute(source, shell.user_ns)
        self._definitions(problem.checks, lambda n: is_definition(n) and not _reads_names(n))
        for symbol in symtable.symtable(self._solution, "solution", "exec").get_symbols():
            if symbol.is_assigned():
                shell.user_ns.pop(symbol.get_name(), None)
                self._names.pop(symbol.get_name(), None)

    def _definitions(self, sources: list[str], is_wanted: Callable[[ast.stmt], bool]) -> None:
        for source in sources:
            # What fails here is asked of the worker, if a test turns out to need it.
            with suppress(Exception):
                for node in filter(is_wanted, ast.parse(self._shell.transform_cell(source)).body):
                    self._execute(ast.unparse(node), self._shell.user_ns)

    def _execute(self, source: str, names: dict[str, Any]) -> None:
        code = self._shell.transform_cell(source)
        with self._shell.builtin_trap:
            exec(compile(code, self._shell.compile.cache(code), "exec"), names)

    def _talking(self, job: Callable[[], None]) -> Result:
        peer = self._names.peer = _Judge(self._worker, self._operators, keeps_masks=self._has_masks)
        self._names.objects.clear()
        error = None
        try:
            send(self._worker, Serve())
            job()
        except BaseException as raised:
            error = raised
        with suppress(Broken):
            peer.end()
        return Result(Note(Status.DIED)) if peer.is_broken else self._shell.result(error)

    def _seed(self, name: str, seed: Callable[..., None], *given: Any, **named: Any) -> None:
        """A test that seeds a global generator means the answer's too."""
        seed(*given, **named)
        self._names.peer.ask("seed", name, *given, **named)


def judge(shell: Shell, grader: Connection, worker: Connection, students_folder: str) -> None:
    request = receive(grader)
    assert isinstance(request, Prepare)
    problem = _Problem(shell, worker, request)
    send(grader, problem.prepare())
    os.chdir(students_folder)  # a test may pass an answer a file's name
    while isinstance(test := receive(grader), RunTest):
        send(grader, problem.test(test.source))


def _reads_names(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and any(
        isinstance(inner, ast.Name) for inner in ast.walk(node.value)
    )
