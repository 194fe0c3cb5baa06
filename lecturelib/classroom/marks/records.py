"""The JSON files in ``grades``: a record for each student, and the limits."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ...course.errors import BookError
from ...course.files import write_file
from ..assignment import Assignment
from ..intake.senders import Sender
from ..judging.limits import Limits
from ..status import Note, Status

FORMAT = 2

Stored = TypeVar("Stored")
Fields = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """What came of running a notebook."""

    # Of all that decides the scores.
    digest: str
    was_confined: bool
    # By grade id. A written answer has None, until it is marked, or 0 if it is blank.
    scores: dict[str, float | None]
    notes: list[Note]


@dataclass
class Record:
    """What the gradebook does not hold about one student's submission."""

    student: str
    sender: Sender
    # The path of the notebook in use, as its platform named it.
    file: str = ""
    # Why there is nothing to grade, if that is so.
    refusal: Note | None = None
    # Digests of the notebooks filed so far; the last is the one in use.
    versions: list[str] = field(default_factory=list)
    # These may name other students' files, so they stay out of the feedback.
    file_notes: list[Note] = field(default_factory=list)
    run: Run | None = None


_RECORD = TypeAdapter(Record)


def read_records(assignment: Assignment) -> dict[str, Record]:
    paths = sorted(assignment.reports.glob("records/[!.]*.json"))  # macOS adds ._NAME on some disks
    records = [_read(path, _record) for path in paths]
    return {record.student: record for record in records}


def save_record(assignment: Assignment, record: Record) -> None:
    _write(assignment.reports / "records" / f"{record.student}.json", asdict(record))


def read_limits(assignment: Assignment) -> Limits:
    path = assignment.reports / "limits.json"
    return _read(path, _limits) if path.exists() else Limits()


def save_limits(assignment: Assignment, limits: Limits) -> None:
    _write(assignment.reports / "limits.json", asdict(limits))


def _record(version: int, fields: Fields) -> Record:
    return _RECORD.validate_python(_from_format_1(fields) if version == 1 else fields)


def _from_format_1(old: Fields) -> Fields:
    """The run is left out: other code judged it, so the notebook is due to be run again."""
    return {
        "student": old["student"],
        "sender": {key: old[key] for key in ("name", "lms_id", "late")},
        "refusal": Note(Status.SENTENCE, old["refusal"]) if old["refusal"] else None,
        "versions": old["versions"],
        "file_notes": [Note(Status.SENTENCE, text) for text in old["file_notes"]],
    }


def _limits(_version: int, fields: Fields) -> Limits:
    return Limits(float(fields["seconds"]), int(fields["memory_mb"]))


def _write(path: Path, fields: Fields) -> None:
    text = json.dumps({"format": FORMAT, **fields}, indent=1).encode()
    if not (path.is_file() and path.read_bytes() == text):
        write_file(path, text)


def _read(path: Path, build: Callable[[int, Fields], Stored]) -> Stored:
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format")) > FORMAT:
            raise BookError(f"{path} has format {version}, from a later lecturelib. Upgrade.")
        return build(version, fields)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BookError(
            f"{path} is damaged. Delete it and grade the submissions again; marks are kept."
        ) from error
