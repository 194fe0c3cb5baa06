"""Read a mark as the marker typed it. One that makes no sense is refused, never adjusted."""

import re
from typing import Any


class Refused(ValueError):
    """Its text is shown to the marker."""


def read_scores(typed: dict[str, Any], grade: Any) -> dict[str, float | None]:
    """Return the mark and the extra credit that nbgrader's `grade` is to have."""
    scores = {}
    for field, name in (("manual_score", "mark"), ("extra_credit", "extra credit")):
        stored = getattr(grade, field)
        value = _number(typed[field], name) if field in typed else stored
        # A stored one may be too high since the problem's points were lowered.
        if value is not None and value != stored and not 0 <= value <= grade.max_score:
            raise Refused(f"The {name} must be from 0 to {grade.max_score:g}, not {value:g}.")
        scores[field] = value
    if scores["extra_credit"] and scores["manual_score"] is None and grade.auto_score is None:
        raise Refused("Extra credit counts only beside a mark. Give the mark too.")
    return scores


def _number(typed: object, name: str) -> float | None:
    text = "" if typed is None else str(typed).strip()
    if not text:
        return None
    if not re.fullmatch(r"-?(\d+([.,]\d*)?|[.,]\d+)", text):
        raise Refused(f"The {name} must be a number, such as 2.5 or 2,5.")
    return float(text.replace(",", ".")) + 0.0  # the sum turns -0 into 0
