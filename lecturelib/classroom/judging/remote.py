"""A stand-in for an object that lives in the other process."""

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

# These give plain values, or the object's own parts. None of them is told the right answer.
CONVERSIONS: dict[str, Callable[..., object]] = {
    "__call__": operator.call,
    "__iter__": iter,
    "__next__": next,
    "__len__": len,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__bool__": bool,
    "__float__": float,
    "__int__": int,
    "__index__": operator.index,
    "__str__": str,
    "__array__": lambda thing, *_, **__: np.asarray(thing),
    "__instancecheck__": lambda kind, thing: isinstance(thing, kind),
}
ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")
OTHERS = "eq ne lt le gt ge neg pos abs invert round contains hash repr enter exit"
# With these an object could pass any test, by saying that it is equal, or close.
OPERATORS = {
    *(f"__{side}{name}__" for name in ARITHMETIC for side in ("", "r")),
    *(f"__{name}__" for name in OTHERS.split()),
}
DESCRIPTIONS = ("__name__", "__doc__")


@dataclasses.dataclass(frozen=True)
class Reference:
    ask: Callable[..., Any]
    key: int
    class_name: str
    # This side's class of that name, so that isinstance works for the problem's own classes.
    twin: type | None
    fields: tuple[str, ...]


class Remote:
    __slots__ = ("__weakref__", "_reference_")
    _reference_: Reference

    def __init__(self, reference: Reference) -> None:
        object.__setattr__(self, "_reference_", reference)

    def __getattribute__(self, name: str) -> Any:
        reference = object.__getattribute__(self, "_reference_")
        if name == "_reference_":
            return reference
        if name == "__class__":
            return reference.twin or type(self)
        if name.startswith("__") and name not in DESCRIPTIONS:
            return object.__getattribute__(self, name)
        return reference.ask("getattr", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._reference_.ask("setattr", self, name, value)

    def __eq__(self, other: object) -> bool:
        """Data classes are compared here, by their fields. Anything else equals only itself."""
        ours = self._reference_
        if is_remote(other):
            theirs = other._reference_.class_name, other._reference_.fields  # type: ignore[attr-defined]
        else:
            theirs = type(other).__name__, field_names(other)
        if self is other or not ours.fields or theirs != (ours.class_name, ours.fields):
            return self is other
        return all(getattr(self, name) == getattr(other, name) for name in ours.fields)

    def __hash__(self) -> int:
        return hash(self._reference_.class_name if self._reference_.fields else id(self))

    def __repr__(self) -> str:
        return f"<{self._reference_.class_name} object>"


def is_remote(thing: object) -> bool:
    return issubclass(type(thing), Remote)


def field_names(thing: object) -> tuple[str, ...]:
    kind = type(thing)
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return tuple(field.name for field in fields if field.compare)


@functools.lru_cache(maxsize=1000)
def special_methods(kind: type) -> list[str]:
    """Return those that a class has, other than the ones that everything has."""
    defined = {name for base in kind.__mro__[:-1] for name, f in vars(base).items() if f}
    return sorted(defined & {*CONVERSIONS, *OPERATORS})


@functools.cache
def remote_class(methods: frozenset[str]) -> type[Remote]:
    """Python looks for special methods on the class, so each set of them needs its own."""

    def forwarded(name: str) -> Callable[..., object]:
        return lambda self, /, *given, **named: self._reference_.ask(name, self, *given, **named)

    members = {"__slots__": (), "__hash__": Remote.__hash__}
    return type("Remote", (Remote,), members | {name: forwarded(name) for name in methods})
