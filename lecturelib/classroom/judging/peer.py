"""One end of the conversation between the judge and the worker.

Either may ask, and serves the other's requests while it waits for its reply. So a test can hand
the student's function a function of its own.
"""

import enum
import functools
import sys
import threading
import weakref
from collections.abc import Callable, Collection
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from .limits import MESSAGE_BYTES
from .remote import (
    CONVERSIONS,
    Reference,
    Remote,
    field_names,
    is_remote,
    remote_class,
    special_methods,
)
from .values import Parts, decode, encode, update

ASK, RETURN, SAME, RAISE, END = "ask", "return", "same", "raise", "end"
ACTIONS: dict[str, Callable[..., object]] = {**CONVERSIONS, "getattr": getattr, "setattr": setattr}


class Broken(BaseException):
    """The other end has gone, or talks nonsense. No test should catch this."""


class Peer:
    def __init__(
        self, connection: Connection, operators: Collection[str], *, keeps_masks: bool = True
    ) -> None:
        """The other side's objects are allowed `operators`, and no others.

        A wholly masked array is close to anything, so a mask is kept only where one is expected.
        """
        self.is_broken = False
        self._connection = connection
        self._methods = frozenset({*CONVERSIONS, *operators})
        self._lock = threading.RLock()
        self._lent: dict[int, object] = {}
        self._borrowed: weakref.WeakValueDictionary[int, Remote] = weakref.WeakValueDictionary()
        self._dropped: list[int] = []
        self._builders: dict[str, Any] = {
            "mine": self._borrow,
            "member": self._member,
            "masked": np.ma.MaskedArray if keeps_masks else lambda data, _: data,
            "yours": self._lent.__getitem__,
            "error class": functools.cache(_error_class),
        }

    def ask(self, action: str, /, *given: object, **named: object) -> Any:
        arguments = [list(given), named]
        with self._lock:
            self._send(ASK, action, *arguments)
            while (reply := self._receive())[0] == ASK:
                self._answer(*reply[1:])
        try:
            kind, result, changed, remarks = reply
            update(arguments, changed)
            self.hear(remarks)
            if kind != RAISE:
                return given[result] if kind == SAME else result
            error = _error(*result, action=action)
        except Exception as fault:
            self.is_broken = True
            raise Broken from fault
        raise error

    def serve(self) -> None:
        while (request := self._receive())[0] == ASK:
            self._answer(*request[1:])
        self.is_broken = True  # for any stand-in that outlives the conversation

    def end(self) -> None:
        self._send(END)

    def perform(self, action: str, given: list[Any], named: dict[str, Any]) -> object:
        """Do what the other side asked. Subclasses add to this, or refuse."""
        return (ACTIONS.get(action) or getattr(type(given[0]), action))(*given, **named)

    def remarks(self) -> str:
        """Return text to send with a reply."""
        return ""

    def hear(self, remarks: str) -> None:
        """Take the text that came with a reply."""

    def trace(self, error: BaseException) -> str:
        """Return what the other side may know of where an error arose."""
        return ""

    def _answer(self, action: str, given: list[Any], named: dict[str, Any]) -> None:
        arguments = [given, named]
        before = encode(arguments, self._refer)

        try:
            result = self.perform(action, given, named)
            same = [index for index, argument in enumerate(given) if argument is result]
            outcome = (SAME, same[0]) if same else (RETURN, result)
            changed = None if encode(arguments, self._refer) == before else arguments
            self._send(*outcome, changed, self.remarks())
        except Broken:
            raise
        except BaseException as error:
            self._send(RAISE, (type(error), str(error), self.trace(error)), None, self.remarks())

    def _send(self, *message: object) -> None:
        if self.is_broken:
            raise Broken
        # Nothing is in flight, so the other side may forget what we no longer hold.
        dropped = [key for key in self._dropped[:] if key not in self._borrowed]
        content = encode([list(message), dropped], self._refer)
        if len(content) > MESSAGE_BYTES:
            raise MemoryError(f"a call may pass or return {MESSAGE_BYTES // 2**20} MB at most")
        self._dropped.clear()
        try:
            self._connection.send_bytes(content)
        except OSError as error:
            self.is_broken = True
            raise Broken from error

    def _receive(self) -> list[Any]:
        try:
            message, dropped = decode(self._connection.recv_bytes(MESSAGE_BYTES), self._builders)
            for key in dropped:
                self._lent.pop(key, None)
            return [message[0], *message[1:]]
        except Exception as error:
            self.is_broken = True
            raise Broken from error

    def _refer(self, thing: Any) -> Parts:
        kind: Any = type(thing)
        if is_remote(thing):
            return "yours", thing._reference_.key
        if issubclass(kind, type) and issubclass(thing, BaseException):
            bases = tuple(base for base in thing.__bases__ if issubclass(base, BaseException))
            return "error class", thing.__module__, thing.__name__, bases
        self._lent[id(thing)] = thing
        about = kind.__module__, kind.__name__, special_methods(kind), field_names(thing)
        if issubclass(kind, enum.Enum):
            return "member", thing.name, id(thing), *about
        return "mine", id(thing), *about

    def _member(self, member: str, key: int, module: str, name: str, *about: Any) -> object:
        """An enumeration that both sides have, as from the set-up, is the same one."""
        twin = _loaded_class(module, name)
        if twin and issubclass(twin, enum.Enum) and member in twin.__members__:
            return twin[member]
        return self._borrow(key, module, name, *about)

    def _borrow(self, key: int, module: str, name: str, methods: list[str], fields: Any) -> Remote:
        if (remote := self._borrowed.get(key)) is None:
            twin = None if module in ("builtins", "numpy") else _loaded_class(module, name)
            reference = Reference(self.ask, key, str(name), twin, tuple(fields))
            remote = remote_class(self._methods.intersection(methods))(reference)
            self._borrowed[key] = remote
            weakref.finalize(remote, self._dropped.append, key)
        return remote


def _loaded_class(module: str, name: str) -> type | None:
    found = vars(sys.modules[module]).get(name) if module in sys.modules else None
    return found if issubclass(type(found), type) else None


def _error_class(module: str, name: str, bases: tuple[type, ...]) -> type:
    found = None if name.startswith("_") else _loaded_class(module, name)
    if found and issubclass(found, BaseException):
        return found
    return type(name, bases, {"__module__": "answer"})


def _error(kind: Any, message: str, trace: str, *, action: str) -> BaseException:
    if not (issubclass(type(kind), type) and issubclass(kind, BaseException)):
        raise TypeError(kind)
    # It would end a loop such as all(map(check, cases)) early, and so pass the test.
    if issubclass(kind, StopIteration) and action != "__next__":
        kind = RuntimeError
    error: BaseException = kind.__new__(kind)
    error.args = (str(message),)
    error.__cause__ = Exception(f"in the answer:\n{trace}") if trace else None
    return error
