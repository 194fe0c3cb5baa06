"""File each student's notebook in the course folder, and record what became of every other file."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ..._progress import say
from ...course.errors import BookError
from ..assignment import Assignment, Notebooks
from ..intake.deliveries import Candidate, Delivery, deliveries, read_work
from ..intake.inbox import open_inbox
from ..intake.matching import is_shared_name
from ..intake.restore import Effort
from ..intake.roster import Enrolled
from ..intake.senders import student_id, updated
from ..status import Note, Status, Unusable
from .records import Record, read_records, save_record


def receive(
    assignment: Assignment,
    path: Path,
    student: str | None = None,
    roster: list[Enrolled] | None = None,
) -> None:
    """File what is at `path`. If `student` is given, it is all theirs, and replaces their work."""
    if assignment.course.resolve().is_relative_to(path.resolve()):
        raise BookError(f"{path} holds the course folder itself. Name the submissions' own folder.")
    notebooks, records = assignment.notebooks(), read_records(assignment)
    known = {identifier: record.sender for identifier, record in records.items()}
    is_shared = cache(partial(is_shared_name, roster=roster or []))
    with open_inbox(path) as files:
        if path.resolve() == (assignment.course / "submitted").resolve():
            # These are filed already. A folder's name must not replace what an LMS told us.
            files = [file for file in files if file.parts[1:2] == (assignment.name,)]
            if not (files := [file for file in files if file.parts[0] not in records]) and records:
                return
        for delivery in deliveries(files, path, notebooks, student, is_shared):
            sender = delivery.sender
            identifier = student if student in records else student_id(sender, known, is_shared)
            if student and identifier not in records:
                say(f"{student} was not on file, and is added as a new student.")
            record = records.setdefault(identifier, Record(identifier, sender))
            if not student:  # a notebook that is turned away says who, but not how late
                record.sender = replace(updated(record.sender, sender), late=record.sender.late)
            _file(assignment, notebooks, record, delivery, is_chosen=bool(student))
            save_record(assignment, record)
            known[identifier] = record.sender


def _file(
    assignment: Assignment,
    notebooks: Notebooks,
    record: Record,
    delivery: Delivery,
    *,
    is_chosen: bool,
) -> None:
    sender, best, others = delivery.sender, delivery.best, delivery.others
    if (versions := len({c.version for c in (best, *others) if c.effort})) > 1:
        say(f"{record.student} sent {versions} different notebooks; using {best.file.name}")
    record.file_notes = [Note(Status.ALSO_SENT, other.file.name) for other in others]
    path = assignment.notebook("submitted", record.student)
    if record.versions and path.is_file():
        if best.refusal:
            flaw: Note | None = Note(Status.UNUSABLE_IGNORED, best.file.name, cause=best.refusal)
        else:
            flaw = None if is_chosen else _flaw(best, record, _effort(path, notebooks))
        if flaw:
            record.file_notes.insert(0, flaw)
            return
    if others or best.refusal or sender.is_nameless:
        status = Status.UNNAMED_FILE if sender.is_nameless else Status.FILE
        record.file_notes.insert(0, Note(status, best.file.name))
    record.refusal = best.refusal
    if not is_chosen:
        record.sender, record.file = replace(record.sender, late=sender.late), best.file.name
    if not best.refusal:
        assignment.replace(path, best.file.read(), record.student)
        record.versions = [*(old for old in record.versions if old != best.version), best.version]


def _flaw(new: Candidate, record: Record, effort_on_file: Effort) -> Note | None:
    """Say why a notebook should not replace the student's, if it should not."""
    if new.version == record.versions[-1]:
        return None
    if new.version in record.versions:
        return Note(Status.OLDER_IGNORED, new.file.name)
    if new.effort < max(effort_on_file, Effort.STRAY):
        return Note(Status.BLANK_IGNORED, new.file.name)
    return None


def _effort(path: Path, notebooks: Notebooks) -> Effort:
    try:
        return read_work(path.read_bytes(), notebooks).effort
    except Unusable:
        return Effort.NONE
