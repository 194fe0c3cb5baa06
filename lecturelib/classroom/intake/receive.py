"""File each student's notebook in the course folder, and say what became of every other file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from ..._progress import say
from ...course.errors import BookError
from ..assignment import Assignment, Record
from ..cells import grade_id, is_answer
from .inbox import File, Unusable, notebooks_within, open_inbox
from .restore import read_submission
from .senders import Sender, by_sender, copy_number, student_id


@dataclass(frozen=True)
class Candidate:
    file: File
    refusal: str = ""
    has_work: bool = False
    digest: str = ""

    def merit(self, assignment: str) -> tuple[object, ...]:
        copy = copy_number(self.file, assignment)
        return not self.refusal, self.has_work, copy, self.file.modified


def receive(assignment: Assignment, path: Path, student: str | None = None) -> None:
    """File what is at `path`. If `student` is given, it is all theirs, and replaces their work."""
    if assignment.course.resolve().is_relative_to(path.resolve()):
        raise BookError(f"{path} holds the course folder itself. Name the submissions' own folder.")
    release, records = assignment.read("release"), assignment.records()
    with open_inbox(path) as files:
        if path.resolve() == (assignment.course / "submitted").resolve():
            # These are filed already. A folder's name must not replace what an LMS told us.
            files = [file for file in files if file.parts[1:2] == (assignment.name,)]
            if not (files := [file for file in files if file.parts[0] not in records]) and records:
                return
        if not files:
            raise BookError(f"there are no submissions in {path}.")
        groups = {Sender(student): files} if student else _grouped(files, assignment, path)
        known = {key: Sender(record.name, record.lms_id) for key, record in records.items()}
        for sender, sent in groups.items():
            candidates = [candidate for file in sent for candidate in _candidates(file, release)]
            candidates.sort(key=lambda candidate: candidate.merit(assignment.name), reverse=True)
            if sender.is_nameless:  # or the next such file would replace this one
                sender = replace(sender, name=f"{sender.name} {candidates[0].digest[:6]}".strip())
            identifier = student if student in records else student_id(sender, known)
            known[identifier] = sender
            record = records.get(identifier) or Record(identifier, sender.name, sender.lms_id)
            _file(assignment, record, sender, candidates, is_chosen=bool(student))
            assignment.save(record)


def _grouped(files: list[File], assignment: Assignment, path: Path) -> dict[Sender, list[File]]:
    groups, strays = by_sender(files, assignment.name, path.name)
    if not groups:
        raise BookError(f"there are no submissions in {path}.")
    if len(groups) == 1 and next(iter(groups)).is_nameless:
        raise BookError(f"nothing in {path} names its student. Say whose it is with --student ID.")
    for stray in strays:
        say(f"Not a submission, and left out: {stray.name}")
    return groups


def _file(
    assignment: Assignment,
    record: Record,
    sender: Sender,
    candidates: list[Candidate],
    *,
    is_chosen: bool,
) -> None:
    best, others = candidates[0], candidates[1:]
    if (versions := len({c.digest for c in candidates if c.has_work})) > 1:
        say(f"{record.student} sent {versions} different notebooks; using {best.file.name}")
    record.file_notes = [f"also sent, and not graded: {other.file.name}" for other in others]
    path = assignment.notebook("submitted", record.student)
    if record.versions and path.is_file() and (flaw := _flaw(best, record, is_chosen=is_chosen)):
        record.file_notes.insert(0, f"kept the notebook on file, since {best.file.name} is {flaw}")
        return
    if others or best.refusal or sender.is_nameless:
        record.file_notes.insert(0, f"file: {best.file.name}{', unnamed' * sender.is_nameless}")
    record.refusal = best.refusal
    if not is_chosen:
        record.late = sender.late
    if not best.refusal:
        assignment.replace(path, best.file.read(), record.student)
        record.versions = [*(old for old in record.versions if old != best.digest), best.digest]


def _flaw(new: Candidate, record: Record, *, is_chosen: bool) -> str:
    """Say why a file should not replace the student's notebook, if it should not."""
    if new.refusal or is_chosen or new.digest == record.versions[-1]:
        return new.refusal
    return "an older one" if new.digest in record.versions else "" if new.has_work else "blank"


def _candidates(file: File, release: NotebookNode) -> Iterator[Candidate]:
    try:
        notebooks = notebooks_within(file)
    except Unusable as error:
        yield Candidate(file, str(error))
        return
    if not notebooks:
        yield Candidate(file, "no notebook: only an .ipynb file can be graded")
    blanks = {grade_id(cell): cell.source.split() for cell in release.cells if is_answer(cell)}
    for notebook in notebooks:
        try:
            content = notebook.read()
            cells = read_submission(content, release)
        except Unusable as error:
            yield Candidate(notebook, str(error))
            continue
        written = [c for c in cells if c.source.strip() and (not c.origin or c.origin in blanks)]
        has_work = any(cell.source.split() != blanks.get(cell.origin) for cell in written)
        yield Candidate(notebook, "", has_work, hashlib.sha256(content).hexdigest()[:16])
