"""Write grades.csv and the feedback pages from what the gradebook now holds."""

from dataclasses import replace
from typing import Any

from ...course.execution import read_notebook
from ...course.files import write_file
from ..assignment import Assignment
from ..cells import problem_of
from ..intake.matching import is_named_otherwise, match_roster, possible_duplicates
from ..intake.names import name_words
from ..intake.roster import Enrolled
from ..marks.gradebook import Marks, fetch_marks
from ..marks.records import Record, read_records
from ..status import Note, Status
from .pages import feedback_page, refusal_page
from .sheet import Row, Sheet, mark_columns
from .wording import sentence, sentences


def report(sheet: Sheet, gradebook: Any, roster: list[Enrolled] | None) -> list[Row]:
    assignment, people = sheet.assignment, roster or []
    records = read_records(assignment)
    senders = {student: record.sender for student, record in records.items()}
    matches = match_roster(senders, people)
    doubts = possible_duplicates(senders, matches)
    rows = _missing(people, matches)
    for student, record in records.items():
        fitting = [people[index] for index in matches[student]]
        shown = _as_enrolled(record, fitting[0]) if len(fitting) == 1 else record
        remarks = [Note(Status.MAY_BE_SAME, other) for other in doubts[student]]
        if roster is not None and len(fitting) != 1:
            remarks.append(Note(Status.FITS_SEVERAL if fitting else Status.NOT_ON_ROSTER))
        elif fitting and is_named_otherwise(record.sender, fitting[0]):
            remarks.append(Note(Status.SENT_AS, record.sender.name))
        rows.append(_row(shown, _write_feedback(assignment, gradebook, shown), remarks))
    rows.sort(key=lambda row: (name_words(str(row["name"])), str(row.get("student", ""))))
    sheet.write(rows, gradebook)
    return rows


def _as_enrolled(record: Record, person: Enrolled) -> Record:
    sender = replace(record.sender, name=person.name, lms_id=record.sender.lms_id or person.lms_id)
    return replace(record, sender=sender)


def _write_feedback(assignment: Assignment, gradebook: Any, record: Record) -> Marks | None:
    path, name = assignment.page("feedback", record.student), record.sender.name or record.student
    if record.refusal:
        write_file(path, refusal_page(assignment.name, name, sentence(record.refusal)))
        return None
    notebook = read_notebook(assignment.notebook("autograded", record.student))
    marks = fetch_marks(gradebook, assignment.name, record.student, notebook)
    remarks = list(map(sentence, record.run.notes if record.run else []))
    write_file(path, feedback_page(assignment.name, name, remarks, notebook, marks))
    return marks


def _row(record: Record, marks: Marks | None, remarks: list[Note]) -> Row:
    """A notebook that could not be graded gets empty cells, which no one will take for zeros."""
    sender = record.sender
    row: Row = {"student": record.student, "name": sender.name, "lms_id": sender.lms_id}
    row["late"] = "yes" if sender.late else ""
    notes = [record.refusal or Note(Status.GRADED)]
    if marks is not None:
        row |= mark_columns(marks) | {"awaiting_marking": marks.awaited}
        notes += record.run.notes if record.run else []
        for key, mark in marks.cells.items():
            found = {
                Status.CHANGED_SINCE_MARKED: mark.is_awaited and mark.is_manual,
                Status.ABOVE_MAXIMUM: mark.score > mark.out_of,
            }
            notes += [Note(status, problem=problem_of(key)) for status in found if found[status]]
        notes += [Note(Status.REPLACED)] * (len(record.versions) > 1)
    return row | {"status": sentences([*notes, *record.file_notes, *remarks])}


def _missing(roster: list[Enrolled], matches: dict[str, list[int]]) -> list[Row]:
    found = {rows[0] for rows in matches.values() if len(rows) == 1}
    doubts = {row: [Note(Status.MAY_BE, who)] for who, rows in matches.items() for row in rows}
    return [
        {
            "name": person.name,
            "lms_id": person.lms_id,
            "status": sentences([Note(Status.MISSING), *doubts.get(row, [])]),
        }
        for row, person in enumerate(roster)
        if row not in found
    ]
