"""Check how the user's functions can be called, before anything runs."""

import inspect
from collections.abc import Callable
from typing import Any


def takes_rng(function: Callable[..., Any]) -> bool:
    # A decorator's wrapper may add the parameter, or pass it on to the function inside.
    signatures = [_signature(function), _signature(inspect.unwrap(function))]
    return any(signature is not None and "rng" in signature.parameters for signature in signatures)


def require_call(name: str, function: Any, *arguments: str, with_rng: bool = False) -> None:
    usage = f"{name}({', '.join(arguments)}{', rng=...' if with_rng else ''})"
    if not callable(function):
        raise TypeError(f"{name} must be a function, called as {usage}; got {function!r}.")
    if (signature := _signature(function)) is not None:
        try:
            signature.bind(*arguments, **({"rng": None} if with_rng else {}))
        except TypeError as error:
            raise TypeError(
                f"{name} must accept the call {usage}; its parameters are {signature}. "
                "Fix any further arguments with functools.partial."
            ) from error


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):  # some built-in functions have none
        return None
