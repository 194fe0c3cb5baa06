"""Read a table's entries so that the type of their column makes no difference.

A CSV reader guesses each column's type from all of its records: one blank turns every 1 into 1.0,
and one "?" turns it into "1". All three must read alike, or that record would change the others.
"""

import math
import numbers
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

Value = float | str | None  # None is a missing value

MISSING = ("", "None", "<NA>", "NaT")  # a blank, and how Python and pandas print a gap
TRUTHS = {"false": 0.0, "true": 1.0}


def read_values(entries: Iterable[object]) -> list[Value]:
    """Return each entry as a number if it spells one, else as trimmed text, or None if missing."""
    read_text: Callable[[str], Value] = cache(_read_text)  # categories repeat
    return [
        _read_number(entry) if isinstance(entry, float | numbers.Real) else read_text(str(entry))
        for entry in entries
    ]


def _read_number(entry: float | numbers.Real) -> float | None:
    try:
        number = float(entry)
    except OverflowError:
        return -math.inf if entry < 0 else math.inf
    return None if math.isnan(number) else number


def _read_text(text: str) -> Value:
    text = text.strip()
    if text in MISSING:
        return None
    if "_" not in text:  # Python alone would take the code 18_25 for a number
        with suppress(ValueError):
            return _read_number(float(text))
    return TRUTHS.get(text.lower(), text)
